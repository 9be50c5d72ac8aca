"""How far a ballot can be trusted. `python -m loadtest.calibrate` fits these numbers."""

import numpy as np

from photolocate.compiled import Doubles
from photolocate.vote.ballot import Ballot

INTERCEPT = -4.69
WEIGHTS = (2.32, -0.36, -0.17, -0.98, 0.35, -0.68)
FAINT = 0.2  # Added before taking logs, so that scores far below chance all count alike.
MIN_RIVAL = 0.5  # A library of one place has no rival, but chance still has a score.

MIN_RADIUS_M = 15.0
LANDMARK_RADIUS_M = 50.0


def predictors(ballot: Ballot, turned: bool) -> Doubles:
    scores = np.array([ballot.best, ballot.exclusive, ballot.support]) + FAINT
    return np.append(np.log([*scores, max(ballot.rival, MIN_RIVAL), ballot.searched]), turned)


def estimate_confidence(ballot: Ballot, turned: bool) -> float:
    """The probability that the ballot's position is within 100 m, or at the right landmark."""
    return float(1 / (1 + np.exp(-INTERCEPT - predictors(ballot, turned) @ WEIGHTS)))


def estimate_radius_m(ballot: Ballot) -> int:
    """A circle that holds the true position for about 8 answers in 10."""
    least_m = LANDMARK_RADIUS_M if ballot.is_landmark else MIN_RADIUS_M
    return round(float(np.hypot(least_m, ballot.spread_m)))
