import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from photolocate import Library
from photolocate.pipeline import locate
from photolocate.search.shelf import Scope
from photolocate.selection.clusters import Clusters, select_clusters
from tests.support import BERLIN, CALITERRA, LUND, REFERENCES


@given(st.lists(st.integers(0, 9), min_size=1), st.integers(1, 60))
def test_the_nearest_clusters_are_taken_until_the_budget_is_just_full(sizes, budget):
    sizes = np.array(sizes, np.int32)
    centres = np.random.default_rng(0).normal(size=(len(sizes), 4)).astype(np.float32)
    selection = select_clusters(np.eye(4, dtype=np.float32)[0], Clusters(centres, sizes), budget)
    chosen = selection.clusters
    nearest = [n for n in np.argsort(-centres[:, 0]) if sizes[n]]
    assert chosen.tolist() == nearest[: len(chosen)]
    assert sizes[chosen[:-1]].sum() < budget
    assert selection.photos == sizes[chosen].sum() >= min(budget, sizes.sum())


def test_a_library_over_its_budget_is_searched_in_part_and_still_answers(tmp_path):
    settings = {"cluster_photos": 6, "candidates": 12}
    library = Library.create(tmp_path, REFERENCES, settings=settings, place_from_folder=True)
    for photo, place in [(LUND, "lund"), (BERLIN, "berlin"), (CALITERRA, "caliterra")]:
        ballot = locate(photo, library.snapshot(), Scope()).ballot
        assert ballot.place == place
        assert 12 <= ballot.searched < len(library) / 2
