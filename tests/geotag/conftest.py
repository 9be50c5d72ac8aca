import csv

import pytest

from photolocate import Library
from photolocate.geotag.review import read_reviewed
from photolocate.geotag.writing import write


@pytest.fixture
def photos(tmp_path):
    return tmp_path / "photos"


@pytest.fixture
def empty_library(tmp_path):
    return Library.create(tmp_path / "empty.library")


@pytest.fixture
def tag(empty_library, photos, tmp_path):
    """Write positions, given by file name, as estimates that the user has reviewed."""

    def run(wanted, radius_m=30, **how):
        rows = [(photos / name, *position, radius_m, 0.9) for name, position in wanted.items()]
        with (table := tmp_path / "review.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("photo", "lat", "lon", "radius_m", "confidence"), *rows])
        proposals = read_reviewed(table, overwrite=how.get("overwrite", False))
        return list(write(empty_library, proposals, **how))

    return run
