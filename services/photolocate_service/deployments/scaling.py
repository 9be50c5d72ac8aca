"""How many replicas each deployment runs."""

import math
from collections.abc import Collection
from typing import Any

import psutil
from ray.serve.config import AutoscalingContext

from photolocate_service.settings import Settings

MAX_THREADS = 4  # Beyond this, the Python between kernels starts to queue for the GIL.
JOBS_PER_WORKER = 500  # A backlog of several seconds calls for another worker.
QUIET_S = 20.0
INGRESS_REQUESTS = 64
SEARCH_CORES = 2
# A replica's load is 1 when it should get help. Starting another costs CPU, so that is only once
# photos wait for extraction's threads, or once a lighter stage itself is nearly out of CPU.
BUSY_PHOTOS_A_THREAD = 2
BUSY_CORE_SHARE = 0.7
IDLE_LOAD = 0.25  # A replica stays until the others would be this idle without it.

_CORES_FED = {
    "extraction": 3, "selection": 16, "search": 4, "voting": 16, "worker": 4, "ingress": 8,
}  # fmt: skip


class CpuBound:
    """A deployment whose load is the CPU that its process uses, out of `cores`."""

    def __init__(self, cores: int = 1) -> None:
        self._process, self._busy_percent = psutil.Process(), 100 * cores * BUSY_CORE_SHARE

    async def record_autoscaling_stats(self) -> dict[str, float]:
        return {"load": self._process.cpu_percent() / self._busy_percent}


def replica_threads(settings: Settings) -> int:
    return min(settings.cores, MAX_THREADS)


def reserved_cpus(stage: str, settings: Settings) -> float:
    if not settings.reserve_cpus:
        return 0
    return {"extraction": replica_threads(settings), "search": SEARCH_CORES}.get(stage, 0.5)


def autoscaling(stage: str, settings: Settings) -> dict[str, Any]:
    fewest = settings.min_replicas.get(stage, 1)
    config: dict[str, Any] = {
        "min_replicas": fewest,
        "max_replicas": max(fewest, 2, -(-settings.cores // _CORES_FED[stage])),
        "metrics_interval_s": 1.0,
        "look_back_period_s": 3.0,
        "upscale_delay_s": 0.5,
        "downscale_delay_s": QUIET_S,
    }
    if stage == "ingress":
        return config | {"target_ongoing_requests": INGRESS_REQUESTS}
    policy = workers_for_backlog if stage == "worker" else replicas_for_load
    return config | {"policy": {"policy_function": f"{__name__}:{policy.__name__}"}}


def replicas_for_load(context: AutoscalingContext) -> tuple[int, dict[str, Any]]:
    load = sum(_reports(context, "load"))
    kept = min(context.target_num_replicas, math.ceil(load / IDLE_LOAD))
    return max(1, kept, math.ceil(load)), {}


def workers_for_backlog(context: AutoscalingContext) -> tuple[int, dict[str, Any]]:
    return 1 + int(max(_reports(context, "backlog"), default=0) // JOBS_PER_WORKER), {}


def _reports(context: AutoscalingContext, metric: str) -> Collection[float]:
    """Each replica's recent mean, from its `record_autoscaling_stats`."""
    return list((context.aggregated_metrics or {}).get(metric, {}).values())
