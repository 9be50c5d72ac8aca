"""Deploying the application on a running Ray, and taking it down again."""

import gc
import logging
import socket
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import ray
from ray import serve

from photolocate_service.api.backend import Backend
from photolocate_service.deployments.application import build_application, find_stages
from photolocate_service.deployments.owner import NAMESPACE, owner_name, start_owner
from photolocate_service.errors import StartError
from photolocate_service.host.front import Front
from photolocate_service.settings import Settings

_QUIET = {"log_level": "ERROR", "enable_access_log": False}


@contextmanager
def deployed(settings: Settings, listener: socket.socket, token: str | None) -> Iterator[None]:
    """Enters once the service is warm."""
    logging.getLogger("ray.serve").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", module="ray|pydantic")
    front = Front(listener, token)
    try:
        _remove_owner(settings)  # A `serve` that was killed leaves it in a cluster of the user's.
        owner = start_owner(settings)
        serve.start(proxy_location="Disabled", logging_config=_QUIET)
        application = build_application(settings, owner, with_ingress=False)
        try:
            serve.run(application, name=settings.name, route_prefix=None)
        except RuntimeError as error:
            raise StartError(f"the deployments did not start: {error}") from error
        front.open(Backend.connect(settings, owner, find_stages(settings)))
        gc.freeze()
        yield
    finally:
        front.close()
        with suppress(ray.exceptions.RayError, serve.exceptions.RayServeException, TimeoutError):
            serve.delete(settings.name)
            front.end()
            _remove_owner(settings)


def _remove_owner(settings: Settings) -> None:
    with suppress(ValueError):
        ray.kill(ray.get_actor(owner_name(settings), NAMESPACE))
