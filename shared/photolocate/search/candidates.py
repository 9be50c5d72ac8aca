"""The search stage: from a view's words to a shortlist of references, with their evidence."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from photolocate.compiled import Floats, Ints, Mask, kernel
from photolocate.extract.features import Features
from photolocate.methods import Method
from photolocate.result import Reference
from photolocate.search.group_pairs import score_group_pairs
from photolocate.search.matches import Lookups, WordMatches, match_words
from photolocate.search.shelf import Scope, Shelf

# Stands in for the matches a larger library would have offered, so that a point with one poor
# match does not look unique.
UNSEEN_LIKENESS = 0.3
# A much-photographed spot may not fill the shortlist: the vote must see its rivals.
MAX_PER_SPOT = 12
SPOT_DEG = 0.0005
MAX_CONSIDERED = 2000


@dataclass(frozen=True)
class Candidates:
    references: tuple[Reference, ...]
    evidence: Floats  # (references, query groups)
    searched: int  # How many photos had the chance to match.


def search_groups(
    features: Features,
    clusters: Ints,
    shelves: Mapping[int, Sequence[Shelf]],
    method: Method,
    scope: Scope,
) -> Candidates:
    """Match words in the selected clusters, then score the best photos' matched group pairs.

    Each query point has one vote to share among all its matches, so what is seen everywhere (road
    markings, a watermark) says little about any one reference.
    """
    lookups, totals = Lookups.of(features), np.full(len(features.words), UNSEEN_LIKENESS)
    opened = list(_open_shelves(clusters, shelves, scope, method.candidates))
    found = [
        (shelf, match_words(lookups, shelf.segment, allowed, method.max_hamming, totals))
        for shelf, allowed in opened
    ]
    shares = (1 / totals).astype(np.float32)
    found = [(shelf, replace(m, weights=m.weights * shares[m.points])) for shelf, m in found]
    references, evidence = [], []
    for reference, shelf, matches, photo in _shortlist(found, method.shortlist):
        own = slice(*matches.starts[photo : photo + 2])
        pairs = matches.points[own], matches.postings[own], matches.weights[own]
        references.append(reference)
        evidence.append(score_group_pairs(features.groups, shelf.segment, *pairs))
    return Candidates(
        tuple(references),
        np.array(evidence, np.float32).reshape(len(references), len(features.groups.centres)),
        sum(int(np.count_nonzero(allowed)) for _, allowed in opened),
    )


def _open_shelves(
    clusters: Ints, shelves: Mapping[int, Sequence[Shelf]], scope: Scope, budget: int
) -> Iterator[tuple[Shelf, Mask]]:
    """The clusters' shelves, until they hold `budget` photos that are in scope."""
    for cluster in clusters.tolist():
        for shelf in shelves.get(cluster, ()):
            allowed = shelf.allowed(scope)
            if count := int(np.count_nonzero(allowed)):
                budget -= count
                yield shelf, allowed
        if budget <= 0:
            return


def _shortlist(
    found: list[tuple[Shelf, WordMatches]], limit: int
) -> Iterator[tuple[Reference, Shelf, WordMatches, int]]:
    if not found:
        return
    scores = [_photo_scores(matches.starts, matches.weights) for _, matches in found]
    owner = np.repeat(np.arange(len(found)), [len(part) for part in scores])
    first = np.searchsorted(owner, np.arange(len(found))).tolist()
    score = np.concatenate(scores)
    ranked = np.argsort(-score, kind="stable")[: min(np.count_nonzero(score), MAX_CONSIDERED)]
    taken: Counter[tuple[float, float]] = Counter()
    for index, number in zip(ranked.tolist(), owner[ranked].tolist(), strict=True):
        (shelf, matches), photo = found[number], index - first[number]
        reference = shelf.references[photo]
        assert reference is not None  # Tombstones match nothing.
        spot = reference.lat // SPOT_DEG, reference.lon // SPOT_DEG
        taken[spot] += 1
        if taken[spot] <= MAX_PER_SPOT:
            yield reference, shelf, matches, photo
            limit -= 1
            if not limit:
                return


@kernel("int32[:]", "float32[:]")
def _photo_scores(starts: Ints, weights: Floats) -> Floats:
    scores = np.zeros(len(starts) - 1, np.float32)
    for photo in range(len(scores)):
        for match in range(starts[photo], starts[photo + 1]):
            scores[photo] += weights[match]
    return scores
