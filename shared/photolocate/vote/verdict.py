"""The voting stage: the best answer so far, and whether to look again with the photo turned.

References are indexed upright, which tells places apart better than rotation-invariant features
do. A drone photo or a sideways scan is found by turning the query instead: a cheap scout pass
tries every turn on the strongest points, and a promising turn then gets a full pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from photolocate.extract.features import Attempt
from photolocate.gazetteer import nearest_town
from photolocate.methods import Method
from photolocate.result import Result
from photolocate.search.candidates import Candidates
from photolocate.vote.ballot import Ballot, count_votes
from photolocate.vote.confidence import estimate_confidence, estimate_radius_m
from photolocate.vote.majority import count_majority

SURE = 0.8  # An upright answer this confident is not tried turned.
SCOUT_TURNS_DEG = tuple(range(30, 360, 30))  # A descriptor tolerates the 15 degrees left over.
SCOUT_POINTS = 600  # With 256, the strongest points of a photo are too often trees and people.
PROMISING = 2.0  # Times the median turn. About a quarter of photos with no answer pass too.


@dataclass(frozen=True)
class Verdict:
    method: Method
    next_attempt: Attempt | None
    ballot: Ballot | None = None
    confidence: float = 0.0
    turn_deg: int = 0


def first_verdict(method: Method) -> Verdict:
    return Verdict(method, Attempt((0,), method))


def vote(views: Sequence[Candidates], previous: Verdict) -> Verdict:
    """Take in the candidates that `previous.next_attempt` found, one set for each of its turns."""
    assert previous.next_attempt is not None
    method, turns = previous.method, previous.next_attempt.turns_deg
    if method.vote == "majority":
        return Verdict(method, None, *count_majority(views[0], method.k))
    if turns == SCOUT_TURNS_DEG:
        best = np.array([view.evidence.sum(axis=1).max(initial=0) for view in views])
        promising = best.max() > PROMISING * np.median(best)
        closer_look = Attempt((turns[best.argmax()],), method)
        return replace(previous, next_attempt=closer_look if promising else None)
    [turn], ballot = turns, count_votes(views[0])
    confidence = estimate_confidence(ballot) if ballot else 0.0
    if turn and (confidence <= previous.confidence or _echoes(ballot, previous.ballot)):
        return replace(previous, next_attempt=None)
    if turn or confidence >= SURE or method.turns == "no":
        return Verdict(method, None, ballot, confidence, turn)
    return Verdict(method, Attempt(SCOUT_TURNS_DEG, _scouting(method)), ballot, confidence)


def _echoes(turned: Ballot | None, upright: Ballot | None) -> bool:
    """A thing that recurs upright may still match one reference when turned, and seem unique."""
    return bool(turned and upright and turned.best < upright.recurring)


def _scouting(method: Method) -> Method:
    """Settings cheap enough to try at every turn."""
    points, probes = min(method.points, SCOUT_POINTS), min(method.probes, 2)
    candidates = -(-method.candidates // 4)
    return replace(
        method, points=points, patches=0, probes=probes, candidates=candidates, shortlist=5
    )


def to_result(verdict: Verdict, name: str | None, min_confidence: float) -> Result:
    ballot, confidence = verdict.ballot, round(verdict.confidence, 3)
    if ballot is None:
        return Result(name, "unknown")
    if confidence < min_confidence:
        return Result(name, "unknown", confidence=confidence, matches=ballot.matches)
    return Result(
        name,
        "located",
        *ballot.position,
        radius_m=estimate_radius_m(ballot),
        confidence=confidence,
        place=ballot.place,
        near=nearest_town(*ballot.position),
        matches=ballot.matches,
    )
