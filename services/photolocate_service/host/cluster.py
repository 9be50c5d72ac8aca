"""Starting a private Ray, or joining the user's. Enter `ray_cluster` before Ray is imported."""

import logging
import os
import secrets
import signal
import site
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from photolocate.inputs.limits import MAX_PHOTO_BYTES
from photolocate.parallel import available_cores
from photolocate_service.errors import StartError
from photolocate_service.host import undertaker

_log = logging.getLogger(__name__)

# Together these halve what a request costs. The configs in infra/ set the main ones.
SERVE_TUNING = {
    "RAY_SERVE_USE_GRPC_BY_DEFAULT": "1",
    "RAY_SERVE_RUN_USER_CODE_IN_SEPARATE_THREAD": "0",
    "RAY_SERVE_RUN_ROUTER_IN_SEPARATE_LOOP": "0",
    "RAY_SERVE_REPLICA_GRPC_MAX_MESSAGE_LENGTH": str(7 * MAX_PHOTO_BYTES),
    "RAY_SERVE_METRICS_EXPORT_INTERVAL_MS": "5000",
    "RAY_SERVE_AUTOSCALING_METRIC_RECORD_INTERVAL_FACTOR": "0.5",
    "RAY_SERVE_CONTROL_LOOP_INTERVAL_S": "0.5",
    "OPENBLAS_NUM_THREADS": "1",
}
_ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Replicas' log lines reach this process's standard error as they were written.
    "RAY_DISABLE_WORKER_LOG_PREFIX": "1",
    "RAY_DEDUP_LOGS": "0",
    "PYTHONWARNINGS": "ignore",
}
_PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Loopback only, on Linux too.
    "RAY_AUTH_MODE": "token",  # Other users of the machine can reach loopback.
    "RAY_worker_niceness": "0",  # By default any other program would starve the replicas.
    "RAY_task_events_report_interval_ms": "0",
    "RAY_enable_metrics_collection": "0",
}
_WARM_WORKERS = {"RAY_preload_python_modules": "photolocate_service.deployments.application"}


def private_environment(home: Path) -> dict[str, str]:
    """The environment in which Ray contacts nothing outside the machine.

    Unless its home holds a bootstrap file, Ray probes the cloud providers' metadata addresses.
    """
    home.mkdir(mode=0o700, exist_ok=True)
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    token = home / ".ray" / "auth_token"
    token.parent.mkdir(mode=0o700, exist_ok=True)
    token.touch(mode=0o600)
    token.write_text(secrets.token_hex(32))
    kept = {"PYTHONUSERBASE": site.getuserbase(), "XDG_CACHE_HOME": os.path.expanduser("~/.cache")}
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.lower().endswith("_proxy") and not name.startswith(("RAY_AUTH", "RAY_ADDRESS"))
    }
    return kept | inherited | _ALWAYS | _PRIVATE | {"HOME": str(home)}


@contextmanager
def ray_cluster(address: str | None, scratch: Path) -> Iterator[None]:
    """Call from the main thread: on Linux, Ray's processes die with the thread that made them."""
    if not address:
        environment = private_environment(scratch / "home")
        os.environ.clear()
        os.environ.update(environment | _WARM_WORKERS)
    os.environ.update(_ALWAYS | SERVE_TUNING)
    import ray

    earlier, on_sigterm = set(_descendants()), signal.getsignal(signal.SIGTERM)
    try:
        if address:
            _join(address)
        else:
            ray.init(
                "local",
                num_cpus=available_cores(),
                num_gpus=0,
                include_dashboard=False,
                logging_level=logging.ERROR,
                _temp_dir=str(scratch / "ray"),
            )
        signal.signal(signal.SIGTERM, on_sigterm)  # Ray has replaced it.
        with _sharing_fate(set(_descendants()) - earlier):
            yield
    finally:
        started = set(_descendants()) - earlier
        ray.shutdown()
        for process in started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        psutil.wait_procs(started, timeout=1)


@contextmanager
def _sharing_fate(processes: set[psutil.Process]) -> Iterator[None]:
    """They end if this process is killed, and it ends if Ray's core does, to be started again."""
    done, core = threading.Event(), []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            core += [process] if process.name() in ("raylet", "gcs_server") else []

    def watch() -> None:
        while not done.wait(1):
            with suppress(psutil.NoSuchProcess):
                if all(process.status() != psutil.STATUS_ZOMBIE for process in core):
                    continue
            _log.error(
                "Ray has died, so the service stops. Accepted jobs resume at its next start."
            )
            os._exit(1)

    command = [sys.executable, "-m", undertaker.__name__, *(str(p.pid) for p in processes)]
    child = subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True)
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()
        child.kill()
        child.communicate()


def _join(address: str) -> None:
    import ray

    if address.startswith("ray://") or address == "local":
        raise StartError(
            "--ray-address takes `auto` or the head's HOST:PORT, from one of its nodes"
        )
    try:
        ray.init(address, runtime_env={"env_vars": SERVE_TUNING}, logging_level=logging.ERROR)
    except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise StartError(f"cannot join the Ray cluster at {address}: {error}") from error


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)
