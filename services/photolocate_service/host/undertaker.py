"""A process that ends the given ones, and their children, when its standard input closes.

That happens however its parent ends. Left alone, Ray's agents outlive a killed parent by a minute.
"""

import sys
from contextlib import suppress

import psutil


def main() -> None:
    # A Process remembers when it started, so one that reuses its id is safe.
    processes: list[psutil.Process] = []
    for pid in sys.argv[1:]:
        with suppress(psutil.NoSuchProcess):
            processes.append(psutil.Process(int(pid)))
    sys.stdin.read()
    for process in list(processes):
        with suppress(psutil.NoSuchProcess):
            processes += process.children(recursive=True)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


if __name__ == "__main__":
    main()
