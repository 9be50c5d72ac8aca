"""`evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from photolocate.errors import InputError
from photolocate.outputs.text import for_terminal
from photolocate.result import DEFAULT_MIN_CONFIDENCE
from photolocate_service.cli import options
from photolocate_service.cli.console import exit_if_any_failed, shown_progress

_LINES = {
    "queries": "Queries                          {}",
    "average_recognition_rate": "Average recognition rate         {}%",
    "within_25_m": "Best guess within 25 m           {}%",
    "within_100_m": "Best guess within 100 m          {}%",
    "within_1_km": "Best guess within 1 km           {}%",
    "median_error_m": "Median error                     {} m",
    "recall_at_1": "Recall at 1                      {}%",
    "recall_at_5": "Recall at 5                      {}%",
    "recall_at_10": "Recall at 10                     {}%",
    "min_confidence": "Minimum confidence               {}",
    "answered": "Answered                         {}%",
    "answered_right": "  of those, right                {}%",
    "answered_within_radius": "  of those, within their radius  {}%",
    "unknown_answered": "Unknown photos wrongly answered  {}%",
}
_SUSPECT = (
    "  {id}  {source}: tagged {lat},{lon}, but looks like {looks_like}, {away_m} m away "
    "at {likely_lat},{likely_lon} (confidence {confidence})"
)


def evaluate(
    path: options.LibraryPath,
    queries: Annotated[
        Path | None,
        Argument(metavar="QUERIES.csv", help="Photos with their true positions or places."),
    ] = None,
    itself: Annotated[
        bool,
        Option("--self", help="Leave each reference out in turn, and list the mistagged ones."),
    ] = False,
    unknown: Annotated[
        Path | None, Option(metavar="CSV", help="Photos of places that the library lacks.")
    ] = None,
    min_confidence: options.MinConfidence = DEFAULT_MIN_CONFIDENCE,
    as_json: options.AsJson = False,
    report: Annotated[
        Path | None,
        Option(metavar="FILE.html", help="Also write a page of charts and the worst mistakes."),
    ] = None,
    jobs: options.Jobs = None,
) -> None:
    """Score a library against photos whose positions are known, or against itself."""
    from photolocate import evaluation
    from photolocate.library import Library

    if itself == bool(queries):
        raise InputError("give either a table of queries or --self")
    library, strangers = Library.open(path), [unknown] if unknown else []
    if strangers:
        options.require_any(strangers)
    with shown_progress() as progress:
        how: dict[str, Any] = {"min_confidence": min_confidence, "jobs": jobs, "progress": progress}
        if queries:
            scores = evaluation.evaluate(library, queries, strangers, report=report, **how)
        else:
            scores = evaluation.evaluate_self(library, strangers, report=report, **how)
    if as_json:
        print(json.dumps(asdict(scores)))
    else:
        _print_figures(asdict(scores))
    exit_if_any_failed(scores.failed)


def _print_figures(figures: dict[str, Any]) -> None:
    for name, line in _LINES.items():
        if figures[name] is not None:
            print(line.format(figures[name]))
    if "mistagged" in figures:
        print(f"References that look mistagged   {len(figures['mistagged'])}")
        for suspect in figures["mistagged"]:
            print(for_terminal(_SUSPECT.format(**suspect)))
