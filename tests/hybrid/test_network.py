import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest

from photolocate.extract.patches import describe_patches
from photolocate.extract.working_picture import working_picture
from photolocate.network.batching import Batcher
from photolocate.network.inference import CPU, Network
from photolocate.network.weights import built_model
from tests.support import LUND, wait_for

REFERENCE = np.load(Path(__file__).with_name("reference.npz"))


@pytest.fixture(scope="module")
def exact(method):
    return Network(built_model(method, int8=False), CPU)


def test_floats_give_what_the_reference_implementation_does(exact):
    tokens = exact.tokens(REFERENCE["picture"])
    np.testing.assert_allclose(tokens, REFERENCE["tokens"], rtol=2e-3, atol=2e-3)


def test_int8_stays_close_to_the_reference_implementation(method):
    tokens = Network(built_model(method, int8=True), CPU).tokens(REFERENCE["picture"])
    wanted = REFERENCE["tokens"].astype(np.float32)
    cosines = (tokens * wanted).sum(axis=1) / np.prod(np.linalg.norm([tokens, wanted], axis=2), 0)
    assert cosines.mean() > 0.97
    assert cosines.min() > 0.85


def test_pictures_that_wait_share_a_batch_and_keep_their_own_tokens(exact):
    picture = REFERENCE["picture"]
    pictures = [picture, 255 - picture, picture // 2, picture[::-1], picture[:28]]
    sizes, go = [], threading.Event()

    def run(batch):
        sizes.append(len(batch))
        go.wait()
        return exact.run(batch)

    batcher = Batcher(run)
    with ThreadPoolExecutor(len(pictures)) as pool:
        first = pool.submit(batcher, picture)
        wait_for(lambda: sizes)
        rest = pool.map(batcher, pictures[1:])
        wait_for(lambda: sum(map(len, list(batcher._waiting.values()))) == 4)
        go.set()
        for tokens, own in zip([first.result(), *rest], pictures, strict=True):
            np.testing.assert_allclose(tokens, exact.tokens(own), atol=1e-3)
    assert sorted(sizes) == [1, 1, 3]


def test_a_batch_that_fails_does_not_stop_the_next(exact):
    batcher = Batcher(exact.run)
    with pytest.raises(Exception, match="pictures"):
        batcher(np.zeros((14, 14, 4), np.uint8))
    assert batcher(np.zeros((14, 14, 3), np.uint8)).shape == (2, 384)


def test_a_turned_view_has_the_patches_of_the_turned_picture(method):
    working = working_picture(LUND, method)
    turned = describe_patches(cv2.rotate(working, cv2.ROTATE_90_CLOCKWISE), method)
    as_if = describe_patches(working, method, 90)
    np.testing.assert_allclose(as_if.frames + np.array([len(working), 0, 0]), turned.frames)
    np.testing.assert_array_equal(as_if.tokens, turned.tokens)
    assert 200 < len(describe_patches(working, method, 30).frames) < len(as_if.frames)


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (5000, 1)])
def test_a_picture_of_any_shape_costs_about_the_same(method, shape):
    working = working_picture(np.zeros((*shape, 3), np.uint8), method)
    assert len(describe_patches(working, method).tokens) == pytest.approx(300, abs=20)
