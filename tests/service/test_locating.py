import http.client as plain_http
import io
import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from PIL import Image

from loadtest.processes import read_metrics, wait_for
from photolocate import Area
from photolocate.inputs.limits import MAX_PHOTO_BYTES
from photolocate_service.settings import is_loopback
from tests.support import BERLIN, LUND, QUERIES, photolocate


def assert_problem(response, status, words):
    assert response.status_code == status
    assert response.headers["content-type"] == "application/problem+json"
    assert words in response.json()["detail"]


def test_concurrent_answers_are_those_of_the_library(client, demo_library):
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(client.locate, QUERIES * 2))
    assert answers == list(demo_library.locate_many(QUERIES)) * 2


def test_the_command_prints_the_same_through_a_server(service, demo_library, tmp_path):
    (broken := tmp_path / "broken.jpg").write_text("not a photo")
    arguments = LUND, broken, QUERIES[-1], "--format", "jsonl"
    local = photolocate("locate", demo_library.path, *arguments)
    remote = photolocate("locate", "--server", service.url, *arguments)
    assert (remote.stdout, remote.returncode) == (local.stdout, 1)
    assert len(remote.stdout.splitlines()) == 3


@pytest.mark.parametrize("area", [Area(55.7, 13.2, 5), Area(52.5, 13.4, 5), Area(0, 0, 1)])
def test_an_area_limits_the_search(client, demo_library, area):
    options = {"within": area, "min_confidence": 0}
    assert client.locate(LUND, **options) == demo_library.locate(LUND, **options)


def test_a_photo_comes_as_the_body_or_in_a_form(http):
    raw = http.post("/v1/locate", content=BERLIN.read_bytes(), params={"name": "<b>é.jpg"})
    form = http.post("/v1/locate", files={"photo": ("<b>é.jpg", BERLIN.read_bytes())})
    assert raw.json() == form.json()
    assert (raw.json()["photo"], raw.json()["place"]) == ("<b>é.jpg", "berlin")


def test_a_photo_larger_than_a_default_grpc_message_is_located(client):
    bitmap = io.BytesIO()
    Image.open(BERLIN).resize((3200, 2400)).save(bitmap, "BMP")
    assert client.locate(bitmap.getvalue()).place == "berlin"
    assert client.wait(client.submit(bitmap.getvalue())).result["place"] == "berlin"


@pytest.mark.parametrize(
    ("request_parts", "status", "words"),
    [
        ({"content": b""}, 400, "empty"),
        ({"content": b"plain text"}, 415, "not a picture"),
        ({"content": LUND.read_bytes()[:20_000]}, 400, "incomplete"),
        ({"files": {"file": LUND.read_bytes()}}, 400, "`photo` field"),
        ({"content": b"x", "headers": {"content-type": "multipart/form-data"}}, 400, "boundary"),
        ({"content": b"x", "params": {"min_confidence": "nan"}}, 400, "between 0 and 1"),
        ({"content": b"x", "params": {"within": "1,2"}}, 400, "LAT,LON,KM"),
        ({"content": b"x", "params": {"confidence": "1"}}, 400, "min_confidence"),
    ],
)
def test_a_bad_upload_gets_its_cause_and_the_service_goes_on(http, request_parts, status, words):
    assert_problem(http.post("/v1/locate", **request_parts), status, words)
    assert http.post("/v1/locate", content=LUND.read_bytes()).json()["place"] == "lund"


def test_an_oversized_upload_is_refused_before_it_is_sent(service):
    connection = plain_http.HTTPConnection(service.url.removeprefix("http://"), timeout=60)
    connection.request("POST", "/v1/locate", headers={"Content-Length": str(2 * MAX_PHOTO_BYTES)})
    response = connection.getresponse()
    assert response.status == 413
    assert "256 MiB" in json.load(response)["detail"]


def test_an_oversized_upload_of_unstated_length_is_refused(http):
    chunks = (bytes(2**20) for _ in range(MAX_PHOTO_BYTES // 2**20 + 1))
    assert_problem(http.post("/v1/locate", content=chunks), 413, "256 MiB")


def test_overload_is_shed_with_a_time_to_retry(http):
    slow = QUERIES[-1].read_bytes()
    burst = 100 * psutil.cpu_count()
    with ThreadPoolExecutor(burst) as pool:
        replies = list(pool.map(lambda _: http.post("/v1/locate", content=slow), range(burst)))
    assert {reply.status_code for reply in replies} == {200, 503}
    assert all(reply.headers["Retry-After"] == "1" for reply in replies if reply.is_error)


def test_the_library_route_is_the_info_command(http, service):
    info = json.loads(photolocate("info", service.library, "--json").stdout)
    served = http.get("/v1/library").json()
    assert served.keys() == info.keys()
    assert (served["photos"], served["method"]) == (info["photos"], "vwg")


def test_openapi_describes_every_route(http):
    paths = http.get("/openapi.json").json()["paths"]
    assert {"/v1/locate", "/v1/jobs", "/v1/photos", "/v1/results", "/readyz"} <= paths.keys()
    assert_problem(http.get("/v1/nothing"), 404, "Not Found")


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "photos.example"},
        {"Origin": "http://photos.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_website_cannot_call_a_service_that_has_no_token(http, headers):
    assert http.get("/v1/library", headers=headers).status_code == 403


def test_every_listening_socket_is_on_loopback(service):
    sockets = [s for process in service.processes() for s in process.net_connections("inet")]
    listening = [s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN]
    assert len(listening) > 8
    addresses = listening + [s.raddr.ip for s in sockets if s.raddr]
    assert [a for a in addresses if not is_loopback(a.removeprefix("::ffff:"))] == []


def test_an_answer_is_timed_logged_and_counted(http, service):
    counted = ("photos_total", "located", "http")
    before = read_metrics(service.url).get(counted, 0)
    reply = http.post("/v1/locate", content=LUND.read_bytes(), headers={"X-Request-Id": "mine-1"})
    steps = [step.split(";")[0] for step in reply.headers["Server-Timing"].split(", ")]
    assert steps == ["extraction", "selection", "search", "voting", "total"]
    assert reply.headers["X-Request-Id"] == "mine-1"
    [line] = wait_for(lambda: [x for x in service.log.read_text().splitlines() if "mine-1" in x])
    assert json.loads(line).items() >= {"route": "/v1/locate", "status": 200}.items()
    metrics = read_metrics(service.url)
    assert metrics[counted] == before + 1
    assert metrics["stage_seconds_count", "search", "http"] > 0
    assert metrics["replicas", "voting"] >= 1
    assert (metrics["library_photos",], metrics["redis_up",]) == (52, 1)
