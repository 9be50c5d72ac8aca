"""Each format is read back by a library that had no part in writing it."""

import csv
import io
import json

import fastkml
import geojson
import gpxpy
import pytest
from fastkml.utils import find_all
from hypothesis import given
from hypothesis import strategies as st

from photolocate.outputs.formats import Format, write_rows
from photolocate.outputs.text import for_spreadsheet, from_spreadsheet

COLUMNS = ["photo", "lat", "lon", "place"]
ROWS = [
    {"photo": "=1+1", "lat": -33.8568, "lon": 151.2153, "place": '<b>Café & "bar"'},
    {"photo": "unknown.jpg", "lat": None, "lon": None, "place": None},
    {"photo": "<b>.jpg", "lat": 0.0, "lon": -0.00001, "place": "@home"},
]


def written(form, rows=ROWS):
    out = io.StringIO()
    write_rows(rows, COLUMNS, Format(form), out)
    return out.getvalue()


def placemarks(text):
    return list(find_all(fastkml.KML.parse(io.BytesIO(text.encode())), of_type=fastkml.Placemark))


def test_json_lines():
    assert list(map(json.loads, written("jsonl").splitlines())) == ROWS


def test_csv_holds_no_formula_and_its_numbers_stay_numbers():
    first, unknown, last = csv.DictReader(io.StringIO(written("csv")))
    assert list(first.values()) == ["'=1+1", "-33.8568", "151.2153", ROWS[0]["place"]]
    assert (unknown["lat"], float(last["lon"]), last["place"]) == ("", -0.00001, "'@home")


def test_geojson_puts_longitude_first():
    collection = geojson.loads(written("geojson"))
    assert collection.is_valid
    points = [f.geometry and f.geometry.coordinates for f in collection.features]
    assert points == [[151.2153, -33.8568], None, [-0.00001, 0]]
    assert [feature.properties for feature in collection.features] == ROWS


def test_gpx():
    points = [(w.name, w.latitude, w.longitude) for w in gpxpy.parse(written("gpx")).waypoints]
    assert points == [("=1+1", -33.8568, 151.2153), ("<b>.jpg", 0, -0.00001)]


def test_kml_puts_longitude_first_and_shows_markup_as_text():
    marks = placemarks(written("kml"))
    points = [(mark.name, mark.geometry.x, mark.geometry.y) for mark in marks]
    assert points == [("=1+1", 151.2153, -33.8568), ("<b>.jpg", -0.00001, 0)]
    assert all("&lt;b&gt;" in m.description and "<b>" not in m.description for m in marks)


def test_no_rows_still_make_a_valid_file():
    assert geojson.loads(written("geojson", [])).features == []
    assert gpxpy.parse(written("gpx", [])).waypoints == placemarks(written("kml", [])) == []


@pytest.mark.parametrize("form", Format)
def test_a_row_is_written_before_the_next_is_asked_for(form):
    out = io.StringIO()

    def rows():
        yield ROWS[0]
        assert "151.2153" in out.getvalue()

    write_rows(rows(), COLUMNS, form, out)


@given(st.text(st.characters() | st.sampled_from("\x1b\n\r<&]>,\"'=\udce9"), min_size=1))
def test_no_name_breaks_a_format_or_reaches_the_terminal_as_a_control(name):
    rows = [ROWS[0] | {"photo": name, "place": name}]
    assert len(gpxpy.parse(written("gpx", rows)).waypoints) == 1
    assert len(placemarks(written("kml", rows))) == 1
    assert len(list(csv.reader(io.StringIO(written("csv", rows))))) == 2
    table = written("table", rows).encode()
    assert bytes(byte for byte in table if byte < 32) == b"\n\n"


@given(st.text("'=+-@ a1"))
def test_the_guard_against_formulas_is_undone_on_reading(text):
    assert not for_spreadsheet(text).lstrip().startswith(tuple("=+-@"))
    assert from_spreadsheet(for_spreadsheet(text)) == text
