"""Browsing a library's references by where they are: in pages, or gathered for a map."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from photolocate.errors import InputError
from photolocate.result import Reference
from photolocate.store.folder import Folder
from photolocate.store.generations import read_counters, read_generation
from photolocate.store.photos import find_number, find_references

CELLS_PER_TILE = 4  # A cell is 64 px wide on a web map.
MAX_CELLS = 64  # Along either side of a box, which bounds the size of an answer.
MERCATOR_LIMIT_DEG = 85.0511
_ROW = np.dtype([("number", np.int64), ("lat", np.float64), ("lon", np.float64)])


@dataclass(frozen=True)
class Box:
    """In degrees. It crosses longitude 180 if `west` is greater than `east`."""

    west: float = -180
    south: float = -90
    east: float = 180
    north: float = 90

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            west, south, east, north = map(float, text.split(","))
        except ValueError:
            raise InputError(f"a box is WEST,SOUTH,EAST,NORTH; got {text!r}") from None
        if not (abs(west) <= 180 and abs(east) <= 180 and -90 <= south <= north <= 90):
            raise InputError(f"the box {text!r} is out of range, or its south is above its north")
        return cls(west, south, east, north)


@dataclass(frozen=True)
class ReferencePage:
    total: int  # In the box.
    photos: list[Reference]  # Newest first.
    next: int | None  # The cursor of the page after this one.


@dataclass(frozen=True)
class Marker:
    """The references in one cell of the map, at their mean position."""

    lat: float
    lon: float
    photos: int
    box: Box
    newest: Reference


class Atlas:
    """Holds every searchable reference's position, and reads again only what has changed."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._held = 0, np.zeros(0, _ROW)  # The library's count of edits, and the rows as of then.

    def reference(self, photo_id: str) -> Reference | None:
        with self._folder.reading() as db:
            number = find_number(db, photo_id)
            return None if number is None else find_references(db, [number])[number]

    def page(self, box: Box, cursor: int | None, limit: int) -> ReferencePage:
        numbers = self._inside(box)["number"][::-1]
        left = numbers if cursor is None else numbers[numbers < cursor]
        shown = left[:limit].tolist()
        found = self._references(shown)
        photos = [found[number] for number in shown if number in found]
        return ReferencePage(len(numbers), photos, shown[-1] if len(left) > limit else None)

    def markers(self, box: Box, zoom: int) -> list[Marker]:
        """One for each occupied cell of a grid that stays put while a map at `zoom` is panned."""
        if not len(rows := self._inside(box)):
            return []
        width = (box.east - box.west) / 360 + (box.west > box.east)
        span = max(width, float(_northing(box.north) - _northing(box.south)), 1e-12)
        across = min(CELLS_PER_TILE * 2**zoom, 2 ** math.floor(math.log2(MAX_CELLS / span)))
        column, row = np.floor(
            [(rows["lon"] / 360 + 0.5) * across, _northing(rows["lat"]) * across]
        )
        cells = (column * (across + 1) + row).astype(np.int64)
        order = np.argsort(cells)
        rows, starts = rows[order], np.flatnonzero(np.diff(cells[order], prepend=-(2**62)))
        counts, lon_lat = (
            np.diff(starts, append=len(rows)),
            np.column_stack([rows["lon"], rows["lat"]]),
        )
        means = (np.add.reduceat(lon_lat, starts) / counts[:, None]).round(7)
        boxes = np.hstack(
            [np.minimum.reduceat(lon_lat, starts), np.maximum.reduceat(lon_lat, starts)]
        )
        newest = np.maximum.reduceat(rows["number"], starts).tolist()
        found = self._references(newest)
        return [
            Marker(lat, lon, count, Box(*corners), found[number])
            for (lon, lat), count, corners, number in zip(
                means.tolist(), counts.tolist(), boxes.tolist(), newest, strict=True
            )
            if number in found
        ]

    def _references(self, numbers: list[int]) -> dict[int, Reference]:
        """Without any that were removed a moment ago."""
        with self._folder.reading() as db:
            return find_references(db, numbers)

    def _inside(self, box: Box) -> NDArray[np.void]:
        rows = self._rows()
        past_west, short_of_east = rows["lon"] >= box.west, rows["lon"] <= box.east
        along = past_west | short_of_east if box.west > box.east else past_west & short_of_east
        return rows.compress(along & (rows["lat"] >= box.south) & (rows["lat"] <= box.north))

    def _rows(self) -> NDArray[np.void]:
        held_at, rows = self._held
        with self._folder.reading() as db:
            _, edits = read_counters(db)
            rows = rows if edits == held_at else rows[:0]
            added = db.execute(
                "SELECT number, lat, lon FROM photos WHERE number > ? AND number <= ? ORDER BY 1",
                [int(rows["number"].max(initial=0)), read_generation(db).indexed_through],
            )
            fresh = np.fromiter(added, _ROW)
        rows = np.concatenate([rows, fresh]) if len(fresh) else rows
        self._held = edits, rows
        return rows


def _northing(lat: ArrayLike) -> NDArray[np.float64]:
    """Web Mercator, from 0 at the bottom of the map to 1 at its top."""
    phi = np.radians(np.asarray(lat).clip(-MERCATOR_LIMIT_DEG, MERCATOR_LIMIT_DEG))
    return np.asarray(0.5 + np.arcsinh(np.tan(phi)) / (2 * np.pi))
