"""What the service costs. CPU and memory are those of all its processes, Ray's and Redis's too."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import psutil

from loadtest.accuracy import Figures, guesses, share, summary
from loadtest.benchmark.batch import command_cost
from loadtest.photo_sets import datasets, photo_set
from loadtest.processes import Service, wait_for
from photolocate import Library
from photolocate_service.client import Client

JOBS = 10_000
BACKLOG = 400
RESULT_TTL_S = 20  # Results take about 2.5 KB each until they expire.


def measure_http(scratch: Path) -> Figures:
    library = Library.create(scratch / "oxford", datasets() / "oxford/reference.csv")
    paths = [source.path for source in photo_set("oxford/query.csv")]
    expected, figures = list(library.locate_many(paths)), Figures()
    with Service(library.path) as service, Client(service.url) as client:
        same = share(
            client.locate(path) == ours for path, ours in zip(paths, expected, strict=True)
        )
        for name, at_once, jobs in ("lone", 1, 1), ("loaded", 16, psutil.cpu_count()):
            before_ms, _ = command_cost(library, "--jobs", jobs)
            with ThreadPoolExecutor(at_once) as pool:
                list(pool.map(client.locate, paths * 3 * (at_once > 1)))  # Until it has scaled.
                cpu_s, start = service.cpu_s(), time.perf_counter()
                count = len(list(pool.map(client.locate, paths * 4)))
            figures[f"{name}_photos_a_second"] = count / (time.perf_counter() - start)
            service_ms = 1000 * (service.cpu_s() - cpu_s) / count
            # A shared machine's speed drifts, so the command is timed on both sides.
            command_ms = (before_ms + command_cost(library, "--jobs", jobs)[0]) / 2
            figures[f"{name}_command_cpu_ms"] = command_ms
            figures[f"{name}_added_cpu_ms"] = service_ms - command_ms
    return figures | {"same_answers": same}


def measure_queue(scratch: Path) -> Figures:
    """Jobs are posted over HTTP and read back as events, with the backlog kept from emptying."""
    library = Library.create(scratch / "oxford", datasets() / "oxford/reference.csv")
    photos = [source.path.read_bytes() for source in photo_set("oxford/query.csv")]
    command_ms, room, figures = command_cost(library)[0], threading.Semaphore(BACKLOG), Figures()
    with (
        Service(library.path, "--result-ttl", RESULT_TTL_S) as service,
        Client(service.url) as client,
    ):

        def submit(photo: bytes) -> None:
            if room.acquire(timeout=60):
                client.submit(photo)

        cpu_s, start = service.cpu_s(), time.perf_counter()
        with ThreadPoolExecutor(4) as pool:
            pool.map(submit, islice(cycle(photos), JOBS))
            for done, (_, job) in enumerate(islice(client.results(), JOBS), 1):
                room.release()
                figures["failed"] = figures.get("failed", 0) + (job.state != "done")
                if done % (JOBS // 5) == 0:
                    figures[f"redis_mb_at_{done}"] = service.memory_mb(
                        "^[^ ]*(redis|valkey)-server"
                    )
                    figures[f"replicas_mb_at_{done}"] = service.memory_mb("ServeReplica")
                    figures[f"object_store_mb_at_{done}"] = service.object_store_mb()
        return dict(sorted(figures.items(), key=lambda item: item[0].partition("_at_")[0])) | {
            "photos_a_second": JOBS / (time.perf_counter() - start),
            "command_cpu_ms": command_ms,
            "added_cpu_ms": 1000 * (service.cpu_s() - cpu_s) / JOBS - command_ms,
        }


def measure_streaming(scratch: Path) -> Figures:
    """London's references, each posted to an empty library once the one before has finished."""
    references, queries = photo_set("london/reference.csv"), photo_set("london/query.csv")
    added_s, searchable_s = [], []
    with Service(scratch / "streamed") as service, Client(service.url) as client:
        for number, source in enumerate(references):
            assert source.position is not None
            start = time.perf_counter()
            added = client.wait(client.add(source.path, *source.position)).result or {}
            added_s.append((finished := time.perf_counter()) - start)
            if number % 20 == 0:
                while added["id"] not in [m.id for m in client.locate(source.path).matches]:
                    if time.perf_counter() > finished + 30:
                        raise SystemExit(f"{source.path} did not become searchable")
                searchable_s.append(time.perf_counter() - finished)
        wait_for(lambda: 2 * client.info()["trained_photos"] > len(references))
    streamed = Library.open(service.library)
    built = Library.create(scratch / "built", datasets() / "london/reference.csv")
    return {
        "addition_median_ms": 1000 * median(added_s),
        "searchable_at_worst_s": max(searchable_s),
        "streamed_within_25_m": summary(guesses(streamed, queries)).within_25_m or 0,
        "built_within_25_m": summary(guesses(built, queries)).within_25_m or 0,
    }
