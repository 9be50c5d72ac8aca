import os

import pytest

from photolocate.geotag.proposal import SidecarName
from tests.inputs.making import contents, dng, jpeg, noise, positions, put, xmp

HERE = 55.6982417, 13.1952
RATING = '<xmp:Rating xmlns:xmp="http://ns.adobe.com/xap/1.0/">4</xmp:Rating><!-- é -->'
DATA = {".jpg": jpeg(), ".png": jpeg(seed=1), ".dng": dng(noise()), ".xmp": xmp("", "")}


@pytest.mark.parametrize(
    ("files", "name", "written"),
    [
        ("a.jpg", "full", "a.jpg.xmp"),
        ("a.jpg", "stem", "a.xmp"),
        ("a.jpg a.xmp", "full", "a.xmp"),
        ("a.jpg A.JPG.XMP", "stem", "A.JPG.XMP"),
        ("a.jpg a.dng", "full", "a.dng.xmp a.jpg.xmp"),
        ("a.jpg a.dng", "stem", "a.xmp"),
        ("a.jpg a.png", "stem", "a.jpg.xmp"),  # a.xmp would tag the PNG too.
        ("a.jpg a.png a.xmp", "full", "a.jpg.xmp"),
    ],
)
def test_the_sidecar_that_exists_is_updated_or_else_one_is_named(tag, photos, files, name, written):
    put(photos, {file: DATA[file[-4:].lower()] for file in files.split()})
    before = contents(photos)
    tag({"a.jpg": HERE}, sidecar_name=SidecarName(name))
    changed = [path.name for path, data in contents(photos).items() if data != before.get(path)]
    assert sorted(changed) == written.split()


def test_a_sidecar_keeps_its_other_contents_and_shows_that_it_changed(tag, photos):
    packet = b'<?xpacket begin="" id="W5M0"?>' + xmp(1, 2, more=RATING) + b'<?xpacket end="w"?>'
    sidecar = put(photos, {"a.jpg": jpeg(), "a.xmp": packet}) / "a.xmp"
    os.utime(sidecar, (0, 0))
    tag({"a.jpg": HERE}, overwrite=True)
    text = sidecar.read_text("utf-8")
    assert RATING in text
    assert (text.count("<?xpacket"), text.count("<exif:GPSLatitude>")) == (2, 1)
    assert sidecar.stat().st_mtime


def test_a_damaged_sidecar_is_never_written_over(tag, photos):
    before = contents(put(photos, {"a.jpg": jpeg(), "a.xmp": xmp(1, 2, more=RATING)[:-9]}))
    [done] = tag({"a.jpg": HERE}, overwrite=True)
    assert done.status == "error"
    assert "a.xmp: the XMP is damaged" in done.note
    assert contents(photos) == before


def test_a_private_photo_gets_a_private_sidecar(tag, photos):
    (put(photos, {"a.jpg": jpeg()}) / "a.jpg").chmod(0o600)
    tag({"a.jpg": HERE})
    assert (photos / "a.jpg.xmp").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("in_place", [False, True])
def test_an_estimate_is_not_taken_back_as_a_reference(tag, photos, library, in_place):
    put(photos, {"guess.jpg": jpeg(), "mine.jpg": jpeg(seed=1)})
    tag({"guess.jpg": HERE}, in_place=in_place)
    tag({"mine.jpg": HERE}, radius_m=None, in_place=in_place)
    report = library.add(photos)
    assert (report.added, report.estimated) == (1, [str(photos / "guess.jpg")])
    assert library.add(photos, include_estimates=True).added == 1


def test_an_estimate_that_the_user_has_moved_is_their_own(tag, photos):
    put(photos, {"a.jpg": jpeg()})
    tag({"a.jpg": (10.5, 20.5)})
    sidecar = photos / "a.jpg.xmp"
    sidecar.write_bytes(sidecar.read_bytes().replace(b"10,30.0", b"10,45.0"))
    assert positions(photos) == {"a.jpg": (10.75, 20.5)}
