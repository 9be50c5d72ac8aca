"""Which nodes a deployment's replicas may run on, as options of their actors."""

from typing import Any

import ray

from photolocate_service.settings import Settings

_NODE_LABEL = "ray.io/node-id"


def this_node() -> dict[str, str]:
    """The labels that select the caller's node."""
    return {_NODE_LABEL: ray.get_runtime_context().get_node_id()}


def beside_redis(settings: Settings) -> dict[str, Any]:
    """No other node can reach a Redis that listens on a local socket."""
    is_local = settings.queue.redis_url.startswith("unix:")
    return {"label_selector": dict(settings.owner_labels)} if is_local else {}


def apart_from_other_shards(shard: int, settings: Settings) -> dict[str, Any]:
    """Deal the nodes out to the shards. Ray alone may put replicas that reserve nothing together.

    A shard may also use any node that joins later and, if it has none left, any node at all.
    """
    nodes = sorted(n["NodeID"] for n in ray.nodes() if n["Alive"] and "CPU" in n["Resources"])
    own = nodes[shard % max(len(nodes), 1) :: settings.shards]
    if settings.reserve_cpus or not (others := [node for node in nodes if node not in own]):
        return {}
    return {
        "label_selector": {_NODE_LABEL: f"!in({','.join(others)})"},
        "fallback_strategy": [{"label_selector": {}}],
    }
