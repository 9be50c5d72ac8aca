"""Scoring a library against itself, and finding the references that look mistagged."""

from dataclasses import dataclass
from pathlib import Path

from photolocate.errors import InputError
from photolocate.evaluation.queries import locate_strangers
from photolocate.evaluation.scores import RIGHT_M, Evaluation, Trial, landmarks, score
from photolocate.geo import Area, Position
from photolocate.inputs.sources import Sources
from photolocate.library import Library
from photolocate.parallel import parallel_map
from photolocate.pipeline import locate
from photolocate.progress import Progress, no_progress, tracked
from photolocate.reports.destination import check_destination
from photolocate.result import DEFAULT_MIN_CONFIDENCE, Reference, Result, check_min_confidence
from photolocate.search.shelf import Scope
from photolocate.vote.verdict import to_result

MISTAGGED_M = 2 * RIGHT_M  # Beyond the answer's radius. Both the tag and the answer may be off.
CLEARED = 0.5  # The confidence at which references around its own position bear a tag out.


@dataclass(frozen=True)
class Suspect(Reference):
    """A reference that looks like somewhere else, and like nothing around its own position."""

    likely_lat: float
    likely_lon: float
    away_m: int
    confidence: float
    looks_like: str  # The source of the reference that it resembles most.


@dataclass(frozen=True)
class SelfEvaluation(Evaluation):
    mistagged: list[Suspect]  # The most confident first.


def evaluate_self(
    library: Library,
    unknown: Sources = (),
    *,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    report: Path | None = None,
    jobs: int | None = None,
    progress: Progress = no_progress,
) -> SelfEvaluation:
    """Locate each reference among the others, from the picture that the library stores."""
    check_min_confidence(min_confidence)
    if report:
        check_destination(Path(report), ".html")
    references, snapshot = library.references(), library.snapshot()
    if len(references) < 2:
        raise InputError("a library needs two photos or more to be scored against itself")
    marks, sure = landmarks(references), max(min_confidence, DEFAULT_MIN_CONFIDENCE)

    def among_others(reference: Reference, within: Area | None = None) -> Result:
        if (picture := library.picture(reference.id)) is None:
            return Result(reference.source, "error", error=f"{reference.source}: removed meanwhile")
        verdict = locate(picture, snapshot, Scope(within, without_id=reference.id))
        return to_result(verdict, reference.source, 0)

    def judge(reference: Reference) -> tuple[Trial, Suspect | None]:
        position, result = Position(reference.lat, reference.lon), among_others(reference)
        trial = Trial(result, position, reference.place, reference.place in marks)
        if result.lat is None or result.lon is None or result.confidence < sure:
            return trial, None
        if (away_m := trial.error_m(result)) <= MISTAGGED_M + (result.radius_m or 0):
            return trial, None
        # A mistagged photo draws its true neighbours away, but they still have one another.
        if among_others(reference, Area(*position, MISTAGGED_M / 1000)).confidence >= CLEARED:
            return trial, None
        return trial, Suspect(
            **vars(reference),
            likely_lat=result.lat,
            likely_lon=result.lon,
            away_m=round(away_m),
            confidence=result.confidence,
            looks_like=result.matches[0].source,
        )

    strangers = locate_strangers(library, unknown, jobs, progress)
    work = parallel_map(judge, references, jobs)
    judged = list(tracked(work, progress, "Locating", len(references)))
    trials = [trial for trial, _ in judged]
    scores = score(trials, strangers, min_confidence, [])
    if report:
        from photolocate.evaluation.report import write_report  # Loads Matplotlib.

        ids = [reference.id for reference in references]
        write_report(
            Path(report), library, scores, trials, lambda n: library.picture(ids[n]), strangers
        )
    suspects = sorted((s for _, s in judged if s), key=lambda suspect: -suspect.confidence)
    return SelfEvaluation(**vars(scores), mistagged=suspects)
