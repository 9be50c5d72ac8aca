"""Each equation of TIP 2015, and each baseline, on a case small enough to work out on paper."""

from collections import Counter
from dataclasses import replace
from math import log, sqrt
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from photolocate.evaluation import Trial, score
from photolocate.extract.colour_texture import colour_moments, colour_texture, packet_texture
from photolocate.extract.descriptors import LocalFeatures
from photolocate.extract.features import Quantised, arrange
from photolocate.extract.groups import group_words, mean_shift
from photolocate.extract.positions import word_arrangement
from photolocate.extract.regions import region_centres
from photolocate.extract.useful_words import tf_idf
from photolocate.indexing.training.words import inverse_frequencies
from photolocate.methods import PRESETS
from photolocate.reproduction.rates import Rates
from photolocate.result import Reference, Result
from photolocate.search.candidates import Candidates
from photolocate.search.rankings import score_photos
from photolocate.search.segment import merge_segments, photo_segment
from photolocate.search.spatial_coding import consistent_matches
from photolocate.selection.clusters import Clusters, select_clusters
from photolocate.vote.majority import count_majority

TIP = PRESETS["tip2015"]


def floats(rows):
    return np.array(rows, np.float32)


def features(words_at, method, idf=(1,) * 10, whole=(1, 0)):
    """From rows of word, x and y."""
    rows = floats(words_at).reshape(-1, 3)
    local = LocalFeatures(np.column_stack([rows[:, 1:], 0 * rows[:, 0]]), rows[:, 0], None)
    quantised = Quantised(floats(whole), None, rows[:, :1].astype(np.uint16))
    return arrange(local, quantised, SimpleNamespace(idf=floats(idf)), method)


def scores(query, photos, method, **options):
    parts = [photo_segment(n, features(p, method, **options)) for n, p in enumerate(photos)]
    asked = features(query, method, **options)
    return score_photos(asked, merge_segments(parts), np.ones(len(photos), bool), method)


def test_equation_1_scores_words_and_the_threshold_keeps_the_higher():
    idf = inverse_frequencies([[0, 0, 1], [1, 2], [1], [1, 2]], 4)
    assert_allclose(idf, [log(4), 0, log(2), log(4)], rtol=1e-6)
    assert_allclose(tf_idf(np.array([0, 1, 0, 2]), idf), floats([1, 0, 1, 0.25]) * log(2), 1e-6)
    photo = [(word, 0, 0) for word in (0, 1, 0, 2)]
    assert features(photo, TIP, idf).words.ravel().tolist() == [0, 0, 2]
    assert features(photo, replace(TIP, threshold=0.2), idf).words.ravel().tolist() == [0, 0]


def test_equation_2_climbs_to_the_mean_of_the_points_in_reach():
    xy = floats([(0, 0), (6, 0), (0, 3), (100, 100), (104, 100)])
    assert_allclose(mean_shift(xy, 10), [(2, 1), (102, 100)])


# Around (50, 50), at distances of 5, 5, 5, 5, 13, 13 and 0, whose mean is 6.6. Down is positive.
STAR = [(53, 46), (47, 46), (47, 54), (53, 54), (62, 45), (38, 55), (50, 50)]
STAR_BITS = ["10000", "01000", "00100", "00010", "10001", "00101", "00000"]


@pytest.mark.parametrize(("position", "bits"), [("pd", (0, 5)), ("ra", (0, 4)), ("rd", (4, 5))])
def test_equations_3_to_5_give_quadrant_and_distance(position, bits):
    groups = features([(0, *xy) for xy in STAR], replace(TIP, position=position)).groups
    found = ["".join(map(str, row)) for row in groups.positions]
    assert found == [expected[slice(*bits)] for expected in STAR_BITS]


def test_a_group_is_measured_from_its_mode_or_from_its_mean():
    frames = floats([(0, 0, 0)] * 5 + [(8, 0, 0), (15, 0, 0)])
    for centre, x in [("centre", 8 / 6), ("mean", 23 / 7)]:
        groups = group_words(frames, None, replace(TIP, bandwidth_px=11, centre=centre))
        assert_allclose(groups.centres, [(x, 0)], rtol=1e-5)


@pytest.mark.parametrize(("bandwidth_px", "count"), [(0, 4), (70, 2), (4096, 1)])
def test_bandwidth_runs_from_a_group_a_word_to_one_group(bandwidth_px, count):
    photo = [(0, 0, 0), (1, 5, 5), (2, 900, 700), (3, 905, 705)]
    assert len(features(photo, replace(TIP, bandwidth_px=bandwidth_px)).groups.centres) == count


QUERY = [(1, 9, -9), (2, -9, 9), (3, 509, 9), (4, 491, -9)]  # Two groups of two.
PHOTOS = [
    # The first pair agrees. In the second, both words change quadrant: 2 of 5 bits each.
    [(1, 9, -9), (2, -9, 9), (3, 491, 9), (4, 509, -9)],
    # Three pairs of one word. Each word is now at its centre, which loses its 1 bit.
    [(1, 0, 0), (2, 300, 0), (3, 600, 0)],
    [(7, 0, 0)],
]


@pytest.mark.parametrize(
    ("ranking", "expected"),
    [("max", (1, 0.8)), ("average", ((1 + 0.6) / 2, 0.8)), ("pairs", (2 + 1 / 2, 3 + 0.8 / 2))],
)
def test_equations_6_7_and_10_and_the_icmr_ranking(ranking, expected):
    assert_allclose(scores(QUERY, PHOTOS, replace(TIP, ranking=ranking)), [*expected, np.nan])


