"""The scenarios: the traffic that each sends, and the targets that it checks."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from loadtest.load.driver import Driver, Recording
from loadtest.load.plan import Phase, Sample

TARGETS = tomllib.loads((Path(__file__).parents[1] / "targets.toml").read_text())
LONE = Phase("lone", 15, 5)
RAMP_STEP_S = 8
RAMP_STEPS = 40, 60, 70, 80, 85, 90, 100, 110, 125  # Percentages of the ideal rate.


@dataclass(frozen=True)
class Check:
    name: str
    value: float
    at_most: float = float("inf")
    at_least: float = float("-inf")

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    @property
    def target(self) -> str:
        if np.isfinite(self.at_most):
            return f"at most {self.at_most:.3g}"
        return f"at least {self.at_least:.3g}" if np.isfinite(self.at_least) else ""


Outcome = tuple[Recording, list[Check]]


def ramp(driver: Driver, ideal: float) -> Outcome:
    """Steps up past `ideal`, the rate that the cores should give. The first check is capacity."""
    steps = [Phase(f"{p}%", RAMP_STEP_S, ideal * p / 100) for p in RAMP_STEPS]
    scaling_out = [LONE, Phase("overload", 8, 1.5 * ideal), Phase("lull", 3, 1)]
    recording, capacity = driver.run([*scaling_out, *steps]), 0.0
    for step in steps:
        late_s = _percentile(recording.locates(step.name, step.seconds / 2), 95)
        if (
            not _failures(recording.locates(step.name))
            and late_s < TARGETS["ramp"]["sustained_p95_s"]
        ):
            capacity = step.locates
    return recording, [
        Check("capacity, photos a second", capacity),
        Check(
            "capacity over the ideal",
            capacity / ideal,
            at_least=TARGETS["ramp"]["min_capacity_share"],
        ),
    ]


def steady(driver: Driver, capacity: float) -> Outcome:
    recording = driver.run([LONE, Phase("steady", 60, TARGETS["steady"]["load"] * capacity)])
    return recording, _latency(recording, recording.locates("steady"), "steady")


def spike(driver: Driver, capacity: float) -> Outcome:
    targets, normal = TARGETS["spike"], TARGETS["steady"]["load"] * capacity
    burst = Phase("spike", 20, targets["load"] * capacity)
    lone = replace(LONE, seconds=30)  # Replicas that an earlier scenario added have time to go.
    recording = driver.run([lone, burst, Phase("after", 20, normal), Phase("quiet", 35, 2)])
    during, start_s = recording.locates("spike"), recording.start_s("spike")
    end_s = start_s + burst.seconds
    answered = sum(s.status == 200 and s.due_s + s.latency_s <= end_s for s in during)
    refused = [sample for sample in during if sample.status == 503]
    totals = [(at_s - start_s, sum(counts.values())) for at_s, counts in recording.replicas]
    before = [total for at_s, total in totals if at_s < 0][-1]
    added_s = next((at_s for at_s, total in totals if at_s > 0 and total > before), float("inf"))
    return recording, [
        Check(
            "answers in the spike, over capacity",
            answered / burst.seconds / capacity,
            at_least=targets["min_answered_over_capacity"],
        ),
        Check("neither answered nor refused", _failures(during) - len(refused), 0),
        Check("refusals' p99, s", _percentile(refused, 99), targets["max_refusal_p99_s"]),
        Check("first new replica, s", added_s, targets["new_replica_s"]),
        Check("replicas left over after the quiet", totals[-1][1] - before, 0),
        Check("errors while scaling down", _failures(recording.locates("quiet")), 0),
        *_latency(
            recording, recording.locates("after", targets["recovery_s"]), "steady", "after: "
        ),
    ]


def mixed(driver: Driver, capacity: float) -> Outcome:
    recording = driver.run([LONE, Phase("mixed", 60, 0.3 * capacity, 0.3 * capacity, 1)])
    return recording, [*_latency(recording, recording.locates("mixed"), "mixed"), _jobs(recording)]


def soak(driver: Driver, capacity: float) -> Outcome:
    recording = driver.run([LONE, Phase("soak", 600, TARGETS["steady"]["load"] * capacity)])
    checks = _latency(recording, recording.locates("soak"), "steady")
    if recording.memory_mb:
        quarters = np.array_split([size for _, size in recording.memory_mb], 4)
        growth = float(np.median(quarters[3]) / np.median(quarters[1]) - 1)
        checks.append(Check("memory growth", growth, TARGETS["soak"]["max_memory_growth"]))
    return recording, checks


def smoke(driver: Driver) -> Outcome:
    """Short, light, and with no target on time."""
    recording = driver.run([Phase("smoke", 5, 4, 2, 0.4)])
    samples = recording.locates("smoke")
    wrong = sum(sample.answer != driver.photos[sample.photo].place for sample in samples)
    return recording, [
        Check("errors", _failures(samples), 0),
        Check("answers unlike the table's place", wrong, 0),
        _jobs(recording),
    ]


def _latency(
    recording: Recording, samples: list[Sample], table: str, prefix: str = ""
) -> list[Check]:
    lone_s, targets = _percentile(recording.locates("lone"), 50), TARGETS[table]
    ratios = {f"p{p}": _percentile(samples, p) / lone_s for p in (50, 99)}
    return [
        Check("lone request, ms", 1000 * lone_s),
        Check(f"{prefix}errors", _failures(samples), 0),
        *(
            Check(f"{prefix}{p} over lone", r, targets[f"max_{p}_over_lone"])
            for p, r in ratios.items()
        ),
    ]


def _jobs(recording: Recording) -> Check:
    refused = sum(s.kind != "locate" and s.status != 202 for s in recording.samples)
    return Check("jobs refused, failed or lost", refused + recording.failed_jobs, 0)


def _failures(samples: Sequence[Sample]) -> int:
    return sum(sample.status != 200 for sample in samples)


def _percentile(samples: Sequence[Sample], percent: float) -> float:
    return float(np.percentile([sample.latency_s for sample in samples] or [0], percent))
