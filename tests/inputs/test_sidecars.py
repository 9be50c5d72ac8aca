import pytest

from photolocate.errors import InputError
from tests.inputs.making import dng, jpeg, noise, positions, put, takeout, xmp

LONG = "A very long name that a phone gave to a photo in 2019"


def test_a_table_wins_over_a_sidecar_and_a_sidecar_over_the_photo(tmp_path):
    files = {f"{name}.jpg": jpeg((1, 1)) for name in "abcd"}
    files |= {"a.xmp": xmp(2, 2), "b.jpg.xmp": xmp(2, 2), "c.jpg.json": takeout((4, 4))}
    files["t.csv"] = b"path,lat,lon\na.jpg,3,3\nb.jpg,,\nc.jpg,,\nd.jpg,,\n"
    found = positions(put(tmp_path, files) / "t.csv")
    assert list(found.values()) == [(3, 3), (2, 2), (4, 4), (1, 1)]


@pytest.mark.parametrize(
    ("photo", "sidecar"),
    [
        ("IMG.jpg", "IMG.jpg.json"),
        ("IMG.JPG", "img.jpg.JSON"),
        ("IMG.jpg", "IMG.jpg.supplemental-metadata.json"),
        ("IMG.jpg", "IMG.jpg.supplemental-me.json"),
        ("IMG.jpg", "IMG.jpg..json"),
        ("IMG(1).jpg", "IMG.jpg(1).json"),
        ("IMG(1).jpg", "IMG.jpg.supplemental-metadata(1).json"),
        ("IMG-edited.jpg", "IMG.jpg.json"),
        (f"{LONG}.jpg", f"{LONG[:46]}.json"),
        ("cafe\u0301.jpg", "caf\u00e9.jpg.json"),
    ],
)
def test_takeout_names(tmp_path, photo, sidecar):
    put(tmp_path, {photo: jpeg(), sidecar: takeout((48.85, -2.35), title=photo)})
    assert positions(tmp_path) == {photo: (48.85, -2.35)}


def test_a_takeout_sidecar_is_not_lent_to_a_photo_of_a_similar_name(tmp_path):
    files = dict.fromkeys(["IMG.jpg", "IMG(1).jpg", f"{LONG}a.jpg", f"{LONG}b.jpg"], jpeg())
    files["IMG.jpg.json"] = takeout((1, 1))
    files[f"{LONG[:46]}.json"] = takeout((2, 2), title=f"{LONG}a.jpg")
    assert list(positions(put(tmp_path, files)).values()) == [(2, 2), None, None, (1, 1)]


@pytest.mark.parametrize(
    ("sidecar", "expected"),
    [
        (takeout((1, 2), (3, 4)), (1, 2)),
        (takeout(geo_exif=(3, 4)), (3, 4)),
        (takeout(), None),
        (takeout(("1,5", "2,5")), (1.5, 2.5)),
        (takeout((1, 2)).lower(), (1, 2)),
        (b"\xef\xbb\xbf" + takeout((1, 2)).replace(b"\n", b"\r\n"), (1, 2)),
        (takeout((1, 2), title="Café").decode().encode("utf-16"), (1, 2)),
        (takeout((1, 2), title="Café").decode().encode("cp1252"), (1, 2)),
        (takeout((1, 2), title="🙂🙂 ★彡 ✈️ ¯\\_(ツ)_/¯ ░▒▓" * 20), (1, 2)),
        (b'["another program\'s file"]', None),
    ],
)
def test_takeout_contents(tmp_path, sidecar, expected):
    put(tmp_path, {"IMG.jpg": jpeg(), "IMG.jpg.json": sidecar})
    assert positions(tmp_path) == {"IMG.jpg": expected}


@pytest.mark.parametrize(
    ("name", "data"),
    [("IMG.xmp", xmp(1, 2)[:-9]), ("IMG.jpg.json", b"{"), ("IMG.jpg.json", takeout((100, 2)))],
)
def test_a_bad_sidecar_is_named_and_not_passed_over(tmp_path, name, data):
    with pytest.raises(InputError, match=name):
        positions(put(tmp_path, {"IMG.jpg": jpeg((5, 5)), name: data}))


def test_a_sidecar_cannot_pull_in_another_file(tmp_path):
    secret = put(tmp_path, {"secret": b"12.5", "IMG.jpg": jpeg()}) / "secret"
    entity = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()
    assert positions(put(tmp_path, {"IMG.xmp": entity + xmp("&e;", "&e;")})) == {"IMG.jpg": None}


def test_a_raw_and_jpeg_pair_is_one_photo_with_the_position_of_either(tmp_path):
    files = {"a.JPG": jpeg(), "a.DNG": dng(noise(), packet=xmp(1, 1))}
    files |= {"b.jpg": jpeg(), "b.dng": dng(noise()), "b.dng.xmp": xmp(2, 2)}
    put(tmp_path, files)
    assert positions(tmp_path) == {"a.JPG": (1, 1), "b.jpg": (2, 2)}
    assert positions(sorted(tmp_path.iterdir())) == positions(tmp_path)
