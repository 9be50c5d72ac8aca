import json
import shutil
import signal
import subprocess
import time
from itertools import islice

import pytest
from redis import Redis

from loadtest.processes import COMMAND, free_port, wait_for
from photolocate import Library
from photolocate_service.errors import ServiceError
from photolocate_service.host.scratch import scratch_path
from tests.service.test_locating import assert_problem
from tests.support import BERLIN, LUND, PETRA, QUERIES, REFERENCES, photolocate


def test_queued_answers_are_those_of_the_library(service, demo_library):
    queued = photolocate("submit", *QUERIES, "--server", service.url, "--wait", "--format", "jsonl")
    local = photolocate("locate", demo_library.path, *QUERIES, "--format", "jsonl")
    assert (queued.stdout, queued.returncode) == (local.stdout, 0)


def test_a_repeated_idempotency_key_is_one_job(http):
    def post(photo):
        return http.post("/v1/jobs", content=photo.read_bytes(), headers={"Idempotency-Key": "k"})

    first = post(LUND)
    assert (first.status_code, first.json()["state"]) == (202, "queued")
    assert http.get(first.headers["Location"], params={"wait": 60}).json()["state"] == "done"
    assert post(LUND).json()["id"] == first.json()["id"]
    assert_problem(post(BERLIN), 422, "different request")


@pytest.mark.parametrize(
    ("route", "photo", "parameters", "status", "words"),
    [
        ("jobs", b"text", {}, 415, "not a picture"),
        ("photos", LUND.read_bytes(), {}, 400, "no position"),
        ("photos", LUND.read_bytes(), {"lat": 1}, 400, "both lat and lon"),
        ("photos", LUND.read_bytes(), {"lat": 120, "lon": 30}, 400, "swapped"),
        ("photos", LUND.read_bytes(), {"latitude": 1, "longitude": 2}, 400, "latitude"),
    ],
    ids=["text", "untagged", "half", "swapped", "misnamed"],
)
def test_what_is_plainly_unusable_is_not_queued(http, route, photo, parameters, status, words):
    assert_problem(http.post(f"/v1/{route}", content=photo, params=parameters), status, words)


def test_an_unknown_job_is_not_found(http):
    for job_id in "1-1", "nonsense":
        assert_problem(http.get(f"/v1/jobs/{job_id}"), 404, "no job")


def test_results_stream_and_resume(client, http):
    jobs = [client.wait(client.submit(photo)) for photo in QUERIES[:3]]
    cursor = next(cursor for cursor, job in client.results() if job == jobs[0])
    assert [job for _, job in islice(client.results(cursor), 2)] == jobs[1:]
    with http.stream("GET", "/v1/results", headers={"Last-Event-ID": cursor}) as events:
        data = next(line for line in events.iter_lines() if line.startswith("data: "))
    assert json.loads(data.removeprefix("data: "))["id"] == jobs[1].id


def test_a_producer_can_add_to_the_stream_and_a_malformed_entry_fails_alone(service, client, http):
    stream = http.get("/v1/queue").json()["stream"]
    entries = [{"name": "no photo"}, {"photo": LUND.read_bytes()}, {"photo": b"x", "as": b"\xff"}]
    with Redis(unix_socket_path=str(scratch_path(service.library) / "redis")) as redis:
        together = redis.pipeline()
        for entry in entries:
            together.xadd(stream, entry)
        ids = [job_id.decode() for job_id in together.execute()]
    missing, good, garbled = (client.wait(client.job(job_id)) for job_id in ids)
    assert good.result["place"] == "lund"
    assert (missing.state, garbled.state) == ("failed", "failed")
    assert "`photo` field" in missing.error
    assert "UTF-8" in garbled.error


def test_a_failed_job_can_be_listed_and_retried(service, client, tmp_path):
    (half := tmp_path / "half.jpg").write_bytes(LUND.read_bytes()[:20_000])
    failed = client.wait(client.submit(half))
    listed = photolocate("dead-letters", "--server", service.url, "--format", "jsonl").stdout
    assert json.loads(listed.splitlines()[0]) == {
        "id": failed.id,
        "name": str(half),
        "error": failed.error,
    }
    again = photolocate("retry", "1-0", failed.id, "--server", service.url)
    assert (again.returncode, "no dead letter for job '1-0'" in again.stderr) == (1, True)
    assert client.wait(client.job(again.stdout.strip())).error == failed.error
    assert failed.id not in [letter.id for letter in client.dead_letters()]


def test_a_reference_matches_once_added_and_not_once_deleted(client, http):
    added = client.wait(client.add(PETRA, 30.3222, 35.4517, place="petra")).result
    try:
        assert wait_for(lambda: client.locate(PETRA).place) == "petra"
        assert http.get(f"/v1/photos/{added['id']}/image").content[:2] == b"\xff\xd8"
    finally:
        client.remove(added["id"])
    assert added["id"] not in [match.id for match in client.locate(PETRA).matches]
    assert http.get(f"/v1/photos/{added['id']}/image").status_code == 404
    with pytest.raises(ServiceError, match="no photo"):
        client.remove(added["id"])


def test_changes_by_other_writers_reach_the_service(service, client, tmp_path):
    (table := tmp_path / "petra.csv").write_text(f"path,lat,lon\n{PETRA},30.3222,35.4517\n")
    Library.open(service.library).add(table)
    [best, *_] = wait_for(lambda: (r := client.locate(PETRA)).lat and r.matches)
    assert photolocate("remove", service.library, best.id).returncode == 0
    wait_for(lambda: client.locate(PETRA).status == "unknown")
    assert client.info()["photos"] == 52


def test_submitting_references_reports_each_kind_of_file(service, tmp_path):
    known = sorted((REFERENCES / "lund").iterdir())[0]
    for photo in known, PETRA:
        shutil.copy(photo, tmp_path)
    (tmp_path / "empty.jpg").touch()
    done = photolocate("submit", tmp_path, "--server", service.url, "--as", "reference", "--wait")
    assert "1 added, 1 skipped, 1 failed" in done.stderr
    assert (done.returncode, len(done.stdout.splitlines())) == (1, 2)


def test_watching_waits_for_a_file_that_is_still_being_copied(service, tmp_path):
    data = LUND.read_bytes()
    (stalled := tmp_path / "a.jpg").write_bytes(data[:20_000])
    shutil.copy(BERLIN, tmp_path / "b.jpg")
    options = ["--server", service.url, "--watch", "--wait", "--format", "jsonl"]
    with subprocess.Popen(
        [*COMMAND, "submit", tmp_path, *options], stdout=subprocess.PIPE
    ) as watch:
        try:
            assert json.loads(watch.stdout.readline())["place"] == "berlin"
            time.sleep(1)
            stalled.write_bytes(data)
            assert json.loads(watch.stdout.readline())["place"] == "lund"
        finally:
            watch.send_signal(signal.SIGINT)


def test_a_server_that_is_not_there_is_reported():
    done = photolocate("submit", LUND, "--server", f"127.0.0.1:{free_port()}")
    assert (done.returncode, "cannot reach" in done.stderr) == (2, True)
