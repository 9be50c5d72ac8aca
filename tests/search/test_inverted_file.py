from dataclasses import astuple, replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from photolocate.extract.features import Features
from photolocate.extract.groups import SCALE_STEPS_PER_OCTAVE, group_words
from photolocate.methods import Method
from photolocate.search import group_pairs
from photolocate.search.candidates import _photo_scores
from photolocate.search.matches import HAMMING_SIGMA, Lookups, WordMatches, match_words
from photolocate.search.narrowing import narrowed
from photolocate.search.segment import _word_starts, keep_photos, merge_segments, photo_segment

seeds = st.integers(0, 1000)


def random_features(random, count, probes=1, vocabulary=12):
    words = np.array([random.permutation(vocabulary)[:probes] for _ in range(count)], np.uint16)
    words = words.reshape(count, probes)
    return Features(
        np.zeros(1, np.float32),
        words,
        (1 + words / 10).astype(np.float32),
        random.integers(2**64, size=(count, probes, 2), dtype=np.uint64),
        group_words(
            random.uniform(0, (300, 200, 2), (count, 3)).astype(np.float32), words, Method()
        ),
    )


def brute_force(query, photo, max_hamming):
    """The likeness and the weight of each query point with each of a photo's postings."""
    hamming = np.bitwise_count(query.signatures[:, :, None] ^ photo.signatures).sum(axis=3)
    matched = (query.words[..., None] == photo.words) & (hamming < max_hamming)
    likeness = (matched * query.idf[..., None] * np.exp(-((hamming / HAMMING_SIGMA) ** 2))).sum(1)
    of_posting, of_point = likeness.sum(axis=0), likeness.sum(axis=1, keepdims=True)
    return likeness, likeness**4 / np.maximum(of_posting * of_point, 1e-30)


@given(st.lists(st.integers(0, 65535)))
@example([0, 0, 65535])
def test_words_start_where_a_binary_search_finds_them(words):
    words = np.sort(words).astype(np.uint16)
    np.testing.assert_array_equal(_word_starts(words), np.searchsorted(words, np.arange(65537)))


@given(seeds, st.integers(0, 60), st.lists(st.integers(0, 60), min_size=1, max_size=5))
@example(seed=0, points=400, sizes=[400, 400])  # More matches than there is room for at first.
def test_the_inverted_file_finds_and_weighs_what_brute_force_does(seed, points, sizes):
    random = np.random.default_rng(seed)
    query, allowed = random_features(random, points, 3), random.uniform(size=len(sizes)) < 0.8
    photos = [photo_segment(n, random_features(random, size)) for n, size in enumerate(sizes)]
    segment, totals, expected_totals = merge_segments(photos), np.zeros(points), np.zeros(points)
    found = match_words(Lookups.of(query, 3), segment, allowed, 62, totals)
    shares = random.uniform(size=points).astype(np.float32)
    scores = _photo_scores(found.starts, found.points, found.weights, shares)
    for n, photo in enumerate(photos):
        likeness, expected = (allowed[n] * part for part in brute_force(query, photo, 62))
        own, weights = slice(*found.starts[n : n + 2]), np.zeros((points, len(segment.words)))
        weights[found.points[own], found.postings[own]] = found.weights[own]
        postings = segment.group_photos[segment.groups] == n
        np.testing.assert_allclose(weights[:, postings], expected, rtol=1e-3)
        np.testing.assert_allclose(scores[n], shares @ expected.sum(axis=1), rtol=1e-3)
        assert not weights[:, ~postings].any()
        expected_totals += likeness.sum(axis=1)
    np.testing.assert_allclose(totals, expected_totals, rtol=1e-3)


@given(seeds, st.integers(1, 4))
def test_using_fewer_probes_is_like_having_made_fewer(seed, probes):
    every = random_features(np.random.default_rng(seed), 30, 4)
    cut = {name: getattr(every, name)[:, :probes] for name in ("words", "idf", "signatures")}
    fewer = replace(every, **cut)
    np.testing.assert_equal(astuple(Lookups.of(every, probes)), astuple(Lookups.of(fewer, probes)))


@pytest.mark.parametrize(
    ("photos", "max_hamming", "probes"),
    [(0, 48, 6), (2000, 48, 6), (10_000, 45, 6), (33_000, 43, 3), (10**6, 37, 3)],
)
def test_a_wider_search_is_stricter(photos, max_hamming, probes):
    assert narrowed(Method(), photos) == Method(max_hamming=max_hamming, probes=probes)
    least = Method(max_hamming=1, probes=1)
    assert narrowed(least, photos) == least


@given(seeds, st.sets(st.integers(0, 4), min_size=1))
def test_dropping_photos_is_like_never_having_merged_them(seed, kept):
    random = np.random.default_rng(seed)
    photos = [photo_segment(n, random_features(random, random.integers(30))) for n in range(5)]
    expected = merge_segments([photos[n] for n in sorted(kept)])
    np.testing.assert_equal(astuple(keep_photos(merge_segments(photos), kept)), astuple(expected))


@given(seeds)
def test_group_pairs_score_as_the_formula_says(seed):
    random = np.random.default_rng(seed)
    query, photo = random_features(random, 40).groups, photo_segment(0, random_features(random, 40))
    points, postings = random.integers(40, size=(2, 60), dtype=np.int32)
    weights = random.uniform(size=60).astype(np.float32)

    def frames(group, centres, positions):
        z = (centres[group] + positions[:, :2]) @ [1, 1j]
        return z[:, None] - z, positions[:, 2] / SCALE_STEPS_PER_OCTAVE, group[:, None] == group

    q_apart, q_scale, q_same = frames(query.group[points], query.centres, query.positions[points])
    r_apart, r_scale, r_same = frames(
        photo.groups[postings], photo.group_centres, photo.positions[postings]
    )
    zoom = r_scale - q_scale
    half = 2 ** ((zoom[:, None] + zoom) / 4)
    slack = group_pairs.SLACK_PX + group_pairs.SLACK_PER_PX * abs(q_apart * half)
    agree = abs(r_apart / half - q_apart * half) < slack
    agree &= abs(zoom[:, None] - zoom) < group_pairs.ZOOM_TOLERANCE_OCTAVES
    agree &= (points[:, None] != points) & (postings[:, None] != postings)
    support = agree * np.where(q_same & r_same, group_pairs.WITHIN_PAIR, 1) @ np.sqrt(weights)
    scores = weights * np.sqrt(group_pairs.OWN_SUPPORT + support)
    matches = WordMatches(np.array([0, 0, 60], np.int32), points, postings, weights)
    np.testing.assert_allclose(
        group_pairs.score_group_pairs(query, photo, matches, [1])[0],
        np.bincount(query.group[points], scores, len(query.centres)),
        rtol=1e-3,
    )


def test_only_a_photos_heaviest_matches_are_scored():
    random = np.random.default_rng(0)
    query, photo = random_features(random, 40).groups, photo_segment(0, random_features(random, 40))
    points, postings = random.integers(40, size=(2, 400), dtype=np.int32)
    weights = random.uniform(size=400).astype(np.float32)

    def score(weights):
        matches = WordMatches(np.array([0, 400], np.int32), points, postings, weights)
        return group_pairs.score_group_pairs(query, photo, matches, [0])

    heaviest = weights * (weights >= np.sort(weights)[-group_pairs.MAX_MATCHES])
    np.testing.assert_allclose(score(weights), score(heaviest), rtol=1e-4)
