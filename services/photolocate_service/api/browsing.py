"""The routes that list references."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request

from photolocate.result import Reference
from photolocate.store.atlas import Box, Marker, ReferencePage
from photolocate_service.api.backend import backend_of
from photolocate_service.deployments.interactive import DEADLINE_S
from photolocate_service.errors import NotFoundError

WORLD = "-180,-90,180,90"

routes = APIRouter()
_Box = Annotated[str, Query(description="WEST,SOUTH,EAST,NORTH, in degrees.")]


@routes.get("/v1/photos")
async def references(
    request: Request,
    box: _Box = WORLD,
    cursor: Annotated[int | None, Query(ge=0, lt=2**63, description="A page's `next`.")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> ReferencePage:
    """The references in a box, newest first, a page at a time."""
    async with asyncio.timeout(DEADLINE_S):
        owner = backend_of(request).owner
        page: ReferencePage = await owner.page.remote(Box.parse(box), cursor, limit)
    return page


@routes.get("/v1/photos/{photo_id}")
async def reference(request: Request, photo_id: str) -> Reference:
    """One reference."""
    async with asyncio.timeout(DEADLINE_S):
        found: Reference | None = await backend_of(request).owner.reference.remote(photo_id)
    if found is None:
        raise NotFoundError(f"there is no photo {photo_id!r}")
    return found


@routes.get("/v1/markers")
async def markers(
    request: Request, box: _Box = WORLD, zoom: Annotated[int, Query(ge=0, le=22)] = 0
) -> list[Marker]:
    """The references in a box, gathered into cells 64 px wide on a web map at `zoom`."""
    async with asyncio.timeout(DEADLINE_S):
        found: list[Marker] = await backend_of(request).owner.markers.remote(Box.parse(box), zoom)
    return found
