"""Binding the deployments into one Serve application."""

from collections.abc import Callable
from typing import Any

from ray import serve

from photolocate_service.deployments import stages
from photolocate_service.deployments.chain import Stages
from photolocate_service.deployments.ingress import Ingress
from photolocate_service.deployments.placement import apart_from_other_shards, beside_redis
from photolocate_service.deployments.scaling import autoscaling, replica_threads, reserved_cpus
from photolocate_service.deployments.search import GroupSearch
from photolocate_service.deployments.worker import QueueWorker
from photolocate_service.settings import Settings


def build_application(settings: Settings, owner: Any, with_ingress: bool) -> Any:
    """Without an ingress, the caller serves HTTP itself, through `find_stages`."""
    threads, search = replica_threads(settings), dict[int, Any]()
    for shard in reversed(range(settings.shards)):
        name, nodes = _search_name(shard, settings), apart_from_other_shards(shard, settings)
        deployment = _deployment(GroupSearch, "search", settings, name, **nodes)
        search[shard] = deployment.bind(owner, threads, shard, dict(search))
    chain = Stages(
        _deployment(stages.FeatureExtraction, "extraction", settings).bind(owner, threads),
        _deployment(stages.ClusterSelection, "selection", settings).bind(owner),
        search,
        _deployment(stages.Voting, "voting", settings).bind(),
    )
    nodes = beside_redis(settings)
    workers = _deployment(QueueWorker, "worker", settings, **nodes).bind(settings, owner, chain)
    if not with_ingress:
        return workers
    ingress = _deployment(serve.ingress()(Ingress), "ingress", settings, **nodes)
    return ingress.bind(settings, owner, chain, workers)


def find_stages(settings: Settings) -> Stages:
    """Call on the event loop that will use the handles."""

    def find(name: str) -> Any:
        handle = serve.get_deployment_handle(name, settings.name)
        return handle.options(request_serialization="pickle", response_serialization="pickle")

    search = {shard: find(_search_name(shard, settings)) for shard in range(settings.shards)}
    return Stages(find("extraction"), find("selection"), search, find("voting"))


def _search_name(shard: int, settings: Settings) -> str:
    return f"search-{shard}" if settings.shards > 1 else "search"


def _deployment(
    code: Callable[..., Any], stage: str, settings: Settings, name: str = "", **placement: Any
) -> Any:
    return serve.deployment(
        code,
        name=name or stage,
        autoscaling_config=autoscaling(stage, settings),
        ray_actor_options={"num_cpus": reserved_cpus(stage, settings), **placement},
        max_ongoing_requests=10_000 if stage == "ingress" else 64,
        health_check_period_s=3,
        graceful_shutdown_wait_loop_s=0.5,
        graceful_shutdown_timeout_s=30,
        logging_config={"log_level": "ERROR", "enable_access_log": False},
    )
