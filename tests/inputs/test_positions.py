import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL.ExifTags import GPS
from PIL.PngImagePlugin import PngInfo, putchunk
from PIL.TiffImagePlugin import IFDRational

from photolocate.errors import InputError
from photolocate.inputs.coordinates import parse_position
from photolocate.inputs.pictures import stored_picture
from photolocate.inputs.positions import embedded_position, read_metadata
from tests.inputs.making import (
    HEIC,
    dng,
    encoded,
    exif_block,
    exiftool_writes,
    gps_tags,
    jpeg,
    needs_exiftool,
    noise,
    positions,
    put,
    xmp,
)

NO_NUMBER = IFDRational(0, 0)
HERE = gps_tags(51.5, 3.25)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        (gps_tags(-33.5, -70.25), (-33.5, -70.25)),
        (HERE | {GPS.GPSLatitudeRef: "s", GPS.GPSLongitudeRef: "w"}, (-51.5, -3.25)),
        (gps_tags(51.5, 0), (51.5, 0)),
        (gps_tags(0, 36.5), (0, 36.5)),
        (HERE | {GPS.GPSLatitude: (51, 30, NO_NUMBER)}, (51.5, 3.25)),
        (gps_tags(0, 0), None),
        (HERE | {GPS.GPSLatitude: (NO_NUMBER, 30, 0)}, None),
        (HERE | {GPS.GPSStatus: "V"}, None),
        ({GPS.GPSVersionID: b"\2\3\0\0"}, None),
        ({}, None),
    ],
)
def test_exif_positions(tags, expected):
    assert embedded_position(jpeg(tags)) == expected


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "TIFF", "AVIF"])
def test_exif_is_read_from_other_formats(kind):
    assert embedded_position(encoded(noise(), kind, exif=exif_block((-4.5, 9)))) == (-4.5, 9)


@pytest.mark.parametrize("tag", [GPS.GPSLatitudeRef, GPS.GPSLongitudeRef])
def test_a_position_without_its_hemisphere_is_not_taken_for_north_or_east(tag):
    for tags in HERE | {tag: ""}, {key: HERE[key] for key in HERE if key != tag}:
        with pytest.raises(InputError, match=f"{tag.name} is missing"):
            embedded_position(jpeg(tags))


@pytest.mark.parametrize("late", [False, True])
@pytest.mark.parametrize(
    ("name", "profile"),
    [("exif", exif_block((-4.5, 9))), ("APP1", exif_block((-4.5, 9))), ("xmp", xmp(-4.5, 9))],
    ids=["exif", "APP1", "xmp"],
)
def test_a_png_may_keep_its_position_in_a_raw_profile(name, profile, late):
    text = f"Raw profile type {name}\0\n{name}\n{len(profile):8}\n{profile.hex()}\n"
    png, chunk = encoded(noise(), "PNG"), io.BytesIO()
    putchunk(chunk, b"tEXt", text.encode())
    at = png.index(b"IEND" if late else b"IDAT") - 4
    assert embedded_position(png[:at] + chunk.getvalue() + png[at:]) == (-4.5, 9)


def test_out_of_range_is_an_error_with_a_hint_only_if_swapping_would_help():
    with pytest.raises(InputError, match="out of range; are latitude and longitude swapped"):
        embedded_position(jpeg((151.2, 33.8)))
    with pytest.raises(InputError, match=r"out of range$"):
        embedded_position(jpeg((151.2, 133.8)))


@pytest.mark.parametrize("lon", ["3,5.4354W", "3,5,26.1W", "-3.0906"])
@pytest.mark.parametrize("attributes", [False, True])
def test_xmp_is_read_wherever_it_is_kept(tmp_path, lon, attributes):
    packet, text = xmp("53,24.0N", lon, attributes=attributes), PngInfo()
    text.add_itxt("XML:com.adobe.xmp", packet.decode())
    files = {
        "a.jpg": encoded(noise(), xmp=packet),
        "b.png": encoded(noise(), "PNG", pnginfo=text),
        "c.dng": dng(noise(), packet=packet),
        "d.jpg": jpeg(),
        "d.xmp": packet,
        "e.JPG": jpeg(),
        "e.jpg.XMP": packet,
    }
    found = list(positions(put(tmp_path, files)).values())
    assert found == [pytest.approx((53.4, -3.0906), abs=5e-5)] * 5


