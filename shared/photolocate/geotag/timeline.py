"""What the times of one camera's photos say about their positions."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from photolocate.geo import Position, distance_m, mean_position, unit_vectors
from photolocate.inputs.exif import Shot

GPS_RADIUS_M = 15
STROLL_M_PER_S = 1.2  # The least speed assumed, even of a camera that seems to stand still.
TRAIN_M_PER_S = 90.0
FLIGHT_M_PER_S = 300.0
BOARDING_S = 1200.0  # Nobody gets from one recognisable place into the air sooner.
PACE_WINDOW_S = 900.0  # Fixes this close in time show whether the camera was in a vehicle.
WITNESSES = 4  # Fixes on each side of a match that get a say in it.


class Fix(NamedTuple):
    """Where a camera was at one moment."""

    shot: Shot
    position: Position
    radius_m: int = GPS_RADIUS_M


class Timeline:
    def __init__(self, fixes: Iterable[Fix]) -> None:
        self._fixes = sorted(set(fixes))
        self._shots = [fix.shot for fix in self._fixes]

    def around(self, shot: Shot, count: int) -> list[Fix]:
        """Up to `count` of the same camera's fixes before the shot, and as many from it on."""
        n = bisect_left(self._shots, shot)
        close = self._fixes[max(0, n - count) : n + count]
        return [fix for fix in close if fix.shot.camera == shot.camera]

    def estimate(self, shot: Shot, max_gap_s: float) -> Fix | None:
        """Between the fixes before and after the shot or, if only one is close in time, at it."""
        ends = [fix for fix in self.around(shot, 1) if _gap_s(fix.shot, shot) <= max_gap_s]
        if not ends:
            return None
        weights = 1 / np.array([_gap_s(fix.shot, shot) for fix in ends])
        pace = self._pace_m_per_s(ends[weights.argmax()], max(PACE_WINDOW_S, 2 * max_gap_s))
        # Between two fixes, a detour comes on top of an uneven pace along the way.
        speed = STROLL_M_PER_S + pace if len(ends) == 2 else max(STROLL_M_PER_S, pace)
        radius_m = max(fix.radius_m for fix in ends) + speed / weights.sum()
        return Fix(shot, mean_position(_vectors(ends), weights), int(np.ceil(radius_m)))

    def _pace_m_per_s(self, fix: Fix, window_s: float) -> float:
        """The fastest that the camera must have moved to or from this fix."""
        camera, taken_s = fix.shot
        start = bisect_left(self._shots, (camera, taken_s - window_s))
        end = bisect_right(self._shots, (camera, taken_s + window_s))
        others = self._fixes[start:end]
        gaps_s = [_gap_s(fix.shot, other.shot) for other in others]
        return float(np.max(_travel_m(fix, others) / gaps_s))


def impossible_travel(match: Fix, tagged: Timeline, matched: Timeline) -> Fix | None:
    """A fix that the camera cannot have reached in time, if that counts against the match.

    A tagged photo always counts. Other matches count unless this one's side outnumbers them.
    """
    if rivals := _out_of_reach(match, tagged.around(match.shot, 1)):
        return rivals[0]
    witnesses = [
        fix
        for fix in matched.around(match.shot, WITNESSES)
        if not _out_of_reach(fix, tagged.around(fix.shot, 1))
    ]
    if not (rivals := _out_of_reach(match, witnesses)):
        return None
    allies = {match} | {w for w in witnesses if w not in rivals and _out_of_reach(w, rivals)}
    return None if len(allies) > len(rivals) else rivals[0]


def _out_of_reach(fix: Fix, others: list[Fix]) -> list[Fix]:
    def reach_m(gap_s: float) -> float:
        return max(TRAIN_M_PER_S * gap_s, FLIGHT_M_PER_S * (gap_s - BOARDING_S))

    return [
        other
        for other, travel_m in zip(others, _travel_m(fix, others), strict=True)
        if travel_m > reach_m(_gap_s(fix.shot, other.shot))
    ]


def _travel_m(fix: Fix, others: list[Fix]) -> NDArray[np.float64]:
    """The least distance to each of the others, allowing for the error of both."""
    away_m = distance_m(unit_vectors(*fix.position), _vectors(others))
    return np.maximum(0, away_m - [fix.radius_m + other.radius_m for other in others])


def _vectors(fixes: list[Fix]) -> NDArray[np.float64]:
    return unit_vectors([f.position.lat for f in fixes], [f.position.lon for f in fixes])


def _gap_s(a: Shot, b: Shot) -> float:
    return max(1.0, abs(a.taken_s - b.taken_s))  # Clocks count whole seconds.
