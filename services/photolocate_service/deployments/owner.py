"""The one actor that opens the library's folder: it writes to it, and publishes its versions."""

import logging
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import ray

from photolocate.errors import LibraryError
from photolocate.indexing.additions import Addition, store_additions
from photolocate.indexing.indexer import Indexer
from photolocate.library import Library
from photolocate.methods import DEFAULT_METHOD
from photolocate.parallel import available_cores
from photolocate.result import Reference
from photolocate.store.atlas import Atlas, Box, Marker, ReferencePage
from photolocate.store.folder import Folder
from photolocate.store.photos import remove_photo
from photolocate.store.summary import LibraryInfo
from photolocate_service.deployments.copies import Copies
from photolocate_service.deployments.metrics import Observation, Totals
from photolocate_service.deployments.publisher import Manifest, Publisher
from photolocate_service.logs import configure_logs
from photolocate_service.settings import Settings

NAMESPACE = "photolocate"
WATCH_EVERY_S = 0.25
MAINTAIN_EVERY_S = 1.0
_log = logging.getLogger(__name__)


def owner_name(settings: Settings) -> str:
    return f"{settings.name}-owner-of-{settings.shards}"


def start_owner(settings: Settings) -> Any:
    """Objects die with the process that put them, so this one is detached and always restarted."""
    return (
        ray.remote(LibraryOwner)
        .options(
            name=owner_name(settings),
            namespace=NAMESPACE,
            lifetime="detached",
            get_if_exists=True,
            num_cpus=0,
            max_restarts=-1,
            max_task_retries=-1,
            max_concurrency=64 + 8 * settings.cores,  # Each replica keeps one call waiting.
            label_selector=dict(settings.owner_labels),
        )
        .remote(settings.name, settings.library, settings.shards)
    )


class LibraryOwner:
    """Every method is safe to repeat, as Ray does after a restart."""

    def __init__(self, application: str, path: str, shards: int) -> None:
        configure_logs()
        self._folder, self._cores = Folder(path, create_as=DEFAULT_METHOD), available_cores()
        self._library = Library(self._folder)
        self._publisher, self._copies = Publisher(self._library, shards), Copies()
        self._totals = Totals(application)
        self._atlas = Atlas(self._folder)
        self._changed = threading.Event()
        self._changed.set()  # An earlier writer may have been killed with work left.
        for task in self._watch, self._maintain:
            threading.Thread(target=task, daemon=True).start()

    def latest(self, known: str | None = None) -> Manifest:
        """The current version. If that is `known`, wait a while for the next."""
        return self._publisher.latest(known)

    def part(
        self, version: str, name: str, shard: int, node: str, held: Collection[str]
    ) -> dict[str, Any] | None:
        """References to a part's objects on a node, by key. Those already `held` come as None."""
        if not (found := self._publisher.find(version)):
            return None
        references = self._copies.references(node, (name, shard), found.part(name, shard))
        return {r.hex(): None if r.hex() in held else r for r in references}

    def forget_part(self, name: str, shard: int, node: str) -> None:
        """For when a copy was lost, so that it is made again."""
        self._copies.forget(node, (name, shard))

    def info(self) -> LibraryInfo:
        return self._library.info()

    def picture(self, photo_id: str) -> bytes | None:
        return self._library.picture(photo_id)

    def reference(self, photo_id: str) -> Reference | None:
        return self._atlas.reference(photo_id)

    def page(self, box: Box, cursor: int | None, limit: int) -> ReferencePage:
        return self._atlas.page(box, cursor, limit)

    def markers(self, box: Box, zoom: int) -> list[Marker]:
        return self._atlas.markers(box, zoom)

    def add(self, additions: Sequence[Addition]) -> None:
        """Returns once the photos are on disk and published."""
        store_additions(self._folder, additions)
        Indexer(self._folder, min(self._cores, len(additions))).extend()
        self._publisher.refresh()
        self._changed.set()

    def remove(self, photo_id: str) -> bool:
        with self._folder.writing() as db:
            removed = remove_photo(db, photo_id)
        self._publisher.refresh()
        self._changed.set()
        return removed

    def observe(self, observations: Sequence[Observation]) -> None:
        self._totals.add(observations)

    def metrics(self, backlog: Mapping[str, int] | None) -> bytes:
        return self._totals.exposition(self.info(), backlog)

    def _watch(self) -> None:
        """Pick up what other writers do, such as `photolocate index`."""
        reported = None
        while True:
            time.sleep(WATCH_EVERY_S)
            self._copies.release_unused()
            try:
                self._publisher.refresh()
            except LibraryError as error:
                if str(error) != reported:
                    _log.error("Still serving the last good version: %s", error)
                reported = str(error)

    def _maintain(self) -> None:
        """Merge and retrain behind the traffic, on half the cores."""
        while self._changed.wait():
            time.sleep(MAINTAIN_EVERY_S)
            self._changed.clear()
            try:
                Indexer(self._folder, max(1, self._cores // 2)).update()
            except Exception:
                _log.exception("Maintenance failed, and runs again after the next change")
