"""Keeping one idle Ray process ready to become a replica.

Nearly all of a replica's start is imports: seconds of CPU, spent just when a burst needs the cores.
Ray gives a new actor an idle process if it has one, so the imports are done ahead, in a lull. That
must be asked for by the driver: a process that has served one detached actor serves no other's.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module

import psutil
import ray
from ray.exceptions import RayError

from photolocate_service.settings import Settings

CHECK_EVERY_S = 3.0
LULL_PERCENT = 50


@contextmanager
def spare_process(settings: Settings) -> Iterator[None]:
    """On this node. While the spare is there, asking for it again costs nothing."""
    options = {"num_cpus": 0, "max_retries": 0, "label_selector": dict(settings.owner_labels)}
    warm, done = ray.remote(**options)(_import_stages), threading.Event()

    def keep() -> None:
        psutil.cpu_percent()  # Each call measures since this thread's last.
        while not done.wait(CHECK_EVERY_S):
            if psutil.cpu_percent() < LULL_PERCENT:
                with suppress(RayError):
                    ray.get(warm.remote(), timeout=10)

    (keeper := threading.Thread(target=keep, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _import_stages() -> None:
    import_module("photolocate_service.deployments.application")
