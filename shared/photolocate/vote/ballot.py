"""Counting the vote (TIP 2015, section VII-B).

The paper counts the labels of the best 50 photos, which a place with few references cannot win.
Here each reference votes with its score, for the ground around it.
"""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Doubles
from photolocate.geo import Position, distance_m, mean_position, unit_vectors
from photolocate.result import Match
from photolocate.search.candidates import Candidates
from photolocate.vote.recurrence import exclusive_evidence

REINFORCE_M = 20.0  # References reinforce one another on a Gaussian of this width.
RIVAL_M = 100.0  # Further than this from the answer is somewhere else.
RECURRING_SHARE = 0.1  # What recurring evidence still counts for, when ranking.
MAX_MATCHES = 10


@dataclass(frozen=True)
class Ballot:
    """The winning position, and the figures that its confidence and radius are estimated from."""

    position: Position
    place: str | None
    matches: tuple[Match, ...]
    best: float  # The score of the winner's best reference.
    exclusive: float  # The part of it that was not also found elsewhere.
    support: float  # The scores of the winner's other references.
    rival: float  # The best score somewhere else.
    chance: float  # A typical score somewhere else.
    spread_m: float
    is_landmark: bool  # Its references share one position.
    searched: int


def count_votes(candidates: Candidates) -> Ballot | None:
    """None if nothing matched at all."""
    references, evidence = candidates.references, candidates.evidence.astype(np.float64)
    if not references:
        return None
    vectors = unit_vectors([r.lat for r in references], [r.lon for r in references])
    apart_m = distance_m(vectors[:, None], vectors)
    labels = np.unique([r.place or "" for r in references], return_inverse=True)[1]
    labelled = np.array([r.place is not None for r in references])
    other_place = (
        (labels[:, None] != labels) & labelled[:, None] & labelled & (apart_m > REINFORCE_M)
    )

    raw = evidence.sum(axis=1)
    exclusive = exclusive_evidence(evidence, apart_m)
    scores = exclusive + RECURRING_SHARE * (raw - exclusive)
    affinity = np.exp(-0.5 * (apart_m / REINFORCE_M) ** 2) * ~other_place
    winner = int(np.argmax(affinity @ scores**1.5 * scores**0.25))
    near = apart_m[winner] <= RIVAL_M
    weights = affinity[winner] * scores**1.5
    weights /= weights.sum()
    backers = near & ~other_place[winner]
    is_landmark = (
        np.count_nonzero(apart_m[winner] == 0) > 1 and weights @ (apart_m[winner] > 0) < 0.1
    )
    rivals = raw[~backers if is_landmark else ~near]
    leader = int(np.argmax(scores * backers))
    ranked = np.argsort(-scores, kind="stable")[:MAX_MATCHES].tolist()
    return Ballot(
        position=mean_position(vectors, weights),
        place=_heaviest_label([r.place for r in references], weights * backers),
        matches=tuple(
            Match(**vars(references[n]), score=round(100 * float(scores[n]), 2)) for n in ranked
        ),
        best=float(raw[leader]),
        exclusive=float(exclusive[leader]),
        support=float(scores[backers].sum() - scores[leader]),
        rival=float(rivals.max(initial=0)),
        chance=float(np.median(rivals)) if len(rivals) else 0.0,
        spread_m=float(np.sqrt(np.average(apart_m[winner] ** 2, weights=scores * backers))),
        is_landmark=bool(is_landmark),
        searched=candidates.searched,
    )


def _heaviest_label(places: list[str | None], weights: Doubles) -> str | None:
    totals: dict[str, float] = {}
    for place, weight in zip(places, weights.tolist(), strict=True):
        if place is not None and weight > 0.01:
            totals[place] = totals.get(place, 0) + weight
    return max(totals, key=totals.__getitem__, default=None)
