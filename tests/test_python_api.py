import numpy as np
import pytest
from PIL import Image

from photolocate import Area, InputError, Library
from tests.inputs.making import jpeg, put
from tests.support import BERLIN, LUND

KINDS = {
    "text": lambda: str(LUND),
    "bytes": LUND.read_bytes,
    "PIL image": lambda: Image.open(LUND),
    "RGB array": lambda: np.asarray(Image.open(LUND)),
    "RGBA array": lambda: np.asarray(Image.open(LUND).convert("RGBA")),
    "grey array": lambda: np.asarray(Image.open(LUND).convert("L")),
    "strided array": lambda: np.asarray(Image.open(LUND))[..., ::-1].copy()[..., ::-1],
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_photo_gives_the_answer_of_its_path(demo_library, kind):
    result, plain = demo_library.locate(KINDS[kind]()), demo_library.locate(LUND)
    assert (result.lat, result.lon) == pytest.approx((plain.lat, plain.lon), abs=1e-4)
    assert result.photo == (str(LUND) if kind == "text" else None)


def test_the_callers_image_is_left_as_it_was(demo_library):
    image = Image.open(LUND)
    demo_library.locate(image)
    assert image.tobytes() == Image.open(LUND).tobytes()


@pytest.mark.parametrize(
    ("photo", "cause"),
    [
        (np.zeros((48, 64, 3)), "uint8"),
        (np.zeros((3, 48, 64), np.uint8), "shape"),
        (np.zeros((0, 0, 3), np.uint8), "no pixels"),
        ("missing.jpg", "missing.jpg: cannot read"),
    ],
)
def test_an_unusable_photo_is_an_error_result(demo_library, photo, cause):
    result = demo_library.locate(photo)
    assert result.status == "error"
    assert cause in result.error


def test_a_wrong_call_raises(demo_library):
    with pytest.raises(InputError, match="a photo is a path"):
        demo_library.locate(42)
    with pytest.raises(InputError, match="for one photo, call locate"):
        demo_library.locate_many(str(LUND))
    with pytest.raises(InputError, match="between 0 and 1"):
        demo_library.locate(LUND, min_confidence=80)


def test_within_limits_the_search_to_an_area(demo_library):
    berlin, lund = demo_library.locate_many([BERLIN, LUND], within=Area(52.5, 13.4, 20))
    assert (berlin.place, lund.status) == ("berlin", "unknown")
    assert {match.place for match in lund.matches} <= {"berlin"}


def test_create_warns_of_photos_that_it_passes_over(tmp_path):
    with pytest.warns(UserWarning, match=r"a\.jpg: no position"):
        library = Library.create(tmp_path / "library", put(tmp_path / "in", {"a.jpg": jpeg()}))
    assert library.locate(LUND).status == "unknown"
