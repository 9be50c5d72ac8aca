import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from photolocate import Library
from tests.support import REFERENCES

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run, tests that share a service or a file go to one process, in order."""
    for item in items:
        group = "service" if "service" in item.fixturenames else item.module.__name__
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def demo_library(tmp_path_factory):
    """Shared by all tests: read it, never change it."""
    path = tmp_path_factory.mktemp("demo") / "demo.library"
    return Library.create(path, REFERENCES, place_from_folder=True)


@pytest.fixture
def library(demo_library, tmp_path):
    """A copy of the demo library that a test may change."""
    return Library.open(shutil.copytree(demo_library.path, tmp_path / "copy.library"))


@pytest.fixture(scope="session")
def datasets():
    if not (folder := os.environ.get("PHOTOLOCATE_DATASETS")):
        pytest.skip("PHOTOLOCATE_DATASETS is not set")
    return Path(folder)
