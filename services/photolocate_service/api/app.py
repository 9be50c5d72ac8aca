"""The HTTP application."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI

from photolocate_service.api import (
    browsing,
    evidence,
    export,
    health,
    library,
    locating,
    page,
    problems,
    queueing,
    status,
)
from photolocate_service.api.guard import Guard
from photolocate_service.api.tracing import Tracing

_PROBLEM: dict[str, Any] = {
    "description": "What was wrong is in `detail`. A 503 has `Retry-After`.",
    "content": {"application/problem+json": {"schema": {"type": "object"}}},
}


def create_app(token: str | None) -> FastAPI:
    """It answers 503 until `state.backend` is set."""
    # FastAPI's own documentation pages load scripts from elsewhere.
    app = FastAPI(
        title="photolocate", version=version("photolocate"), docs_url=None, redoc_url=None
    )
    app.state.backend, app.state.stopping = None, False
    for module in locating, queueing, library, browsing, evidence, export, status, health, page:
        app.include_router(module.routes, responses={"default": _PROBLEM})
    for kind in *problems.EXPECTED, TimeoutError, Exception:
        app.add_exception_handler(kind, problems.explain)
    app.add_middleware(Guard, token=token)
    app.add_middleware(Tracing)
    return app
