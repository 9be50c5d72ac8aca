"""Measure and print the figures in docs/figures.md. Run it on an otherwise idle machine."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from loadtest.accuracy import Figures, measure_accuracy
from loadtest.benchmark import batch, interfaces, large, serving


def main() -> None:
    parts: dict[str, Callable[[Path], Figures]] = {
        "accuracy": measure_accuracy,
        "speed": lambda scratch: batch.measure_speed(scratch, options.peer, options.peer_python),
        "http": serving.measure_http,
        "queue": serving.measure_queue,
        "streaming": serving.measure_streaming,
        "memory": lambda scratch: large.measure_memory(scratch, options.large),
        "shards": large.measure_shards,
        "interfaces": lambda scratch: interfaces.measure_interfaces(scratch, options.large),
    }
    parser = argparse.ArgumentParser("python -m loadtest.benchmark", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--peer", type=Path, nargs="*", default=[], help="peers' scripts")
    parser.add_argument("--peer-python", default=sys.executable, help="with the peers' packages")
    parser.add_argument("--large", type=Path, help="a large library (default: make 10,000)")
    options = parser.parse_args()
    for part in options.only:
        print(f"[{part}]", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            for name, value in parts[part](Path(scratch)).items():
                print(f"{name:<48}{value:>9.2f}", flush=True)


if __name__ == "__main__":
    main()
