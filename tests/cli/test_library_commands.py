import csv
import io
import json
import os

import gpxpy
import pytest

from tests.inputs.making import jpeg, put, xmp
from tests.support import BERLIN, LUND, PETRA, REFERENCES, photolocate


def lines(run):
    return list(map(json.loads, run.stdout.splitlines()))


def test_a_library_from_index_to_rebuild(tmp_path):
    library = tmp_path / "new.library"
    made = photolocate("index", library, REFERENCES / "berlin", "--place-from-folder")
    assert (made.returncode, made.stdout) == (0, "")
    first, second = csv.DictReader(io.StringIO(photolocate("list", library, "--format=csv").stdout))
    assert list(first) == ["id", "source", "lat", "lon", "place"]
    assert (first["source"], first["place"]) == ("00.jpg", "berlin")

    removed = photolocate("remove", library, first["id"], "nonesuch")
    assert removed.returncode == 1
    assert "nonesuch: no photo has this id" in removed.stderr
    assert photolocate("rebuild", library, "--set", "image_px=320").returncode == 0
    [info] = lines(photolocate("info", library, "--json"))
    assert (info["photos"], info["method"], info["settings"]["image_px"]) == (1, "vwg", 320)
    assert second["id"] in photolocate("list", library).stdout


def test_index_ends_with_a_summary_by_reason(library, tmp_path):
    mark = "<exif:GPSProcessingMethod>photolocate</exif:GPSProcessingMethod>"
    files = {"new.jpg": jpeg((1, 2)), "none.jpg": jpeg(), "guess.jpg": jpeg(seed=1)}
    folder = put(tmp_path / "photos", files | {"guess.xmp": xmp(3, 4, more=mark)})
    assert photolocate("index", library.path, folder).returncode == 0
    put(folder, {"\x1b[31m.jpg": b"", "newer.jpg": jpeg((5, 6), seed=2)})
    run = photolocate("index", library.path, folder)
    assert run.returncode == 1
    assert "\\x1b[31m.jpg: the file is empty" in run.stderr
    assert run.stderr.splitlines()[-1] == (
        "1 added, 0 updated, 1 already there, 1 skipped with no position, "
        "1 skipped as estimates, 1 failed. The library holds 54 photos."
    )


def test_locate_answers_in_order_and_goes_on_past_a_failure(demo_library):
    run = photolocate("locate", demo_library.path, PETRA, "missing.jpg", LUND, "--format=jsonl")
    assert run.returncode == 1
    assert [result["status"] for result in lines(run)] == ["unknown", "error", "located"]
    assert lines(run)[2] == demo_library.locate(LUND).to_dict()


def test_locate_says_when_the_library_is_empty(tmp_path):
    assert photolocate("index", tmp_path / "new.library", LUND).returncode == 0
    run = photolocate("locate", tmp_path / "new.library", LUND, "--format=jsonl")
    assert (run.returncode, lines(run)[0]["status"]) == (0, "unknown")
    assert "new.library is empty" in run.stderr


def test_locate_within_an_area_as_gpx(demo_library):
    options = "--within", "52.5,13.4,20", "--format", "gpx", "--jobs", 1
    run = photolocate("locate", demo_library.path, LUND, BERLIN, *options)
    assert run.returncode == 0
    assert [point.name for point in gpxpy.parse(run.stdout).waypoints] == [str(BERLIN)]


def test_output_is_utf_8_whatever_the_locale(library, tmp_path):
    library.add(put(tmp_path / "photos", {"東京.jpg": jpeg((1, 2))}))
    run = photolocate("list", library.path, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "東京.jpg" in run.stdout


def test_evaluate_scores_queries_and_lists_what_failed(demo_library, tmp_path):
    rows = f"path,lat,lon\n{LUND},55.69824,13.1952\nmissing.jpg,1,2\n"
    put(tmp_path, {"queries.csv": rows.encode(), "unknown.csv": f"path\n{PETRA}".encode()})
    arguments = "queries.csv", "--unknown", "unknown.csv", "--json"
    run = photolocate("evaluate", demo_library.path, *arguments, cwd=tmp_path)
    [scores] = lines(run)
    assert (run.returncode, scores["within_25_m"], scores["unknown_answered"]) == (1, 100, 0)
    assert "missing.jpg" in run.stderr


def test_evaluate_self_names_a_mistagged_reference(library, tmp_path):
    table = f"path,lat,lon\n{REFERENCES}/lund/10.jpg,13.195,55.6986\n"
    library.add(put(tmp_path, {"swapped.csv": table.encode()}) / "swapped.csv")
    run = photolocate("evaluate", library.path, "--self")
    *_, count, suspect = run.stdout.splitlines()
    assert (run.returncode, count.split()[-2:]) == (0, ["mistagged", "1"])
    assert "lund/10.jpg: tagged 13.195,55.6986, but looks like lund/" in suspect


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("info nowhere", "is not a library"),
        ("index new missing", "no such file"),
        ("index . PHOTO", "holds other files"),
        ("index LIBRARY bad.csv", "no `path` column"),
        ("rebuild LIBRARY --method nonesuch", "no method 'nonesuch'"),
        ("locate LIBRARY PHOTO --within 1,2", "LAT,LON,KM"),
        ("locate LIBRARY PHOTO --server http://127.0.0.1:0", "the service's own library"),
        ("evaluate LIBRARY", "queries or --self"),
        ("geotag LIBRARY", "name the photos"),
        ("geotag LIBRARY PHOTO --in-place", "needs --write"),
        ("geotag LIBRARY PHOTO --undo", "nothing else"),
        ("geotag LIBRARY PHOTO --max-radius 0", "1 m or more"),
        ("geotag LIBRARY --from bad.csv --write", "no `path` column"),
    ],
)
def test_an_unusable_call_exits_with_2_and_the_cause(demo_library, tmp_path, call, cause):
    put(tmp_path, {"bad.csv": b"a,b\n", "a.jpg": jpeg()})
    names = {"LIBRARY": demo_library.path, "PHOTO": "a.jpg"}
    run = photolocate(*(names.get(word, word) for word in call.split()), cwd=tmp_path)
    assert (run.returncode, run.stdout) == (2, "")
    assert cause in run.stderr
    assert sorted(os.listdir(tmp_path)) == ["a.jpg", "bad.csv"]
