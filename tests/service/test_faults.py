"""SIGKILL each part in mid-stream. One library is filled by the stream alone, a share each time."""

import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from loadtest.processes import Service, free_port, kill, living, wait_for
from photolocate import Library
from photolocate_service.client import Client
from tests.support import LUND, QUERIES, REFERENCES

PHOTOS = sorted(REFERENCES.glob("*/*.jpg"))
PARTS = {
    "worker": "ServeReplica:.*:worker",
    "search": "ServeReplica:.*:search",
    "extraction": "ServeReplica:.*:extraction",
    "owner": "ray::LibraryOwner",
    "redis": "^[^ ]*(redis|valkey)-server",
    "everything": "",
    "serve alone": "photolocate_service serve",
}


class Stream:
    def __init__(self, library):
        self.library, self.port = library, free_port()
        self.jobs, self.sent = [], []
        self.start()
        self.client = Client(self.service.url)

    def start(self):
        self.service = Service(self.library, "--port", self.port)

    def send(self, references):
        for photo in references:
            self.jobs.append(self.client.add(photo, place=photo.parent.name))
            self.jobs += [self.client.submit(query) for query in QUERIES[::3]]
            self.sent.append(photo)

    def check(self):
        assert {self.client.wait(job).state for job in self.jobs} == {"done"}
        last, outcomes = self.client.wait(self.client.submit(LUND)), Counter()
        self.jobs.append(last)
        for _, job in self.client.results():
            outcomes[job.id] += 1
            if job == last:
                break
        assert outcomes == Counter(job.id for job in self.jobs)
        library = Library.open(self.library)
        assert sorted(r.source for r in library.references()) == sorted(map(str, self.sent))
        shelves = library.snapshot().shelves.values()
        assert sum(shelf.alive.sum() for shelf in shelves) == len(self.sent)


@pytest.fixture(scope="module")
def stream(tmp_path_factory):
    stream = Stream(tmp_path_factory.mktemp("faults") / "new.library")
    yield stream
    stream.service.stop()


def test_a_service_with_no_library_yet_is_ready_and_answers_unknown(stream):
    assert httpx.get(f"{stream.service.url}/readyz", trust_env=False).status_code == 200
    assert stream.client.locate(LUND).status == "unknown"
    assert stream.client.locate(b"text").status == "error"


def test_retraining_behind_traffic_fails_no_request(stream):
    def ask_until_retrained():
        with Client(stream.service.url, patience_s=0) as impatient:
            while impatient.info()["trained_photos"] < 2:
                assert impatient.locate(LUND).error is None

    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(ask_until_retrained)
        for photo in PHOTOS[:3]:
            stream.send([photo])
            stream.check()
        asking.result(timeout=120)


@pytest.mark.parametrize("part", PARTS)
def test_every_job_has_one_outcome_after_a_kill(stream, part):
    share = PHOTOS[3:][list(PARTS).index(part) :: len(PARTS)]
    stream.send(share[:-2])
    everything, victims = stream.service.processes(), stream.service.processes(PARTS[part])
    assert victims
    stream.send(share[-2:-1])
    kill(victims)
    if part in ("everything", "serve alone"):
        wait_for(lambda: not living(everything))
        stream.start()
    else:
        with Client(stream.service.url, patience_s=0) as impatient:
            assert impatient.locate(LUND).error is None
    stream.send(share[-1:])
    stream.check()


def test_the_streamed_library_answers_rightly(stream):
    if len(stream.sent) < len(PHOTOS):
        stream.send(set(PHOTOS) - set(stream.sent))
        stream.check()
    places = [stream.client.locate(query).place for query in QUERIES]
    assert (
        places
        == ["lund"] * 5 + ["berlin"] + ["brighton-beach"] * 2 + ["caliterra"] * 2 + [None] * 2
    )


def test_ctrl_c_leaves_no_process(stream):
    for _ in range(100):
        stream.client.submit(LUND)
    assert stream.service.stop(signal.SIGINT) == []
    assert "retried" not in stream.service.log.read_text()
    assert stream.service.root.returncode == 0
    assert "Traceback" not in stream.service.log.read_text()
