"""The application for a Serve config: `photolocate_service.deployments.entrypoint:build`."""

import os
from typing import Any

import ray
from pydantic import BaseModel, ConfigDict, PositiveInt

from photolocate_service import settings
from photolocate_service.deployments.application import build_application
from photolocate_service.deployments.owner import start_owner
from photolocate_service.deployments.placement import this_node
from photolocate_service.errors import StartError
from photolocate_service.queue.requirements import check_redis


class Arguments(BaseModel):
    """docs/operations.md says what each means."""

    model_config = ConfigDict(extra="forbid")

    library: str
    queue: str
    application: str = "photolocate"
    library_node: dict[str, str] | None = None
    cores: PositiveInt | None = None
    shards: PositiveInt = 1
    reserve_cpus: bool = False
    max_jobs: PositiveInt = settings.MAX_JOBS
    max_queue_mib: PositiveInt = settings.MAX_QUEUE_MIB
    result_ttl: PositiveInt = settings.RESULT_TTL_S
    accept_lossy_redis: bool = False


def build(arguments: Arguments) -> Any:
    if not (url := os.environ.get(settings.REDIS_URL_VARIABLE)):
        raise StartError(f"set {settings.REDIS_URL_VARIABLE} on the cluster's nodes")
    check_redis(url, arguments.accept_lossy_redis)
    limits = arguments.max_jobs, arguments.max_queue_mib * 2**20, arguments.result_ttl
    chosen = settings.Settings(
        arguments.application,
        arguments.library,
        arguments.library_node or this_node(),
        arguments.cores or max(1, int(ray.cluster_resources().get("CPU", 1))),
        settings.QueueSettings(url, arguments.queue, *limits),
        arguments.shards,
        reserve_cpus=arguments.reserve_cpus,
    )
    return build_application(chosen, start_owner(chosen), with_ingress=True)
