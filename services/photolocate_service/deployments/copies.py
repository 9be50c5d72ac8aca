"""Copies of the library's parts in Ray's object store: one on each node whose replicas ask."""

import threading
import time
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import ray

from photolocate.store.arrays import release_pages

KEEP_UNASKED_S = 20.0  # A living replica asks again every few seconds.
_returned = ray.remote(num_cpus=0, max_retries=0)(lambda value: value)


@dataclass
class _Holding:
    lock: threading.Lock = field(default_factory=threading.Lock)
    objects: dict[int, tuple[object, Any]] = field(default_factory=dict)
    asked_at: float = 0.0


class Copies:
    def __init__(self) -> None:
        self._here = ray.get_runtime_context().get_node_id()
        self._holdings: dict[tuple[str, Hashable], _Holding] = {}

    def references(self, node: str, part: Hashable, values: Sequence[object]) -> list[Any]:
        """Object references to `values` in the node's store. Only what it lacks is copied."""
        holding = self._holdings.setdefault((node, part), _Holding(asked_at=time.monotonic()))
        with holding.lock:
            objects = {}
            for value in values:
                if id(value) not in holding.objects:
                    holding.objects[id(value)] = value, (copy := self._copy(value, node))
                    release_pages(value)
                    ray.wait([copy], fetch_local=False)  # In transit, it takes room on both nodes.
                objects[id(value)] = holding.objects[id(value)]
                holding.asked_at = time.monotonic()
            holding.objects = objects
        return [reference for _, reference in objects.values()]

    def forget(self, node: str, part: Hashable) -> None:
        self._holdings.pop((node, part), None)

    def release_unused(self) -> None:
        for key, holding in list(self._holdings.items()):
            if time.monotonic() - holding.asked_at > KEEP_UNASKED_S:
                self.forget(*key)

    def _copy(self, value: object, node: str) -> Any:
        if node == self._here:
            return ray.put(value)
        # What a task returns is stored where it ran, so this node keeps nothing. With retries, Ray
        # would hold on to the argument.
        there = ray.util.scheduling_strategies.NodeAffinitySchedulingStrategy(node, soft=False)
        return _returned.options(scheduling_strategy=there).remote(value)
