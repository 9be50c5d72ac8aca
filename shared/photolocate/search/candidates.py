"""The search stage: from a view's words to a shortlist of references, with their evidence."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice
from typing import TypeVar

import numpy as np

from photolocate.compiled import Doubles, Floats, Ints, Mask, kernel
from photolocate.extract.features import Features
from photolocate.methods import WEIGHTED_RANKINGS, Method
from photolocate.result import Reference
from photolocate.search.group_pairs import score_group_pairs
from photolocate.search.matches import Lookups, WordMatches, match_words
from photolocate.search.narrowing import narrowed
from photolocate.search.rankings import score_photos
from photolocate.search.shelf import Scope, Shelf
from photolocate.selection.clusters import Selection

_T = TypeVar("_T")
_Searched = Sequence[tuple[Shelf, Mask]]  # Each with the photos on it that may be used.

# Stands in for the matches a larger library would have offered, so that a point with one poor
# match does not look unique.
UNSEEN_LIKENESS = 0.3
# A much-photographed spot may not fill the shortlist: the vote must see its rivals.
MAX_PER_SPOT = 12
SPOT_DEG = 0.0005
PATCH_VOTE = 4.4  # Times a point's. It gives the two kinds an equal say in the shortlist.
MAX_MATCHES = 10  # A result lists this many.


@dataclass(frozen=True)
class Candidates:
    references: tuple[Reference, ...]
    evidence: Floats  # (references, query groups)
    searched: int  # How many photos had the chance to match.
    places: Counter[str] = field(default_factory=Counter)  # Their labels, for a majority vote.
    patch_groups: int = 0  # How many of the query groups, at the end, hold patches.


@dataclass(frozen=True)
class Shortlist:
    """Candidates, with the word scores that ranked them, so that shards' lists can be merged."""

    candidates: Candidates
    scores: list[float]


def search_groups(
    features: Features,
    selection: Selection,
    shelves: Mapping[int, Sequence[Shelf]],
    method: Method,
    scope: Scope,
) -> Candidates:
    """Match words in the selected clusters, then score the best photos' matched group pairs."""
    search = begin_search(features, selection, shelves, method, scope)
    return search.shortlist(search.point_totals).candidates


def begin_search(
    features: Features,
    selection: Selection,
    shelves: Mapping[int, Sequence[Shelf]],
    method: Method,
    scope: Scope,
) -> "Search":
    own = [shelf for cluster in selection.clusters.tolist() for shelf in shelves.get(cluster, ())]
    searched = [(shelf, allowed) for shelf in own if (allowed := shelf.allowed(scope)).any()]
    if method.ranking in WEIGHTED_RANKINGS:
        return WordSearch(features, searched, narrowed(method, selection.photos))
    return PhotoSearch(features, searched, method)


class PhotoSearch:
    """A view's scores in some clusters, by a ranking that needs nothing from other shards."""

    def __init__(self, features: Features, searched: _Searched, method: Method) -> None:
        self.point_totals: Doubles = np.zeros(0)
        self._nothing, self._method = _no_candidates(searched, method), method
        self._references: list[Reference] = []
        self._scores: list[float] = []
        for shelf, allowed in searched:
            scores = score_photos(features, shelf.segment, allowed, method).astype(np.float32)
            matched = ~np.isnan(scores)
            self._references += filter(None, compress(shelf.references, matched))
            self._scores += scores[matched].tolist()

    def shortlist(self, point_totals: Doubles) -> Shortlist:
        evidence = np.array(self._scores, np.float32)[:, None]
        every = replace(self._nothing, references=tuple(self._references), evidence=evidence)
        return merge_shortlists([Shortlist(every, self._scores)], self._method)


