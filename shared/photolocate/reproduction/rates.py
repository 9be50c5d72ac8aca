"""Recognition rates, and how far they could move with other queries."""

from collections.abc import Sequence

import numpy as np

from photolocate.compiled import Doubles, Mask
from photolocate.inputs.source import Source

RESAMPLES = 2000


class Rates:
    """Every method is scored on the same resamples, so that differences are paired."""

    def __init__(self, queries: Sequence[Source]) -> None:
        _, place = np.unique([query.place or "" for query in queries], return_inverse=True)
        self._at_place = np.eye(place.max() + 1)[place]
        even = np.full(len(queries), 1 / len(queries))
        self._draws = np.random.default_rng(0).multinomial(len(queries), even, RESAMPLES)

    def average(self, right: Mask) -> float:
        """Equations 8 and 9, in percent. Queries without labels count as one place."""
        return float(self._averages(right, np.ones((1, len(right))))[0])

    def interval(self, right: Mask) -> str:
        low, high = np.percentile(self._averages(right, self._draws), [2.5, 97.5])
        return f"{self.average(right):.1f} ({low:.1f} to {high:.1f})"

    def change(self, right: Mask, before: Mask) -> str:
        changes = self._averages(right, self._draws) - self._averages(before, self._draws)
        low, high = np.percentile(changes, [2.5, 97.5])
        return f"{self.average(right) - self.average(before):+.1f} ({low:+.1f} to {high:+.1f})"

    def _averages(self, right: Mask, draws: np.ndarray) -> Doubles:
        asked, found = draws @ self._at_place, (draws * right) @ self._at_place
        rates = found / np.maximum(asked, 1)
        return np.asarray(100 * rates.sum(axis=1) / np.count_nonzero(asked, axis=1))
