import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import MeanShift
from sklearn.decomposition import PCA

from photolocate.extract.descriptors import Describer
from photolocate.extract.global_feature import aggregate
from photolocate.extract.groups import SCALE_STEPS_PER_OCTAVE, group_words, mean_shift
from photolocate.extract.useful_words import MAX_REPEATS, useful_words
from photolocate.extract.vocabulary import nearest_centres
from photolocate.extract.working_picture import working_picture
from photolocate.indexing.training.fitting import principal_axes
from photolocate.methods import Method
from tests.support import BEACH, BERLIN, LUND


def described(photo):
    return Describer(working_picture(photo, Method()), Method()).describe(limit=400)


@pytest.fixture(scope="module")
def codebooks(demo_library):
    return demo_library.snapshot().codebooks


@pytest.fixture(scope="module")
def vectors(codebooks):
    return codebooks.local_projection(described(LUND).descriptors)


def distances(vectors, centres):
    return np.linalg.norm(vectors[:, None] - centres, axis=2)


@pytest.mark.parametrize("photo", [LUND, BERLIN, BEACH])
def test_mean_shift_finds_the_modes_that_scikit_learn_does(photo):
    xy = described(photo).frames[:, :2].copy()
    expected = MeanShift(bandwidth=55, bin_seeding=True).fit(xy.astype(float)).cluster_centers_
    np.testing.assert_allclose(mean_shift(xy, 55), expected, atol=0.1)


@given(st.integers(0, 300), st.integers(10, 70), st.integers(0, 1000))
def test_a_position_descriptor_gives_the_words_place_back(count, bandwidth_px, seed):
    frames = np.random.default_rng(seed).uniform(0, (400, 300, 4), (count, 3)).astype(np.float32)
    groups = group_words(frames, np.zeros(count, np.uint16), Method(bandwidth_px=bandwidth_px))
    xy = groups.centres[groups.group] + groups.positions[:, :2]
    in_reach = abs(groups.positions[:, :2]) < 127
    np.testing.assert_allclose(xy[in_reach], frames[:, :2][in_reach], atol=0.501)
    scales = groups.positions[:, 2] / SCALE_STEPS_PER_OCTAVE
    np.testing.assert_allclose(scales, frames[:, 2], atol=0.04)


@given(st.integers(0, 40), st.integers(1, 20), st.integers(1, 4), st.integers(0, 1000))
def test_nearest_centres_are_the_nearest_in_order(points, centres, count, seed):
    random = np.random.default_rng(seed)
    vectors, centres = (random.integers(5, size=(n, 3)).astype("f4") for n in (points, centres))
    apart = distances(vectors, centres)
    nearest = nearest_centres(vectors, centres, count)
    assert np.array_equal(np.take_along_axis(apart, nearest, axis=1), np.sort(apart)[:, :count])
    assert all(len(set(row)) == len(row) for row in nearest)


def test_nearest_words_are_the_nearest_in_the_nearest_branches(codebooks, vectors):
    tree = codebooks.vocabulary
    branch = np.repeat(np.arange(len(tree.branches)), np.diff(tree.starts))
    visited = np.argsort(distances(vectors, tree.branches))[:, :3]
    reachable = (branch[:, None] == visited[:, None]).any(axis=2)
    apart = np.where(reachable, distances(vectors, tree.centres), np.inf)
    found = np.take_along_axis(apart, tree.nearest_words(vectors, 5).astype(int), axis=1)
    np.testing.assert_allclose(found, np.sort(apart)[:, :5], atol=1e-4)


def test_a_signature_is_the_signs_of_the_rotated_residual(codebooks, vectors):
    tree = codebooks.vocabulary
    words = tree.nearest_words(vectors, 2)
    residuals = (vectors[:, None] - tree.centres[words]) @ tree.rotation
    bits = np.unpackbits(tree.signatures(vectors, words).view(np.uint8), 2, bitorder="little")
    clear = abs(residuals) > 1e-5
    np.testing.assert_array_equal(bits[clear], residuals[clear] > 0)


def test_the_global_feature_sums_each_centres_residuals(codebooks, vectors):
    centres = codebooks.global_centres
    nearest = distances(vectors, centres).argmin(axis=1)
    sums = np.array([(vectors[nearest == n] - c).sum(axis=0) for n, c in enumerate(centres)])
    expected = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-9)
    np.testing.assert_allclose(aggregate(vectors, centres), expected.ravel(), atol=1e-4)


@pytest.mark.parametrize("rows", [20, 200])
def test_principal_axes_are_scikit_learns_for_few_rows_or_many(rows):
    data = np.random.default_rng(0).normal(3, np.arange(1, 41), (rows, 40)).astype(np.float32)
    axes = principal_axes(data, 5).matrix[:, ::-1]
    cosines = PCA(5).fit(data).components_ @ (axes / np.linalg.norm(axes, axis=0))
    np.testing.assert_allclose(abs(cosines), np.eye(5), atol=1e-3)


def test_useful_words_prefer_the_rare_and_limit_repeats():
    words, idf = np.array([0] * 20 + [1, 2], np.uint16), np.array([2, 1, 3], np.float32)
    strength = np.ones(22, np.float32)
    assert useful_words(words, strength, idf, 99).tolist() == [21, *range(MAX_REPEATS), 20]
    assert useful_words(words, strength, idf, 2).tolist() == [21, 0]
