"""From guesses and the truth to figures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import mean, median

from photolocate.geo import Position, apart_m
from photolocate.result import Match, Reference, Result

RIGHT_M = 100
RECALL_M = 25


@dataclass(frozen=True)
class Trial:
    """A query's best guess beside the truth."""

    result: Result
    position: Position | None
    place: str | None
    is_landmark: bool = False  # Then a guess is judged by its place, not by its distance.

    def error_m(self, guess: Result | Match) -> float:
        if self.position is None or guess.lat is None or guess.lon is None:
            return float("inf")
        return apart_m(self.position, Position(guess.lat, guess.lon))

    def is_right(self, guess: Result | Match, limit_m: float = RIGHT_M) -> bool:
        if self.is_landmark or self.position is None:
            return guess.place == self.place
        return self.error_m(guess) <= limit_m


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


def landmarks(references: Iterable[Reference]) -> set[str]:
    """The places whose references all share one position. Other labels may be of any size."""
    positions: dict[str, set[Position]] = {}
    for reference in references:
        if reference.place:
            positions.setdefault(reference.place, set()).add(Position(reference.lat, reference.lon))
    return {place for place, found in positions.items() if len(found) == 1}


def rates_by_place(trials: Iterable[Trial]) -> dict[str, float]:
    """Equation 9 of TIP 2015, from 0 to 1."""
    by_place: dict[str, list[bool]] = {}
    for trial in trials:
        if trial.place:
            by_place.setdefault(trial.place, []).append(trial.result.place == trial.place)
    return {place: mean(right) for place, right in by_place.items()}


def score(
    trials: Sequence[Trial], strangers: Sequence[Result], min_confidence: float, failed: list[str]
) -> Evaluation:
    """Photos that could not be read join `failed`, and count in no figure."""
    failed = failed + [r.error for r in [*(t.result for t in trials), *strangers] if r.error]
    trials = [trial for trial in trials if not trial.result.error]
    strangers = [result for result in strangers if not result.error]

    def confident(result: Result) -> bool:
        return result.status == "located" and result.confidence >= min_confidence

    def recall(k: int) -> float | None:
        return _share(any(t.is_right(m, RECALL_M) for m in t.result.matches[:k]) for t in trials)

    errors_m = [trial.error_m(trial.result) for trial in trials if trial.position]
    middle_m = median(errors_m or [float("inf")])
    answers = [trial for trial in trials if confident(trial.result)]
    return Evaluation(
        queries=len(trials),
        average_recognition_rate=_share(rates_by_place(trials).values()),  # TIP 2015, equation 8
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


def _share(values: Iterable[float]) -> float | None:
    counted = list(values)
    return round(100 * sum(counted) / len(counted), 1) if counted else None
