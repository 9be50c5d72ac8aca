"""Metrics. Every process sends what it saw to one place, so totals are right across replicas."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress
from contextvars import Context
from typing import Any, NamedTuple

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from ray import serve
from ray.exceptions import RayError

from photolocate.store.summary import LibraryInfo

SEND_EVERY_S = 1.0
BUCKETS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Observation(NamedTuple):
    metric: str
    labels: tuple[str, ...]
    value: float


class Meter:
    """One process's observations, on their way to the owner."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner
        self._unsent: list[Observation] = []
        self._task = asyncio.create_task(self._keep_sending(), context=Context())

    def record(self, metric: str, *labels: str, value: float = 1) -> None:
        self._unsent.append(Observation(metric, labels, value))

    async def send(self) -> None:
        batch, self._unsent = self._unsent, []
        if batch:
            with suppress(RayError):
                await self._owner.observe.remote(batch)

    async def _keep_sending(self) -> None:
        while True:
            await asyncio.sleep(SEND_EVERY_S)
            await self.send()


class Totals:
    """The whole service's metrics. docs/operations.md lists them."""

    def __init__(self, application: str) -> None:
        self._application, self._counted = application, CollectorRegistry()
        shared: dict[str, Any] = {"namespace": "photolocate", "registry": self._counted}
        self._outcomes = Counter("photos", "Photos finished.", ["via", "outcome"], **shared)
        shared["buckets"] = BUCKETS_S
        self._timings = {
            "stage": Histogram("stage_seconds", "A call to a stage.", ["stage", "via"], **shared),
            "request": Histogram("request_seconds", "HTTP requests.", ["route", "code"], **shared),
        }

    def add(self, observations: Iterable[Observation]) -> None:
        for metric, labels, value in observations:
            if metric == "outcome":
                self._outcomes.labels(*labels).inc(value)
            else:
                self._timings[metric].labels(*labels).observe(value)

    def exposition(self, library: LibraryInfo, backlog: Mapping[str, int] | None) -> bytes:
        """In Prometheus's text format. `backlog` is None while Redis is away."""
        current = CollectorRegistry()

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(name, meaning, labels, namespace="photolocate", registry=current)

        gauge("library_photos", "Searchable references.").set(library.photos)
        gauge("library_index_bytes", "The size of the inverted file.").set(library.index_bytes)
        gauge("redis_up", "Whether the queue can be reached.").set(backlog is not None)
        for name, value in (backlog or {}).items():
            gauge(f"queue_{name}", "As GET /v1/queue gives it.").set(value)
        replicas = gauge("replicas", "Running replicas.", "deployment")
        application = serve.status().applications.get(self._application)
        for name, status in application.deployments.items() if application else ():
            replicas.labels(name).set(status.replica_states.get("RUNNING", 0))
        return generate_latest(self._counted) + generate_latest(current)
