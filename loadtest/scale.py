"""What selection, search and an addition cost as a library grows, and what selection loses.

Times are CPU milliseconds on one thread. Shares are percentages. Only the odd rows of London's
queries and of the photos with no answer are asked.
"""

import argparse
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median
from unittest.mock import patch

from loadtest.accuracy import Figures, named, summary
from loadtest.cases import CaseMaker
from loadtest.photo_sets import photo_set
from loadtest.synthetic import build_large_library, unrelated_donors
from photolocate import Library, pipeline
from photolocate.evaluation import Evaluation, Trial
from photolocate.inputs.source import Source
from photolocate.parallel import parallel_map
from photolocate.search import narrowing
from photolocate.search.shelf import Scope
from photolocate.store.snapshot import Snapshot
from photolocate.vote.verdict import to_result

ADDITIONS = 15


def measure_scale(library: Library, scratch: Path) -> Figures:
    """Figures for a library that holds Oxford's and London's references."""
    snapshot, maker = library.snapshot(), CaseMaker(scratch, seed=2)
    whole = replace(snapshot, method=replace(snapshot.method, candidates=len(library)))
    oxford, london = photo_set("oxford/query.csv"), photo_set("london/query.csv")[1::2]
    unseen = photo_set("world/photos.csv")[1::2] + photo_set("oxford/unknown.csv")[1::2]
    answers = "answered", "answered_right"
    figures: Figures = {}
    for name, queries, accuracy in [
        ("oxford", oxford, "average_recognition_rate"),
        ("london", london, "within_25_m"),
    ]:
        # Searching everything comes first, so that the timed run finds the index in memory.
        with patch.object(narrowing, "PROBED_PHOTOS", len(library)):  # With every probe.
            figures |= named(f"{name}_searching_all", _ask(whole, queries)[0], accuracy, *answers)
        evaluation, search_ms = _ask(snapshot, queries)
        figures |= named(name, evaluation, accuracy, *answers) | {f"{name}_search_ms": search_ms}
    turned, _ = _ask(snapshot, [maker.turned(query, 90) for query in oxford])
    evaluation, search_ms = _ask(snapshot, unseen)
    figures |= named("oxford_turned", turned, "average_recognition_rate")
    figures |= named("unseen", evaluation, "answered") | {"unseen_search_ms": search_ms}
    return figures | {"addition_ms": _addition_ms(library, maker)}


def _ask(snapshot: Snapshot, queries: list[Source]) -> tuple[Evaluation, float]:
    """Also gives the mean time in selection and search, turned passes included."""

    def ask(query: Source) -> Trial:
        result = to_result(pipeline.locate(query.path, snapshot, Scope()), None, 0)
        return Trial(result, query.position, query.place)

    with _timing("select_and_search") as times_s:
        trials = list(parallel_map(ask, queries, None))
    return summary(trials), 1000 * sum(times_s) / len(trials)


@contextmanager
def _timing(stage: str) -> Iterator[list[float]]:
    """Collect the CPU seconds of each call that the pipeline makes to a stage."""
    run, times_s = getattr(pipeline, stage), []

    def timed(*arguments: object) -> object:
        started = time.thread_time()
        value = run(*arguments)
        times_s.append(time.thread_time() - started)
        return value

    with patch.object(pipeline, stage, timed):
        yield times_s


def _addition_ms(library: Library, maker: CaseMaker) -> float:
    """From a file to a searchable photo. The photos are removed again."""
    before, times_s = set(library.references()), []
    for source in photo_set("world/photos.csv")[: 2 * ADDITIONS : 2]:
        table, started = maker.table([source]), time.process_time()
        library.add(table, jobs=1)
        library.snapshot()
        times_s.append(time.process_time() - started)
    library.remove(reference.id for reference in set(library.references()) - before)
    return 1000 * median(times_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[1285, 10_000, 100_000])
    parser.add_argument("--keep", type=Path, help="build the libraries here, or reuse them")
    parser.add_argument("--unrelated", action="store_true", help="synthesise no London streets")
    options = parser.parse_args()
    real = photo_set("oxford/reference.csv") + photo_set("london/reference.csv")
    donors, columns = [unrelated_donors()] if options.unrelated else None, []
    for size in options.sizes:
        with tempfile.TemporaryDirectory() as scratch:
            path = (options.keep or Path(scratch)) / f"{size}{'-unrelated' * options.unrelated}"
            if not path.exists():
                build_large_library(path, size, real, donors)
            columns.append(measure_scale(Library.open(path), Path(scratch)))
    print(f"{'references':<46}", *(f"{size:>8}" for size in options.sizes))
    for name in columns[0]:
        print(f"{name:<46}", *(f"{column.get(name, float('nan')):>8.1f}" for column in columns))


if __name__ == "__main__":
    main()
