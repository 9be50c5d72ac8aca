import os
from pathlib import Path

import pytest

from photolocate.geo import apart_m
from photolocate.inputs.sources import find_photos
from tests.inputs.making import encoded, exif_block, jpeg, noise, put, retagged, xmp
from tests.support import LUND, REFERENCES


def test_odd_names_and_wrong_extensions_are_read(library, tmp_path):
    names = ["UPPER.JPG", "two words.jpeg", "crème.jpg", os.fsdecode(b"latin\xe9.jpg")]
    files = {name: jpeg((1, n), seed=n) for n, name in enumerate(names)}
    files["really a png.jpg"] = encoded(noise(9), "PNG", exif=exif_block((1, 9)))
    report = library.add(put(tmp_path / "photos", files))
    assert (report.added, report.failed) == (5, [])
    assert {"crème.jpg", "latin\\xe9.jpg"} <= {r.source for r in library.references()}


def test_what_is_not_a_photo_is_passed_over(tmp_path):
    clutter = [".DS_Store", "._a.jpg", "@eaDir/a.jpg/THUMB.jpg", "a.mov", "b.MP4", "Thumbs.db"]
    put(tmp_path, dict.fromkeys(["a.jpg", "sub/b.jpg", *clutter], b""))
    (tmp_path / "sub/loop").symlink_to(tmp_path)
    assert [source.name for source in find_photos(tmp_path)] == ["a.jpg", "sub/b.jpg"]


def test_an_unchanged_collection_is_scanned_without_opening_a_file(library, tmp_path, monkeypatch):
    files = {
        "a.jpg": jpeg((1, 2)),
        "b.jpg": jpeg(seed=1),
        "c.jpg": jpeg(seed=2),
        "c.xmp": xmp(3, 4),
    }
    folder = put(tmp_path / "photos", files)
    library.add(folder)
    version = library.info().version
    monkeypatch.setattr(Path, "read_bytes", lambda path: pytest.fail(f"{path} was read"))
    report = library.add(folder)
    assert (report.unchanged, len(report.without_position)) == (2, 1)
    assert library.info().version == version


def test_a_new_sidecar_and_an_edit_that_keeps_size_and_time_are_noticed(library, tmp_path):
    folder = put(tmp_path / "photos", {"a.jpg": jpeg((1, 2)), "b.jpg": jpeg(seed=1)})
    library.add(folder)
    before = (folder / "a.jpg").stat()
    put(folder, {"a.jpg": jpeg((5, 6)), "b.xmp": xmp(7, 8)})
    os.utime(folder / "a.jpg", ns=(before.st_atime_ns, before.st_mtime_ns))
    report = library.add(folder)
    assert (report.added, report.updated) == (1, 1)
    assert [(r.lat, r.lon) for r in library.references()[-2:]] == [(5, 6), (7, 8)]


@pytest.mark.parametrize(
    ("first", "second", "between"),
    [
        ((-16.8, 179.99995), (-16.8, -179.99995), (-16.8, 180)),
        ((89.99995, 10), (89.99995, -170), (90, 0)),
    ],
    ids=["longitude 180", "pole"],
)
def test_references_are_averaged_on_the_sphere(library, tmp_path, first, second, between):
    lund = sorted((REFERENCES / "lund").iterdir())
    files = {p.name: retagged(p, (first, second)[n % 2]) for n, p in enumerate(lund)}
    assert library.add(put(tmp_path / "moved", files)).updated == len(lund)
    result = library.locate(LUND)
    assert apart_m((result.lat, result.lon), between) < 5.2
