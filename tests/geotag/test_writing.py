import os

import pytest
from PIL import Image, ImageSequence
from PIL.ExifTags import GPS

from photolocate.geotag.journal import undo
from photolocate.geotag.plan import propose
from photolocate.geotag.writing import write
from photolocate.inputs.pictures import stored_picture
from photolocate.inputs.positions import source_geotag
from photolocate.inputs.sources import find_photos
from tests.inputs.making import (
    HEIC,
    contents,
    dng,
    encoded,
    exif_block,
    exiftool,
    exiftool_writes,
    gps_tags,
    jpeg,
    needs_exiftool,
    noise,
    positions,
    put,
    takeout,
    xmp,
)
from tests.support import LUND

HEMISPHERES = [
    (55.6982417, 13.1952),
    (-33.856812, 151.2153),
    (46.84, -91.99442),
    (-0.37, -0.0000051),
]
HERE = HEMISPHERES[0]
EXIF = exif_block(orientation=6, time="2020:05:01 10:00:00")
ALPHA = Image.merge("RGBA", [*noise().split(), noise(1).convert("L")])
IN_PLACE = {
    "bare.jpg": encoded(noise()),
    "exif.jpg": encoded(noise(), exif=EXIF) + b"a motion photo's video",
    "void.jpg": jpeg(gps_tags(1, 1) | {GPS.GPSStatus: "V"}),
    "drone.jpg": encoded(noise(), "MPO", save_all=True, append_images=[noise(1)], exif=EXIF),
    "bare.png": encoded(noise(), "PNG"),
    "exif.png": encoded(noise(), "PNG", exif=EXIF),
    "bare.webp": encoded(noise(), "WEBP"),
    "alpha.webp": encoded(ALPHA, "WEBP", lossless=True),
    "exif.webp": encoded(noise(), "WEBP", exif=EXIF),
    "pages.tif": encoded(noise(), "TIFF", save_all=True, append_images=[noise(1)]),
}


def geotags(folder):
    return {source.name: source_geotag(source) for source in find_photos(folder)}


def names(folder):
    return sorted(os.listdir(folder))


def frames(path):
    with Image.open(path) as image:
        return [frame.tobytes() for frame in ImageSequence.Iterator(image)]


@needs_exiftool
@pytest.mark.parametrize("in_place", [False, True], ids=["sidecar", "in place"])
def test_exiftool_reads_back_the_position_in_every_hemisphere(tag, photos, in_place):
    wanted = {f"{n}{name}": at for name in IN_PLACE for n, at in enumerate(HEMISPHERES)}
    put(photos, {name: IN_PLACE[name[1:]] for name in wanted})
    tag(wanted, in_place=in_place)
    files = [photos / (name if in_place else f"{name}.xmp") for name in wanted]
    for read, position in zip(exiftool(*files), wanted.values(), strict=True):
        degrees = float(read["GPSLatitude"]), float(read["GPSLongitude"])
        assert degrees == pytest.approx(position, abs=1e-8)
        assert read["GPSHPositioningError"] == 30
        assert read["GPSProcessingMethod"].startswith("photolocate estimate")
        assert "Warning" not in read
    assert {name: geotag.position for name, geotag in geotags(photos).items()} == wanted


@pytest.mark.parametrize("name", IN_PLACE)
def test_pixels_permissions_and_time_survive_a_write_in_place(tag, photos, name):
    photo = put(photos, {name: IN_PLACE[name]}) / name
    photo.chmod(0o640)
    os.utime(photo, ns=(0, 1_234_567_890_123_456_789))
    before = frames(photo)
    tag({name: HERE}, in_place=True)
    assert (names(photos), geotags(photos)[name].position) == ([name], HERE)
    assert (photo.stat().st_mode & 0o777, photo.stat().st_mtime_ns) == (
        0o640,
        1_234_567_890_123_456_789,
    )
    assert frames(photo) == before
    old, new = stored_picture(IN_PLACE[name]), stored_picture(photo.read_bytes())
    assert new == old
    assert photo.read_bytes().endswith(b"video") == (name == "exif.jpg")


