"""The public photo sets that figures are measured on."""

import csv
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from photolocate.geo import distance_m, unit_vectors
from photolocate.inputs.positions import embedded_position
from photolocate.inputs.source import Source
from photolocate.inputs.sources import find_photos
from photolocate_service.demo import PHOTOS


def datasets() -> Path:
    if not (folder := os.environ.get("PHOTOLOCATE_DATASETS")):
        raise SystemExit("Set PHOTOLOCATE_DATASETS to the folder of photo sets (docs/figures.md).")
    return Path(folder)


def photo_set(table: str) -> list[Source]:
    return list(find_photos(datasets() / table))


def write_table(path: Path, sources: list[Source]) -> Path:
    rows = [(os.path.abspath(s.path), *(s.position or ("", "")), s.place or "") for s in sources]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("path", "lat", "lon", "place"), *rows])
    return path


def demo_references() -> list[Source]:
    """The bundled references, without labels."""
    return [
        replace(source, position=embedded_position(source.path.read_bytes()))
        for source in find_photos(PHOTOS / "reference")
    ]


def near(sources: list[Source], others: list[Source], limit_m: float = 50) -> list[Source]:
    """Those that are close to one of the others."""
    a, b = (unit_vectors(*np.array([s.position for s in part]).T) for part in (sources, others))
    close = distance_m(a[:, None], b).min(axis=1) <= limit_m
    return [source for source, is_close in zip(sources, close, strict=True) if is_close]
