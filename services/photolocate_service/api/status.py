"""The route that gives the main metrics as JSON."""

import time
from dataclasses import dataclass

from fastapi import APIRouter, Request
from prometheus_client.parser import text_string_to_metric_families

from photolocate_service.api import health
from photolocate_service.deployments.metrics import BUCKETS_S

routes = APIRouter()


@dataclass(frozen=True)
class Status:
    """Counts and times are totals since the start. Subtract two readings for a rate."""

    time_s: float
    library_photos: int
    photos: dict[str, int]  # Finished, by outcome.
    latency_bounds_s: tuple[float, ...]
    answered_within: list[int]  # Answers of /v1/locate within each bound, and then all of them.
    stage_calls: dict[str, int]
    stage_s: dict[str, float]
    replicas: dict[str, int]
    backlog: int | None  # None while the queue cannot be reached.
    dead_letters: int | None


@routes.get("/v1/status")
async def status(request: Request) -> Status:
    """Throughput, latency, backlog and replicas, from the same figures as `/metrics`."""
    families = text_string_to_metric_families(bytes((await health.metrics(request)).body).decode())
    samples = [sample for family in families for sample in family.samples]

    def totals(name: str, by: str = "", **wanted: str) -> dict[str, float]:
        found: dict[str, float] = {}
        for sample in samples:
            if sample.name == f"photolocate_{name}" and sample.labels.items() >= wanted.items():
                key = sample.labels.get(by, "")
                found[key] = found.get(key, 0) + sample.value
        return found

    def counts(name: str, by: str = "", **wanted: str) -> dict[str, int]:
        return {key: int(value) for key, value in totals(name, by, **wanted).items()}

    answered = counts("request_seconds_bucket", "le", route="/v1/locate", code="200")
    return Status(
        time_s=time.time(),
        library_photos=counts("library_photos")[""],
        photos=counts("photos_total", "outcome"),
        latency_bounds_s=BUCKETS_S,
        answered_within=list(answered.values()) or [0] * (len(BUCKETS_S) + 1),
        stage_calls=counts("stage_seconds_count", "stage"),
        stage_s=totals("stage_seconds_sum", "stage"),
        replicas=counts("replicas", "deployment"),
        backlog=counts("queue_backlog").get(""),
        dead_letters=counts("queue_dead_letters").get(""),
    )
