"""Running `photolocate serve` on loopback, for load tests, benchmarks and tests."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import httpx
import psutil
from prometheus_client.parser import text_string_to_metric_families

_T = TypeVar("_T")
COMMAND = [sys.executable, "-m", "photolocate_service"]
_HTTP = httpx.Client(timeout=30, trust_env=False)  # Making one takes CPU from the service.


def wait_for(condition: Callable[[], _T | None], timeout_s: float = 180) -> _T:
    """The first truthy value of `condition()`. The limit only stops a hang."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("gave up waiting")
        time.sleep(0.05)
    return value


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def living(processes: Iterable[psutil.Process]) -> list[psutil.Process]:
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def read_metrics(url: str) -> dict[tuple[str, ...], float]:
    """Each sample by its name, less the prefix, and its labels' values in order of label."""
    text = _HTTP.get(f"{url}/metrics").raise_for_status().text
    return {
        (s.name.removeprefix("photolocate_"), *(v for _, v in sorted(s.labels.items()))): s.value
        for family in text_string_to_metric_families(text)
        for s in family.samples
    }


class ProcessTree:
    """A command and all that it starts. Its output goes to `log`."""

    def __init__(self, command: list[str], log: Path, env: Mapping[str, str]) -> None:
        self.log = log
        with log.open("w") as out:
            self.root = psutil.Popen(
                command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, env=env
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def processes(self, title: str = "") -> list[psutil.Process]:
        """Those whose command line matches the pattern `title`."""
        found = []
        for process in living([self.root, *self._children()]):
            with suppress(psutil.NoSuchProcess):
                if re.search(title, " ".join(process.cmdline())):
                    found.append(process)
        return found

    def cpu_s(self) -> float:
        """With that of the processes that have ended."""
        total = 0.0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
        return total

    def memory_mb(self, title: str = "") -> float:
        """Pages that processes share count once (the proportional set size, on Linux)."""
        total = 0
        for process in self.processes(title):
            with suppress(psutil.NoSuchProcess):
                total += process.memory_full_info().pss
        return total / 1e6

    def object_store_mb(self) -> float:
        """The pages of Ray's object store that have been used. It reuses those it has freed."""
        maps = [mapped for process in self.processes() for mapped in process.memory_maps()]
        return float(sum(mapped.pss for mapped in maps if "plasma" in mapped.path) / 1e6)

    def await_output(self, pattern: str) -> re.Match[str]:
        def seen() -> re.Match[str] | None:
            ended = self.root.poll() is not None
            if not (match := re.search(pattern, self.log.read_text())) and ended:
                raise RuntimeError(f"it ended early:\n{self.log.read_text()[-4000:]}")
            return match

        try:
            return wait_for(seen)
        except BaseException:
            self.stop()
            raise

    def stop(self, number: int = signal.SIGTERM) -> list[psutil.Process]:
        """Returns the processes that outlived the command, after killing them."""
        started = self.processes()
        with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
            self.root.send_signal(number)
            self.root.wait(60)
        kill(left := living(started))
        return left

    def _children(self) -> list[psutil.Process]:
        try:
            return self.root.children(recursive=True)
        except psutil.NoSuchProcess:
            return []


class Service(ProcessTree):
    """`photolocate serve`, ready. Its log is kept beside the library."""

    def __init__(self, library: Path, *options: object, env: Mapping[str, str] = {}) -> None:
        command = [*COMMAND, "serve", str(library), "--port", "0", *map(str, options)]
        super().__init__(command, library.with_suffix(".log"), {**os.environ, **env})
        self.library, self.url = library, self.await_output(r"Ready at (\S+)")[1]
