"""Discounting what recurs: a car, a pet, a dashboard or a watermark is no sign of one place."""

import numpy as np

from photolocate.compiled import Doubles

SITE_M = 150.0  # References this close may well see the same building.
# One other site could be a mistagged photo, so it only cancels its own evidence. Two are a pattern.
FIRST_OTHER_SITE = 1.0
SECOND_OTHER_SITE = 4.0


def exclusive_evidence(evidence: Doubles, apart_m: Doubles) -> Doubles:
    """Each reference's evidence, less what the same word groups also matched at other sites.

    `evidence` is (references, query groups). Working by group keeps the rest of the scene, so a
    photo with the family dog in it is still placed by its buildings.
    """
    site = np.full(len(evidence), -1)
    for reference in np.argsort(-evidence.sum(axis=1), kind="stable").tolist():
        if site[reference] < 0:
            site[(site < 0) & (apart_m[reference] <= SITE_M)] = reference
    sites, site = np.unique(site, return_inverse=True)
    at_site = np.zeros((len(sites) + 2, evidence.shape[1]))
    np.maximum.at(at_site, site, evidence)
    third, second, first = np.sort(at_site, axis=0)[-3:]
    own = at_site[site]
    best_other = np.where(own >= first, second, first)
    next_other = np.where(own >= second, third, second)
    elsewhere = np.maximum(FIRST_OTHER_SITE * best_other, SECOND_OTHER_SITE * next_other)
    return np.asarray(np.maximum(evidence - elsewhere, 0).sum(axis=1))
