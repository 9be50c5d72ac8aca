"""Serving the web page. Its files hold nothing of the library, so they need no token."""

from pathlib import Path

from fastapi import APIRouter, Request, Response
from starlette.staticfiles import StaticFiles

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self' blob: data: https://tile.openstreetmap.org; "  # Only once the user asks.
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = {
    "Content-Security-Policy": POLICY,
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-cache",  # Or an upgrade would mix old modules with new.
}

routes = APIRouter(include_in_schema=False)
_files = StaticFiles(directory=Path(__file__).parents[1] / "page")


@routes.get("/")
async def index(request: Request) -> Response:
    return await asset(request, "index.html")


@routes.get("/page/{path:path}")
async def asset(request: Request, path: str) -> Response:
    response = await _files.get_response(path, request.scope)
    response.headers.update(_HEADERS)
    return response
