"""Each request gets an id, a line in the log and a place in the metrics."""

import logging
import re
import time
import uuid

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from photolocate_service.api.guard import PROBES
from photolocate_service.logs import request_id

_PLAIN_ID = re.compile(r"[\w.:-]{1,128}", re.ASCII)
_log = logging.getLogger(__name__)


class Tracing:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES or scope["path"] == "/metrics":
            await self._app(scope, receive, send)
            return
        given = Headers(scope=scope).get("x-request-id", "")
        request_id.set(own_id := given if _PLAIN_ID.fullmatch(given) else uuid.uuid4().hex)
        start, status = time.perf_counter(), 500

        async def send_traced(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                headers["X-Request-Id"], headers["X-Content-Type-Options"] = own_id, "nosniff"
            await send(message)

        try:
            await self._app(scope, receive, send_traced)
        except Exception:
            _log.exception("A request failed")
            raise
        finally:
            _record(scope, status, time.perf_counter() - start)


def _record(scope: Scope, status: int, took_s: float) -> None:
    """The query is left out: it holds names and positions."""
    route = getattr(scope.get("route"), "path", "other")
    fields = {"method": scope["method"], "route": route, "status": status}
    _log.info("request", extra={"fields": fields | {"ms": round(1000 * took_s, 1)}})
    if backend := scope["app"].state.backend:
        backend.meter.record("request", route, str(status), value=took_s)
