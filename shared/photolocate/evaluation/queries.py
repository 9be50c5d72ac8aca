"""Scoring a library against photos whose positions are known."""

from pathlib import Path

from photolocate.errors import InputError
from photolocate.evaluation.scores import Evaluation, Trial, landmarks, score
from photolocate.geo import Position
from photolocate.inputs.positions import source_position
from photolocate.inputs.source import Source, printable
from photolocate.inputs.sources import Sources, find_photos
from photolocate.library import Library
from photolocate.progress import Progress, no_progress, tracked
from photolocate.reports.destination import check_destination
from photolocate.result import DEFAULT_MIN_CONFIDENCE, Result, check_min_confidence


def evaluate(
    library: Library,
    queries: Sources,
    unknown: Sources = (),
    *,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    report: Path | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> Evaluation:
    """Locate `queries`, and `unknown` photos of places that the library lacks, and score both."""
    check_min_confidence(min_confidence)
    if report:
        check_destination(Path(report), ".html")
    references = library.references()
    labelled, marks = any(reference.place for reference in references), landmarks(references)
    truths, failed = [], []
    for source in find_photos(queries):
        try:
            truths.append((source.path, *_truth(source, labelled)))
        except InputError as error:
            failed.append(f"{printable(source.path)}: {error}")
    if not truths:
        cause = failed[0] if failed else "no photos found"
        raise InputError(f"there is no query to score: {cause}")
    strangers = locate_strangers(library, unknown, jobs, progress)
    guesses = library.locate_many([path for path, *_ in truths], min_confidence=0, jobs=jobs)
    results = tracked(guesses, progress, "Locating", len(truths))
    trials = [
        Trial(result, position, place, place in marks)
        for result, (_, position, place) in zip(results, truths, strict=True)
    ]
    scores = score(trials, strangers, min_confidence, failed)
    if report:
        from photolocate.evaluation.report import write_report  # Loads Matplotlib.

        write_report(Path(report), library, scores, trials, lambda n: truths[n][0], strangers)
    return scores


def locate_strangers(
    library: Library, unknown: Sources, jobs: int | None, progress: Progress
) -> list[Result]:
    if not (paths := [source.path for source in find_photos(unknown)]):
        return []
    guesses = library.locate_many(paths, min_confidence=0, jobs=jobs)
    return list(tracked(guesses, progress, "Locating unknown photos", len(paths)))


def _truth(source: Source, labelled: bool) -> tuple[Position | None, str | None]:
    position, place = source_position(source), source.place if labelled else None
    if not (position or place):
        raise InputError("no true position; photos with no answer belong under --unknown")
    return position, place