def assert_only_the_position_changes(tag, photos):
    def other_metadata():
        moving = "--GPS*", "--File*", "--ThumbnailOffset", "--MPImageStart", "--ExifByteOrder"
        return exiftool("-a", "-u", "-b", "-G1", "--RIFF:WebP_Flags", *moving, *files)

    files = sorted(photos.iterdir())
    before = other_metadata()
    done = tag(dict.fromkeys(names(photos), HERE), in_place=True, overwrite=True)
    assert {proposal.status for proposal in done} == {"written"}
    assert {geotag.position for geotag in geotags(photos).values()} == {HERE}
    assert other_metadata() == before


@needs_exiftool
def test_other_metadata_survives_a_write_in_place(tag, photos):
    put(photos, IN_PLACE)
    exiftool_writes("-Artist=Åsa", "-XMP:Rating=3", "-GPSAltitude=12", photos)
    assert_only_the_position_changes(tag, photos)
    assert {read["GPSAltitude"] for read in exiftool(photos)} == {12}
    assert len(names(photos)) == len(IN_PLACE)


@needs_exiftool
@pytest.mark.datasets
def test_real_cameras_maker_notes_and_thumbnails_survive(tag, photos, datasets, empty_library):
    real = [*(datasets / "files").iterdir(), *(datasets / "phone/images").iterdir()]
    before = {path.name: path.read_bytes() for path in real if path.suffix != ".csv"}
    assert_only_the_position_changes(tag, put(photos, before))
    undo(empty_library)
    assert {path.name: data for path, data in contents(photos).items()} == before


@pytest.mark.parametrize(
    ("name", "data", "reason"),
    [
        ("a.dng", dng(noise()), "RAW"),
        ("really raw.tif", dng(noise()), "RAW"),
        ("a.heic", HEIC.read_bytes(), "HEIF"),
        ("a.jpg", encoded(noise(), exif=EXIF.ljust(65_500, b"\0")), "full"),
        ("a.jpg", encoded(noise(), xmp=xmp(1, 2)), "embedded XMP"),
        ("a.tif", IN_PLACE["pages.tif"].replace(b"\x1c\x01\x03\0", b"\x03\x01\x03\0"), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_written_in_place_gets_a_sidecar(tag, photos, name, data, reason):
    put(photos, {name: data})
    [done] = tag({name: HERE}, in_place=True, overwrite=True)
    assert reason in done.note
    assert ((photos / name).read_bytes(), names(photos)) == (data, [name, f"{name}.xmp"])
    assert geotags(photos)[name].position == HERE


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    "files",
    [
        {"a.jpg": jpeg((1, 2))},
        {"a.jpg": jpeg(), "a.xmp": xmp(1, 2, attributes=True)},
        {"a.jpg": jpeg(), "a.jpg.xmp": xmp(1, 2), "a.xmp": xmp(1, 2)},
        {"a.jpg": jpeg(), "a.jpg.json": takeout((1, 2))},
        {"a.jpg": jpeg(), "a.dng": dng(noise(), packet=xmp(1, 2))},
    ],
    ids=lambda files: "+".join(files),
)
def test_a_position_is_replaced_only_with_overwrite(tag, photos, files, in_place):
    before = contents(put(photos, files))
    assert [done.status for done in tag({"a.jpg": HERE}, in_place=in_place)] == ["tagged"]
    assert contents(photos) == before
    tag({"a.jpg": HERE}, in_place=in_place, overwrite=True)
    assert geotags(photos)["a.jpg"].position == HERE
    assert all(b"55,41.89" in sidecar.read_bytes() for sidecar in photos.glob("*.xmp"))


def test_a_position_that_appears_during_the_run_is_kept(library, photos):
    proposals = propose(library, put(photos, {"a.jpg": LUND.read_bytes()}))
    put(photos, {"a.jpg.xmp": xmp(1, 2)})
    assert [done.status for done in write(library, proposals)] == ["error"]
    assert positions(photos) == {"a.jpg": (1, 2)}


def test_a_link_stays_a_link(tag, photos, tmp_path):
    photos.mkdir()
    (photos / "a.jpg").symlink_to(put(tmp_path / "store", {"b.jpg": jpeg()}) / "b.jpg")
    tag({"a.jpg": HERE}, in_place=True)
    assert (photos / "a.jpg").is_symlink()
    assert geotags(tmp_path / "store")["b.jpg"].position == HERE
