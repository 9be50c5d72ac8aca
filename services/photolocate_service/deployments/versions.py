"""A replica's side of library versions. Each request names one, and sees only that."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from typing import Any, Generic, TypeVar

import ray
from ray.exceptions import RayError

from photolocate_service.deployments.publisher import KEEP_REPLACED_S, Manifest

_T = TypeVar("_T")
PRELOAD_PAUSE_S = 1.0


class StaleVersionError(Exception):
    """The version has been released, or lost with its owner. Start again with the latest."""


class Follower:
    """Keeps track of the latest version."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner
        self._latest: Manifest | None = None
        self._task = asyncio.create_task(self._follow(), context=Context())

    async def latest(self) -> Manifest:
        return self._latest or await self.catch_up()

    async def catch_up(self) -> Manifest:
        """Ask the owner now, so that a change that it has just confirmed is seen."""
        latest: Manifest = await self._owner.latest.remote()
        self._latest = latest
        return latest

    async def _follow(self) -> None:
        while True:
            try:
                known = self._latest and self._latest.version
                self._latest = await self._owner.latest.remote(known)
            except RayError:
                await asyncio.sleep(1)


class VersionedPart(Generic[_T]):
    """One stage's part of each recent version, read in place from the node's object store."""

    def __init__(
        self, owner: Any, name: str, assemble: Callable[[list[Any]], _T], shard: int = 0
    ) -> None:
        self._owner, self._assemble = owner, assemble
        self._address = name, shard, ray.get_runtime_context().get_node_id()
        self._parts: dict[str, _T] = {}
        self._objects: dict[str, Any] = {}  # The newest version's, for the next to reuse.
        self._loading = asyncio.Lock()

    async def start(self) -> None:
        """Load the latest version, so that a new replica is warm, and keep up from then on."""
        known = await self._preload(None)
        self._task = asyncio.create_task(self._follow(known), context=Context())

    async def at(self, version: str) -> _T:
        if version not in self._parts:
            async with self._loading:
                if version not in self._parts:
                    await self._load(version)
        return self._parts[version]

    async def _follow(self, known: str) -> None:
        while True:
            await asyncio.sleep(PRELOAD_PAUSE_S)
            with suppress(RayError):
                known = await self._preload(known)

    async def _preload(self, known: str | None) -> str:
        """Asking again for a version that is loaded tells the owner that its copy is in use."""
        manifest: Manifest = await self._owner.latest.remote(known)
        if manifest.shard_of is not None:
            with suppress(StaleVersionError):
                async with self._loading:
                    await self._load(manifest.version)
        return manifest.version

    async def _load(self, version: str) -> None:
        wanted = await self._owner.part.remote(version, *self._address, set(self._objects))
        if wanted is None:
            raise StaleVersionError(version)
        missing = {key: reference for key, reference in wanted.items() if reference}
        try:
            fetched = await asyncio.gather(*missing.values())
        except RayError:
            await self._owner.forget_part.remote(*self._address)
            raise StaleVersionError(version) from None
        known = self._objects | dict(zip(missing, fetched, strict=True))
        self._objects = {key: known[key] for key in wanted}
        if (previous := next(reversed(self._parts), version)) != version:
            asyncio.get_running_loop().call_later(KEEP_REPLACED_S, self._parts.pop, previous, None)
        self._parts.pop(version, None)
        self._parts[version] = self._assemble(list(self._objects.values()))
