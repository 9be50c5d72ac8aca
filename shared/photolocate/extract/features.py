"""The extraction stage: the same steps for a reference and for a query."""

from dataclasses import dataclass

from photolocate.compiled import Floats, Signatures, Words
from photolocate.extract.descriptors import Describer, LocalFeatures
from photolocate.extract.global_feature import aggregate
from photolocate.extract.groups import WordGroups, group_words
from photolocate.extract.useful_words import useful_words
from photolocate.extract.vocabulary import Projection, Vocabulary
from photolocate.methods import Method


@dataclass(frozen=True)
class Codebooks:
    """Everything that is trained on a library's own photos."""

    local_projection: Projection
    vocabulary: Vocabulary
    idf: Floats  # (words,): library-wide, averaging 1
    global_centres: Floats  # (centres, dimensions)
    global_projection: Projection
    cluster_centres: Floats  # (clusters, global dimensions)


@dataclass(frozen=True)
class Features:
    """One view of a photo. A reference has one word a point; a query probes several."""

    global_feature: Floats
    words: Words  # (n, probes)
    idf: Floats  # (n, probes)
    signatures: Signatures  # (n, probes, 2)
    groups: WordGroups


@dataclass(frozen=True)
class Attempt:
    """One pass through the stages: the turns to view the photo at, and the settings to use."""

    turns_deg: tuple[int, ...]
    method: Method


def extract_features(
    describer: Describer, attempt: Attempt, codebooks: Codebooks
) -> list[Features]:
    """A query's features, one view for each turn."""
    method = attempt.method
    return [
        encode_features(describer.describe(turn, method.points), codebooks, method, method.probes)
        for turn in attempt.turns_deg
    ]


def encode_features(
    local: LocalFeatures, codebooks: Codebooks, method: Method, probes: int
) -> Features:
    vectors = codebooks.local_projection(local.descriptors)
    aggregated = aggregate(vectors, codebooks.global_centres)
    words = codebooks.vocabulary.nearest_words(vectors, probes)
    useful = useful_words(words[:, 0], local.strength, codebooks.idf, method.useful_words)
    words = words[useful]
    return Features(
        global_feature=codebooks.global_projection(aggregated[None])[0],
        words=words,
        idf=codebooks.idf[words],
        signatures=codebooks.vocabulary.signatures(vectors[useful], words),
        groups=group_words(local.frames[useful], method.bandwidth_px),
    )
