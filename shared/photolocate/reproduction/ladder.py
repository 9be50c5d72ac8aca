"""What each change from the paper's method to the default is worth."""

from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np

from photolocate.methods import DEFAULT_METHOD, PRESETS, Method, Value, choose_method
from photolocate.reports.page import Section
from photolocate.reproduction.bench import Bench, Run
from photolocate.reproduction.rates import Rates
from photolocate.result import DEFAULT_MIN_CONFIDENCE


def _default(*keys: str) -> dict[str, Value]:
    return {key: getattr(DEFAULT_METHOD, key) for key in keys}


STEPS: dict[str, dict[str, Value]] = {
    "Only the best reference votes": {"k": 1},
    "Rank by the number of matched pairs": {"ranking": "pairs"},
    "Upright points, smaller picture": _default("features", "image_px", "points", "bandwidth_px"),
    "VLAD as the global feature": _default("global_feature"),
    "A budget of candidates": _default("clusters", "selected", "candidates"),
    "Useful words by idf and strength": _default("useful"),
    "Coarser words, with signatures": _default(
        "max_words", "points_per_word", "signatures", "probes"
    ),
    "Rank by weighted matches, without positions": {"ranking": "words"},
    "Agreement of positions": _default("ranking", "position"),
    "Vote by score": _default("vote"),
    "Try the photo turned (vwg)": _default("turns"),
}
_BEST_ALONE: dict[str, Value] = {"vote": "majority", "k": 1, "turns": "no"}
REMOVALS: dict[str, dict[str, Value]] = {
    "No groups: each word on its own": {"bandwidth_px": 0},
    "No position descriptors": {"ranking": "words"},
    "Neither": {"bandwidth_px": 0, "ranking": "words"},
    "The 5-bit descriptor, by the best pair": {"position": "pd", "ranking": "max", **_BEST_ALONE},
    "The 5-bit descriptor, by the count of pairs": {
        "position": "pd", "ranking": "pairs", **_BEST_ALONE
    },
}  # fmt: skip
_HEADINGS = "Change", "Settings", "Rate, % (95% interval)", "Difference", "Answered, %", "Wrongly"
_ANSWERS = (
    f"Answered is the share that reach a confidence of {DEFAULT_MIN_CONFIDENCE}, and wrongly "
    "counts the mistakes among them. Confidence is calibrated for vwg alone."
)


def rungs() -> Iterator[tuple[str, dict[str, Value], Method]]:
    method = PRESETS["tip2015"]
    yield method.name, {}, method
    for label, settings in STEPS.items():
        method = choose_method(None, settings, method)
        yield label, settings, method


def ladder_section(bench: Bench, rates: Rates) -> Section:
    table: list[Sequence[object]] = [_HEADINGS]
    before = None
    for label, settings, method in rungs():
        table.append(_row(label, settings, run := bench.run(method), before, rates))
        before = run
    note = f"Each row adds one change to the row above, and is compared with it. {_ANSWERS}"
    return Section("From tip2015 to vwg", note, table)


def removals_section(bench: Bench, rates: Rates) -> Section:
    whole = bench.run(DEFAULT_METHOD)
    table = [_HEADINGS, _row(DEFAULT_METHOD.name, {}, whole, None, rates)]
    for label, settings in REMOVALS.items():
        table.append(_row(label, settings, bench.run(choose_method(None, settings)), whole, rates))
    note = f"Each row changes vwg, and is compared with it. {_ANSWERS}"
    return Section("What groups and position descriptors give vwg", note, table)


def _row(
    label: str, settings: dict[str, Value], run: Run, before: Run | None, rates: Rates
) -> Sequence[object]:
    sure = np.array([trial.result.confidence >= DEFAULT_MIN_CONFIDENCE for trial in run.trials])
    return (
        label,
        " ".join(f"{key}={value}" for key, value in settings.items()),
        rates.interval(run.voted_right),
        before and rates.change(run.voted_right, before.voted_right),
        float(100 * sure.mean()),
        sum(not trial.is_right(trial.result) for trial in compress(run.trials, sure)),
    )
