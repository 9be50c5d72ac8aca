"""Positions on the sphere. Angles are in degrees."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from photolocate.errors import InputError

EARTH_RADIUS_M = 6_371_000.0


class Position(NamedTuple):
    lat: float
    lon: float


def checked_position(lat: float, lon: float) -> Position:
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        hint = "; are latitude and longitude swapped?" if abs(lon) <= 90 < abs(lat) <= 180 else ""
        raise InputError(f"latitude {lat:g}, longitude {lon:g} is out of range{hint}")
    return Position(lat, lon)


def unit_vectors(lat: ArrayLike, lon: ArrayLike) -> NDArray[np.float64]:
    """Points on the unit sphere, shape (..., 3)."""
    phi, lam = np.radians(lat), np.radians(lon)
    return np.stack([np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)], axis=-1)


def distance_m(a: NDArray[np.float64], b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Great-circle distances between unit vectors, which broadcast against each other."""
    half_chord = np.linalg.norm(a - b, axis=-1) / 2
    return np.asarray(2 * EARTH_RADIUS_M * np.arcsin(np.minimum(half_chord, 1)))


def apart_m(a: Position, b: Position) -> float:
    return float(distance_m(unit_vectors(*a), unit_vectors(*b)))


def mean_position(vectors: NDArray[np.float64], weights: NDArray[np.float64]) -> Position:
    """The weighted mean, to a centimetre. Right across longitude 180 and at the poles."""
    x, y, z = weights @ vectors
    lat, lon = np.degrees([np.arctan2(z, np.hypot(x, y)), np.arctan2(y, x)])
    return Position(round(float(lat), 7), round(float(lon), 7))


@dataclass(frozen=True)
class Area:
    """A circle on the map."""

    lat: float
    lon: float
    radius_km: float

    def __post_init__(self) -> None:
        checked_position(self.lat, self.lon)
        if not self.radius_km > 0:
            raise InputError(f"an area's radius must be above 0 km, not {self.radius_km:g}")

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            lat, lon, radius_km = map(float, text.split(","))
        except ValueError:
            raise InputError(f"an area is LAT,LON,KM, as in 51.75,-1.26,5; got {text!r}") from None
        return cls(lat, lon, radius_km)

    def __str__(self) -> str:
        return f"{self.lat},{self.lon},{self.radius_km}"

    def contains(self, vectors: NDArray[np.float64]) -> NDArray[np.bool_]:
        return distance_m(vectors, unit_vectors(self.lat, self.lon)) <= self.radius_km * 1000
