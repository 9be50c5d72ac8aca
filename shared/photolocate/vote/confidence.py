"""How far a ballot can be trusted. `python -m loadtest.calibrate` fits the logistic model."""

import math

from photolocate.vote.ballot import Ballot

# The intercept, then the weights of the `predictors`.
COEFFICIENTS = (-4.28, 2.73, 0.22)
COEFFICIENTS_WITH_PATCHES = (-5.08, 1.48, 0.5, 1.91)
FAINT = 0.2  # Added before the log, so that scores far below chance all count alike.
MAX_SEARCHED = 1000  # The largest library that was calibrated on. Size earns no trust beyond it.

MIN_RADIUS_M = 13.0  # Even a close match is a few paces, and two GPS errors, away.
LANDMARK_RADIUS_M = 50.0  # One position stands for every viewpoint.
SPREAD_SHARE = 0.6


def predictors(score: float, searched: int, patches: float | None) -> list[float]:
    both = [math.log(score + FAINT), math.log(min(searched, MAX_SEARCHED))]
    return both if patches is None else [*both, math.log(patches + FAINT)]


def estimate_confidence(ballot: Ballot) -> float:
    """The probability that the ballot's position is within 100 m, or at the right landmark.

    If another part of the photo points as surely elsewhere, neither is more than even odds.
    """
    rival = _probability(ballot.rival, ballot.searched, ballot.rival_patches)
    return min(_probability(ballot.best, ballot.searched, ballot.best_patches), 1 - rival**2 / 2)


def estimate_radius_m(ballot: Ballot) -> int:
    """A circle that holds the true position for about 8 answers in 10."""
    least_m = LANDMARK_RADIUS_M if ballot.is_landmark else MIN_RADIUS_M
    return round(math.hypot(least_m, SPREAD_SHARE * ballot.spread_m))


def _probability(score: float, searched: int, patches: float | None) -> float:
    intercept, *weights = COEFFICIENTS if patches is None else COEFFICIENTS_WITH_PATCHES
    terms = (w * x for w, x in zip(weights, predictors(score, searched, patches), strict=True))
    return 1 / (1 + math.exp(-intercept - sum(terms)))
