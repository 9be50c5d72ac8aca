"""Running phases of traffic with Locust, while watching the service."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from loadtest.load.plan import Phase, Sample, arrivals
from loadtest.processes import ProcessTree, read_metrics
from photolocate.inputs.source import Source
from photolocate_service.client import Client

WATCH_EVERY_S = 1.0
MEMORY_EVERY_S = 30.0
MEMORY_RUNS_FROM_S = 300  # Reading it delays requests, so only long runs do.


@dataclass(frozen=True)
class Recording:
    phases: Sequence[Phase]
    samples: list[Sample]
    replicas: list[tuple[float, dict[str, float]]]  # By seconds since the start.
    memory_mb: list[tuple[float, float]]
    failed_jobs: int

    def locates(self, phase: str, after_s: float = 0) -> list[Sample]:
        since_s = self.start_s(phase) + after_s
        own = (s for s in self.samples if (s.phase, s.kind) == (phase, "locate"))
        return [sample for sample in own if sample.due_s >= since_s]

    def start_s(self, phase: str) -> float:
        names = [each.name for each in self.phases]
        return sum(each.seconds for each in self.phases[: names.index(phase)])


@dataclass(frozen=True)
class Driver:
    url: str
    photos: Sequence[Source]
    poisson: bool
    service: ProcessTree | None  # If it runs here.

    def run(self, phases: Sequence[Phase]) -> Recording:
        planned = arrivals(phases, len(self.photos), self.poisson)
        with tempfile.TemporaryDirectory() as scratch:
            added = sum(arrival.kind == "photos" for arrival in planned)
            plan = {
                "arrivals": planned,
                "photos": [str(photo.path) for photo in self.photos],
                "additions": [_blotches(n, Path(scratch)) for n in range(added)],
            }
            (file := Path(scratch) / "plan.json").write_text(json.dumps(plan))
            replicas, memory = self._watch(file, sum(phase.seconds for phase in phases))
            written = json.loads(file.with_name("samples.json").read_text())
        samples, start = sorted(map(Sample._make, written["samples"])), written["start"]
        return Recording(
            phases,
            samples,
            [(at - start, counts) for at, counts in replicas],
            [(at - start, size) for at, size in memory],
            self._settle_jobs(samples) + len(planned) - len(samples),
        )

    def _watch(
        self, plan: Path, seconds: float
    ) -> tuple[list[tuple[float, dict[str, float]]], list[tuple[float, float]]]:
        command = [
            sys.executable, "-m", "locust", "--headless", "--users=1", "--only-summary",
            "--loglevel=WARNING", f"--run-time={round(seconds) + 90}", f"--host={self.url}",
            f"--locustfile={Path(__file__).with_name('locustfile.py')}",
        ]  # fmt: skip
        env, replicas = os.environ | {"PHOTOLOCATE_LOAD_PLAN": str(plan)}, []
        memory: list[tuple[float, float]] = []
        with ProcessTree(command, plan.with_name("locust.log"), env) as locust:
            while locust.root.poll() is None:
                metrics = read_metrics(self.url).items()
                counts = {key[1]: value for key, value in metrics if key[0] == "replicas"}
                replicas.append((time.time(), counts))
                is_due = not memory or time.time() > memory[-1][0] + MEMORY_EVERY_S
                if self.service and seconds >= MEMORY_RUNS_FROM_S and is_due:
                    memory.append((time.time(), self.service.memory_mb()))
                time.sleep(WATCH_EVERY_S)
            if not plan.with_name("samples.json").exists():
                raise SystemExit(f"Locust did not finish:\n{locust.log.read_text()[-3000:]}")
        return replicas, memory

    def _settle_jobs(self, samples: list[Sample]) -> int:
        """Wait for every job, remove what was added, and count the failures."""
        failed = 0
        with Client(self.url) as client:
            for sample in samples:
                if sample.status == 202 and sample.answer:
                    job = client.job(sample.answer, wait_s=50)
                    failed += job.state != "done"
                    if sample.kind == "photos" and job.result:
                        client.remove(job.result["id"])
        return failed


def _blotches(seed: int, folder: Path) -> str:
    """A picture as rich in features as a photo, which shows no place."""
    noise = np.random.default_rng(seed).integers(256, size=(96, 128, 3), dtype=np.uint8)
    Image.fromarray(noise).resize((1024, 768)).save(path := folder / f"{seed}.jpg")
    return str(path)
