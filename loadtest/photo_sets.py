"""The public photo sets that figures are measured on, and edits that make harder cases of them."""

import csv
import os
from pathlib import Path

import numpy as np
from PIL import Image

from photolocate.inputs.source import Source
from photolocate.inputs.sources import find_photos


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


def paste_object(
    scene: Image.Image, thing: Image.Image, random: np.random.Generator
) -> Image.Image:
    """The scene with `thing` somewhere in it, over 8 to 30% of its area and tilted a little."""
    area = scene.width * scene.height * random.uniform(0.08, 0.3)
    scale = np.sqrt(area / (thing.width * thing.height))
    sized = thing.convert("RGBA").resize((round(thing.width * scale), round(thing.height * scale)))
    tilted = sized.rotate(random.uniform(-8, 8), Image.Resampling.BICUBIC, expand=True)
    room = np.maximum(np.subtract(scene.size, tilted.size), 1)
    pasted = scene.convert("RGB")
    pasted.paste(tilted, tuple(random.integers(room).tolist()), tilted)
    return pasted
