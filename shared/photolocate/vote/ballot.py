"""Counting the vote (TIP 2015, section VII-B).

The paper counts the labels of the best 50 photos, which a place with few references cannot win.
Here each reference votes with its score, for the ground around it.
"""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Doubles, Mask
from photolocate.geo import Position, distance_m, mean_position, unit_vectors
from photolocate.result import Match
from photolocate.search.candidates import MAX_MATCHES, Candidates
from photolocate.search.narrowing import CHANCE_PHOTOS
from photolocate.vote.recurrence import exclusive_evidence

REINFORCE_M = 20.0  # References reinforce one another on a Gaussian of this width.
ELSEWHERE_M = 100.0
RECURRING_WORTH = 2.0  # When ranking, what recurs counts for at most this many chance matches.
VOTE_POWER = 1.5  # One clear match outvotes a crowd of faint ones.
PATCH_CHANCE = 3.0  # Chance gives patches this many times what it gives points.


@dataclass(frozen=True)
class Ballot:
    """The winning position, and the figures that its confidence and radius are estimated from.

    Scores are in units of chance: about 1 is what the luckiest unrelated photo gets.
    """

    position: Position
    place: str | None
    matches: tuple[Match, ...]
    best: float  # The score of the winner's best reference.
    rival: float  # The best score elsewhere, from word groups that match only there.
    recurring: float  # The most that any reference lost for matching what is also elsewhere.
    spread_m: float
    is_landmark: bool  # Its references share one position.
    searched: int
    # The three scores above are from points. These are from patches, in a method that has them.
    best_patches: float | None = None
    rival_patches: float | None = None


def chance_score(searched: int) -> float:
    """A point's one vote is shared among more photos in a larger library."""
    return float(1.3 / (1 + min(searched, CHANCE_PHOTOS) / 20) ** 0.7)


def count_votes(candidates: Candidates) -> Ballot | None:
    """None if nothing matched at all."""
    if not (references := candidates.references):
        return None
    evidence = candidates.evidence.astype(np.float64) / chance_score(candidates.searched)
    vectors = unit_vectors([r.lat for r in references], [r.lon for r in references])
    apart_m = distance_m(vectors[:, None], vectors)
    labels = np.array([r.place for r in references], object)
    labelled = labels.astype(np.bool_)
    other_label = (labels[:, None] != labels) & labelled[:, None] & labelled & (apart_m > 0)
    # Two landmarks may stand side by side. Other labels may be as broad as a country or a day.
    is_landmark = np.count_nonzero(apart_m == 0, axis=1) > 1
    elsewhere = (apart_m > ELSEWHERE_M) | (other_label & is_landmark[:, None])

    by_points, by_patches = np.hsplit(evidence, [evidence.shape[1] - candidates.patch_groups])
    kinds = [points := _discounted(by_points, elsewhere)]
    if has_patches := candidates.patch_groups > 0:
        # Patches match a thing too loosely to notice all of it recurring, so points speak for them.
        at_most = (points.exclusive + 1) / (points.raw + 1)
        kinds.append(_discounted(by_patches / PATCH_CHANCE, elsewhere, at_most))
    scores = np.sum([kind.scores for kind in kinds], axis=0)
    votes = np.exp(-0.5 * (apart_m / REINFORCE_M) ** 2) * ~elsewhere * scores**VOTE_POWER
    winner = int(np.argmax(votes.sum(axis=1) * scores**0.25))
    weights, backing = votes[winner] / votes[winner].sum(), scores * ~elsewhere[winner]
    ranked = np.argsort(-scores, kind="stable")[:MAX_MATCHES].tolist()
    best = [float(kind.scores[~elsewhere[winner]].max()) for kind in kinds]
    rival = [float(kind.exclusive[elsewhere[winner]].max(initial=0)) for kind in kinds]
    return Ballot(
        position=mean_position(vectors, weights),
        place=_heaviest_label([r.place for r in references], weights),
        matches=tuple(
            Match(**vars(references[n]), score=round(float(scores[n]), 2)) for n in ranked
        ),
        best=best[0],
        rival=rival[0],
        recurring=float((points.raw - points.exclusive).max()),
        spread_m=float(np.sqrt(np.average(apart_m[winner] ** 2, weights=backing))),
        is_landmark=bool(is_landmark[winner] and weights @ (apart_m[winner] > 0) < 0.1),
        searched=candidates.searched,
        best_patches=best[1] if has_patches else None,
        rival_patches=rival[1] if has_patches else None,
    )


@dataclass(frozen=True)
class _Tally:
    """What one kind of feature gives each reference."""

    raw: Doubles
    exclusive: Doubles  # Without what recurs.
    scores: Doubles  # With a little of that.


def _discounted(evidence: Doubles, elsewhere: Mask, at_most: Doubles | float = 1.0) -> _Tally:
    """`at_most` limits the share of a reference's evidence that counts as exclusive."""
    raw = evidence.sum(axis=1)
    exclusive = np.minimum(exclusive_evidence(evidence, elsewhere), at_most * raw)
    recurring = raw - exclusive
    scores = exclusive + RECURRING_WORTH * recurring / (recurring + RECURRING_WORTH)
    return _Tally(raw, exclusive, scores)


def _heaviest_label(places: list[str | None], weights: Doubles) -> str | None:
    totals: dict[str, float] = {}
    for place, weight in zip(places, weights.tolist(), strict=True):
        if place is not None and weight > 0.01:
            totals[place] = totals.get(place, 0) + weight
    return max(totals, key=totals.__getitem__, default=None)
