"""The routes for probes and Prometheus."""

import asyncio
from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from redis import RedisError

from photolocate_service.api.backend import backend_of

QUEUE_TIMEOUT_S = 2.0
OWNER_TIMEOUT_S = 10.0

routes = APIRouter()


@routes.get("/healthz")
async def alive() -> dict[str, str]:
    """The process is up."""
    return {"status": "alive"}


@routes.get("/readyz")
async def ready(request: Request) -> dict[str, str]:
    """Warm and able to locate photos. This does not depend on Redis."""
    backend_of(request)
    return {"status": "ready"}


@routes.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """Metrics of the whole service, in Prometheus's text format."""
    backend = backend_of(request)
    try:
        state = asdict(await asyncio.wait_for(backend.queue.state(), QUEUE_TIMEOUT_S))
        del state["stream"]
    except (RedisError, TimeoutError):
        state = {}
    async with asyncio.timeout(OWNER_TIMEOUT_S):
        await backend.meter.send()
        text = await backend.owner.metrics.remote(state or None)
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)
