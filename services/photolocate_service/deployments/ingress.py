"""The deployment that serves HTTP."""

from typing import Any

from fastapi import FastAPI

from photolocate_service.api.app import create_app
from photolocate_service.api.backend import Backend
from photolocate_service.deployments.chain import Chain, Stages
from photolocate_service.deployments.interactive import InteractiveLocator
from photolocate_service.deployments.loopback import keep_replica_on_loopback
from photolocate_service.deployments.versions import Follower
from photolocate_service.queue.jobs import JobQueue
from photolocate_service.settings import Settings


class Ingress:
    async def __init__(  # type: ignore[misc]
        self, settings: Settings, owner: Any, stages: Stages, _workers: Any
    ) -> None:
        """`_workers` is never called: Serve deploys only what the ingress is bound to."""
        keep_replica_on_loopback()
        versions = Follower(owner)
        locator = InteractiveLocator(Chain(stages, versions, queued=False), settings.cores)
        backend = Backend(locator, JobQueue(settings.queue), owner, versions)
        self._api = create_app(backend, settings.token_digest)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._api
