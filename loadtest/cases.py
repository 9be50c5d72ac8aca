"""Making libraries and queries out of the photo sets."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, product
from pathlib import Path

import numpy as np
from PIL import Image

from loadtest.damage import Damage
from loadtest.overlays import OVERLAYS, Overlay
from loadtest.photo_sets import demo_references, near, photo_set, write_table
from photolocate import Library
from photolocate.inputs.source import Source
from photolocate.methods import DEFAULT_METHOD

APART_M = 200  # Carriers at one site would make the thing a fair sign of that site.
RECURRING_PHOTOS = 40


@dataclass(frozen=True)
class Case:
    name: str
    library: Library
    queries: list[Source]  # One that is also a reference is left out of its own search.


class CaseMaker:
    """Seeded choices, and a folder for the libraries and edited photos that come of them."""

    def __init__(self, scratch: Path, seed: int, method: str = DEFAULT_METHOD.name) -> None:
        self.random, self.method = np.random.default_rng(seed), method
        self._names = (scratch / f"{seed}-{serial}" for serial in count())

    def pick(self, sources: list[Source], size: int) -> list[Source]:
        return [sources[n] for n in self.random.permutation(len(sources))[:size]]

    def new_path(self, suffix: str = "") -> Path:
        return next(self._names).with_suffix(suffix)

    def table(self, sources: list[Source]) -> Path:
        return write_table(self.new_path(".csv"), sources)

    def copy(self, source: Source) -> Source:
        return replace(source, path=shutil.copyfile(source.path, self.new_path(".jpg")))

    def library(self, references: list[Source]) -> Library:
        return Library.create(self.new_path(), self.table(references), method=self.method)

    def case(self, name: str, references: list[Source], queries: list[Source]) -> Case:
        return Case(name, self.library(references), queries)

    def turned(self, source: Source, angle_deg: float) -> Source:
        whole = angle_deg % 90 == 0
        picture = Image.open(source.path).rotate(angle_deg, Image.Resampling.BICUBIC, whole)
        return self._edited(source, picture)

    def overlaid(self, source: Source, overlay: Overlay, thing: Image.Image) -> Source:
        return self._edited(source, overlay(Image.open(source.path), thing, self.random))

    def damaged(self, source: Source, damage: Damage) -> Source:
        return self._edited(source, damage(Image.open(source.path).convert("RGB"), self.random))

    def recurring(self, world: list[Source], landmarks: list[Source]) -> Iterator[Case]:
        """One thing in 2, 3, 12 or all references, and in every query.

        `world` gives the things and the queries with no answer. `landmarks` are Oxford queries,
        whose scenery should still place them.
        """
        sets = [photo_set("oxford/reference.csv"), photo_set("london/reference.csv")]
        for overlay, references, wanted in product(
            OVERLAYS, [*sets, demo_references()], (2, 3, 12, RECURRING_PHOTOS)
        ):
            thing, *strangers = self.pick(world, 13)
            few = self.pick(references, RECURRING_PHOTOS)
            carriers = _far_apart_first(few)[:wanted]
            placeable = [s for s in near(landmarks, few) if s not in few]
            pasted = [
                self.overlaid(source, overlay, Image.open(thing.path))
                for source in carriers + strangers + self.pick(placeable, 10)
            ]
            clean = [source for source in few if source not in carriers]
            yield self.case(f"recurring in {wanted}", pasted[:wanted] + clean, pasted[wanted:])

    def _edited(self, source: Source, picture: Image.Image) -> Source:
        picture.save(path := self.new_path(".jpg"), quality=92)
        return replace(source, path=path)


def _far_apart_first(sources: list[Source]) -> list[Source]:
    apart: list[Source] = []
    for source in sources:
        if not apart or not near([source], apart, APART_M):
            apart.append(source)
    return apart + [source for source in sources if source not in apart]
