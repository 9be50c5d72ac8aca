import shutil

import pytest
from PIL import Image

from photolocate import Library
from photolocate.errors import InputError
from photolocate.explain.drawing import draw_explanation
from photolocate.explain.matching import match_pictures
from photolocate.methods import PRESETS, choose_method
from photolocate.reproduction.ladder import rungs
from tests.papers.photos import HOSTILE
from tests.support import CALITERRA, photolocate


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("tip2015", {"bandwith": 1}, "no setting 'bandwith'; choose from .*bandwidth_px"),
        ("tip2015", {"position": "xy"}, "one of offset, pd, ra, rd, wsa, not 'xy'"),
        ("tip2015", {"k": "2.5"}, "whole number from 1 to 1000"),
        ("tip2015", {"threshold": "nan"}, "a number from 0 to 1"),
        ("tip2015", {"vote": "weighted"}, "needs ranking=agreement or ranking=words"),
        ("vwg", {"k": 5}, "k has no effect on vwg"),
        ("vwg", {"bandwidth_px": 700}, "from 0 to 100"),
        ("bow", {}, "choose from vwg, tip2015, icmr2015, im2gps, cs, sc, mser, wsa"),
    ],
)
def test_a_bad_setting_is_refused_with_the_choices(name, settings, message):
    with pytest.raises(InputError, match=message):
        choose_method(name, settings)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_passes_its_own_checks(name):
    assert choose_method(name, PRESETS[name].settings()) == PRESETS[name]


def test_the_ladder_ends_at_the_default():
    *_, (_, _, top) = rungs()
    assert top.settings() == PRESETS["vwg"].settings()


@pytest.mark.parametrize("name", ["icmr2015", "im2gps", "cs", "sc", "mser", "wsa"])
def test_a_method_finds_a_reference_and_survives_a_blank(name, table, tmp_path):
    library = Library.create(tmp_path, table, method=name, settings={"image_px": 256, "k": 1})
    own = library.references()[4]
    picture, snapshot = library.picture(own.id), library.snapshot()
    result = library.locate(picture, min_confidence=0)
    assert result.matches[0].score in [
        match.score for match in result.matches if match.id == own.id
    ]
    assert len({match.score for match in result.matches}) > 1 or name == "mser"
    pairs = match_pictures(picture, picture, snapshot.codebooks, snapshot.method).pairs
    assert bool(pairs) == (name not in ("im2gps", "cs"))
    if pairs:
        assert set(pairs[0].photo_words) == set(pairs[0].reference_words)
    for size in [(1, 1), (300, 200)]:
        assert library.locate(Image.new("RGB", size)).status == "unknown"


def test_a_library_keeps_its_method_through_changes(tip_library, tmp_path, caplog):
    library = Library.open(shutil.copytree(tip_library.path, tmp_path / "copy"))
    Library.create(library.path, settings={"k": 3})
    library.rebuild(settings={"ranking": "pairs"})
    words = len(library.snapshot().codebooks.idf)
    assert f"too small for tip2015's 60,000 words, so its vocabulary has {words:,}" in caplog.text
    assert library.locate(CALITERRA, min_confidence=0).place == HOSTILE
    library.remove(r.id for r in library.references() if r.place == HOSTILE)
    assert library.locate(CALITERRA, min_confidence=0).place in ("lund", "brighton-beach")


def test_explain_draws_more_where_there_is_more_to_show(tip_library, demo_library, tmp_path):
    def height(library, photo):
        draw_explanation(
            library, photo, library.locate(photo, min_confidence=0), tmp_path / "a.png"
        )
        return Image.open(tmp_path / "a.png").height

    assert height(tip_library, CALITERRA) > 3 * height(demo_library, Image.new("RGB", (90, 60)))


def test_the_explain_command_writes_a_png_but_never_over_the_photo(demo_library, tmp_path):
    Image.open(CALITERRA).save(photo := tmp_path / "photo.png")
    assert photolocate("explain", demo_library.path, photo, "-o", photo).returncode == 2
    assert (
        photolocate("explain", demo_library.path, photo, "-o", tmp_path / "a.png").returncode == 0
    )
    assert Image.open(tmp_path / "a.png").width == 1500
    assert Image.open(photo).width == 640
