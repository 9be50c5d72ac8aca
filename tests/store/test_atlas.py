import numpy as np
import pytest

from photolocate.methods import DEFAULT_METHOD
from photolocate.store.atlas import MAX_CELLS, Atlas, Box
from photolocate.store.folder import Folder
from photolocate.store.photos import remove_photo


def insert(folder, positions, first=0):
    """Catalogue rows alone: the atlas reads nothing else."""
    with folder.writing() as db:
        db.executemany(
            "INSERT INTO photos (id, source, lat, lon, orientation) VALUES (?, '', ?, ?, 1)",
            [(str(n), *position) for n, position in enumerate(positions, first)],
        )
        db.execute("UPDATE generations SET indexed_through = (SELECT max(number) FROM photos)")


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "rows.library", create_as=DEFAULT_METHOD)


@pytest.mark.parametrize("zoom", [0, 5, 22])
def test_markers_account_for_a_large_library_in_a_bounded_answer(folder, zoom):
    positions = np.random.default_rng(0).uniform([-90, -180], [90, 180], (100_000, 2))
    insert(folder, [*positions.tolist(), (90, 180), (-90, -180)])
    markers = (atlas := Atlas(folder)).markers(Box(), zoom)
    assert sum(marker.photos for marker in markers) == 100_002
    assert 16 <= len(markers) <= (MAX_CELLS + 2) ** 2
    for marker in markers[:: len(markers) // 10]:
        inside = atlas.page(marker.box, None, 1)
        assert (inside.total, inside.photos) == (marker.photos, [marker.newest])


def test_a_box_may_cross_longitude_180(folder):
    insert(folder, [(0, 179), (0, -179), (0, 0), (50, 179)])
    box = Box.parse("170,-10,-170,10")
    assert [photo.id for photo in Atlas(folder).page(box, None, 9).photos] == ["1", "0"]
    assert sorted(marker.lon for marker in Atlas(folder).markers(box, 3)) == [-179, 179]


def test_paging_neither_skips_nor_repeats_while_the_library_changes(folder):
    atlas = Atlas(folder)
    assert atlas.markers(Box(), 0) == []
    insert(folder, [(1, 1)] * 5)
    first = atlas.page(Box(), None, 2)
    insert(folder, [(1, 1)], first=5)
    assert atlas.page(Box(), None, 2).total == 6
    with folder.writing() as db:
        remove_photo(db, "3")
    rest = atlas.page(Box(), first.next, 3)
    assert [photo.id for photo in first.photos + rest.photos] == ["4", "3", "2", "1", "0"]
    assert (rest.total, rest.next) == (5, None)
