"""Telling which tokens show a person. To the network any two faces are alike, wherever they are.

`python -m loadtest.people` fits a linear probe for each of the published models.
"""

from functools import cache
from pathlib import Path

import numpy as np

from photolocate.compiled import Floats, Mask

PROBES = Path(__file__).with_name("people.npz")  # By the SHA-256 of the weights; the bias is last.


def shows_person(tokens: Floats, weights: str) -> Mask:
    """All false for weights that have no probe."""
    if (probe := _probes().get(weights)) is None:
        return np.zeros(len(tokens), np.bool_)
    return np.asarray(tokens @ probe[:-1] + probe[-1] > 0)


@cache
def _probes() -> dict[str, Floats]:
    with np.load(PROBES) as stored:
        return dict(stored)
