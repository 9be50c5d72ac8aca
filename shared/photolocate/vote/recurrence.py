"""Discounting what recurs: a car, a pet, a dashboard or a watermark is no sign of one place.

Scores are in units of chance. Two copies of one thing can score a hundred times apart, so what
counts is whether a reference elsewhere matches beyond chance, and not whether it matches as well.
"""

import numpy as np

from photolocate.compiled import Doubles, Mask

MAX_RIVALS = 64  # Bounds the work for a long shortlist.
SIGNIFICANT = 1.2  # Evidence that two references share is beyond chance from about here.
CLAIM = 0.07  # A rival claims a group by matching it this well, times the root of one's own score.
SPILL = 0.3  # The rim of a thing falls into neighbouring groups, where a rival may have missed it.
MANY_RIVALS = 5  # Between them, this many miss no part of it.
WITNESSES = 3  # References of one site that overrule a single one elsewhere.
WITNESS_SCORE = 3.0


def exclusive_evidence(evidence: Doubles, elsewhere: Mask) -> Doubles:
    """Each reference's evidence, less that of the word groups that also matched elsewhere.

    `evidence` is (references, query groups), and `elsewhere` says which references are at different
    places. Working by group keeps the rest of the scene, so a photo with the family dog in it is
    still placed by its buildings.
    """
    rivals = np.argsort(-evidence.sum(axis=1), kind="stable")[:MAX_RIVALS]
    own, theirs = evidence[:, None], evidence[rivals]
    shared = np.minimum(own, theirs).sum(axis=2) * elsewhere[:, rivals]
    overruling = np.flatnonzero(_is_corroborated(evidence, elsewhere))
    shared[overruling, shared[overruling].argmax(axis=1)] = 0  # It may be mistagged.
    significant = _beyond(shared / SIGNIFICANT)
    claims = significant[..., None] * _beyond(theirs / (CLAIM * np.sqrt(own + 1)))
    kept = (evidence * (1 - claims).prod(axis=1)).sum(axis=1)
    spill = SPILL * (1 - _beyond(significant.sum(axis=1) / MANY_RIVALS))
    return np.asarray(np.maximum(kept - spill * (evidence.sum(axis=1) - kept), 0))


def _is_corroborated(evidence: Doubles, elsewhere: Mask) -> Mask:
    """Whether several references at the site match, over more of the photo than a thing fills."""
    witnesses = ~elsewhere & (evidence.sum(axis=1) > WITNESS_SCORE)
    most = 2 * (witnesses @ (evidence > 1)).sum(axis=1) > evidence.shape[1]
    return np.asarray((witnesses.sum(axis=1) >= WITNESSES) & most)


def _beyond(ratio: Doubles) -> Doubles:
    """A soft step from 0 to 1, at a ratio of about 1."""
    return 1 - np.exp(-(ratio**4))
