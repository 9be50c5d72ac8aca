"""What is sent when, and what comes back. Locust and the runner share these through files."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Phase:
    """Rates are a second."""

    name: str
    seconds: float
    locates: float
    jobs: float = 0
    additions: float = 0


class Arrival(NamedTuple):
    due_s: float
    phase: str
    kind: str
    photo: int


class Sample(NamedTuple):
    due_s: float
    phase: str
    kind: str
    photo: int
    latency_s: float  # From when it was due, so that a stalled sender hides nothing.
    status: int  # 0 if the connection failed, or a 503 had no Retry-After.
    answer: str | None  # The place, or the job's id.


def arrivals(phases: Sequence[Phase], photos: int, poisson: bool) -> list[Arrival]:
    chance, start_s = random.Random(0), 0.0

    def times(rate: float, seconds: float, at_random: bool) -> Iterator[float]:
        """A Poisson process with a given count is that many uniform draws."""
        for n in range(round(rate * seconds)):
            yield chance.uniform(0, seconds) if at_random else n / rate

    planned = []
    for phase in phases:
        rates = {"locate": phase.locates, "jobs": phase.jobs, "photos": phase.additions}
        for kind, rate in rates.items():
            order = chance.sample(range(photos), photos)
            for n, at_s in enumerate(times(rate, phase.seconds, poisson and phase.name != "lone")):
                planned.append(Arrival(start_s + at_s, phase.name, kind, order[n % photos]))
        start_s += phase.seconds
    return sorted(planned)
