import pytest

from photolocate import Library
from tests.papers.photos import SMALL, write_table


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("papers") / "references.csv")


@pytest.fixture(scope="session")
def tip_library(table):
    """Shared by all tests: read it, never change it."""
    return Library.create(table.with_name("tip.library"), table, method="tip2015", settings=SMALL)
