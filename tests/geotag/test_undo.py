import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolocate import InputError
from photolocate.geotag.journal import undo
from photolocate.geotag.splices import Splice, inverse, spliced
from tests.inputs.making import contents, jpeg, positions, put, xmp

HERE = 55.6982417, 13.1952
FILES = {"a.jpg": jpeg(), "b.jpg": jpeg((1, 2)), "c.jpg": jpeg(), "c.xmp": xmp(3, 4)}
ALL = dict.fromkeys(["a.jpg", "b.jpg", "c.jpg"], HERE)
KILLED = """
import os, signal, sys
from photolocate_service.cli.main import main
sync, left = os.fsync, int(sys.argv.pop())
def sync_or_die(file):
    global left
    if not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)
    sync(file)
os.fsync = sync_or_die
main()
"""


@pytest.mark.parametrize("in_place", [False, True])
def test_runs_are_undone_to_the_byte_and_latest_first(tag, photos, empty_library, in_place):
    first = contents(put(photos, FILES))
    tag(ALL, in_place=in_place)
    second = contents(photos)
    tag(dict.fromkeys(ALL, (5, 6)), in_place=in_place, overwrite=True)
    tag(ALL, in_place=in_place)  # Writes nothing, so it is not a run.
    for earlier in (second, first):
        assert contents(photos) != earlier
        assert undo(empty_library).failed == []
        assert contents(photos) == earlier
    with pytest.raises(InputError, match="no run to undo"):
        undo(empty_library)


def test_edits_made_to_a_sidecar_since_survive_its_undoing(tag, photos, empty_library):
    put(photos, FILES)
    tag(ALL, overwrite=True)
    for name in ("a.jpg.xmp", "c.xmp"):
        put(photos, {name: xmp("55,41.8945N", "13,11.712E", attributes=True, more="<stars/>")})
    assert undo(empty_library).failed == []
    assert positions(photos) == {"a.jpg": None, "b.jpg": (1, 2), "c.jpg": (3, 4)}
    assert [b"<stars/>" in sidecar.read_bytes() for sidecar in photos.glob("*.xmp")] == [True] * 2


def test_a_photo_or_position_changed_since_is_left_and_reported(tag, photos, empty_library):
    put(photos, FILES)
    tag(ALL, in_place=True, overwrite=True)
    put(photos, {"a.jpg": jpeg((7, 7)), "c.xmp": xmp(8, 8)})
    report = undo(empty_library)
    assert ["changed since" in failure for failure in report.failed] == [True] * 2
    assert positions(photos) == {"a.jpg": (7, 7), "b.jpg": (1, 2), "c.jpg": (8, 8)}


def test_a_run_can_be_undone_once_its_folder_is_back(tag, photos, empty_library):
    before = contents(put(photos, FILES))
    tag(ALL)
    away = photos.rename(photos.with_name("away"))
    assert undo(empty_library).failed
    away.rename(photos)
    assert undo(empty_library).restored == 1
    assert contents(photos) == before


@pytest.mark.parametrize("syncs", [3, 4], ids=["while recording", "while writing"])
def test_a_kill_leaves_each_photo_old_or_new_and_can_be_undone(photos, empty_library, syncs):
    table = b"path,lat,lon\na.jpg,5,6\nb.jpg,5,6\n"
    put(photos, {"a.jpg": jpeg(), "b.jpg": jpeg(), "t.csv": table})
    arguments = ["geotag", empty_library.path, "--from", photos / "t.csv", "--write", "--in-place"]
    run = subprocess.run([sys.executable, "-c", KILLED, *arguments, str(syncs)], timeout=300)
    assert run.returncode == -signal.SIGKILL
    assert positions(photos) == {"a.jpg": (5, 6), "b.jpg": None}
    assert undo(empty_library).restored == 1
    assert [photo.read_bytes() for photo in photos.glob("*.jpg")] == [jpeg()] * 2


@given(st.binary(min_size=20), st.lists(st.integers(0, 20)), st.binary())
def test_inverse_splices_give_the_file_back(data, cuts, new):
    edges = sorted(cuts)
    splices = [Splice(start, end, new) for start, end in zip(edges[::2], edges[1::2], strict=False)]
    assert spliced(spliced(data, splices), inverse(data, splices)) == data
