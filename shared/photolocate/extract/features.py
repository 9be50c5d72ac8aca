"""The extraction stage: the same steps for a reference and for a query."""

from dataclasses import dataclass, replace

import numpy as np

from photolocate.compiled import Floats, Ints, Signatures, Words
from photolocate.extract.describers import PictureDescriber
from photolocate.extract.descriptors import LocalFeatures
from photolocate.extract.global_feature import aggregate
from photolocate.extract.groups import WordGroups, group_words, one_group
from photolocate.extract.patches import Patches, without_people
from photolocate.extract.useful_words import tf_idf, useful_words
from photolocate.extract.vocabulary import Projection, Vocabulary
from photolocate.methods import WHOLE_PHOTO_RANKINGS, Method

PATCH_PROBES = 2  # Their words are few and broad, so further ones bring only chance matches.


@dataclass(frozen=True)
class Codebooks:
    """Everything that is trained on a library's own photos."""

    local_projection: Projection
    vocabulary: Vocabulary
    idf: Floats  # (words,): library-wide
    global_centres: Floats  # (centres, dimensions)
    global_projection: Projection
    cluster_centres: Floats  # (clusters, global dimensions)


@dataclass(frozen=True)
class LearnedCodebooks(Codebooks):
    """In `idf` and in the index, the patches' words are numbered after the points'."""

    patch_projection: Projection
    patch_vocabulary: Vocabulary


def codebooks_type(method: Method) -> type[Codebooks]:
    return LearnedCodebooks if method.is_learned else Codebooks


@dataclass(frozen=True)
class Features:
    """One view of a photo. A reference has one word a point; a query probes several."""

    global_feature: Floats
    words: Words  # (n, probes)
    idf: Floats  # (n, probes)
    signatures: Signatures  # (n, probes, 2), or (n, probes, 0) in a method without them
    groups: WordGroups
    patch_groups: int = 0  # How many of the groups, at the end, hold patches and not points.


@dataclass(frozen=True)
class Quantised:
    """A view in the terms of a library's codebooks, before any word is chosen or grouped."""

    global_feature: Floats
    vectors: Floats  # (points, dimensions)
    words: Words  # (points, probes)


@dataclass(frozen=True)
class Attempt:
    """One pass through the stages: the turns to view the photo at, and the settings to use."""

    turns_deg: tuple[int, ...]
    method: Method


def extract_features(
    describer: PictureDescriber, attempt: Attempt, codebooks: Codebooks
) -> list[Features]:
    """A query's features, one view for each turn."""
    method = attempt.method
    views = []
    for turn in attempt.turns_deg:
        local = describer.describe(turn, method.points, method.patches > 0)
        if local.patches:
            local = replace(local, patches=without_people(local.patches, method))
        views.append(encode_features(local, codebooks, method, method.probes))
    return views


def encode_features(
    local: LocalFeatures, codebooks: Codebooks, method: Method, probes: int
) -> Features:
    return arrange(local, quantise(local, codebooks, method, probes), codebooks, method)


def quantise(local: LocalFeatures, codebooks: Codebooks, method: Method, probes: int) -> Quantised:
    vectors = codebooks.local_projection(local.descriptors)
    words = codebooks.vocabulary.nearest_words(vectors, probes)
    if len(codebooks.cluster_centres) == 1 and method.ranking != "global":  # Nothing to choose.
        return Quantised(codebooks.cluster_centres[0], vectors, words)
    if method.global_feature == "vlad":
        whole = aggregate(vectors, codebooks.global_centres)
    elif local.patches:
        whole = local.patches.class_token
    else:
        assert local.colour_texture is not None
        whole = local.colour_texture
    return Quantised(codebooks.global_projection(whole[None])[0], vectors, words)


def useful_points(local: LocalFeatures, words: Words, idf: Floats, method: Method) -> Ints:
    """Indices of the points that a method keeps, given each one's nearest word."""
    if method.useful == "best":
        kept = useful_words(words, local.strength, idf, method.useful_words)
    else:
        kept = np.arange(len(words), dtype=np.int32)
    if method.useful == "tfidf":
        kept = kept[tf_idf(words, idf) > method.threshold]
    if method.groups == "mser":
        assert local.regions is not None
        kept = kept[~np.isnan(local.regions[kept, 0])]
    return kept


def arrange(
    local: LocalFeatures, quantised: Quantised, codebooks: Codebooks, method: Method
) -> Features:
    """Keep the useful words, and group them."""
    kept = useful_points(local, quantised.words[:, 0], codebooks.idf, method)
    words = quantised.words[kept]
    if method.signatures == "yes":
        signatures = codebooks.vocabulary.signatures(quantised.vectors[kept], words)
    else:
        signatures = np.zeros((*words.shape, 0), np.uint64)
    if method.ranking not in WHOLE_PHOTO_RANKINGS:
        regions = None if local.regions is None else local.regions[kept]
        groups = group_words(local.frames[kept], words[:, 0], method, regions)
    elif method.ranking == "global":
        groups = one_group(quantised.global_feature, len(words))
    else:
        distinct, counts = np.unique(words[:, 0], return_counts=True)
        length = np.linalg.norm(counts * codebooks.idf[distinct])
        groups = one_group(np.array([length], np.float32), len(words))
    points = Features(quantised.global_feature, words, codebooks.idf[words], signatures, groups)
    if not local.patches:
        return points
    assert isinstance(codebooks, LearnedCodebooks)
    return _with_patches(points, local.patches, codebooks, method)


def _with_patches(
    points: Features, patches: Patches, codebooks: LearnedCodebooks, method: Method
) -> Features:
    """Patches follow the points, in groups of their own. An idf of 0 marks a spare probe."""
    vocabulary, probes = codebooks.patch_vocabulary, points.words.shape[1]
    vectors = codebooks.patch_projection(patches.tokens.astype(np.float32))
    nearest = vocabulary.nearest_words(vectors, probes)
    words = nearest + np.uint16(len(codebooks.vocabulary.centres))
    used = np.arange(probes) < min(PATCH_PROBES, len(vocabulary.centres))
    first, second = points.groups, group_words(patches.frames, words[:, 0], method)
    groups = WordGroups(
        np.concatenate([first.centres, second.centres]),
        np.concatenate([first.group, second.group + len(first.centres)]),
        np.concatenate([first.positions, second.positions]),
    )
    return Features(
        points.global_feature,
        np.concatenate([points.words, words]),
        np.concatenate([points.idf, codebooks.idf[words] * used]),
        np.concatenate([points.signatures, vocabulary.signatures(vectors, nearest)]),
        groups,
        patch_groups=len(second.centres),
    )
