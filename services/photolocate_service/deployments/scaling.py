"""How many replicas each deployment runs."""

from collections.abc import Mapping
from typing import Any

from ray.serve.config import AutoscalingContext

from photolocate_service.settings import Settings

MAX_THREADS = 4  # Beyond this, the Python between kernels starts to queue for the GIL.
JOBS_PER_WORKER = 500  # A backlog of several seconds calls for another worker.
QUIET_S = 20.0
# The cores that one replica can keep fed, and the calls that it should have in hand on average.
_CAPACITY = {
    "extraction": (3, 1.5),
    "selection": (16, 2),
    "search": (4, 1.5),
    "voting": (16, 2),
    "worker": (4, 1),
    "ingress": (8, 64),
}


def replica_threads(settings: Settings) -> int:
    return min(settings.cores, MAX_THREADS)


def reserved_cpus(stage: str, settings: Settings) -> float:
    if not settings.reserve_cpus:
        return 0
    return {"extraction": replica_threads(settings), "search": 2}.get(stage, 0.5)


def autoscaling(stage: str, settings: Settings) -> dict[str, Any]:
    cores_fed, calls = _CAPACITY[stage]
    fewest = settings.min_replicas.get(stage, 1)
    config: dict[str, Any] = {
        "min_replicas": fewest,
        "max_replicas": max(fewest, 2, -(-settings.cores // cores_fed)),
        "target_ongoing_requests": calls,
        "metrics_interval_s": 1.0,
        "look_back_period_s": 3.0,
        "upscale_delay_s": 1.0,
        "downscale_delay_s": QUIET_S,
    }
    if stage == "worker":
        config["policy"] = {"policy_function": f"{__name__}:workers_for_backlog"}
    return config


def workers_for_backlog(context: AutoscalingContext) -> tuple[int, dict[str, Any]]:
    reports: Mapping[Any, float] = (context.aggregated_metrics or {}).get("backlog", {})
    return 1 + int(max(reports.values(), default=0) // JOBS_PER_WORKER), {}
