"""Binding the deployments into one Serve application."""

from collections.abc import Mapping
from typing import Any

from ray import serve

from photolocate_service.deployments import stages
from photolocate_service.deployments.chain import Stages
from photolocate_service.deployments.ingress import Ingress
from photolocate_service.deployments.worker import QueueWorker
from photolocate_service.settings import Settings

THREADS_PER_REPLICA = 4  # Beyond this, the Python between kernels starts to queue for the GIL.


def build_application(settings: Settings, owner: Any, replicas: Mapping[str, int]) -> Any:
    threads = min(settings.cores, THREADS_PER_REPLICA)
    heavy = -(-settings.cores // threads)
    # Only the owner's node can reach a Redis on a Unix socket.
    pinned = settings.queue.redis_url.startswith("unix:")
    beside_redis = {"label_selector": {"ray.io/node-id": settings.owner_node}} if pinned else {}

    def deployment(code: Any, name: str, default: int = 1, **actor: Any) -> Any:
        return serve.deployment(
            code,
            name=name,
            num_replicas=replicas.get(name, default),
            # Reserving a CPU for each replica would keep them from all starting on a laptop.
            ray_actor_options={"num_cpus": 0, **actor},
            max_ongoing_requests=10_000 if name == "ingress" else 64,
            health_check_period_s=2,
            graceful_shutdown_wait_loop_s=0.1,
            graceful_shutdown_timeout_s=10,
        )

    chain = Stages(
        deployment(stages.FeatureExtraction, "extraction", heavy).bind(owner, threads),
        deployment(stages.ClusterSelection, "selection").bind(owner),
        deployment(stages.GroupSearch, "search", heavy).bind(owner, threads),
        deployment(stages.Voting, "voting").bind(),
    )
    workers = deployment(QueueWorker, "worker", heavy, **beside_redis).bind(settings, owner, chain)
    ingress = deployment(serve.ingress()(Ingress), "ingress", **beside_redis)
    return ingress.bind(settings, owner, chain, workers)
