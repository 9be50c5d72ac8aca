import io

import numpy as np
import pytest
from PIL import Image

from photolocate.explain.matching import match_pictures
from tests.support import BERLIN, PETRA


@pytest.fixture
def stored(demo_library):
    return demo_library.picture(demo_library.locate(BERLIN).matches[0].id)


def match(photo, stored, library):
    snapshot = library.snapshot()
    matching = match_pictures(photo, stored, snapshot.codebooks, snapshot.method)
    own = np.array([spot for pair in matching.pairs for spot in pair.photo_words])
    its = np.array([spot for pair in matching.pairs for spot in pair.reference_words])
    return matching, own, its


@pytest.mark.parametrize("quarters", [0, 1, 2])
def test_words_of_a_turned_crop_point_at_the_same_things(demo_library, stored, quarters):
    pixels = np.asarray(Image.open(io.BytesIO(stored)))
    crop = pixels[:, pixels.shape[1] // 4 :]
    matching, own, its = match(np.rot90(crop, quarters).copy(), stored, demo_library)
    for _ in range(quarters):
        own = np.column_stack([1 - own[:, 1], own[:, 0]])
    misses = np.linalg.norm(own * [0.75, 1] + [0.25, 0] - its, axis=1)
    assert matching.turn_deg == 90 * quarters
    assert len(misses) > 100
    assert np.quantile(misses, 0.95) < 0.01


def test_another_view_of_the_place_shares_far_more_than_another_place(demo_library, stored):
    same, other = (len(match(photo, stored, demo_library)[1]) for photo in (BERLIN, PETRA))
    assert same > max(50, 5 * other)


def test_a_blank_picture_matches_nothing(demo_library, stored):
    blank = Image.new("RGB", (300, 200))
    assert match(blank, stored, demo_library)[0].pairs == ()
    assert match(stored, blank, demo_library)[0].pairs == ()
