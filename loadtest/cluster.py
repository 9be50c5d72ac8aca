"""A Ray cluster of several nodes, all on loopback."""

import signal
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from loadtest.processes import ProcessTree, free_port
from photolocate_service.host.cluster import private_environment


class Cluster:
    """`folder` must have a short path, as it holds sockets. Run clients of it under `env`."""

    def __init__(self, folder: Path, env: Mapping[str, str] = {}) -> None:
        """Like a user's own cluster, it has none of the service's tuning."""
        self._folder, port = folder, free_port()
        self.env = private_environment(folder / "home") | dict(env)
        self.address = f"127.0.0.1:{port}"
        self.nodes: list[ProcessTree] = []
        self.head = self._start(
            sys.executable, "-m", "ray.scripts.scripts", "start", "--block", "--head",
            f"--port={port}", f"--temp-dir={folder}", "--include-dashboard=false", "--num-cpus=1",
            "--node-ip-address=127.0.0.1", "--dashboard-agent-listen-port=0",
            "--min-worker-port=0", "--max-worker-port=0", f"--object-store-memory={2**29}",
            f"--ray-client-server-port={free_port()}",
        )  # fmt: skip

    def add_node(self, wrapper: Sequence[str] = ()) -> ProcessTree:
        """`wrapper` is a command to start it under."""
        script = str(Path(__file__).with_name("node.py"))
        return self._start(*wrapper, sys.executable, "-P", script, self.address, str(self._folder))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for node in reversed(self.nodes):
            node.stop(signal.SIGKILL)  # A graceful stop takes half a minute.

    def _start(self, *command: str) -> ProcessTree:
        log = self._folder / f"node-{len(self.nodes)}.log"
        self.nodes.append(ProcessTree(list(command), log, self.env | {"PYTHONUNBUFFERED": "1"}))
        self.nodes[-1].await_output("Ray runtime started")
        return self.nodes[-1]
