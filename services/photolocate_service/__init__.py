"""The command line, the HTTP API and the Ray Serve deployments."""

import os

# Work is spread one photo to a thread, so BLAS needs no pool of its own. It reads this once, when
# NumPy is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
