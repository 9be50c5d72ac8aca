"""What the routes call."""

from dataclasses import dataclass
from typing import Any, Self

from starlette.requests import Request

from photolocate_service.api.admission import Admission
from photolocate_service.demo import PHOTOS
from photolocate_service.deployments.chain import Chain, Stages
from photolocate_service.deployments.interactive import InteractiveLocator
from photolocate_service.deployments.metrics import Meter
from photolocate_service.deployments.versions import Follower
from photolocate_service.errors import UnavailableError
from photolocate_service.query import Query
from photolocate_service.queue.jobs import JobQueue
from photolocate_service.settings import Settings

LOCATING_PER_CORE = 24  # Under a second of work.
SUBMITTING = 256


@dataclass
class Backend:
    locator: InteractiveLocator
    locating: Admission
    queue: JobQueue
    submitting: Admission
    owner: Any
    versions: Follower
    meter: Meter
    stages: Stages

    @classmethod
    async def connect(cls, settings: Settings, owner: Any, stages: Stages) -> Self:
        """Returns once a photo has been through all four stages."""
        versions, meter = Follower(owner), Meter(owner)
        trial = Query((PHOTOS / "query" / "photo-11.jpg").read_bytes(), min_confidence=0)
        async for _ in Chain(stages, versions, None, queued=False).locate([trial]):
            pass
        return cls(
            InteractiveLocator(Chain(stages, versions, meter, queued=False), settings.cores),
            Admission(LOCATING_PER_CORE * settings.cores),
            JobQueue(settings.queue),
            Admission(SUBMITTING),
            owner,
            versions,
            meter,
            stages,
        )


def backend_of(request: Request) -> Backend:
    backend: Backend | None = request.app.state.backend
    if backend is None:
        raise UnavailableError("the service is starting; try again shortly")
    return backend
