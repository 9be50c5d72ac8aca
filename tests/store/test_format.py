import shutil
import sqlite3
from contextlib import closing
from dataclasses import astuple

import numpy as np
import pytest

from photolocate import Library
from photolocate.errors import LibraryError
from photolocate.extract.features import Codebooks
from photolocate.store.arrays import map_arrays, save_arrays
from photolocate.store.folder import CATALOGUE, FORMAT_VERSION, Folder
from tests.support import BERLIN, LUND


def test_arrays_come_back_equal_aligned_and_read_only(demo_library, tmp_path):
    codebooks = demo_library.snapshot().codebooks
    size = save_arrays(tmp_path / "copy", codebooks)
    mapped = map_arrays(tmp_path / "copy", Codebooks)
    np.testing.assert_equal(astuple(mapped), astuple(codebooks))
    assert size == (tmp_path / "copy").stat().st_size
    assert mapped.idf.ctypes.data % 64 == 0
    assert not mapped.idf.flags.writeable


def test_a_commit_is_set_to_outlast_a_power_cut(library):
    with Folder(library.path).writing() as db:
        assert db.execute("PRAGMA synchronous").fetchone() == (3,)  # EXTRA


def test_a_newer_format_is_refused_and_left_alone(library):
    catalogue = library.path / CATALOGUE
    with closing(sqlite3.connect(catalogue)) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    before = catalogue.read_bytes()
    for use in (Library.open, Library.create, lambda _: library.locate(LUND)):
        with pytest.raises(LibraryError, match="upgrade photolocate"):
            use(library.path)
    assert catalogue.read_bytes() == before


def test_a_folder_of_other_files_is_not_made_a_library(tmp_path):
    (tmp_path / "holiday.jpg").touch()
    with pytest.raises(LibraryError, match="holds other files"):
        Library.create(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["holiday.jpg"]


@pytest.mark.parametrize("pattern", ["*.segment", "*.arrays"])
@pytest.mark.parametrize("kept_bytes", [0, 1000])
def test_a_damaged_index_says_to_rebuild_and_that_mends_it(library, pattern, kept_bytes):
    library.remove([r.id for r in library.references() if r.place != "berlin"])
    for path in library.path.glob(f"index-*/{pattern}"):
        path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(LibraryError, match="photolocate rebuild"):
        library.locate(LUND)
    library.rebuild()
    assert library.locate(library.picture(library.references()[0].id)).place == "berlin"


def test_the_index_takes_at_most_32_kb_a_photo(demo_library):
    on_disk = sum(path.stat().st_size for path in demo_library.path.glob("*/*.segment"))
    assert demo_library.info().index_bytes == on_disk <= 32_000 * len(demo_library)


def test_the_catalogue_alone_is_a_backup(library, tmp_path):
    library.remove([r.id for r in library.references() if r.place != "berlin"])
    (backup := tmp_path / "backup").mkdir()
    shutil.copy(library.path / CATALOGUE, backup)
    restored = Library.open(backup)
    restored.rebuild()
    assert restored.locate(BERLIN).place == "berlin"
