"""Deploying the application on a running Ray, and taking it down again."""

import asyncio
import gc
import logging
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import ray
from ray import serve

from photolocate_service.api.backend import Backend
from photolocate_service.deployments.application import build_application, find_stages
from photolocate_service.deployments.owner import NAMESPACE, owner_name, start_owner
from photolocate_service.errors import StartError
from photolocate_service.host.front import Front
from photolocate_service.host.spare import spare_process
from photolocate_service.settings import Settings

FINISH_JOBS_S = 10
_RAY_ERRORS = ray.exceptions.RayError, serve.exceptions.RayServeException, TimeoutError
_QUIET = {"log_level": "ERROR", "enable_access_log": False}


@contextmanager
def deployed(
    settings: Settings, listener: socket.socket, token: str | None, shared_cluster: bool
) -> Iterator[None]:
    """Enters once the service is warm."""
    logging.getLogger("ray.serve").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="ray|pydantic")
    front = Front(listener, token)
    try:
        serve.start(proxy_location="Disabled", logging_config=_QUIET)
        if shared_cluster:
            _take_down(settings)  # A `serve` that was killed leaves its deployments running.
        owner = start_owner(settings)
        application = build_application(settings, owner, with_ingress=False)
        try:
            serve.run(application, name=settings.name, route_prefix=None)
        except RuntimeError as error:
            raise StartError(f"the deployments did not start: {error}") from error
        front.open(front.run(_connect(settings, owner)))
        gc.freeze()
        workers = serve.get_app_handle(settings.name)
        try:
            with nullcontext() if shared_cluster else spare_process():
                yield
        finally:
            front.close()
            with suppress(*_RAY_ERRORS):
                front.run(_drain(workers))
    finally:
        front.close()
        with suppress(*_RAY_ERRORS):
            if shared_cluster:
                _take_down(settings)
        front.end()


async def _connect(settings: Settings, owner: Any) -> Backend:
    return await Backend.connect(settings, owner, find_stages(settings))


async def _drain(workers: Any) -> None:
    """Jobs in hand finish while the stages are still there. Any that do not are reclaimed."""
    async with asyncio.timeout(FINISH_JOBS_S):
        await workers.broadcast("drain").results_async()


def _take_down(settings: Settings) -> None:
    serve.delete(settings.name)
    with suppress(ValueError):
        ray.kill(ray.get_actor(owner_name(settings), NAMESPACE))
