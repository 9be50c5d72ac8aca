"""The routes that let a person check an answer: the photo as it was read, and what matched."""

import asyncio

from fastapi import APIRouter, Request, Response

from photolocate.errors import PhotoError
from photolocate.explain.matching import Matching
from photolocate_service.api import library
from photolocate_service.api.backend import backend_of
from photolocate_service.api.uploads import described, uploaded
from photolocate_service.deployments.interactive import DEADLINE_S
from photolocate_service.deployments.versions import StaleVersionError
from photolocate_service.errors import UnavailableError

routes = APIRouter()


@routes.post("/v1/preview", response_class=Response, openapi_extra=described())
async def preview(request: Request) -> Response:
    """The photo as an upright JPEG of at most 1024 px. Nothing is stored.

    `X-Photo-Id` is the id it would have as a reference. `X-Photo-Position` is the LAT,LON in its
    metadata, if there is one.
    """
    backend = backend_of(request)
    async with uploaded(request, "locate", backend.locating) as entry, asyncio.timeout(DEADLINE_S):
        shown = await backend.stages.extraction.preview.remote(entry.fields[b"photo"])
    if isinstance(shown, PhotoError):
        raise shown
    picture, position = shown
    headers = {"X-Photo-Id": picture.id}
    if position:
        headers["X-Photo-Position"] = f"{position.lat:.7f},{position.lon:.7f}"
    return Response(picture.jpeg, headers=headers, media_type="image/jpeg")


@routes.post("/v1/photos/{photo_id}/matching", openapi_extra=described())
async def matching(request: Request, photo_id: str) -> Matching:
    """The word groups that the photo shares with a reference.

    A spot is [right, down], as shares of the upright picture's width and height.
    """
    backend = backend_of(request)
    async with uploaded(request, "locate", backend.locating) as entry, asyncio.timeout(DEADLINE_S):
        pictures = entry.fields[b"photo"], bytes((await library.image(request, photo_id)).body)
        manifest = await backend.versions.latest()
        if manifest.shard_of is None:
            raise UnavailableError("the library is still being indexed; try again shortly")
        try:
            found: Matching | PhotoError = await backend.stages.extraction.match.remote(
                manifest.version, manifest.method, *pictures
            )
        except StaleVersionError:
            raise UnavailableError("the library has just changed; try again") from None
    if isinstance(found, PhotoError):
        raise found
    return found
