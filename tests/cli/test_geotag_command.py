import csv
import io

import pytest

from photolocate.inputs.positions import source_geotag
from photolocate.inputs.sources import find_photos
from tests.inputs.making import contents, jpeg, put
from tests.support import BERLIN, LUND, PETRA, photolocate


@pytest.fixture
def photos(tmp_path):
    files = {"=lund é.jpg": LUND, "berlin.jpg": BERLIN, "petra.jpg": PETRA}
    files = {name: photo.read_bytes() for name, photo in files.items()}
    return put(tmp_path / "photos", files | {"tagged.jpg": jpeg((1, 2))})


def rows(run):
    return list(csv.DictReader(io.StringIO(run.stdout)))


def geotags(folder):
    return [source_geotag(source) for source in find_photos(folder)]


def test_a_dry_run_writes_nothing_and_a_real_one_can_be_undone(library, photos):
    before = contents(photos)
    dry = photolocate("geotag", library.path, photos, "--format=csv")
    assert [row["status"] for row in rows(dry)] == ["proposed", "proposed", "unknown", "tagged"]
    assert (dry.returncode, contents(photos)) == (0, before)
    assert "dry run" in dry.stderr

    assert photolocate("geotag", library.path, photos, "--write").returncode == 0
    new = contents(photos).keys() - before.keys()
    assert {path.name for path in new} == {"=lund é.jpg.xmp", "berlin.jpg.xmp"}
    assert geotags(photos)[0].position == (float(rows(dry)[0]["lat"]), float(rows(dry)[0]["lon"]))

    assert photolocate("geotag", library.path, "--undo").returncode == 0
    assert contents(photos) == before


def test_the_table_only_counts_tagged_photos_unless_a_review_names_them(library, photos):
    run = photolocate("geotag", library.path, photos)
    assert ("berlin.jpg" in run.stdout, "tagged.jpg" in run.stdout) == (True, False)
    assert "1 already tagged" in run.stderr
    put(photos, {"t.csv": b"path,lat,lon\ntagged.jpg,3,4\n"})
    assert "tagged.jpg" in photolocate("geotag", library.path, "--from", photos / "t.csv").stdout


def test_a_dry_run_edited_in_a_spreadsheet_is_applied_from_any_folder(library, photos, tmp_path):
    dry = photolocate("geotag", library.path, ".", "--format=csv", cwd=photos)
    lund, berlin, petra, tagged = rows(dry)
    lund["lat"] = lund["lat"].replace(".", ",")
    berlin["lat"] = berlin["lon"] = ""
    petra["lat"], petra["lon"] = tagged["lat"], tagged["lon"] = "30,3222", "35,4516"
    with (table := tmp_path / "reviewed.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(
            [lund, *map(dict.values, [lund, berlin, petra, tagged])]
        )
    before = contents(photos)
    assert photolocate("geotag", library.path, "--from", table).returncode == 0
    assert contents(photos) == before

    run = photolocate("geotag", library.path, "--from", table, "--write", "--in-place")
    assert (run.returncode, contents(photos).keys()) == (0, before.keys())
    estimate, declined, typed, kept = geotags(photos)
    assert (estimate.is_estimate, declined, kept.position) == (True, None, (1, 2))
    assert (typed.position, typed.is_estimate) == ((30.3222, 35.4516), False)


def test_sources_narrow_a_table_and_a_bad_row_fails_alone(library, photos):
    table = b"path,lat,lon\nberlin.jpg,1,1\npetra.jpg,2,2\ntagged.jpg,120,3\n"
    put(photos, {"t.csv": table})
    arguments = "petra.jpg", "--from", "t.csv", "--write", "--sidecar-name", "stem"
    run = photolocate("geotag", library.path, *arguments, cwd=photos)
    assert (run.returncode, [path.name for path in photos.glob("*.xmp")]) == (1, ["petra.xmp"])
    assert "t.csv, line 4" in run.stderr


def test_a_table_that_contradicts_itself_writes_nothing(library, photos):
    before = contents(put(photos, {"t.csv": b"path,lat,lon\nberlin.jpg,1,1\nberlin.jpg,2,2\n"}))
    run = photolocate("geotag", library.path, "--from", photos / "t.csv", "--write")
    assert (run.returncode, contents(photos)) == (2, before)
    assert "two positions for berlin.jpg" in run.stderr
