"""The routes to the library itself."""

import asyncio

from fastapi import APIRouter, Request, Response

from photolocate.store.summary import LibraryInfo
from photolocate_service.api.backend import backend_of
from photolocate_service.deployments.interactive import DEADLINE_S
from photolocate_service.errors import NotFoundError

routes = APIRouter()


@routes.get("/v1/library")
async def library(request: Request) -> LibraryInfo:
    """As `photolocate info --json`."""
    async with asyncio.timeout(DEADLINE_S):
        info: LibraryInfo = await backend_of(request).owner.info.remote()
    return info


@routes.get("/v1/photos/{photo_id}/image", response_class=Response)
async def image(request: Request, photo_id: str) -> Response:
    """A reference's stored picture: a JPEG of at most 1024 px, without metadata."""
    async with asyncio.timeout(DEADLINE_S):
        jpeg = await backend_of(request).owner.picture.remote(photo_id)
    if jpeg is None:
        raise NotFoundError(f"there is no photo {photo_id!r}")
    return Response(jpeg, media_type="image/jpeg", headers={"Cache-Control": "private, no-cache"})


@routes.delete("/v1/photos/{photo_id}", status_code=204)
async def remove(request: Request, photo_id: str) -> None:
    """Forget a reference: its position, its picture and its features."""
    backend = backend_of(request)
    async with asyncio.timeout(DEADLINE_S):
        if not await backend.owner.remove.remote(photo_id):
            raise NotFoundError(f"there is no photo {photo_id!r}")
        await backend.versions.catch_up()
