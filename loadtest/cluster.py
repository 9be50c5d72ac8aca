"""A Ray cluster of several nodes, all on loopback."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from loadtest.processes import ProcessTree, free_port
from photolocate_service.host.cluster import private_environment


class Cluster:
    """`folder` must have a short path, as it holds sockets. Run clients of it under `env`."""

    def __init__(self, folder: Path, env: Mapping[str, str] = {}) -> None:
        self._folder, port = folder, free_port()
        self.env, self.address = (
            private_environment(folder / "home") | dict(env),
            f"127.0.0.1:{port}",
        )
        self.nodes: list[ProcessTree] = []
        head = "--head", f"--port={port}", f"--temp-dir={folder}", "--include-dashboard=false"
        self.head = self._start([], *head, f"--ray-client-server-port={free_port()}")

    def add_node(self, wrapper: Sequence[str] = ()) -> ProcessTree:
        """`wrapper` is a command to start it under."""
        return self._start(wrapper, f"--address={self.address}")

    def stop(self) -> None:
        for node in reversed(self.nodes):
            node.stop()

    def _start(self, wrapper: Sequence[str], *options: str) -> ProcessTree:
        command = [
            *wrapper, sys.executable, "-m", "ray.scripts.scripts", "start", "--block", *options,
            "--node-ip-address=127.0.0.1", "--num-cpus=1", f"--object-store-memory={2**29}",
            "--dashboard-agent-listen-port=0", "--min-worker-port=0", "--max-worker-port=0",
        ]  # fmt: skip
        log = self._folder / f"node-{len(self.nodes)}.log"
        self.nodes.append(ProcessTree(command, log, self.env | {"PYTHONUNBUFFERED": "1"}))
        self.nodes[-1].await_output("Ray runtime started")
        return self.nodes[-1]
