"""Putting versions of the library in Ray's object store, where a node's replicas share one copy."""

import threading
import time
from dataclasses import dataclass
from typing import Any

import ray

from photolocate.library import Library
from photolocate.methods import Method
from photolocate.store.snapshot import Snapshot

KEEP_REPLACED_S = 10.0  # For requests under way. One that takes longer starts again.
LONG_POLL_S = 5.0


@dataclass(frozen=True)
class Manifest:
    """One version: for each stage, references to the objects that it needs."""

    version: str
    method: Method
    codebooks: tuple[Any, ...]  # Empty while the library is.
    clusters: tuple[Any, ...]
    shelves: tuple[Any, ...]


class Publisher:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._refreshing, self._news = threading.Lock(), threading.Condition()
        self._objects: dict[int, tuple[object, Any]] = {}
        self._replaced: dict[str, tuple[float, Manifest]] = {}
        self._snapshot = library.snapshot()
        self._current = self._publish(self._snapshot)

    def latest(self, known: str | None) -> Manifest:
        with self._news:
            self._news.wait_for(lambda: self._current.version != known, LONG_POLL_S)
            return self._current

    def find(self, version: str) -> Manifest | None:
        with self._news:
            if version == self._current.version:
                return self._current
            return self._replaced.get(version, (0, None))[1]

    def refresh(self) -> None:
        """Publish the library's current version, and release those that have had their time."""
        with self._refreshing:
            snapshot, now = self._library.snapshot(), time.monotonic()
            fresh = self._publish(snapshot) if snapshot is not self._snapshot else None
            with self._news:
                self._replaced = {v: kept for v, kept in self._replaced.items() if kept[0] > now}
                if fresh:
                    self._replaced[self._current.version] = now + KEEP_REPLACED_S, self._current
                    self._snapshot, self._current = snapshot, fresh
                    self._news.notify_all()

    def _publish(self, snapshot: Snapshot) -> Manifest:
        """Put only what is new: a snapshot shares its unchanged parts with the one before."""
        objects: dict[int, tuple[object, Any]] = {}

        def put(*values: object) -> tuple[Any, ...]:
            for value in values:
                objects[id(value)] = self._objects.get(id(value)) or (value, ray.put(value))
            return tuple(objects[id(value)][1] for value in values)

        manifest = Manifest(
            version=f"{snapshot.generation}.{snapshot.version}",
            method=snapshot.method,
            codebooks=put(snapshot.codebooks) if snapshot.codebooks else (),
            clusters=put(snapshot.clusters) if snapshot.codebooks else (),
            shelves=put(*snapshot.shelves.values()),
        )
        self._objects = objects
        return manifest
