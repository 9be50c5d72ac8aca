"""The route that answers at once."""

import time

from fastapi import APIRouter, Request
from fastapi.responses import JSONResponse

from photolocate.result import Result
from photolocate_service.api.backend import backend_of
from photolocate_service.api.uploads import described, uploaded
from photolocate_service.query import Query
from photolocate_service.queue.entries import parse_entry

routes = APIRouter()


@routes.post(
    "/v1/locate", response_model=Result, openapi_extra=described("name", "min_confidence", "within")
)
async def locate(request: Request) -> JSONResponse:
    """Estimate where a photo was taken."""
    backend, start = backend_of(request), time.perf_counter()
    async with uploaded(request, "locate", backend.locating) as entry:
        query = parse_entry(entry)
        assert isinstance(query, Query)
        outcome = await backend.locator.locate(query)
    if not isinstance(result := outcome.answer, Result):
        backend.meter.record("outcome", "http", "error")
        raise result
    backend.meter.record("outcome", "http", result.status)
    steps_s = {**outcome.stage_s, "total": time.perf_counter() - start}
    timing = ", ".join(f"{step};dur={1000 * took_s:.1f}" for step, took_s in steps_s.items())
    return JSONResponse(result.to_dict(), headers={"Server-Timing": timing})
