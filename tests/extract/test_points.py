import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolocate.extract import descriptors, points
from photolocate.extract.descriptors import Describer
from photolocate.extract.working_picture import working_picture
from photolocate.methods import Method
from tests.support import LUND


@pytest.fixture(scope="module")
def grey():
    return working_picture(LUND, Method())


def test_hessian_matches_finite_differences(grey):
    image = grey.astype(np.float32)
    xx, yy = np.diff(image, 2, axis=1)[1:-1], np.diff(image, 2, axis=0)[:, 1:-1]
    xy = np.gradient(np.gradient(image, axis=0), axis=1)[1:-1, 1:-1]
    np.testing.assert_allclose(points._hessian(image), np.pad(abs(xx * yy - xy**2), 1), atol=0.01)


def test_peaks_are_maxima_over_position_and_scale_refined_by_a_parabola():
    finer, response, coarser = np.random.default_rng(0).uniform(0, 1, (3, 40, 50)).astype("f4")
    low, here, high = map(points._largest_nearby, (finer, response, coarser))
    inside = np.pad(np.ones((30, 40), bool), points.BORDER_PX)
    y, x = np.nonzero(inside & (response >= np.maximum.reduce([low, here, high])))

    def summit(before, after):
        a, b, _ = np.polyfit([-1, 0, 1], np.array([before, response[y, x], after], float), 2)
        return -b / (2 * a)

    expected = [
        x + summit(response[y, x - 1], response[y, x + 1]),
        y + summit(response[y - 1, x], response[y + 1, x]),
        summit(low[y, x], high[y, x]),
        response[y, x],
    ]
    assert len(x) > 20
    np.testing.assert_allclose(points._peaks(response, low, here, high).T, expected, atol=1e-3)


def test_a_blob_twice_as_large_is_found_an_octave_higher():
    y, x = np.mgrid[:200, :200] + 0.5

    def strongest(size):
        blob = 255 * np.exp(-((x - 90) ** 2 + (y - 110) ** 2) / (2 * size**2))
        return points.detect_points(blob.astype(np.uint8), 1).frames[0]

    np.testing.assert_allclose(strongest(4)[:2], (90, 110), atol=0.5)
    np.testing.assert_allclose(strongest(8) - strongest(4), (0, 0, 1), atol=0.35)


def test_orientations_split_each_gradient_between_its_two_nearest_directions(grey):
    image = grey[:100, :120].astype(np.float32)
    gradient = (image[1:-1, 2:] - image[1:-1, :-2]) + 1j * (image[2:, 1:-1] - image[:-2, 1:-1])
    length = abs(gradient) / np.sqrt(abs(gradient) + descriptors.SOFT_CONTRAST)
    off = abs(np.angle(gradient[..., None] * np.exp(-1j * np.pi / 4 * np.arange(8))))
    parts = length[..., None] * np.sin(np.maximum(np.pi / 4 - off, 0)) / np.sin(np.pi / 4)
    expected = parts.reshape(49, 2, 59, 2, 8).sum(axis=(1, 3))
    np.testing.assert_allclose(descriptors._orientations(image), expected, atol=1e-3)


@pytest.mark.parametrize("shift", [0, 2, 5.25])
def test_a_descriptor_is_the_root_of_interpolated_cells(shift):
    random = np.random.default_rng(0)
    pooled = random.uniform(0, 1, (30, 40, 8)).astype(np.float32)
    local = random.uniform((15, 15, -0.5), (60, 45, 0.5), (20, 3)).astype(np.float32)
    offsets, found = descriptors.CELL_PX * descriptors._GRID, np.zeros((20, 128), np.uint8)
    descriptors._describe(pooled, 0, np.zeros(20, np.int32), local, offsets, shift, found)

    at = (local[:, None, :2] + offsets * points.LEVEL_STEP ** local[:, 2, None, None] - 1.5) / 2
    across, down = (np.maximum(1 - abs(at[..., [n]] - np.arange(40 - 10 * n)), 0) for n in (0, 1))
    cells = np.einsum("pcy,pcx,yxd,c->pcd", down, across, pooled, descriptors._CELL_WEIGHTS)
    whole, part = int(shift), shift % 1
    cells = (1 - part) * np.roll(cells, -whole, 2) + part * np.roll(cells, -whole - 1, 2)
    cells = cells.reshape(20, 128)
    np.testing.assert_allclose(found, 512 * np.sqrt(cells / cells.sum(1, keepdims=True)), atol=1.1)


def test_describing_turned_is_like_turning_the_picture(grey):
    turned = Describer(cv2.rotate(grey, cv2.ROTATE_90_CLOCKWISE), Method()).describe()
    as_if = Describer(grey, Method()).describe(90, limit=200)
    likeness = as_if.descriptors.astype(float) @ turned.descriptors.T
    moved = turned.frames[likeness.argmax(axis=1), :2] - as_if.frames[:, :2]
    assert np.mean(np.linalg.norm(moved - (grey.shape[0], 0), axis=1) < 2) > 0.9


@given(st.integers(1, 90), st.integers(1, 90), st.sampled_from([1, 2, 256]))
def test_any_picture_gives_points_that_lie_inside_it(height, width, shades):
    picture = np.random.default_rng(0).integers(shades, size=(height, width), dtype=np.uint8)
    local = Describer(picture, Method(points=50)).describe()
    assert len(local.descriptors) == len(local.frames) <= (50 if shades > 1 else 0)
    assert ((local.frames[:, :2] >= 0) & (local.frames[:, :2] <= (width, height))).all()
    assert (np.diff(local.strength) <= 0).all()
