"""Running the whole service from one process: its port, its Redis, its Ray and its deployments."""

import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from photolocate.library import Library
from photolocate_service.errors import StartError
from photolocate_service.host.cluster import ray_cluster
from photolocate_service.host.listener import listen, url_of
from photolocate_service.host.queue_name import stored_queue_name
from photolocate_service.host.scratch import library_key, scratch_folder, sole_service
from photolocate_service.queue.requirements import check_redis
from photolocate_service.settings import QueueSettings, Settings, read_token

PRIVATE_QUEUE = "local"


@dataclass(frozen=True)
class Hosting:
    host: str = "127.0.0.1"
    port: int = 8000
    ray_address: str | None = None
    # With no URL, a private Redis is started. With no name, the library's own is used.
    queue: QueueSettings = field(default_factory=lambda: QueueSettings("", ""))
    accept_lossy_redis: bool = False
    shards: int = 1
    min_replicas: Mapping[str, int] = field(default_factory=dict)


@contextmanager
def running_service(path: Path, hosting: Hosting) -> Iterator[str]:
    """Gives the service's URL once it is warm. For a process's main thread, and only once."""
    if sys.platform == "win32":
        raise StartError("the service runs on Linux and macOS; on Windows, use WSL")
    from photolocate_service.host.private_redis import private_redis

    token, queue = read_token(), hosting.queue
    with ExitStack() as stack:
        listener = stack.enter_context(listen(hosting.host, hosting.port, token))
        if queue.redis_url:
            check_redis(queue.redis_url, hosting.accept_lossy_redis)
        library = Library.create(path)
        library.snapshot()  # Damage is reported here, and not by a replica that cannot start.
        folder = library.path
        del library
        stack.enter_context(sole_service(folder))
        scratch = stack.enter_context(scratch_folder(folder))
        if queue.redis_url:
            queue = replace(queue, name=queue.name or stored_queue_name(folder))
        else:
            url = stack.enter_context(private_redis(folder / "queue", scratch))
            queue = replace(queue, redis_url=url, name=PRIVATE_QUEUE)
        stack.enter_context(ray_cluster(hosting.ray_address, scratch))

        import ray

        from photolocate_service.deployments.placement import this_node
        from photolocate_service.host.deploy import deployed

        settings = Settings(
            f"photolocate-{library_key(folder)}",
            str(folder),
            this_node(),
            max(1, int(ray.cluster_resources().get("CPU", 1))),
            queue,
            hosting.shards,
            hosting.min_replicas,
        )
        stack.enter_context(deployed(settings, listener, token, bool(hosting.ray_address)))
        yield url_of(listener)


class StopRequested(BaseException):
    """Ctrl-C, SIGTERM or a closed terminal."""


@contextmanager
def until_stopped() -> Iterator[None]:
    """The first signal unwinds the block in good order, and later ones cannot interrupt that."""
    stopping = False

    def stop(_number: int, _frame: object) -> None:
        nonlocal stopping
        if not stopping:
            stopping = True
            raise StopRequested

    for name in "SIGINT", "SIGTERM", "SIGHUP":
        number = getattr(signal, name, None)
        if number and not (name == "SIGHUP" and signal.getsignal(number) == signal.SIG_IGN):
            signal.signal(number, stop)
    with suppress(StopRequested):
        yield
