"""Keeping one idle process of the private Ray ready to become a replica.

Nearly all of a replica's start is imports: seconds of CPU, spent just when a burst needs the cores.
Ray gives a new actor an idle process if it has one, and ours do their imports as they start. One
that has run a task never becomes an actor, so the raylet is asked for the process directly.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import grpc
import psutil
import ray
from ray._common.network_utils import build_address
from ray._private.grpc_utils import init_grpc_channel
from ray.core.generated import node_manager_pb2, node_manager_pb2_grpc

CHECK_EVERY_S = 3.0
LULL_PERCENT = 50


@contextmanager
def spare_process() -> Iterator[None]:
    """One that has been used is replaced in the next lull."""
    done = threading.Event()

    def keep() -> None:
        psutil.cpu_percent()  # Each call measures since this thread's last.
        while not done.wait(CHECK_EVERY_S):
            with suppress(psutil.Error, grpc.RpcError):
                if psutil.cpu_percent() < LULL_PERCENT and not _has_spare():
                    _start_spare()

    (keeper := threading.Thread(target=keep, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        keeper.join()


def _has_spare() -> bool:
    """Until it has a job, a worker is titled as idle or, while it starts, by its script."""
    titles = (p.cmdline()[:2] for p in psutil.Process().children(recursive=True))
    return any(w.startswith("ray::IDLE") or w.endswith("_worker.py") for t in titles for w in t)


def _start_spare() -> None:
    [node], job = ray.nodes(), bytes.fromhex(ray.get_runtime_context().get_job_id())
    request = node_manager_pb2.PrestartWorkersRequest(language="PYTHON", job_id=job, num_workers=1)
    address = build_address(node["NodeManagerAddress"], node["NodeManagerPort"])
    with init_grpc_channel(address) as channel:
        node_manager_pb2_grpc.NodeManagerServiceStub(channel).PrestartWorkers(request, timeout=10)
