"""Load tests: `python -m loadtest.load SCENARIO`."""
