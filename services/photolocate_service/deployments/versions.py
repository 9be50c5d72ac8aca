"""A replica's side of library versions. Each request names one, and sees only that."""

import asyncio
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from ray.exceptions import ObjectLostError, RayError

from photolocate_service.deployments.publisher import KEEP_REPLACED_S, Manifest

_T = TypeVar("_T")


class StaleVersionError(Exception):
    """The version has been released, or lost with its owner. Start again with the latest."""


class Follower:
    """Keeps track of the latest version."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner
        self._latest: Manifest | None = None
        self._task = asyncio.create_task(self._follow())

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
                self._latest = await self._owner.latest.remote(
                    self._latest and self._latest.version
                )
            except RayError:
                await asyncio.sleep(1)


class VersionedPart(Generic[_T]):
    """One stage's part of each recent version, read in place from the object store."""

    def __init__(
        self,
        owner: Any,
        references: Callable[[Manifest], tuple[Any, ...]],
        assemble: Callable[[list[Any]], _T],
    ) -> None:
        self._owner, self._references, self._assemble = owner, references, assemble
        self._parts: dict[str, _T] = {}
        self._objects: dict[str, Any] = {}  # The newest version's, for the next to reuse.
        self._loading = asyncio.Lock()

    async def preload(self) -> None:
        """So that a new replica takes no request before it can answer at full speed."""
        manifest = await self._owner.latest.remote()
        if manifest.codebooks:
            await self.at(manifest.version)

    async def at(self, version: str) -> _T:
        if version not in self._parts:
            async with self._loading:
                if version not in self._parts:
                    await self._load(version)
        return self._parts[version]

    async def _load(self, version: str) -> None:
        if (manifest := await self._owner.manifest.remote(version)) is None:
            raise StaleVersionError(version)
        wanted = {reference.hex(): reference for reference in self._references(manifest)}
        missing = [key for key in wanted if key not in self._objects]
        try:
            fetched = await asyncio.gather(*(wanted[key] for key in missing))
        except ObjectLostError:
            raise StaleVersionError(version) from None
        known = self._objects | dict(zip(missing, fetched, strict=True))
        self._objects = {key: known[key] for key in wanted}
        if previous := next(reversed(self._parts), None):
            asyncio.get_running_loop().call_later(KEEP_REPLACED_S, self._parts.pop, previous, None)
        self._parts[version] = self._assemble(list(self._objects.values()))
