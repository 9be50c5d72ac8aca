import io
import os

import numpy as np
import pytest
import tifffile
from PIL import Image

from photolocate.errors import NotAPhotoError, PhotoError
from photolocate.inputs.pictures import grey_picture, stored_picture
from tests.inputs.making import HEIC, dng, encoded, exif_block, jpeg, noise, put, retagged
from tests.support import BERLIN, LUND

SCENE = Image.open(LUND).convert("RGB")
GREY = np.asarray(SCENE.convert("L"))
T = Image.Transpose


def deep_colour_tiff():
    file = io.BytesIO()
    tifffile.imwrite(file, np.asarray(SCENE).astype(np.uint16) * 257, photometric="rgb")
    return file.getvalue()


def likeness(data):
    """The mean difference from the plain JPEG, in grey levels, as a query and as a reference."""
    query, stored = grey_picture(data, 1024), grey_picture(stored_picture(data).jpeg, 1024)
    return max(np.abs(grey.astype(int) - GREY).mean() for grey in (query, stored))


FORMS = {
    "progressive": lambda: encoded(SCENE, progressive=True, quality=90),
    "CMYK": lambda: encoded(SCENE.convert("CMYK"), quality=90),
    "grey": lambda: encoded(SCENE.convert("L"), quality=90),
    "PNG with alpha": lambda: encoded(SCENE.convert("RGBA"), "PNG"),
    "palette PNG": lambda: encoded(SCENE.quantize(256), "PNG"),
    "16-bit PNG": lambda: encoded(Image.fromarray(GREY.astype(np.uint16) * 257), "PNG"),
    "16-bit TIFF": deep_colour_tiff,
    "float TIFF": lambda: encoded(Image.fromarray(GREY.astype(np.float32) / 255), "TIFF"),
    "TIFF": lambda: encoded(SCENE, "TIFF", compression="tiff_lzw"),
    "WebP": lambda: encoded(SCENE, "WEBP", quality=90),
    "AVIF": lambda: encoded(SCENE, "AVIF", speed=10),
    "HEIC with two rotations": HEIC.read_bytes,
    "MPO": lambda: encoded(SCENE, "MPO", save_all=True, append_images=[Image.open(BERLIN)]),
    "motion photo": lambda: LUND.read_bytes() + b"\0\0\0\x18ftypmp42" + BERLIN.read_bytes(),
    "no end marker": lambda: LUND.read_bytes()[:-2],
    "progressive, no end marker": lambda: encoded(SCENE, progressive=True, quality=90)[:-2],
    "RAW": lambda: dng(SCENE),
    "RAW on its side": lambda: dng(SCENE.transpose(T.ROTATE_90), orientation=6),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_picture_and_the_answer_of_the_plain_jpeg(demo_library, form):
    data = FORMS[form]()
    assert likeness(data) < 5
    result, plain = demo_library.locate(data), demo_library.locate(LUND)
    assert result.place == "lund"
    assert (result.lat, result.lon) == pytest.approx((plain.lat, plain.lon), abs=2e-4)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_orientation_is_turned_upright_once(kind, orientation):
    stored_as = [T.FLIP_LEFT_RIGHT, T.ROTATE_180, T.FLIP_TOP_BOTTOM, T.TRANSPOSE]
    stored_as += [T.ROTATE_90, T.TRANSVERSE, T.ROTATE_270]
    upright = SCENE.resize((80, 60))
    stored = upright.transpose(stored_as[orientation - 2]) if orientation > 1 else upright
    data = encoded(stored, kind, exif=exif_block(orientation=orientation), quality=95)
    for grey in (grey_picture(data, 400), grey_picture(stored_picture(data).jpeg, 400)):
        assert np.abs(grey.astype(int) - np.asarray(upright.convert("L"))).mean() < 5


def test_transparent_pixels_are_white_whatever_colour_they_hide():
    hidden = noise().convert("RGBA")
    hidden.putalpha(0)
    assert grey_picture(encoded(hidden, "PNG"), 400).min() == 255


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (LUND.read_bytes()[:20_000], "damaged or incomplete"),
        (encoded(SCENE, progressive=True)[:20_000], "damaged or incomplete"),
        (b"", "empty"),
        (b"Dear diary", "not a picture"),
    ],
    ids=["half", "half progressive", "empty", "text"],
)
def test_a_bad_file_is_named_with_its_cause_and_the_others_go_on(
    demo_library, tmp_path, data, cause
):
    bad = put(tmp_path, {"bad.jpg": data}) / "bad.jpg"
    failed, located = demo_library.locate_many([bad, LUND])
    assert (failed.status, located.status) == ("error", "located")
    assert "bad.jpg" in failed.error
    assert cause in failed.error


def test_formats_that_pillow_hands_to_other_programs_are_refused():
    with pytest.raises(NotAPhotoError):
        grey_picture(encoded(SCENE, "EPS"), 400)


def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "pipe.jpg")
    with pytest.raises(PhotoError, match="not a file"):
        grey_picture(tmp_path / "pipe.jpg", 400)


def test_the_id_comes_from_the_picture_and_not_from_its_metadata():
    edited = retagged(LUND, (1, 2), orientation=6, time="2020:01:01 10:00:00")
    assert stored_picture(edited).id == stored_picture(LUND.read_bytes()).id
    assert stored_picture(jpeg(seed=1)).id != stored_picture(jpeg(seed=2)).id


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP", "AVIF"])
def test_turning_a_photo_by_its_tag_keeps_its_id(kind):
    turned = [encoded(noise(), kind, exif=exif_block(orientation=n)) for n in range(1, 9)]
    assert len({stored_picture(data).id for data in turned}) == 1


def test_a_large_jpeg_is_decoded_at_a_fraction_of_its_size():
    assert grey_picture(encoded(SCENE.resize((4000, 3000))), 400).shape == (375, 500)


def test_featureless_pictures_are_unknown_and_harmless_as_references(library, tmp_path):
    screenshot = Image.new("RGB", (1280, 720), "white")
    for row in range(20):
        screenshot.paste("navy", (40, 20 + 34 * row, 300 + 47 * row, 36 + 34 * row))
    pictures = [screenshot, Image.new("RGB", (640, 480), "beige"), Image.new("RGB", (1, 1))]
    assert {result.status for result in library.locate_many(pictures)} == {"unknown"}
    files = {f"{n}.jpg": encoded(p, exif=exif_block((10, n))) for n, p in enumerate(pictures)}
    assert library.add(put(tmp_path / "plain", files)).added == 3
    assert library.locate(LUND).place == "lund"
    assert library.locate(Image.new("RGB", (640, 480), "grey")).status == "unknown"
