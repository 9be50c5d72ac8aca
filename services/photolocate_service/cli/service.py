"""`serve` and `demo`."""

import signal
from typing import Annotated

from typer import Option

from photolocate.errors import InputError
from photolocate_service import settings
from photolocate_service.cli import options
from photolocate_service.cli.console import tell

_QUEUE, _CLUSTER = "Queue", "Cluster"


def serve(
    path: options.LibraryPath,
    host: Annotated[str, Option(help="Any but loopback needs PHOTOLOCATE_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    redis_url: Annotated[
        str,
        Option(
            envvar=settings.REDIS_URL_VARIABLE,
            help="Your own Redis. Give a password through the variable, which `ps` does not show.",
            show_default="a private one",
            rich_help_panel=_QUEUE,
        ),
    ] = "",
    queue: Annotated[
        str, Option(help="The queue's name in your own Redis.", rich_help_panel=_QUEUE)
    ] = "",
    accept_lossy_redis: Annotated[
        bool,
        Option(
            "--accept-lossy-redis",
            help="Use a Redis that evicts keys or has no append-only file.",
            rich_help_panel=_QUEUE,
        ),
    ] = False,
    max_jobs: Annotated[
        int, Option(min=1, help="The longest backlog.", rich_help_panel=_QUEUE)
    ] = settings.MAX_JOBS,
    max_queue_mib: Annotated[
        int, Option(min=1, help="Room for waiting photos and results.", rich_help_panel=_QUEUE)
    ] = settings.MAX_QUEUE_MIB,
    result_ttl: Annotated[
        int, Option(min=1, help="Seconds that a result is kept.", rich_help_panel=_QUEUE)
    ] = settings.RESULT_TTL_S,
    ray_address: Annotated[
        str | None,
        Option(help="`auto` or HOST:PORT.", show_default="a private Ray", rich_help_panel=_CLUSTER),
    ] = None,
    shards: Annotated[
        int, Option(min=1, max=256, help="Parts to split the index into.", rich_help_panel=_CLUSTER)
    ] = 1,
    min_replicas: Annotated[
        list[str] | None,
        Option(metavar="STAGE=N", help="Never scale a stage below N.", rich_help_panel=_CLUSTER),
    ] = None,
) -> None:
    """Run the service, on a library that need not exist yet."""
    from photolocate_service.host.service import Hosting, running_service, until_stopped
    from photolocate_service.logs import configure_logs

    if queue and not redis_url:
        raise InputError("--queue names a queue in your own Redis, so it needs --redis-url")
    limits = max_jobs, max_queue_mib * 2**20, result_ttl
    hosting = Hosting(
        host,
        port,
        ray_address,
        settings.QueueSettings(redis_url, queue, *limits),
        accept_lossy_redis,
        shards,
        dict(map(_parse_replicas, min_replicas or [])),
    )
    configure_logs()
    tell("Starting...")
    with until_stopped(), running_service(path, hosting) as url:
        tell(f"Ready at {url}")
        while True:
            signal.pause()


def demo(
    port: Annotated[
        int | None,
        Option(
            min=0,
            max=65535,
            help="The service's port.",
            show_default="8000 with --keep-serving, else any free one",
        ),
    ] = None,
    keep_serving: Annotated[
        bool, Option("--keep-serving", help="Leave the service up afterwards.")
    ] = False,
) -> None:
    """Locate the bundled photos through the service, and print the answers beside the truth."""
    from photolocate_service.demo.run import run_demo

    run_demo((8000 if keep_serving else 0) if port is None else port, keep_serving)


def _parse_replicas(pair: str) -> tuple[str, int]:
    stage, _, count = pair.partition("=")
    if stage not in settings.STAGES or not count.isdecimal() or not int(count):
        stages = ", ".join(settings.STAGES)
        raise InputError(f"--min-replicas takes STAGE=N, with one of {stages}; got {pair!r}")
    return stage, int(count)
