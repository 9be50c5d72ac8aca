"""Training all the codebooks that a method needs."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice

import numpy as np

from photolocate.compiled import Floats
from photolocate.extract.descriptors import LocalFeatures
from photolocate.extract.features import Codebooks, LearnedCodebooks
from photolocate.extract.global_feature import aggregate
from photolocate.extract.patches import Patches
from photolocate.extract.vocabulary import DIMENSIONS, Projection, Vocabulary
from photolocate.indexing.training.drawn import drawn_patches, topped_up
from photolocate.indexing.training.fitting import k_means, principal_axes, standardising
from photolocate.indexing.training.words import (
    PATCH_WORDS,
    inverse_frequencies,
    smoothed_idf,
    train_vocabulary,
    vocabulary_size,
)
from photolocate.methods import Method
from photolocate.parallel import parallel_map
from photolocate.selection.clusters import cluster_count

MIN_DEVIATION = 1e-4  # For a number that is the same in every photo.
MAX_VECTORS = 800_000
PROJECTION_SAMPLE = 20_000
GLOBAL_CENTRES = 128
FEW_GLOBAL_CENTRES = 32  # For a library that will be searched whole until it next retrains.
GLOBAL_DIMENSIONS = 128
GLOBAL_PROJECTION_SAMPLE = 3000
PATCHES_PER_WORD = 300
PATCH_DIMENSIONS = 128
PATCH_WHITENING = 0.5


def train_codebooks(
    sample: Sequence[LocalFeatures],
    others: Iterable[LocalFeatures],
    photos: int,
    method: Method,
    jobs: int | None,
) -> Codebooks:
    """Train for a library of `photos`, from the features of a random `sample` of them.

    Only the clusters learn from the `others`.
    """
    random = np.random.default_rng(0)
    own = [local.descriptors for local in sample]
    padded = topped_up(own, method, random)
    each = MAX_VECTORS // len(padded)
    chosen = [photo[random.permutation(len(photo))[:each]] for photo in padded]
    few = np.concatenate([photo[: 1 + PROJECTION_SAMPLE // len(own or padded)] for photo in chosen])
    if method.features == "hessian":
        projection = principal_axes(few.astype(np.float32), DIMENSIONS)
    else:
        projection = standardising(np.zeros(few.shape[1]), np.ones(few.shape[1]))
    vectors = np.concatenate([projection(photo) for photo in chosen])
    points = max(photos * sum(map(len, own)) / max(len(own), 1), len(vectors))
    words = vocabulary_size(points, method)
    vocabulary, assigned = train_vocabulary(vectors, words, method, random, jobs)
    del vectors
    if method.useful == "best":
        idf = smoothed_idf(assigned, chosen, len(vocabulary.centres))
    else:
        found = parallel_map(lambda p: vocabulary.nearest_words(projection(p), 1), own, jobs)
        idf = inverse_frequencies(list(found), len(vocabulary.centres))

    if method.global_feature == "vlad":
        selective = 2 * photos > method.candidates or method.selected
        centres = k_means(projection(few), GLOBAL_CENTRES if selective else FEW_GLOBAL_CENTRES, 8)
        described = chain(padded, (local.descriptors for local in others))
        aggregated = (aggregate(projection(photo), centres) for photo in described)
        first = np.array(list(islice(aggregated, GLOBAL_PROJECTION_SAMPLE)))
        to_global = principal_axes(first, GLOBAL_DIMENSIONS)
        real = np.delete(first, slice(max(len(own), 1), len(padded)), axis=0)
        features = np.concatenate([to_global(real), *(to_global(row[None]) for row in aggregated)])
    elif method.is_learned:
        # The sample is empty if its photos were all removed meanwhile.
        patches = [p.patches for p in sample if p.patches] or [drawn_patches(method, random)]
        every = chain(patches, (p.patches for p in others if p.patches))
        tokens, centres = np.array([p.class_token for p in every]), np.zeros((0, 0), np.float32)
        to_global = principal_axes(tokens, GLOBAL_DIMENSIONS)
        features = to_global(tokens)
    else:
        rows = np.array([p.colour_texture for p in chain(sample, others)] or np.zeros((1, 215)))
        centres = np.zeros((0, 0), np.float32)
        to_global = standardising(rows.mean(axis=0), rows.std(axis=0) + MIN_DEVIATION)
        features = to_global(rows.astype(np.float32))
    clusters = k_means(features, cluster_count(photos, method), 15, spherical=True)
    if method.is_learned:
        to_patch, tree, patch_idf = _train_patch_words(patches, method, random, jobs)
        learned, idf = (to_patch, tree), np.concatenate([idf, patch_idf])
        return LearnedCodebooks(projection, vocabulary, idf, centres, to_global, clusters, *learned)
    return Codebooks(projection, vocabulary, idf, centres, to_global, clusters)


def _train_patch_words(
    sample: Sequence[Patches], method: Method, random: np.random.Generator, jobs: int | None
) -> tuple[Projection, Vocabulary, Floats]:
    each = 1 + PROJECTION_SAMPLE // len(sample)
    few = np.concatenate([random.permutation(photo.tokens)[:each] for photo in sample])
    projection = principal_axes(few.astype(np.float32), PATCH_DIMENSIONS, PATCH_WHITENING)
    vectors = [projection(photo.tokens.astype(np.float32)) for photo in sample]
    words = min(1 + sum(map(len, vectors)) // PATCHES_PER_WORD, PATCH_WORDS)
    vocabulary, assigned = train_vocabulary(np.concatenate(vectors), words, method, random, jobs)
    return projection, vocabulary, smoothed_idf(assigned, vectors, len(vocabulary.centres))
