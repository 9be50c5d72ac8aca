"""Serving HTTP from the `serve` process itself.

Serve's own proxy would take in any upload whole before the application could refuse it, and would
cost each request, even a refused one, several milliseconds.
"""

import asyncio
import socket
import threading
from collections.abc import Coroutine
from typing import Any

import uvicorn

from photolocate_service.api.app import create_app
from photolocate_service.api.backend import Backend

FINISH_REQUESTS_S = 5
KEEP_ALIVE_S = 90  # Longer than load balancers keep an idle connection.


class Front:
    def __init__(self, listener: socket.socket, token: str | None) -> None:
        self._app = create_app(token)
        config = uvicorn.Config(
            self._app,
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="critical",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_S,
            timeout_graceful_shutdown=FINISH_REQUESTS_S,
        )
        self._server = uvicorn.Server(config)
        self._loop = (config.get_loop_factory() or asyncio.new_event_loop)()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._serving = asyncio.run_coroutine_threadsafe(self._server.serve([listener]), self._loop)

    def run(self, work: Coroutine[Any, Any, Any]) -> Any:
        """Run something on the server's loop, where handles to deployments must be called."""
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def open(self, backend: Backend) -> None:
        self._app.state.backend = backend

    def close(self) -> None:
        """Let requests in hand finish, and stop listening."""
        self._app.state.stopping = self._server.should_exit = True
        self._serving.result()

    def end(self) -> None:
        """Stop whatever still calls Ray, which would start again if called after its shutdown."""
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
