"""One version of a library, as the four stages see it."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial

from photolocate.extract.features import Codebooks, codebooks_type
from photolocate.geo import Area
from photolocate.methods import Method
from photolocate.search.segment import Segment
from photolocate.search.shelf import Shelf, by_cluster, count_by_cluster
from photolocate.selection.clusters import Clusters
from photolocate.store.arrays import map_arrays
from photolocate.store.folder import Folder
from photolocate.store.generations import (
    CODEBOOKS_FILE,
    list_segments,
    read_counters,
    read_generation,
)
from photolocate.store.photos import edited_since, find_references


@dataclass(frozen=True)
class Snapshot:
    version: int
    edits: int
    generation: str
    method: Method
    codebooks: Codebooks | None  # None until the library has held a photo.
    shelves: Mapping[str, Shelf]  # By the segment's name.

    @cached_property
    def cluster_shelves(self) -> dict[int, list[Shelf]]:
        return by_cluster(self.shelves.values())

    @property
    def clusters(self) -> Clusters:
        return self.clusters_within(None)

    @cached_property
    def clusters_within(self) -> Callable[[Area | None], Clusters]:
        """The clusters, counting only their photos inside an area."""
        return lru_cache(16)(partial(_count_clusters, self.codebooks, self.shelves))


def _count_clusters(
    codebooks: Codebooks | None, shelves: Mapping[str, Shelf], area: Area | None
) -> Clusters:
    assert codebooks is not None
    centres = codebooks.cluster_centres
    return Clusters(centres, count_by_cluster(shelves.values(), area, len(centres)))


def load_snapshot(folder: Folder, previous: Snapshot | None = None) -> Snapshot:
    """The current version. Whatever has not changed since `previous` is the very same object."""
    with folder.reading() as db:
        version, edits = read_counters(db)
        live = read_generation(db)
        if previous and (previous.generation, previous.version) == (live.folder, version):
            return previous
        files, records = folder.path / live.folder, list_segments(db, live)
        _allow_open_files(2 * len(records) + 256)
        if previous and previous.generation == live.folder:
            codebooks, held = previous.codebooks, previous.shelves
        else:
            trained, kind = live.trained_photos, codebooks_type(live.method)
            codebooks, held = map_arrays(files / CODEBOOKS_FILE, kind) if trained else None, {}
        shelves, edited = {}, edited_since(db, previous.edits) if previous else set()
        for record in records:
            shelf = held.get(record.name)
            if shelf is None or (edited and not edited.isdisjoint(shelf.segment.numbers.tolist())):
                segment = shelf.segment if shelf else map_arrays(files / record.name, Segment)
                numbers = segment.numbers.tolist()
                references = tuple(map(find_references(db, numbers).get, numbers))
                shelf = Shelf(record.cluster, segment, references)
            shelves[record.name] = shelf
    return Snapshot(version, edits, live.folder, live.method, codebooks, shelves)


def _allow_open_files(count: int) -> None:
    """Each memory map holds a file descriptor, and the usual soft limit is as low as 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < count:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (count if hard < 0 else min(count, hard), hard)
            )
