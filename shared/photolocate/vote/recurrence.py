"""Discounting what recurs: a car, a pet, a dashboard or a watermark is no sign of one place."""

import numpy as np

from photolocate.compiled import Doubles, Mask

# One other site could be a mistagged photo, so it cancels evidence only in proportion to its own.
ONE_SITE_CANCELS = 3.0
# Two are a pattern. A group that both match this well, in units of chance, is worth nothing.
PATTERN = 1.0


def exclusive_evidence(evidence: Doubles, elsewhere: Mask) -> Doubles:
    """Each reference's evidence, less what the same word groups also matched at other sites.

    `evidence` is (references, query groups), in units of a chance match. `elsewhere` says which
    references are at different places. Working by group keeps the rest of the scene, so a photo
    with the family dog in it is still placed by its buildings.
    """
    unassigned, leaders, at_site = np.ones(len(evidence), np.bool_), [], []
    for reference in np.argsort(-evidence.sum(axis=1), kind="stable").tolist():
        if unassigned[reference]:
            leaders.append(reference)
            at_site.append(evidence[unassigned & ~elsewhere[reference]].max(axis=0))
            unassigned &= elsewhere[reference]
    others = np.zeros((len(evidence), evidence.shape[1], len(leaders) + 1))
    others[:, :, 1:] = elsewhere[:, None, leaders] * np.transpose(at_site)
    others.sort()
    left = np.maximum(evidence - ONE_SITE_CANCELS * others[..., -1], 0)
    return np.asarray((left * np.exp(-((others[..., -2] / PATTERN) ** 2))).sum(axis=1))
