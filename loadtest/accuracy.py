"""Accuracy and abstention at the default settings. Shares are percentages.

`held_out` figures are from the odd rows of a table, which the vote and its confidence were not
fitted on. Points and their search were tuned on all of London's queries and all of Oxford's photos.
"""

import csv
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import typer

from loadtest.cases import CaseMaker
from loadtest.photo_sets import near, photo_set
from photolocate import Library
from photolocate.evaluation import Evaluation, Trial, score
from photolocate.inputs.source import Source
from photolocate.methods import DEFAULT_METHOD
from photolocate.result import DEFAULT_MIN_CONFIDENCE
from photolocate_service.demo import PHOTOS

Figures = dict[str, float]


def measure_accuracy(scratch: Path, method: str = DEFAULT_METHOD.name) -> Figures:
    """Every figure. Libraries and edited photos are left in `scratch`."""
    maker = CaseMaker(scratch, seed=1, method=method)
    parts = (
        measure_demo, measure_oxford, measure_london, measure_rebuild, measure_small,
        measure_recurring,
    )  # fmt: skip
    return {name: value for part in parts for name, value in part(maker).items()}


def measure_demo(maker: CaseMaker) -> Figures:
    library = Library.create(
        maker.new_path(), PHOTOS / "reference", method=maker.method, place_from_folder=True
    )
    with (PHOTOS / "truth.csv").open(newline="") as file:
        truth = {PHOTOS / row["path"]: row["place"] or None for row in csv.DictReader(file)}
    results = zip(library.locate_many(truth), truth.values(), strict=True)
    return {"demo_right": share(result.place == place for result, place in results)}


def measure_oxford(maker: CaseMaker) -> Figures:
    library = maker.library(photo_set("oxford/reference.csv"))
    queries = photo_set("oxford/query.csv")
    upright = summary(guesses(library, queries))
    turned = summary(guesses(library, [maker.turned(query, 90) for query in queries]))
    answers = "average_recognition_rate", "answered", "answered_right"
    return (
        named("oxford", upright, *answers)
        | named("oxford_turned", turned, *answers)
        | _strangers("oxford_unknown", library, "oxford/unknown.csv")
        | _strangers("oxford_world", library, "world/photos.csv")
        | _index_size("oxford", library)
    )


def measure_london(maker: CaseMaker) -> Figures:
    library = maker.library(photo_set("london/reference.csv"))
    trials = guesses(library, photo_set("london/query.csv"))
    wanted = "within_25_m", "within_100_m", "answered", "answered_right", "answered_within_radius"
    return (
        named("london", summary(trials), *wanted)
        | named("london_held_out", summary(trials[1::2]), *wanted)
        | _strangers("london_world", library, "world/photos.csv")
        | _index_size("london", library)
    )


def measure_rebuild(maker: CaseMaker) -> Figures:
    """London indexed in two parts from copies that are then deleted, and rebuilt."""
    copies = [maker.copy(source) for source in photo_set("london/reference.csv")]
    library = maker.library(copies[:600])
    library.add(maker.table(copies[600:]))
    for copy in copies:
        copy.path.unlink()
    library.rebuild()
    trials = guesses(library, photo_set("london/query.csv"))
    return named("london_rebuilt", summary(trials), "within_25_m")


def measure_small(maker: CaseMaker) -> Figures:
    """Libraries of 1 and 20 photos and of one place, asked about those places and others."""
    oxford, london = photo_set("oxford/reference.csv"), photo_set("london/reference.csv")
    queries = photo_set("oxford/query.csv") + photo_set("london/query.csv")[1::2]
    nowhere = photo_set("world/photos.csv")[1::2] + photo_set("oxford/unknown.csv")[1::2]
    seeds = maker.pick(oxford, 3) + maker.pick(london, 3)
    kinds = {
        "one_photo": [[seed] for seed in seeds],
        "twenty_photos": [maker.pick(photos, 20) for photos in [oxford, london] * 3],
        "one_place": [near(oxford + london, [seed]) for seed in seeds],
    }
    figures: Figures = {}
    for name, choices in kinds.items():
        seen, unseen = [], []
        for references in choices:
            library, close = maker.library(references), near(queries, references, 200)
            others = maker.pick([query for query in queries if query not in close], 30)
            seen += guesses(library, maker.pick(near(queries, references, 25), 20))
            unseen += guesses(library, others + maker.pick(nowhere, 30))
        figures |= named(name, summary(seen), "answered", "answered_right")
        figures |= named(f"{name}_unseen", summary(unseen), "answered")
    return figures


def measure_recurring(maker: CaseMaker) -> Figures:
    """Queries that show the recurring thing: in a strange place, or before a known landmark."""
    world, landmarks = photo_set("world/photos.csv")[1::2], photo_set("oxford/query.csv")
    by_carriers: dict[str, list[Trial]] = {}
    scenery: list[Trial] = []
    for case in maker.recurring(world, landmarks):
        for trial in guesses(case.library, case.queries):
            (scenery if trial.place else by_carriers.setdefault(case.name, [])).append(trial)
    figures = named("recurring_with_landmark", summary(scenery), "answered", "answered_right")
    for name, trials in by_carriers.items():
        figures |= named(name.replace(" ", "_"), summary(trials), "answered")
    return figures


def guesses(library: Library, queries: Sequence[Source]) -> list[Trial]:
    results = library.locate_many([query.path for query in queries], min_confidence=0)
    return [Trial(r, q.position, q.place) for r, q in zip(results, queries, strict=True)]


def summary(trials: Sequence[Trial]) -> Evaluation:
    return score(trials, [], DEFAULT_MIN_CONFIDENCE, [])


def named(prefix: str, evaluation: Evaluation, *names: str) -> Figures:
    """Those of the figures that there was something to count for."""
    values = {f"{prefix}_{name}": getattr(evaluation, name) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def share(outcomes: Iterable[bool]) -> float:
    counted = list(outcomes)
    return round(100 * sum(counted) / len(counted), 1)


def _strangers(name: str, library: Library, table: str) -> Figures:
    results = library.locate_many([source.path for source in photo_set(table)])
    answered = [result.status == "located" for result in results]
    return {f"{name}_answered": share(answered), f"{name}_held_out_answered": share(answered[1::2])}


def _index_size(name: str, library: Library) -> Figures:
    info = library.info()
    return {f"{name}_index_kb_a_photo": round(info.index_bytes / info.photos / 1000, 1)}


def main(method: str = DEFAULT_METHOD.name) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for name, value in measure_accuracy(Path(scratch), method).items():
            print(f"{name:<45} {value:>6.1f}")


if __name__ == "__main__":
    typer.run(main)
