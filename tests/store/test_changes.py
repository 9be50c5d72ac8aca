import shutil
from dataclasses import replace
from unittest.mock import Mock

import pytest
from PIL import ExifTags, Image

from photolocate import Library
from photolocate.indexing import indexer
from photolocate.indexing.additions import Addition, store_additions
from photolocate.indexing.indexer import Indexer
from photolocate.inputs.pictures import stored_picture
from photolocate.pipeline import locate
from photolocate.result import Reference
from photolocate.search.shelf import Scope
from photolocate.store import snapshot
from photolocate.store.folder import Folder
from photolocate.store.photos import update_photo
from tests.store.photos import CITY, FIELD, STREET, assert_holds_exactly
from tests.support import BERLIN, LUND, PETRA, QUERIES


def test_an_empty_library_answers_unknown_and_can_be_filled(tmp_path):
    library = Library.create(tmp_path)
    assert library.locate(BERLIN, min_confidence=0).status == "unknown"
    library.add(CITY)
    assert library.locate(BERLIN).status == "located"


def test_a_photo_that_is_there_is_skipped_under_any_name(library, tmp_path):
    before = library.info()
    report = library.add([*STREET, shutil.copy(CITY[0], tmp_path / "renamed.jpg")])
    assert (report.added, report.unchanged) == (0, len(STREET) + 1)
    assert library.info() == before


def test_a_corrected_position_replaces_the_old_one(library, tmp_path):
    for lat in (3, 30):
        exif = Image.Exif()
        exif[ExifTags.IFD.GPSInfo] = {1: "N", 2: (lat, 0, 0), 3: "E", 4: (35, 0, 0)}
        Image.open(PETRA).save(tmp_path / "petra.jpg", exif=exif)
        report = library.add(tmp_path / "petra.jpg")
        assert library.locate(PETRA).lat == pytest.approx(lat)
    assert (report.added, report.updated, len(library)) == (0, 1, 53)


def test_a_library_retrains_when_it_has_doubled_and_not_before(tmp_path):
    library = Library.create(tmp_path, STREET)
    library.add(FIELD[:5])
    assert (len(library), library.info().trained_photos) == (11, 6)
    library.add(FIELD[5:])
    assert library.info().trained_photos == 12
    assert_holds_exactly(library, STREET + FIELD)


def test_single_additions_are_merged_into_few_segments(tmp_path):
    library = Library.create(tmp_path, STREET)
    for photo in FIELD[:5]:
        library.add(photo)
    assert library.info().segments <= 2
    assert_holds_exactly(library, STREET + FIELD[:5])


def test_batches_and_a_partial_training_sample_index_everything(tmp_path, monkeypatch):
    for name, value in [("BATCH_PHOTOS", 2), ("CAUGHT_UP_PHOTOS", 1), ("TRAINING_PHOTOS", 3)]:
        monkeypatch.setattr(indexer, name, value)
    photos = STREET + CITY + FIELD
    library = Library.create(tmp_path, photos, settings={"cluster_photos": 9})
    assert_holds_exactly(library, photos)
    assert library.info().segments == library.info().clusters == 2


def test_a_rebuild_without_the_originals_answers_as_a_fresh_index_does(tmp_path):
    (originals := tmp_path / "originals").mkdir()
    copies = [shutil.copy(p, originals / f"{n}.jpg") for n, p in enumerate(STREET + CITY)]
    fresh = list(Library.create(tmp_path / "fresh", copies).locate_many(QUERIES[:6]))
    library = Library.create(tmp_path / "grown", copies[:6])
    library.add(copies[6:])
    shutil.rmtree(originals)
    assert list(library.locate_many(QUERIES[:6])) != fresh
    library.rebuild()
    assert list(library.locate_many(QUERIES[:6])) == fresh


def test_a_removed_photo_leaves_nothing_behind(library):
    gone = [reference.id for reference in library.references() if reference.place == "berlin"]
    picture, before = library.picture(gone[0]), library.info()
    assert library.remove([*gone, "not there"]) == gone
    assert library.locate(BERLIN).status == "unknown"
    assert library.locate(LUND).place == "lund"
    assert library.info().index_bytes < before.index_bytes
    assert picture[2000:2100] not in (library.path / "catalogue.sqlite").read_bytes()
    assert library.add(CITY).added == len(CITY)
    assert library.locate(BERLIN).status == "located"


def test_after_an_edit_only_that_photos_segment_is_read_again(tmp_path, monkeypatch):
    library = Library.create(tmp_path, STREET + CITY + FIELD, settings={"cluster_photos": 6})
    folder, reference = Folder(tmp_path), library.references()[0]
    shelves, read = library.snapshot().shelves, Mock(wraps=snapshot.find_references)
    monkeypatch.setattr(snapshot, "find_references", read)
    for lat in 1, 2:
        with folder.writing() as db:
            update_photo(db, moved := replace(reference, lat=lat))
        assert any(moved in shelf.references for shelf in library.snapshot().shelves.values())
    assert read.call_count == 2 < len(shelves)


def test_a_search_keeps_its_version_while_the_library_changes(library):
    held = library.snapshot()
    library.remove([reference.id for reference in library.references()])
    library.rebuild()
    assert locate(BERLIN, held, Scope()).ballot.place == "berlin"
    assert library.locate(BERLIN, min_confidence=0).status == "unknown"


def test_a_replayed_addition_changes_nothing(library):
    folder, picture = Folder(library.path), stored_picture(PETRA.read_bytes())
    reference = Reference(picture.id, "petra.jpg", 3, 35, "petra")
    first = Addition("001", reference, picture.orientation, picture.jpeg)
    corrected = replace(first, job="002", reference=replace(reference, lat=30))

    def latitude_after(*additions):
        store_additions(folder, additions)
        Indexer(folder).extend()
        return library.locate(PETRA).lat

    assert latitude_after(first, first) == 3
    assert latitude_after(corrected, first) == 30
    assert len(library) == 53
    library.remove(picture.id)
    assert latitude_after(first, corrected) is None
    assert latitude_after(replace(first, job="003")) == 3
