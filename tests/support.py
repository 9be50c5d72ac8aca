"""The demo photos, and running the command as a user does."""

import subprocess

from loadtest.processes import COMMAND, wait_for
from photolocate_service.demo import PHOTOS

__all__ = ["COMMAND", "wait_for"]

REFERENCES = PHOTOS / "reference"
QUERIES = sorted((PHOTOS / "query").glob("*.jpg"))
TRUTH = PHOTOS / "truth.csv"
LUND, BERLIN, BEACH, CALITERRA, PETRA = (QUERIES[n] for n in (0, 5, 6, 8, 10))


def photolocate(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
