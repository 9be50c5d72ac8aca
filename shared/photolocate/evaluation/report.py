"""An evaluation as a page: where the library does well, how far it misses, and on which photos."""

from collections.abc import Callable, Sequence
from math import isfinite
from pathlib import Path

import numpy as np

from photolocate.evaluation.scores import Evaluation, Trial, rates_by_place
from photolocate.inputs.pictures import Photo
from photolocate.library import Library
from photolocate.reports.page import Section, Tile, new_chart, thumbnail, write_page
from photolocate.result import Result

WORST_MISTAKES = 12
MATCHES_SHOWN = 4


def write_report(
    path: Path,
    library: Library,
    scores: Evaluation,
    trials: Sequence[Trial],
    photo_of: Callable[[int], Photo | None],
    strangers: Sequence[Result],
) -> None:
    """`photo_of` gives a trial's picture, by its index."""
    read = [trial for trial in trials if not trial.result.error]
    figures = [
        (name.replace("_", " "), f"{value:g}")
        for name, value in vars(scores).items()
        if isinstance(value, int | float)
    ]
    sections = [
        Section("Figures", "Shares are percentages.", [("Figure", "Value"), *figures]),
        _places(read),
        _errors(read),
        _coverage(read, [result for result in strangers if not result.error], scores),
        _mistakes(library, trials, photo_of),
    ]
    lead = f"{len(library)} references, method {library.info().method}."
    write_page(path, f"Evaluation of {library.path.name}", lead, list(filter(None, sections)))


def _places(trials: Sequence[Trial]) -> Section | None:
    rates = sorted(rates_by_place(trials).items(), key=lambda item: item[1])
    rows = [(place, sum(t.place == place for t in trials), 100.0 * rate) for place, rate in rates]
    table = [("Place", "Queries", "Recognised, %"), *rows]
    return Section("Places", "By best guess, the worst first.", table) if rows else None


def _errors(trials: Sequence[Trial]) -> Section | None:
    errors_m = sorted(trial.error_m(trial.result) for trial in trials if trial.position)
    if not (guessed := [max(error, 1) for error in errors_m if isfinite(error)]):
        return None
    chart = new_chart("Error, m", "Queries within it, %")
    shares = 100 * np.arange(len(guessed) + 1) / len(errors_m)
    chart.step([1, *guessed, 2 * max(guessed[-1], 100)], [*shares, shares[-1]], where="post")
    chart.set(xscale="log", ylim=(0, 102))
    return Section("Errors", "How far each best guess is from the truth.", chart=chart)


def _coverage(
    trials: Sequence[Trial], strangers: Sequence[Result], scores: Evaluation
) -> Section | None:
    if not (guesses := [trial for trial in trials if trial.result.status == "located"]):
        return None
    confidence = np.array([trial.result.confidence for trial in guesses])
    right = np.array([trial.is_right(trial.result) for trial in guesses])
    unknown = np.array([r.confidence if r.status == "located" else -1 for r in strangers])

    def at(least: float) -> tuple[float, float | None, float | None]:
        answers = right[confidence >= least]
        return (
            100 * len(answers) / len(trials),
            float(100 * answers.mean()) if len(answers) else None,
            float(100 * (unknown >= least).mean()) if len(unknown) else None,
        )

    chart = new_chart("Answered, %", "Of those, right, %")
    chart.plot(*zip(*(at(least)[:2] for least in np.unique(confidence)), strict=True), ".-")
    chart.set(xlim=(0, 102), ylim=(0, 102))
    heading = "Minimum confidence", "Answered, %", "Right, %", "Unknown photos answered, %"
    levels = sorted({0, 0.2, 0.5, 0.8, 0.9, 0.95, scores.min_confidence})
    table = [heading, *((f"{least:g}", *at(least)) for least in levels)]
    note = "Each point is one choice of minimum confidence."
    return Section("Precision against coverage", note, table, chart)


def _mistakes(
    library: Library, trials: Sequence[Trial], photo_of: Callable[[int], Photo | None]
) -> Section:
    wrong = [
        (number, trial)
        for number, trial in enumerate(trials)
        if trial.result.status == "located" and not trial.is_right(trial.result)
    ]
    strips = []
    for number, trial in sorted(wrong, key=lambda w: -w[1].result.confidence)[:WORST_MISTAKES]:
        result = trial.result
        shown = [(photo_of(number), trial.place or "the query", False)] + [
            (library.picture(match.id), match.source, not trial.is_right(match))
            for match in result.matches[:MATCHES_SHOWN]
        ]
        facts = [f"confidence {result.confidence}", result.place and f"taken for {result.place}"]
        if trial.position:
            facts.append(f"{trial.error_m(result):,.0f} m off")
        tiles = [Tile(thumbnail(p), caption, bad) for p, caption, bad in shown if p is not None]
        strips.append((f"{result.photo}: {', '.join(filter(None, facts))}", tiles))
    note = (
        f"Wrong best guesses: {len(wrong)}. The most confident come first: the query, then its "
        "best matches, with wrong ones framed in red."
    )
    return Section("Worst mistakes", note, strips=strips)
