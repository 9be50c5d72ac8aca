"""Benchmarks, calibration and load tests. Run them from the checkout with `python -m`."""
