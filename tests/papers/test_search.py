from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import MeanShift

from photolocate.explain.words import picture_words
from photolocate.methods import PRESETS
from photolocate.search.candidates import begin_search, merge_shortlists
from photolocate.search.shelf import Scope
from photolocate.selection.clusters import Selection
from tests.papers.test_equations import TIP, features, scores
from tests.support import LUND

photos = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 300), st.integers(0, 300)))


def pair_scores(query, photo):
    """Every group of one photo against every group of the other."""
    pairs = {}
    for word, group, bits in zip(
        query.words, query.groups.group, query.groups.positions, strict=True
    ):
        for n in np.flatnonzero(photo.words[:, 0] == word):
            xor = bits ^ photo.groups.positions[n]
            pairs.setdefault((group, photo.groups.group[n]), []).append(xor)
    return [1 - np.mean(xors) for xors in pairs.values()]


@pytest.mark.parametrize("index", ["yes", "no"])
@given(query=photos, library=st.lists(photos, min_size=1, max_size=4))
def test_search_equals_brute_force(index, query, library):
    pairs = [pair_scores(features(query, TIP), features(photo, TIP)) for photo in library]
    rankings = {"max": max, "average": np.mean, "pairs": lambda own: len(own) + max(own) / 2}
    for ranking, combine in rankings.items():
        found = scores(query, library, replace(TIP, ranking=ranking, index=index))
        np.testing.assert_allclose(found, [combine(own) if own else np.nan for own in pairs])


def test_groups_of_real_words_are_scikit_learns(tip_library):
    snapshot = tip_library.snapshot()
    words = picture_words(LUND, snapshot.codebooks, snapshot.method, 1)
    expected = MeanShift(bandwidth=70, bin_seeding=True).fit(words.useful.astype(float))
    np.testing.assert_allclose(words.features.groups.centres, expected.cluster_centers_, atol=0.1)
    np.testing.assert_array_equal(words.features.groups.group, expected.labels_)


@pytest.mark.parametrize("name", ["tip2015", "icmr2015"])
def test_shards_merge_to_what_one_search_gives_even_among_ties(tip_library, name):
    snapshot = tip_library.snapshot()
    method = replace(snapshot.method, ranking=PRESETS[name].ranking)
    view = picture_words(LUND, snapshot.codebooks, method, 1).features

    def search(*clusters):
        selection = Selection(np.array(clusters), len(tip_library))
        begun = begin_search(view, selection, snapshot.cluster_shelves, method, Scope())
        return begun.shortlist(begun.point_totals)

    whole, merged = search(0, 1, 2, 3), merge_shortlists([search(3, 1), search(2, 0)], method)
    assert len(whole.scores) == 9
    np.testing.assert_equal(vars(merged.candidates), vars(whole.candidates))