class WordSearch:
    """A view's word matches in some clusters.

    Each query point has one vote to share among all its matches, so what is seen everywhere (road
    markings, a watermark) says little about any one reference. Where the clusters lie in several
    shards, each shard's `shortlist` is given the sum of all their `point_totals`.
    """

    def __init__(self, features: Features, searched: _Searched, method: Method) -> None:
        self._groups, self._method = features.groups, method
        self._is_patch = self._groups.group >= len(self._groups.centres) - features.patch_groups
        self._nothing = replace(
            _no_candidates(searched, method), patch_groups=features.patch_groups
        )
        self.point_totals: Doubles = np.zeros(len(features.words))
        lookups, limit = Lookups.of(features, method.probes), method.max_hamming
        self._found = [
            (shelf, match_words(lookups, shelf.segment, allowed, limit, self.point_totals))
            for shelf, allowed in searched
        ]

    def shortlist(self, point_totals: Doubles) -> Shortlist:
        shares = (1 / (point_totals + UNSEEN_LIKENESS)).astype(np.float32)
        shares[self._is_patch] *= PATCH_VOTE
        best = list(_best(self._ranked(shares), self._method.shortlist))
        on_shelf: dict[int, dict[int, int]] = {}  # Each photo's row, by its shelf and index there.
        for row, (_, (_, number, photo)) in enumerate(best):
            on_shelf.setdefault(number, {})[photo] = row
        table = np.empty((len(best), len(self._groups.centres)), np.float32)
        for number, rows in on_shelf.items():
            table[list(rows.values())] = self._evidence(*self._found[number], list(rows), shares)
        found = replace(self._nothing, references=tuple(r for r, _ in best), evidence=table)
        return Shortlist(found, [score for _, (score, _, _) in best])

    def _evidence(
        self, shelf: Shelf, matches: WordMatches, photos: list[int], shares: Floats
    ) -> Floats:
        groups, weights = self._groups, matches.weights * shares[matches.points]
        if self._method.ranking != "agreement":
            group, spans = groups.group[matches.points], matches.starts
            owned = (slice(*spans[photo : photo + 2]) for photo in photos)
            return np.array([np.bincount(group[o], weights[o], len(groups.centres)) for o in owned])

        def score(kept: Floats) -> Floats:
            return score_group_pairs(groups, shelf.segment, replace(matches, weights=kept), photos)

        if not self._nothing.patch_groups:
            return score(weights)
        is_patch = self._is_patch[matches.points]  # With no scale, it agrees only with patches.
        return score(weights * is_patch) + score(weights * ~is_patch)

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


Search = PhotoSearch | WordSearch


def _no_candidates(searched: _Searched, method: Method) -> Candidates:
    """What was searched, with nothing found yet."""
    places: Counter[str] = Counter()
    if method.vote == "majority":
        for shelf, allowed in searched:
            places.update(r.place for r in compress(shelf.references, allowed) if r and r.place)
    photos = sum(int(np.count_nonzero(allowed)) for _, allowed in searched)
    return Candidates((), np.zeros((0, 0), np.float32), photos, places)


def merge_shortlists(parts: Sequence[Shortlist], method: Method) -> Shortlist:
    """What one search of all the parts' clusters would have given."""
    references = [reference for part in parts for reference in part.candidates.references]
    scores = [score for part in parts for score in part.scores]
    if method.ranking in WEIGHTED_RANKINGS:
        ranked = sorted(range(len(scores)), key=lambda n: -scores[n])
        kept = [n for _, n in _best(((references[n], n) for n in ranked), method.shortlist)]
    else:  # Ties are common. An id is a hash, so it favours no place and no shard.
        ranked = sorted(range(len(scores)), key=lambda n: (-scores[n], references[n].id))
        kept = ranked[: max(method.k, MAX_MATCHES)]
    candidates = Candidates(
        tuple(references[n] for n in kept),
        np.concatenate([part.candidates.evidence for part in parts])[kept],
        sum(part.candidates.searched for part in parts),
        sum((part.candidates.places for part in parts), Counter()),
        parts[0].candidates.patch_groups,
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
