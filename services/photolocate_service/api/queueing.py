"""The routes to the queue."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.responses import StreamingResponse
from redis import RedisError

from photolocate.inputs.pictures import open_picture
from photolocate_service.api.backend import backend_of
from photolocate_service.api.uploads import described, uploaded
from photolocate_service.job import DeadLetter, Job, QueueState
from photolocate_service.queue.entries import Entry, ReferenceJob, parse_entry, reference_position

MAX_WAIT_S = 300
SILENT_READS = 15  # Then a comment is sent, so that proxies keep the stream open.

routes = APIRouter()
_Key = Annotated[str | None, Header(description="Makes a retried submission one job.")]


@routes.post(
    "/v1/jobs", status_code=202, openapi_extra=described("name", "min_confidence", "within")
)
async def queue_photo(request: Request, response: Response, idempotency_key: _Key = None) -> Job:
    """Queue a photo for locating."""
    return await _submit(request, response, "locate", idempotency_key)


@routes.post("/v1/photos", status_code=202, openapi_extra=described("name", "lat", "lon", "place"))
async def queue_reference(
    request: Request, response: Response, idempotency_key: _Key = None
) -> Job:
    """Queue a reference. The job's result holds the photo's `id`."""
    return await _submit(request, response, "reference", idempotency_key)


@routes.get("/v1/jobs/{job_id}")
async def job(request: Request, job_id: str, wait: Annotated[float, Query(ge=0)] = 0) -> Job:
    """A job's state, after waiting up to `wait` seconds (at most 300) for it to finish."""
    return await backend_of(request).queue.job(job_id, min(wait, MAX_WAIT_S))


@routes.get("/v1/results", response_class=StreamingResponse)
async def results(
    request: Request,
    after: str | None = None,
    last_event_id: Annotated[str | None, Header()] = None,
) -> StreamingResponse:
    """Finished jobs as server-sent events: all those kept, or those `after` an event or `now`."""
    queue = backend_of(request).queue

    async def events(cursor: str) -> AsyncIterator[str]:
        silent = SILENT_READS
        with suppress(RedisError):  # The stream ends, and the client resumes it.
            while not request.app.state.stopping:
                if (silent := silent + 1) > SILENT_READS:
                    silent = 0
                    yield ":\n\n"
                if finished := await queue.results(cursor):
                    cursor, silent = finished[-1][0], 0
                    yield "".join(f"id: {event}\ndata: {data}\n\n" for event, data in finished)

    start = await queue.cursor(last_event_id or after)
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return StreamingResponse(events(start), headers=headers, media_type="text/event-stream")


@routes.get("/v1/queue")
async def queue_state(request: Request) -> QueueState:
    """How much is waiting."""
    return await backend_of(request).queue.state()


@routes.get("/v1/dead-letters")
async def dead_letters(
    request: Request, limit: Annotated[int, Query(ge=1, le=100_000)] = 1000
) -> list[DeadLetter]:
    """Jobs that failed, newest first."""
    return await backend_of(request).queue.dead_letters(limit)


@routes.post("/v1/dead-letters/{job_id}/retry", status_code=202)
async def retry(request: Request, job_id: str) -> Job:
    """Queue a failed job's photo again, as a new job."""
    return await backend_of(request).queue.retry(job_id)


async def _submit(request: Request, response: Response, kind: str, key: str | None) -> Job:
    backend = backend_of(request)
    async with uploaded(request, kind, backend.submitting) as entry:
        await asyncio.to_thread(_check, entry)
        accepted = await backend.queue.submit(entry.fields, key)
    response.headers["Location"] = f"/v1/jobs/{accepted.id}"
    return accepted


def _check(entry: Entry) -> None:
    """Refuse now whatever the parameters and the file's header already show to be unusable."""
    parsed = parse_entry(entry)
    open_picture(parsed.photo)
    if isinstance(parsed, ReferenceJob):
        reference_position(parsed)
