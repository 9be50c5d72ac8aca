"""The versions of the library that requests may use: the current one, and those just replaced."""

import threading
import time
from dataclasses import dataclass

from photolocate.compiled import Ints
from photolocate.library import Library
from photolocate.methods import Method
from photolocate.selection.shards import assign_shards
from photolocate.store.snapshot import Snapshot

KEEP_REPLACED_S = 10.0  # For requests under way. One that takes longer starts again.
LONG_POLL_S = 5.0


@dataclass(frozen=True)
class Manifest:
    version: str
    method: Method
    shard_of: Ints | None  # Each cluster's shard. None until the library has held a photo.


@dataclass(frozen=True)
class Version:
    manifest: Manifest
    snapshot: Snapshot

    def part(self, name: str, shard: int) -> list[object]:
        """What one stage needs. Whatever a change left alone is the very same object as before."""
        snapshot, shard_of = self.snapshot, self.manifest.shard_of
        assert shard_of is not None
        if name == "shelves":
            return [s for s in snapshot.shelves.values() if shard_of[s.cluster] == shard]
        return [getattr(snapshot, name)]


class Publisher:
    def __init__(self, library: Library, shards: int) -> None:
        self._library, self._shards = library, shards
        self._refreshing, self._news = threading.Lock(), threading.Condition()
        self._replaced: dict[str, tuple[float, Version]] = {}
        self._current = self._describe(library.snapshot(), None)

    def latest(self, known: str | None) -> Manifest:
        with self._news:
            self._news.wait_for(lambda: self._current.manifest.version != known, LONG_POLL_S)
            return self._current.manifest

    def find(self, version: str) -> Version | None:
        with self._news:
            if version == self._current.manifest.version:
                return self._current
            return self._replaced.get(version, (0, None))[1]

    def refresh(self) -> None:
        """Publish the library's current version, and release those that have had their time."""
        with self._refreshing:
            snapshot, now, old = self._library.snapshot(), time.monotonic(), self._current
            fresh = self._describe(snapshot, old) if snapshot is not old.snapshot else None
            with self._news:
                self._replaced = {v: kept for v, kept in self._replaced.items() if kept[0] > now}
                if fresh:
                    self._replaced[old.manifest.version] = now + KEEP_REPLACED_S, old
                    self._current = fresh
                    self._news.notify_all()

    def _describe(self, snapshot: Snapshot, previous: Version | None) -> Version:
        if previous and previous.snapshot.codebooks is snapshot.codebooks:
            shard_of = previous.manifest.shard_of
        elif snapshot.codebooks:
            shard_of = assign_shards(snapshot.codebooks.cluster_centres, self._shards)
        else:
            shard_of = None
        version = f"{snapshot.generation}.{snapshot.version}"
        return Version(Manifest(version, snapshot.method, shard_of), snapshot)