@needs_exiftool
@pytest.mark.parametrize("group", ["EXIF", "XMP"])
def test_what_exiftool_writes_is_read(tmp_path, group):
    files = {
        f"a.{kind}": encoded(noise(), kind) for kind in ("jpeg", "png", "webp", "tiff", "avif")
    }
    put(tmp_path, files | {"b.heic": HEIC.read_bytes(), "c.dng": dng(noise())})
    tags = f"-{group}:GPSLatitude*=-33.8568", f"-{group}:GPSLongitude*=-70.6483"
    exiftool_writes("-m", *tags, tmp_path)
    assert list(positions(tmp_path).values()) == [(-33.8568, -70.6483)] * 7


@pytest.mark.parametrize(
    ("lat", "lon"),
    [
        ("51.759", "-1.2578"),
        (" +51,759 ", "\u22121,2578"),
        ("51 deg 45' 32.40\" N", "1 deg 15' 28.08\" W"),
        ("51°45\u203232.4\u2033N", "1°15\u203228.08\u2033w"),
        ("N 51° 45.54'", "W 1° 15.468'"),
        ("51.759° North", "1.2578° West"),
        ("5.1759E+01", "-1.2578E+00"),
    ],
)
def test_ways_of_writing_a_position(lat, lon):
    assert parse_position(lat, lon) == (51.759, -1.2578)


@pytest.mark.parametrize(("lat", "lon"), [("", ""), ("0", "0.0"), ("NaN", "3"), ("n/a", "-")])
def test_ways_of_writing_no_position(lat, lon):
    assert parse_position(lat, lon) is None


@pytest.mark.parametrize(
    ("lat", "lon", "cause"),
    [
        ("1.2 W", "51.7 N", "swapped"),
        ("-51.7 N", "1", "disagree"),
        ("51,45N", "1", "decimals or minutes"),
        ("51.759.000", "1", "not a latitude"),
        ("51 75", "1", "not a latitude"),
        ("51.7", "", "not a longitude"),
        ("inf", "1", "not a latitude"),
    ],
)
def test_an_ambiguous_position_is_refused_with_its_cause(lat, lon, cause):
    with pytest.raises(InputError, match=cause):
        parse_position(lat, lon)


@given(st.floats(-90, 90), st.floats(0.001, 180), st.sampled_from([1, -1]))
def test_degrees_minutes_and_seconds_equal_decimal_degrees(lat, lon, sign):
    def sexagesimal(degrees, letters):
        minutes, seconds = divmod(abs(degrees) * 3600, 60)
        return f"{minutes // 60:.0f}° {minutes % 60:.0f}' {seconds:.4f}\" {letters[degrees < 0]}"

    parsed = parse_position(sexagesimal(lat, "NS"), sexagesimal(sign * lon, "EW"))
    assert parsed == pytest.approx((lat, sign * lon), abs=2e-7)


def test_a_time_needs_a_camera_and_a_time_of_day():
    def shot(time, **tags):
        return read_metadata(jpeg(time=time, **tags)).shot()

    assert shot("2020:05:01 10:01:00").taken_s - shot("2020:05:01 10:00:00").taken_s == 60
    assert shot("2020:05:01 12:00:00", zone="+02:00") == shot("2020:05:01 10:00:00", zone="+00:00")
    assert shot("2020:05:01 10:00:00", zone="+02:00").camera != shot("2020:05:01 10:00:00").camera
    for unknown in ("0000:00:00 00:00:00", "    :  :     :  :  ", "1985:01:01 00:00:00"):
        assert shot(unknown) is None
    assert shot("2020:05:01 10:00:00", camera="") is None


@pytest.mark.datasets
def test_real_files_give_the_position_that_exiftool_reads(datasets):
    found = positions(datasets / "files")
    with (datasets / "files/expected.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert len(found) == len(rows)
    for row in rows:
        expected = (float(row["lat"]), float(row["lon"])) if row["lat"] else None
        assert found[row["path"]] == pytest.approx(expected, abs=2e-7)
        assert stored_picture((datasets / "files" / row["path"]).read_bytes()).jpeg
