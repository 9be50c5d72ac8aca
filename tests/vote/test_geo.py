import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import haversine_distances

from photolocate.errors import InputError
from photolocate.geo import EARTH_RADIUS_M, Area, distance_m, mean_position, unit_vectors

positions = st.tuples(st.floats(-90, 90), st.floats(-180, 180))


@given(positions, positions)
def test_distance_is_the_haversine_distance(a, b):
    expected = EARTH_RADIUS_M * haversine_distances(np.radians([a, b]))[0, 1]
    assert distance_m(unit_vectors(*a), unit_vectors(*b)) == pytest.approx(expected, abs=0.5)


def test_a_mean_across_longitude_180_stays_there():
    lat, lon = mean_position(unit_vectors([10, 10], [179.9999, -179.9997]), np.ones(2))
    assert (lat, lon) == pytest.approx((10, -179.9999))


@pytest.mark.parametrize("pole", [90, -90])
def test_a_mean_around_a_pole_is_the_pole(pole):
    assert mean_position(unit_vectors([0.9999 * pole] * 3, [0, 120, -120]), np.ones(3)).lat == pole


def test_an_area_reaches_across_longitude_180_and_over_a_pole():
    east, beyond = unit_vectors([0, 0], [-179.99, -179.9]), unit_vectors([89.99, 89.9], [180, 180])
    assert Area(0, 179.99, 5).contains(east).tolist() == [True, False]
    assert Area(89.99, 0, 5).contains(beyond).tolist() == [True, False]


@pytest.mark.parametrize("text", ["", "1,2", "a,b,c", "91,0,1", "0,181,1", "0,0,0", "nan,0,1"])
def test_an_impossible_area_is_refused(text):
    with pytest.raises(InputError):
        Area.parse(text)
