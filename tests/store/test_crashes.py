import shutil
import signal
import subprocess
import sys

import pytest

from photolocate import Library
from tests.store.photos import CITY, FIELD, STREET, assert_holds_exactly
from tests.support import COMMAND, LUND

# The real command, which is killed as soon as the named function has returned.
KILLED_AFTER = """
import os, pkgutil, runpy, signal, sys
owner, name = sys.argv.pop(1).rsplit(".", 1)
owner = pkgutil.resolve_name(owner)
real = getattr(owner, name)
setattr(owner, name, lambda *a, **k: (real(*a, **k), os.kill(os.getpid(), signal.SIGKILL)))
runpy.run_module("photolocate_service", run_name="__main__")
"""


@pytest.fixture(scope="module")
def street(tmp_path_factory):
    return Library.create(tmp_path_factory.mktemp("street"), STREET).path


def index_until(step, path, photos):
    command = [sys.executable, "-c", KILLED_AFTER, f"photolocate.{step}", "index", path, *photos]
    run = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert run.returncode == -signal.SIGKILL, run.stderr


@pytest.mark.parametrize(
    "step",
    [
        "store.folder.add_generation",
        "indexing.indexer.save_arrays",
        "store.generations.promote_staged",
    ],
)
def test_a_first_index_that_is_killed_opens_and_resumes(tmp_path, step):
    index_until(step, tmp_path, STREET)
    library = Library.open(tmp_path)
    assert library.locate(LUND).status == "unknown"
    library.add(STREET)
    assert_holds_exactly(library, STREET)


@pytest.mark.parametrize(
    ("step", "added"),
    [
        ("store.photos.put_photo", CITY),
        ("indexing.segment_files.write_segment", CITY),
        ("store.generations.mark_indexed", CITY),
        ("indexing.segment_files.keep_photos", CITY),
        ("indexing.segment_files.merge", CITY),
        ("store.generations.add_generation", FIELD),
        ("indexing.indexer.Indexer._index_batch", FIELD),
        ("store.generations.promote_staged", FIELD),
        ("indexing.indexer.shutil.rmtree", FIELD),
    ],
    ids=lambda value: value if isinstance(value, str) else "retraining" * (value is FIELD),
)
def test_an_addition_that_is_killed_keeps_answering_and_resumes(street, tmp_path, step, added):
    path = shutil.copytree(street, tmp_path / "library")
    index_until(step, path, added)
    library = Library.open(path)
    assert library.locate(LUND).status == "located"
    library.add(added)
    assert_holds_exactly(library, STREET + added)


def test_writers_at_once_lose_nothing_and_a_reader_is_never_disturbed(tmp_path):
    path, parts = tmp_path / "library", [STREET + CITY, CITY + FIELD]
    writers = [subprocess.Popen([*COMMAND, "index", path, *part]) for part in parts]
    try:
        library = Library.create(path)
        while any(writer.poll() is None for writer in writers):
            assert library.locate(LUND).status != "error"
    finally:
        for writer in writers:
            writer.kill()
    assert [writer.wait() for writer in writers] == [0, 0]
    assert_holds_exactly(library, STREET + CITY + FIELD)
