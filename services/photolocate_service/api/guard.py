"""Who may call: whoever has the token or, where none is set, only this machine's own programs."""

import hmac

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from photolocate_service.api.problems import problem
from photolocate_service.settings import TOKEN_VARIABLE, is_loopback

PROBES = frozenset({"/healthz", "/readyz"})


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, request: Request) -> Response | None:
        path, headers = request.scope["path"], request.headers
        if self._token:
            scheme, _, given = headers.get("authorization", "").partition(" ")
            right = hmac.compare_digest(given.strip().encode("latin-1"), self._token.encode())
            if "/v1/" in f"{path}/" and not (right and scheme.lower() == "bearer"):
                challenge = {"WWW-Authenticate": "Bearer"}
                return problem(401, "send the service's token as a bearer token", challenge)
            return None
        if path in PROBES:
            return None
        # A page from elsewhere, open in a browser here, gives itself away by its Origin or, if
        # its own name has been pointed at this machine, by the Host.
        host = headers.get("host", "localhost")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if not (is_loopback(name) and request.client and is_loopback(request.client.host)):
            return problem(403, f"set {TOKEN_VARIABLE} to serve any name but localhost")
        foreign = headers.get("origin", f"http://{host}") != f"http://{host}"
        embedded = path != "/" and headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return (
            problem(403, "other websites may not call this service")
            if foreign or embedded
            else None
        )
