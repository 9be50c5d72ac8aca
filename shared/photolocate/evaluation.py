"""Scoring a library against photos whose positions are known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean, median

from photolocate.errors import InputError
from photolocate.geo import Position, distance_m, unit_vectors
from photolocate.inputs.pictures import read_file
from photolocate.inputs.positions import embedded_position
from photolocate.inputs.source import Source, printable
from photolocate.inputs.sources import Sources, find_photos
from photolocate.library import Library
from photolocate.progress import Progress, no_progress, tracked
from photolocate.result import DEFAULT_MIN_CONFIDENCE, Match, Result, check_min_confidence

RIGHT_M = 100
RECALL_M = 25


@dataclass(frozen=True)
class Trial:
    """A query's best guess beside the truth. `place` is None unless answers are judged by it."""

    result: Result
    position: Position | None
    place: str | None

    def error_m(self, guess: Result | Match) -> float:
        if self.position is None or guess.lat is None or guess.lon is None:
            return float("inf")
        return float(distance_m(unit_vectors(*self.position), unit_vectors(guess.lat, guess.lon)))

    def is_right(self, guess: Result | Match, limit_m: float = RIGHT_M) -> bool:
        return guess.place == self.place if self.place else self.error_m(guess) <= limit_m


@dataclass(frozen=True)
class Evaluation:
    """Shares are percentages, or None where there was nothing to count."""

    queries: int
    average_recognition_rate: float | None
    within_25_m: float | None
    within_100_m: float | None
    within_1_km: float | None
    median_error_m: float | None
    recall_at_1: float | None
    recall_at_5: float | None
    recall_at_10: float | None
    min_confidence: float
    answered: float | None
    answered_right: float | None
    answered_within_radius: float | None
    unknown_photos: int
    unknown_answered: float | None
    failed: list[str]


def evaluate(
    library: Library,
    queries: Sources,
    unknown: Sources = (),
    *,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Locate `queries`, and `unknown` photos of places that the library lacks, and score both."""
    check_min_confidence(min_confidence)
    labelled = any(reference.place for reference in library.references())
    truths, failed = [], []
    for source in find_photos(queries):
        try:
            truths.append((source.path, *_truth(source, labelled)))
        except InputError as error:
            failed.append(f"{printable(source.path)}: {error}")
    if not truths:
        raise InputError(
            f"there is no query to score: {failed[0] if failed else 'no photos found'}"
        )
    paths = [path for path, *_ in truths] + [source.path for source in find_photos(unknown)]
    guesses = library.locate_many(paths, min_confidence=0, jobs=jobs)
    results = list(tracked(guesses, progress, "Locating", len(paths)))
    failed += [result.error for result in results if result.error]
    trials = [Trial(r, at, place) for r, (_, at, place) in zip(results, truths, strict=False)]
    strangers = [result for result in results[len(truths) :] if not result.error]
    return score([t for t in trials if not t.result.error], strangers, min_confidence, failed)


def score(
    trials: Sequence[Trial], strangers: Sequence[Result], min_confidence: float, failed: list[str]
) -> Evaluation:
    def confident(result: Result) -> bool:
        return result.status == "located" and result.confidence >= min_confidence

    def recall(k: int) -> float | None:
        return _share(any(t.is_right(m, RECALL_M) for m in t.result.matches[:k]) for t in trials)

    errors_m = [trial.error_m(trial.result) for trial in trials if trial.position]
    middle_m = median(errors_m or [float("inf")])
    answers = [trial for trial in trials if confident(trial.result)]
    by_place: dict[str, list[bool]] = {}
    for trial in trials:
        if trial.place:
            by_place.setdefault(trial.place, []).append(trial.is_right(trial.result))
    return Evaluation(
        queries=len(trials),
        average_recognition_rate=_share(map(mean, by_place.values())),  # TIP 2015, equation 8
        within_25_m=_share(error <= 25 for error in errors_m),
        within_100_m=_share(error <= 100 for error in errors_m),
        within_1_km=_share(error <= 1000 for error in errors_m),
        median_error_m=None if middle_m == float("inf") else round(middle_m, 1),
        recall_at_1=recall(1),
        recall_at_5=recall(5),
        recall_at_10=recall(10),
        min_confidence=min_confidence,
        answered=_share(confident(trial.result) for trial in trials),
        answered_right=_share(trial.is_right(trial.result) for trial in answers),
        answered_within_radius=_share(
            t.error_m(t.result) <= (t.result.radius_m or 0) for t in answers if t.position
        ),
        unknown_photos=len(strangers),
        unknown_answered=_share(map(confident, strangers)),
        failed=failed,
    )


def _truth(source: Source, labelled: bool) -> tuple[Position | None, str | None]:
    if source.problem:
        raise InputError(source.problem)
    place = source.place if labelled else None
    position = source.position or embedded_position(read_file(source.path))
    if not (position or place):
        raise InputError("no true position; photos with no answer belong under --unknown")
    return position, place


def _share(values: Iterable[float]) -> float | None:
    counted = list(values)
    return round(100 * sum(counted) / len(counted), 1) if counted else None
