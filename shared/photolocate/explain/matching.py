"""The matched group pairs between a photo and one reference, for drawing on both pictures."""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Bytes, Floats, Ints, Positions
from photolocate.extract.descriptors import Describer
from photolocate.extract.features import Codebooks, Features, encode_features
from photolocate.extract.working_picture import working_picture
from photolocate.inputs.pictures import Photo
from photolocate.methods import Method
from photolocate.search.group_pairs import MAX_MATCHES, count_agreeing, score_group_pairs
from photolocate.search.matches import Lookups, match_words
from photolocate.search.segment import Segment, photo_segment
from photolocate.vote.verdict import SCOUT_TURNS_DEG

# A word is shown if this many agree with it, and this share of those that agree with the best.
MIN_AGREEING = 3
MIN_AGREEING_SHARE = 0.4
TURNED_ADVANTAGE = 1.5  # The best of eleven turns often beats upright a little, by chance.

Spot = tuple[float, float]  # Right and down, as shares of the upright picture's width and height.


@dataclass(frozen=True)
class MatchedPair:
    """A group of the photo and one of the reference. Word n is at `[n]` in both pictures."""

    photo_centre: Spot
    reference_centre: Spot
    photo_words: tuple[Spot, ...]
    reference_words: tuple[Spot, ...]


@dataclass(frozen=True)
class Matching:
    turn_deg: int  # How far the photo was turned clockwise to match. Spots are not turned.
    pairs: tuple[MatchedPair, ...]  # Those with the most words first.


@dataclass(frozen=True)
class _View:
    turn_deg: int
    features: Features
    points: Ints
    postings: Ints
    evidence: float


def match_pictures(
    photo: Photo, reference: Photo, codebooks: Codebooks, method: Method
) -> Matching:
    """The shared words that agree in position, at the turn of the photo that matches best.

    `reference` is the stored picture, which gives the very words that the index holds for it.
    """
    asked, stored = working_picture(photo, method), working_picture(reference, method)
    indexed = encode_features(Describer(stored, method).describe(), codebooks, method, probes=1)
    segment, describer = photo_segment(0, indexed), Describer(asked, method)
    views = [_match(describer, turn, segment, codebooks, method) for turn in (0, *SCOUT_TURNS_DEG)]
    view = max(views, key=lambda v: v.evidence / (TURNED_ADVANTAGE if v.turn_deg else 1))
    groups, points, postings = view.features.groups, *_agreeing(view, segment)
    own_groups, its_groups = groups.group[points], segment.groups[postings]
    own = _spots(groups.centres[own_groups], groups.positions[points], view.turn_deg, asked)
    its = _spots(segment.group_centres[its_groups], segment.positions[postings], 0, stored)
    members: dict[tuple[Spot, Spot], list[tuple[Spot, Spot]]] = {}
    for (own_centre, own_word), (its_centre, its_word) in zip(own, its, strict=True):
        members.setdefault((own_centre, its_centre), []).append((own_word, its_word))
    fullest_first = sorted(members.items(), key=lambda item: -len(item[1]))
    pairs = [MatchedPair(*centres, *zip(*words, strict=True)) for centres, words in fullest_first]
    return Matching(view.turn_deg if pairs else 0, tuple(pairs))


def _match(
    describer: Describer, turn_deg: int, segment: Segment, codebooks: Codebooks, method: Method
) -> _View:
    features = encode_features(describer.describe(turn_deg), codebooks, method, method.probes)
    allowed, totals = np.ones(1, np.bool_), np.zeros(len(features.words))
    found = match_words(Lookups.of(features), segment, allowed, method.max_hamming, totals)
    best = np.argsort(-found.weights, kind="stable")[:MAX_MATCHES]
    points, postings = found.points[best], found.postings[best]
    evidence = score_group_pairs(features.groups, segment, points, postings, found.weights[best])
    return _View(turn_deg, features, points, postings, float(evidence.sum()))


def _agreeing(view: _View, segment: Segment) -> tuple[Ints, Ints]:
    """Drop matches until each that is left has enough of the others behind it."""
    points, postings = view.points, view.postings
    while len(points):
        agreeing = count_agreeing(view.features.groups, segment, points, postings)
        kept = agreeing >= max(MIN_AGREEING, MIN_AGREEING_SHARE * agreeing.max())
        if kept.all():
            break
        points, postings = points[kept], postings[kept]
    return points, postings


def _spots(
    centres: Floats, positions: Positions, turn_deg: int, working: Bytes
) -> list[tuple[Spot, Spot]]:
    """Each word's group's centre and its own place, turned back."""
    xy = np.stack([centres, centres + positions[:, :2]], axis=1).astype(np.float64)
    upright = (xy.view(np.complex128) * np.exp(-1j * np.radians(turn_deg))).view(np.float64)
    shares = (upright / working.shape[::-1]).clip(0, 1).round(4)
    return [((x, y), (word_x, word_y)) for (x, y), (word_x, word_y) in shares.tolist()]
