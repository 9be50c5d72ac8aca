"""The search stage: from a view's words to a shortlist of references, with their evidence."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

import numpy as np

from photolocate.compiled import Doubles, Floats, Ints, kernel
from photolocate.extract.features import Features
from photolocate.methods import Method
from photolocate.result import Reference
from photolocate.search.group_pairs import score_group_pairs
from photolocate.search.matches import Lookups, match_words
from photolocate.search.shelf import Scope, Shelf

_T = TypeVar("_T")

# Stands in for the matches a larger library would have offered, so that a point with one poor
# match does not look unique.
UNSEEN_LIKENESS = 0.3
# A much-photographed spot may not fill the shortlist: the vote must see its rivals.
MAX_PER_SPOT = 12
SPOT_DEG = 0.0005


@dataclass(frozen=True)
class Candidates:
    references: tuple[Reference, ...]
    evidence: Floats  # (references, query groups)
    searched: int  # How many photos had the chance to match.


@dataclass(frozen=True)
class Shortlist:
    """Candidates, with the word scores that ranked them, so that shards' lists can be merged."""

    candidates: Candidates
    scores: list[float]


def search_groups(
    features: Features,
    clusters: Ints,
    shelves: Mapping[int, Sequence[Shelf]],
    method: Method,
    scope: Scope,
) -> Candidates:
    """Match words in the selected clusters, then score the best photos' matched group pairs."""
    search = WordSearch(features, clusters, shelves, method, scope)
    return search.shortlist(search.point_totals).candidates


class WordSearch:
    """A view's word matches in some clusters.

    Each query point has one vote to share among all its matches, so what is seen everywhere (road
    markings, a watermark) says little about any one reference. Where the clusters lie in several
    shards, each shard's `shortlist` is given the sum of all their `point_totals`.
    """

    def __init__(
        self,
        features: Features,
        clusters: Ints,
        shelves: Mapping[int, Sequence[Shelf]],
        method: Method,
        scope: Scope,
    ) -> None:
        self._groups, self._limit = features.groups, method.shortlist
        self.point_totals: Doubles = np.zeros(len(features.words))
        lookups, self._found, self._searched = Lookups.of(features), [], 0
        for cluster in clusters.tolist():
            for shelf in shelves.get(cluster, ()):
                allowed = shelf.allowed(scope)
                if count := int(np.count_nonzero(allowed)):
                    matches = match_words(
                        lookups, shelf.segment, allowed, method.max_hamming, self.point_totals
                    )
                    self._found.append((shelf, matches))
                    self._searched += count

    def shortlist(self, point_totals: Doubles) -> Shortlist:
        shares = (1 / (point_totals + UNSEEN_LIKENESS)).astype(np.float32)
        references, evidence, scores = [], [], []
        for reference, (score, number, photo) in _best(self._ranked(shares), self._limit):
            shelf, matches = self._found[number]
            own = slice(*matches.starts[photo : photo + 2])
            points = matches.points[own]
            pairs = points, matches.postings[own], matches.weights[own] * shares[points]
            references.append(reference)
            evidence.append(score_group_pairs(self._groups, shelf.segment, *pairs))
            scores.append(score)
        table = np.array(evidence, np.float32).reshape(len(references), len(self._groups.centres))
        return Shortlist(Candidates(tuple(references), table, self._searched), scores)

    def _ranked(self, shares: Floats) -> Iterator[tuple[Reference, tuple[float, int, int]]]:
        """Each photo that matched, best first, with its score, its shelf and its index there."""
        if not self._found:
            return
        parts = [_photo_scores(m.starts, m.points, m.weights, shares) for _, m in self._found]
        owner = np.repeat(np.arange(len(parts)), [len(part) for part in parts])
        first = np.searchsorted(owner, np.arange(len(parts))).tolist()
        scores = np.concatenate(parts)
        ranked = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]
        for index, number in zip(ranked.tolist(), owner[ranked].tolist(), strict=True):
            photo = index - first[number]
            reference = self._found[number][0].references[photo]
            assert reference is not None  # Tombstones match nothing.
            yield reference, (scores.item(index), number, photo)


def merge_shortlists(parts: Sequence[Shortlist], method: Method) -> Shortlist:
    """What one search of all the parts' clusters would have given."""
    references = [reference for part in parts for reference in part.candidates.references]
    scores = [score for part in parts for score in part.scores]
    ranked = sorted(range(len(scores)), key=lambda n: -scores[n])
    kept = [n for _, n in _best(((references[n], n) for n in ranked), method.shortlist)]
    candidates = Candidates(
        tuple(references[n] for n in kept),
        np.concatenate([part.candidates.evidence for part in parts])[kept],
        sum(part.candidates.searched for part in parts),
    )
    return Shortlist(candidates, [scores[n] for n in kept])


def _best(ranked: Iterable[tuple[Reference, _T]], limit: int) -> Iterator[tuple[Reference, _T]]:
    taken: Counter[tuple[float, float]] = Counter()

    def has_room(item: tuple[Reference, _T]) -> bool:
        spot = item[0].lat // SPOT_DEG, item[0].lon // SPOT_DEG
        taken[spot] += 1
        return taken[spot] <= MAX_PER_SPOT

    return islice(filter(has_room, ranked), limit)


@kernel("int32[:]", "int32[:]", "float32[:]", "float32[:]")
def _photo_scores(starts: Ints, points: Ints, weights: Floats, shares: Floats) -> Floats:
    scores = np.zeros(len(starts) - 1, np.float32)
    for photo in range(len(scores)):
        for match in range(starts[photo], starts[photo + 1]):
            scores[photo] += weights[match] * shares[points[match]]
    return scores
