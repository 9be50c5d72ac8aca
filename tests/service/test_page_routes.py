"""The routes that the page is built on, where the page itself does not show their behaviour."""

import io

import pytest
from PIL import Image

from tests.inputs.making import HEIC
from tests.service.test_locating import assert_problem
from tests.support import LUND, REFERENCES


def test_the_page_may_load_only_its_own_scripts_and_cannot_be_framed(http):
    for path in "/", "/page/index.html":
        policy = http.get(path).headers["Content-Security-Policy"].split("; ")
        assert {"default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"} <= set(policy)
    assert_problem(http.get("/page/..%2Fsettings.py"), 404, "Not Found")


@pytest.mark.parametrize("headers", [{"Origin": "http://photos.example"}, {"Host": "a.example"}])
def test_another_website_can_neither_list_nor_remove_references(http, headers):
    [newest] = http.get("/v1/photos", params={"limit": 1}).json()["photos"]
    path = f"/v1/photos/{newest['id']}"
    assert http.get("/v1/photos", headers=headers).status_code == 403
    assert http.delete(path, headers=headers).status_code == 403
    assert http.get(path).json() == newest


def test_a_preview_is_upright_and_names_the_reference_it_would_be(http):
    picture = Image.open(io.BytesIO(http.post("/v1/preview", content=HEIC.read_bytes()).content))
    assert (picture.format, picture.width > picture.height) == ("JPEG", True)
    headers = http.post("/v1/preview", content=(REFERENCES / "lund/12.jpg").read_bytes()).headers
    stored = http.get(f"/v1/photos/{headers['X-Photo-Id']}").json()
    assert headers["X-Photo-Position"] == f"{stored['lat']:.7f},{stored['lon']:.7f}"


def test_matching_needs_a_readable_photo_and_a_reference(http, client):
    path = f"/v1/photos/{client.locate(LUND).matches[0].id}/matching"
    assert_problem(http.post(path, content=b"text"), 415, "not a picture")
    assert_problem(http.post("/v1/photos/0/matching", content=LUND.read_bytes()), 404, "no photo")


def test_a_result_is_exported_as_it_was_given(http, client):
    result = client.locate(LUND)
    gpx = http.post("/v1/export", params={"format": "gpx"}, json=[result.to_dict()]).text
    assert f'lat="{result.lat:.7f}"' in gpx


@pytest.mark.parametrize(
    ("route", "body", "status", "words"),
    [
        ("GET /v1/photos?box=1,2", None, 400, "WEST,SOUTH,EAST,NORTH"),
        ("GET /v1/markers?box=0,nan,1,1", None, 400, "out of range"),
        ("GET /v1/markers?zoom=99", None, 400, "zoom"),
        ("POST /v1/preview", b"", 400, "empty"),
        ("POST /v1/export", b"[", 400, "Invalid JSON"),
        ("POST /v1/export", b'[{"status": "located", "lat": 1}]', 400, "both lat and lon"),
        ("POST /v1/export", b'[{"status": "located", "lat": NaN, "lon": 1}]', 400, "lat"),
        pytest.param("POST /v1/export", b" " * (2**24 + 1), 413, "16 MiB", id="oversized"),
    ],
)
def test_bad_input_gets_its_cause(http, route, body, status, words):
    assert_problem(http.request(*route.split(), content=body), status, words)
