"""HTTP behind Serve's own proxies, for `serve run` and KubeRay."""

from typing import Any

from fastapi import FastAPI

from photolocate_service.api.app import create_app
from photolocate_service.api.backend import Backend
from photolocate_service.deployments.chain import Stages
from photolocate_service.deployments.process import prepare_replica
from photolocate_service.settings import Settings, read_token


class Ingress:
    async def __init__(  # type: ignore[misc]
        self, settings: Settings, owner: Any, stages: Stages, _workers: Any
    ) -> None:
        """`_workers` is never called: Serve deploys only what the ingress is bound to."""
        prepare_replica()
        self._api = create_app(read_token())
        self._api.state.backend = await Backend.connect(settings, owner, stages)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._api
