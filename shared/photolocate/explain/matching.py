"""The matched group pairs between a photo and one reference, for drawing on both pictures."""

from dataclasses import dataclass

import numpy as np

from photolocate.compiled import Bytes, Floats, Ints, Positions
from photolocate.explain.words import PictureWords, picture_words
from photolocate.extract.describers import PictureDescriber
from photolocate.extract.features import Codebooks, Features, encode_features
from photolocate.extract.working_picture import working_picture
from photolocate.inputs.pictures import Photo
from photolocate.methods import WEIGHTED_RANKINGS, WHOLE_PHOTO_RANKINGS, Method
from photolocate.search.group_pairs import MAX_MATCHES, count_agreeing, score_group_pairs
from photolocate.search.matches import Lookups, match_words
from photolocate.search.segment import Segment, photo_segment
from photolocate.search.shared_words import shared_words
from photolocate.search.spatial_coding import consistent_matches
from photolocate.vote.verdict import SCOUT_TURNS_DEG

# A word is shown if this many agree with it, and this share of those that agree with the best.
MIN_AGREEING = 3
MIN_AGREEING_SHARE = 0.4
TURNED_ADVANTAGE = 1.5  # The best of eleven turns often beats upright a little, by chance.
MAX_SHARED_PAIRS = 40  # By the papers' rule, any two photos have hundreds.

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
    """The words that the method matches, by group. None, for one that compares whole photos.

    `reference` is the stored picture, which gives the very words that the index holds for it.
    """
    if method.ranking in WHOLE_PHOTO_RANKINGS:
        return Matching(0, ())
    stored = picture_words(reference, codebooks, method, probes=1)
    if method.ranking in WEIGHTED_RANKINGS:
        return _agreeing_pairs(photo, stored, codebooks, method)
    return _sharing_pairs(picture_words(photo, codebooks, method, method.probes), stored, method)


def _sharing_pairs(asked: PictureWords, stored: PictureWords, method: Method) -> Matching:
    """Groups that share a word (TIP 2015, section VII-A). Spatial coding sees a photo as one."""
    segment = photo_segment(0, stored.features)
    points, postings = shared_words(asked.features, segment, np.ones(1, np.bool_), method)
    indexed = np.argsort(stored.features.words[:, 0], kind="stable")[postings]
    own_xy, its_xy = asked.useful[points], stored.useful[indexed]
    own_centres = asked.features.groups.centres[asked.features.groups.group[points]]
    its_centres = segment.group_centres[segment.groups[postings]]
    if method.ranking == "spatial_coding" and len(points):
        kept = consistent_matches(own_xy, its_xy)
        own_xy, its_xy = own_xy[kept], its_xy[kept]
        own_centres, its_centres = (np.full_like(xy, xy.mean(axis=0)) for xy in (own_xy, its_xy))
    own = _spots(own_centres, own_xy - own_centres, 0, asked.working)
    its = _spots(its_centres, its_xy - its_centres, 0, stored.working)
    return Matching(0, _paired(own, its)[:MAX_SHARED_PAIRS])


def _agreeing_pairs(
    photo: Photo, reference: PictureWords, codebooks: Codebooks, method: Method
) -> Matching:
    """The shared words that agree in position, at the turn of the photo that matches best."""
    asked, stored = working_picture(photo, method), reference.working
    segment, describer = photo_segment(0, reference.features), PictureDescriber(asked, method)
    turns = (0, *SCOUT_TURNS_DEG) if method.turns == "yes" else (0,)
    views = [_match(describer, turn, False, segment, codebooks, method) for turn in turns]
    view = max(views, key=lambda v: v.evidence / (TURNED_ADVANTAGE if v.turn_deg else 1))
    if method.is_learned:
        view = _match(describer, view.turn_deg, True, segment, codebooks, method)
    groups, points, postings = view.features.groups, *_agreeing(view, segment)
    own_groups, its_groups = groups.group[points], segment.groups[postings]
    own = _spots(groups.centres[own_groups], groups.positions[points], view.turn_deg, asked)
    its = _spots(segment.group_centres[its_groups], segment.positions[postings], 0, stored)
    pairs = _paired(own, its)
    return Matching(view.turn_deg if pairs else 0, pairs)


def _paired(own: list[tuple[Spot, Spot]], its: list[tuple[Spot, Spot]]) -> tuple[MatchedPair, ...]:
    members: dict[tuple[Spot, Spot], list[tuple[Spot, Spot]]] = {}
    for (own_centre, own_word), (its_centre, its_word) in zip(own, its, strict=True):
        members.setdefault((own_centre, its_centre), []).append((own_word, its_word))
    fullest_first = sorted(members.items(), key=lambda item: -len(item[1]))
    return tuple(MatchedPair(*centres, *zip(*w, strict=True)) for centres, w in fullest_first)


def _match(
    describer: PictureDescriber,
    turn_deg: int,
    patches: bool,
    segment: Segment,
    codebooks: Codebooks,
    method: Method,
) -> _View:
    local = describer.describe(turn_deg, patches=patches)
    features = encode_features(local, codebooks, method, method.probes)
    allowed, totals = np.ones(1, np.bool_), np.zeros(len(features.words))
    lookups = Lookups.of(features, method.probes)
    found = match_words(lookups, segment, allowed, method.max_hamming, totals)
    best = np.argsort(-found.weights, kind="stable")[:MAX_MATCHES]
    points, postings = found.points[best], found.postings[best]
    evidence = score_group_pairs(features.groups, segment, found, [0])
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
    centres: Floats, positions: Positions | Floats, turn_deg: int, working: Bytes
) -> list[tuple[Spot, Spot]]:
    """Each word's group's centre and its own place, turned back."""
    xy = np.stack([centres, centres + positions[:, :2]], axis=1).astype(np.float64)
    upright = (xy.view(np.complex128) * np.exp(-1j * np.radians(turn_deg))).view(np.float64)
    shares = (upright / working.shape[1::-1]).clip(0, 1).round(4)
    return [((x, y), (word_x, word_y)) for (x, y), (word_x, word_y) in shares.tolist()]
