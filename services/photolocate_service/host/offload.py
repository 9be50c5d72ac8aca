"""Running indexing's work on a Ray cluster, while the library's folder stays with this process."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from photolocate.errors import PhotolocateError
from photolocate.extract.features import Codebooks
from photolocate.parallel import Run, run_here
from photolocate_service.errors import ServiceError
from photolocate_service.host.cluster import ray_cluster

PHOTOS_PER_CPU = 2  # One is worked on while the next travels.


@contextmanager
def offloaded(address: str | None, jobs: int | None) -> Iterator[tuple[Run, int | None]]:
    """Where to run each photo's work, and how many photos to keep in hand."""
    if not address:
        yield run_here, jobs
        return
    with tempfile.TemporaryDirectory() as scratch, ray_cluster(address, Path(scratch)):
        import ray

        task = ray.remote(lambda work, *arguments: work(*arguments))
        latest: tuple[object, object] = None, None

        def sent(value: object) -> object:
            """Codebooks are large and the same for every photo, so they travel once."""
            nonlocal latest
            if not isinstance(value, Codebooks):
                return value
            if (held := latest)[0] is not value:
                held = latest = value, ray.put(value)
            return held[1]

        def run(work: Callable[..., Any], *arguments: object) -> Any:
            try:
                return ray.get(task.remote(work, *map(sent, arguments)))
            except ray.exceptions.RayError as error:
                if isinstance(cause := getattr(error, "cause", None), PhotolocateError):
                    raise cause from None
                raise ServiceError(
                    f"the cluster failed; run this again to resume: {error}"
                ) from error

        yield run, jobs or PHOTOS_PER_CPU * max(1, int(ray.cluster_resources().get("CPU", 1)))
