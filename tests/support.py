"""The demo photos, and running the command as a user does."""

import subprocess
import sys
import time

from photolocate_service.demo import PHOTOS

REFERENCES = PHOTOS / "reference"
QUERIES = sorted((PHOTOS / "query").glob("*.jpg"))
TRUTH = PHOTOS / "truth.csv"
LUND, BERLIN, BEACH, CALITERRA, PETRA = (QUERIES[n] for n in (0, 5, 6, 8, 10))
COMMAND = [sys.executable, "-m", "photolocate_service"]


def photolocate(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def wait_for(condition, timeout_s=120):
    """The first truthy value of `condition()`. The limit only stops a hang."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value
