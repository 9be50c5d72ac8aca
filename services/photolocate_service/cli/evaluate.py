"""`evaluate`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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


def evaluate(
    path: options.LibraryPath,
    queries: Annotated[
        Path, Argument(metavar="QUERIES.csv", help="Photos with their true positions or places.")
    ],
    unknown: Annotated[
        Path | None, Option(metavar="CSV", help="Photos of places that the library lacks.")
    ] = None,
    min_confidence: options.MinConfidence = DEFAULT_MIN_CONFIDENCE,
    as_json: options.AsJson = False,
    jobs: options.Jobs = None,
) -> None:
    """Score a library against photos whose positions are known."""
    from photolocate import evaluation
    from photolocate.library import Library

    library, strangers = Library.open(path), [unknown] if unknown else []
    with shown_progress() as progress:
        scores = evaluation.evaluate(
            library, queries, strangers, min_confidence=min_confidence, jobs=jobs, progress=progress
        )
    figures = asdict(scores)
    if as_json:
        print(json.dumps(figures))
    else:
        for name, line in _LINES.items():
            if figures[name] is not None:
                print(line.format(figures[name]))
    exit_if_any_failed(scores.failed)