def test_equations_8_and_9_average_over_places_not_photos():
    pairs = [("a", "a"), ("a", "a"), ("a", "a"), ("a", "b"), ("b", "a")]
    trials = [Trial(Result(None, "located", place=guess), None, true) for true, guess in pairs]
    assert score(trials, [], 0, []).average_recognition_rate == (75 + 0) / 2
    assert Rates(trials).average(np.array([true == guess for true, guess in pairs])) == 37.5


def test_bootstrap_intervals_are_binomial_and_differences_are_paired():
    rates, right = Rates([SimpleNamespace(place=None)] * 100), np.arange(100) < 50
    low, high = map(float, rates.interval(right).removeprefix("50.0 (")[:-1].split(" to "))
    assert (low, high) == pytest.approx((40, 60), abs=1.1)
    assert rates.change(right, right) == "+0.0 (+0.0 to +0.0)"


def test_cosine_is_of_tf_idf_vectors():
    query, photo = [(word, 0, 0) for word in (0, 0, 1)], [(word, 0, 0) for word in (0, 1, 2)]
    found = scores(query, [photo, query], PRESETS["cs"], idf=(1, 2, 3))
    assert_allclose(found, [(2 * 1 + 2 * 2) / sqrt(8 * 14), 1], rtol=1e-6)


def test_im2gps_ranks_by_the_distance_between_global_features():
    method = PRESETS["im2gps"]
    wholes = (1, 0), (0, 1), (-1, 0)
    segment = merge_segments([photo_segment(0, features([], method, whole=w)) for w in wholes])
    found = score_photos(features([], method), segment, np.array([True, True, False]), method)
    assert_allclose(found, [1, 1 - sqrt(2) / 2, np.nan], rtol=1e-6)


def test_spatial_coding_drops_the_match_that_is_out_of_order():
    own = floats([(0, 0), (1, 1), (2, 2), (3, 3)])
    its = floats([(10, 10), (90, 20), (30, 30), (40, 40)])
    assert consistent_matches(own, its).tolist() == [True, False, True, True]
    query, photo = ([(n, *xy) for n, xy in enumerate(side)] for side in (own, its))
    assert_array_equal(scores(query, [photo, query], PRESETS["sc"]), [3, 4])


def test_word_arrangement_counts_quadrants_from_every_other_point():
    # Word 5 lies top left of both others, and bottom right of both. Word 6 lies between.
    shares = word_arrangement(floats([(0, 0), (1, 1), (2, 2), (9, -9)]), np.array([5, 6, 5, 7]))
    assert shares.tolist() == [[0, 33, 33, 33], [0, 33, 33, 33], [0, 33, 33, 33], [100, 0, 0, 0]]
    swapped = scores([(1, 0, 0), (2, 5, 5)], [[(1, 5, 5), (2, 0, 0)]], PRESETS["wsa"])
    assert_array_equal(swapped, [0])


def test_a_point_takes_the_centre_of_its_stable_region():
    picture = cv2.circle(np.full((200, 200), 200, np.uint8), (60, 80), 20, 20, -1)
    centres = region_centres(cv2.blur(picture, (3, 3)), floats([(55, 85), (150, 150)]))
    assert_allclose(centres, [(60, 80), (np.nan, np.nan)], atol=0.5)


def test_the_global_feature_has_45_moments_and_170_numbers_for_texture():
    square = np.zeros((4, 4, 3), np.float32)
    square[0, 0, 0] = 4
    assert_allclose(colour_moments(square), [1, sqrt(3), 6 ** (1 / 3)] + [0] * 42, rtol=1e-6)
    # Stripes of 0 and 1: the mean, and the difference across columns, double at each level.
    texture = packet_texture(np.tile(floats([0, 1]), (8, 4))).reshape(85, 2)
    assert texture[:, 0][texture[:, 0] > 0].tolist() == [0.5, 1, 1, 2, 2, 4, 4]
    assert texture[:, 1].tolist() == [0.5] + [0] * 84
    assert colour_texture(np.zeros((30, 50, 3), np.uint8)).shape == (215,)


def test_a_fixed_number_of_the_nearest_clusters_is_selected():
    clusters = Clusters(floats([[0.1], [0.9], [0.5], [0.7]]), np.array([1, 1, 1, 0]))
    assert select_clusters(floats([1]), clusters, 1000, 2).clusters.tolist() == [1, 2]


def majority(voters, k, searched=100, **places):
    references = tuple(
        Reference(str(n), "", lat, 0, place) for n, (place, lat) in enumerate(voters)
    )
    evidence = floats([[-n] for n in range(len(voters))])
    ballot, confidence = count_majority(
        Candidates(references, evidence, searched, Counter(places)), k
    )
    return ballot.place, ballot.position.lat, pytest.approx(confidence)


def test_the_place_with_most_of_the_best_k_wins_and_a_tie_goes_to_the_better_reference():
    voters = [("a", 1), ("b", 2), ("b", 2), ("a", 1), ("a", 1)]
    assert [majority(voters, k)[0] for k in (1, 2, 3, 4, 5)] == ["a", "a", "b", "a", "a"]


def test_confidence_is_the_share_of_the_vote_beyond_drawing_lots():
    assert majority([("a", 1)] * 3, 3, a=50) == ("a", 1, (3 / 4 - 1 / 2) / (1 - 1 / 2))
    assert majority([("a", 1)] * 3, 3, a=100) == ("a", 1, 0)


@pytest.mark.parametrize("place", ["Italy", None])
def test_only_voters_near_the_answer_back_it(place):
    assert majority([(place, 40), (place, 45), (place, 45.0001)], 3) == (place, 45, 2 / 4)
