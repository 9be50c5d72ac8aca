"""Seeded damage to users' files. Any exception but a refusal fails these tests."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from photolocate import InputError, Library
from photolocate.geotag.journal import undo
from photolocate.geotag.review import read_reviewed
from photolocate.geotag.writing import write
from photolocate.inputs.pictures import grey_picture, stored_picture
from photolocate.inputs.positions import read_metadata
from tests.inputs.making import (
    HEIC,
    contents,
    dng,
    encoded,
    exif_block,
    jpeg,
    noise,
    positions,
    put,
    takeout,
    xmp,
)
from tests.support import LUND

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")

EXIF = exif_block((51.5, -1.25), orientation=6, time="2020:05:01 10:00:00")
PHOTOS = {
    **{
        kind: encoded(noise(size=(24, 16)), kind, exif=EXIF)
        for kind in ("jpeg", "png", "webp", "tiff", "avif")
    },
    "heic": HEIC.read_bytes(),
    "dng": dng(noise(), packet=xmp(1, 2)),
}
TEXTS = {
    "a.xmp": xmp("53,24.0N", "3,5,26.1W"),
    "a.jpg.json": takeout((48.85, 2.35)),
    "t.csv": b'Trip\npath;lat;lon;place\na.jpg;51,759;"1 deg 15\' 28.08"" W";keble\na.jpg;;;\n',
}


def mutants(data, count):
    """Most of the damage falls on the start of the file, where its structure is."""
    for seed in range(count):
        chance, mutant = random.Random(seed), bytearray(data)
        for _ in range(chance.choice([1, 1, 2, 6])):
            at = chance.randrange(min(len(mutant), chance.choice([300, 900, 10**6])) + 1)
            new = chance.choice([chance.randbytes(1), b"\0", b"\xff\xff", b'"', b",", b"\n", b"9"])
            mutant[at : at + chance.choice([len(new)] * 8 + [0, 7, 10**6])] = new
        yield bytes(mutant)


@pytest.mark.parametrize("kind", PHOTOS)
def test_a_damaged_photo_is_read_or_refused(kind):
    refused = 0
    for data in mutants(PHOTOS[kind], count := 40 if kind == "heic" else 300):
        with suppress(InputError):
            metadata = read_metadata(data)
            metadata.shot()
            metadata.geotag()
        try:
            grey_picture(data, 400)
            stored_picture(data)
        except InputError:
            refused += 1
    assert 0 < refused < count


@pytest.mark.parametrize("name", TEXTS)
def test_a_damaged_sidecar_or_table_gives_a_valid_position_or_is_refused(tmp_path, name):
    photo, found = put(tmp_path, {"a.jpg": jpeg()}) / "a.jpg", []
    for data in mutants(TEXTS[name], 500):
        put(tmp_path, {name: data})
        with suppress(InputError):
            found += filter(None, positions(tmp_path / name if name == "t.csv" else photo).values())
    assert 0 < len(found) < 500
    assert all(abs(lat) <= 90 and abs(lon) <= 180 for lat, lon in found)


def damaged_collection(folder, count):
    files = {}
    for kind in ("jpeg", "png", "webp", "tiff"):
        files |= {f"{kind}{n}.{kind}": data for n, data in enumerate(mutants(PHOTOS[kind], count))}
    for n, data in enumerate(mutants(TEXTS["a.xmp"], count)):
        files |= {f"{n}.jpg": jpeg(), f"{n}.xmp": data}
    return put(folder, files)


def test_indexing_damaged_files_leaves_the_library_sound(library, tmp_path):
    report = library.add(damaged_collection(tmp_path / "photos", 12))
    assert report.added
    assert report.failed
    with closing(sqlite3.connect(library.path / "catalogue.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    reopened = Library.open(library.path)
    assert (len(reopened), reopened.info().pending) == (52 + report.added, 0)
    assert reopened.locate(LUND).place == "lund"


def test_writing_into_damaged_files_loses_nothing(library, tmp_path):
    folder = damaged_collection(tmp_path / "photos", 80)
    before = contents(folder)
    rows = "".join(f"photos/{name},-12.5,34.5\n" for name in before if name.suffix != ".xmp")
    table = put(tmp_path, {"t.csv": f"path,lat,lon\n{rows}".encode()}) / "t.csv"
    done = list(write(library, read_reviewed(table, overwrite=True), in_place=True, overwrite=True))
    assert {proposal.status for proposal in done} == {"written", "error"}
    written = [proposal.source.path for proposal in done if proposal.status == "written"]
    assert set(positions(written).values()) == {(-12.5, 34.5)}
    assert undo(library).failed == []
    assert contents(folder) == before
