import csv
import io
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolocate.errors import InputError
from photolocate.inputs.sources import find_photos
from tests.inputs.making import jpeg, needs_exiftool, put

CLEAN = "path,lat,lon,place\ntrip/café.jpg,51.759,-1.2578,Malmö\nb.jpg,-33.5,0,\n"
SEMICOLONS = CLEAN.replace(",", ";").replace("51.", "51,").replace("1.2", "1,2").replace(".5", ",5")
VARIANTS = {
    "clean": CLEAN,
    "decimal commas": SEMICOLONS,
    "quoted decimal commas": CLEAN.replace("51.759,-1.2578", '"51,759","-1,2578"'),
    "tabs": CLEAN.replace(",", "\t"),
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": SEMICOLONS.encode("cp1252"),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "title rows": "Photos, summer 2019\n\n" + CLEAN,
    "Excel's sep line": "sep=;\n" + SEMICOLONS,
    "spaces": CLEAN.replace(",", " , "),
    "Windows separators": CLEAN.replace("/", "\\"),
    "other headings": CLEAN.replace("path,lat,lon,place", "File,Latitude (deg),LNG,Place"),
    "other order": "lon,place,path,lat\n-1.2578,Malmö,trip/café.jpg,51.759\n0,,b.jpg,-33.5",
    "ExifTool": (
        "SourceFile,GPSLatitude,GPSLongitude,place\n"
        'trip/café.jpg,"51 deg 45\' 32.40"" N","1 deg 15\' 28.08"" W",Malmö\n'
        'b.jpg,"33 deg 30\' 0.00"" S","0 deg 0\' 0.00"" E",\n'
    ),
    "hemisphere columns": (
        "path,GPSLatitude,GPSLatitudeRef,GPSLongitude,GPSLongitudeRef,place\n"
        "trip/café.jpg,51.759,North,1.2578,West,Malmö\nb.jpg,-33.5,S,0,E,\n"
    ),
}


def read(folder, text):
    put(folder, {"t.csv": text if isinstance(text, bytes) else text.encode()})
    return list(find_photos(folder / "t.csv"))


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it_reads_as_the_clean_one(tmp_path, variant):
    assert [
        (s.path, s.position, s.place, s.problem) for s in read(tmp_path, VARIANTS[variant])
    ] == [
        (tmp_path / "trip/café.jpg", (51.759, -1.2578), "Malmö", None),
        (tmp_path / "b.jpg", (-33.5, 0), None, None),
    ]


@given(
    st.text(st.characters(categories=["L", "N", "S"], include_characters=',;"'), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_any_place_name_survives(tmp_path_factory, place, delimiter, encoding):
    text = io.StringIO()
    rows = [["path", "lat", "lon", "place"], ["a.jpg", "1.5", "2.5", place]]
    csv.writer(text, delimiter=delimiter).writerows(rows)
    [source] = read(tmp_path_factory.getbasetemp(), text.getvalue().encode(encoding))
    assert (source.position, source.place) == ((1.5, 2.5), place)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.jpg,1,2\n", "no `path` column"),
        ("", "no `path` column"),
        ("path,lat\na.jpg,1\n", "both a `lat` and a `lon`"),
        ("path,lat,lon,lat\n", "two columns"),
        ('path,lat,lon\n"a.jpg,1,2\nb.jpg,3,4\n', "line 2 is never closed"),
    ],
)
def test_an_unusable_table_is_refused_by_name(tmp_path, text, cause):
    with pytest.raises(InputError, match=rf"t\.csv: .*{cause}"):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("a.jpg,151.2,-33.8", "swapped"),
        ("a.jpg,51,759,-1,2578", "commas"),
        ("a.jpg,51,759,-1.2578", "out of range"),
        ("a.jpg,north,1", "not a latitude"),
        (",1,2", "no path"),
    ],
)
def test_a_bad_row_is_named_and_the_others_go_on(tmp_path, row, cause):
    bad, good = read(tmp_path, f"path,lat,lon,place\n{row}\nb.jpg,3,4\n")
    assert "t.csv, line 2" in bad.problem
    assert cause in bad.problem
    assert (bad.position, good.position) == (None, (3, 4))


def test_one_column_may_hold_both_unless_its_commas_are_ambiguous(tmp_path):
    text = "path;GPSPosition\na.jpg;51.7, 1.2\nb.jpg;51.7 1.2\nc.jpg;51,7 1,2\n"
    a, b, c = read(tmp_path, text)
    assert (a.position, b.position, c.position) == ((51.7, 1.2), (51.7, 1.2), None)
    assert "decimal commas" in c.problem


def test_a_name_in_another_case_finds_its_file(tmp_path):
    put(tmp_path, {"IMG_1.JPG": jpeg((1, 2))})
    assert read(tmp_path, "path\nimg_1.jpg\n")[0].path == tmp_path / "IMG_1.JPG"


@needs_exiftool
@pytest.mark.parametrize("options", [[], ["-n"], ["-G"], ["-a", "-gps:all"], ["-c", "%.6f"]])
def test_a_table_that_exiftool_made_is_read(tmp_path, options):
    put(tmp_path, {"a.jpg": jpeg((-33.5, -70.25)), "b.jpg": jpeg()})
    command = ["exiftool", "-csv", *options, "a.jpg", "b.jpg"]
    table = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert [source.position for source in read(tmp_path, table)] == [(-33.5, -70.25), None]
