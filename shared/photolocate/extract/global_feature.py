"""One vector for a whole photo: a VLAD of its local descriptors (TIP 2015, section IV-A)."""

import numpy as np

from photolocate.compiled import Floats
from photolocate.extract.vocabulary import nearest_centres


def aggregate(vectors: Floats, centres: Floats) -> Floats:
    """For each centre, the direction in which its vectors miss it: (centres x dimensions,)."""
    members = (nearest_centres(vectors, centres, 1) == np.arange(len(centres))).astype(np.float32)
    residuals = members.T @ vectors - members.sum(axis=0)[:, None] * centres
    residuals /= np.linalg.norm(residuals, axis=1, keepdims=True) + 1e-12
    return np.asarray(residuals.ravel(), np.float32)
