"""Speed through the Python API and the command line, beside the peers."""

import json
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median

import psutil

from loadtest.accuracy import Figures
from loadtest.photo_sets import datasets, photo_set
from loadtest.processes import COMMAND
from loadtest.timing import cpu_ms, locate_cpu_ms
from photolocate import Library

REPEATS = 3


def measure_speed(scratch: Path, peers: Sequence[Path], python: str) -> Figures:
    """CPU milliseconds a photo on one thread, from file to result, as the peers count theirs."""
    figures: Figures = {}
    for name in "london", "oxford":
        library, references = Library.create(scratch / name), datasets() / name / "reference.csv"
        index_ms = cpu_ms(partial(library.add, references, jobs=1))
        figures[f"{name}_index_cpu_ms"] = index_ms / len(library)
        figures[f"{name}_locate_cpu_ms"] = _locate_ms(library, f"{name}/query.csv")
    figures["no_answer_locate_cpu_ms"] = _locate_ms(library, "oxford/unknown.csv")
    tables = [datasets() / "oxford" / name for name in ("reference.csv", "query.csv")]
    learned = Library.create(scratch / "hybrid", tables[0], method="hybrid")
    figures["hybrid_oxford_locate_cpu_ms"] = hybrid_ms = _locate_ms(learned, "oxford/query.csv")
    for peer in peers:
        printed = subprocess.run([python, str(peer), *tables], capture_output=True, check=True)
        theirs = json.loads(printed.stdout.splitlines()[-1])
        figures |= {f"{peer.stem}_{name}": value for name, value in theirs.items()}
        for job in "locate", "index":
            ours = figures[f"oxford_{job}_cpu_ms"]
            figures[f"{peer.stem}_{job}_times_ours"] = theirs[f"{job}_cpu_ms"] / ours
        figures[f"{peer.stem}_locate_times_hybrid"] = theirs["locate_cpu_ms"] / hybrid_ms
    photo = photo_set("oxford/query.csv")[0].path
    one, every = (command_cost(library, "--jobs", jobs) for jobs in (1, psutil.cpu_count()))
    return figures | {
        "command_locate_cpu_ms": one[0],
        "command_all_cores_times_one": one[1] / every[1],
        "command_help_s": _median(lambda: run_command("--help")[1]),
        "command_one_photo_s": _median(lambda: run_command("locate", library.path, photo)[1]),
    }


def command_cost(library: Library, *options: object) -> tuple[float, float]:
    """CPU and wall milliseconds for each further Oxford query given to `photolocate locate`."""
    table, extra = datasets() / "oxford/query.csv", 4
    short, long = (
        run_command("locate", library.path, *[table] * n, *options) for n in (1, 1 + extra)
    )
    each = 1000 / (extra * len(photo_set("oxford/query.csv")))
    return (long[0] - short[0]) * each, (long[1] - short[1]) * each


def _locate_ms(library: Library, table: str) -> float:
    paths = [source.path for source in photo_set(table)]
    return _median(lambda: locate_cpu_ms(library, paths, jobs=1))


def _median(measure: Callable[[], float]) -> float:
    return median(measure() for _ in range(REPEATS))


def run_command(*arguments: object) -> tuple[float, float]:
    """CPU and wall seconds."""
    cpu_s, start = sum(psutil.Process().cpu_times()[2:4]), time.perf_counter()
    subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, check=True)
    return sum(psutil.Process().cpu_times()[2:4]) - cpu_s, time.perf_counter() - start
