"""The libraries and queries that confidence is calibrated on.

They span what users have: one photo or a thousand, one place or many, labels or bare coordinates,
turned queries, and an object that recurs. Oxford's and the demo's queries are not used, and only
the even rows of London's queries and of the photos with no answer.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image

from loadtest.photo_sets import paste_object, photo_set, write_table
from photolocate import Library
from photolocate.geo import Position, distance_m, unit_vectors
from photolocate.inputs.source import Source
from photolocate.inputs.sources import find_photos
from photolocate_service.demo import PHOTOS


@dataclass(frozen=True)
class Case:
    name: str
    library: Library
    queries: list[Source]  # One that is also a reference is left out of its own search.


def calibration_cases(scratch: Path) -> Iterator[Case]:
    random, serial = np.random.default_rng(0), count()
    oxford, london = photo_set("oxford/reference.csv"), photo_set("london/reference.csv")
    streets = photo_set("london/query.csv")[::2]
    world = photo_set("world/photos.csv")[::2]
    strangers = photo_set("oxford/unknown.csv")[::2]
    demo = _with_own_positions(PHOTOS / "reference", scratch)

    def pick(sources: list[Source], size: int) -> list[Source]:
        return [sources[n] for n in random.permutation(len(sources))[:size]]

    def case(name: str, references: list[Source], queries: list[Source]) -> Case:
        stem = scratch / str(next(serial))
        return Case(
            name, Library.create(stem, write_table(stem.with_suffix(".csv"), references)), queries
        )

    def edited(source: Source, picture: Image.Image) -> Source:
        picture.save(path := scratch / f"{next(serial)}.jpg", quality=92)
        return replace(source, path=path)

    def turned(source: Source) -> Source:
        angle = random.choice([90, 180, 270, random.uniform(20, 340)])
        picture = Image.open(source.path).rotate(angle, Image.Resampling.BICUBIC, angle % 90 == 0)
        return edited(source, picture)

    yield case("oxford", oxford, oxford + strangers + world)
    yield case("london", london, streets + world + pick(strangers, 30))
    yield case("demo", demo, demo + pick(world, 60) + pick(streets, 30))
    yield case(
        "turned oxford", oxford[::2], [turned(s) for s in oxford[1::2] + pick(strangers, 30)]
    )
    yield case("turned london", london, [turned(s) for s in pick(streets, 120)])
    west = [s for s in london if s.position and s.position.lon < -0.16]
    yield case("half of london", west, streets)
    for size, repeats in [(1, 8), (5, 4), (20, 3), (100, 2)]:
        for _ in range(repeats):
            few = pick(oxford, size)
            queries = pick(_near(oxford, few), 20) + pick(oxford, 20) + pick(strangers + world, 25)
            yield case(f"{size} of oxford", few, queries)
            few = pick(london, size)
            queries = pick(_near(streets, few), 30) + pick(streets, 30) + pick(world, 10)
            yield case(f"{size} of london", few, queries)
    for place in sorted({str(source.place) for source in oxford}):
        own = [source for source in oxford if source.place == place]
        yield case("one landmark", own, pick(own, 15) + pick(oxford, 20) + pick(strangers, 20))
    for spot in pick(london, 6):
        yield case("one street", _near(london, [spot]), _near(streets, [spot]) + pick(streets, 50))
    for references, elsewhere in [(oxford, strangers), (london, world), (demo, world)] * 2:
        for carriers in (3, 12):
            thing = Image.open(pick(photo_set("world/photos.csv")[::2], 1)[0].path)
            few = pick(references, 60)
            pasted = [
                edited(source, paste_object(Image.open(source.path), thing, random))
                for source in few[:carriers] + pick(elsewhere, 15)
            ]
            yield case("recurring object", pasted[:carriers] + few[carriers:], pasted[carriers:])


def _with_own_positions(folder: Path, scratch: Path) -> list[Source]:
    library = Library.create(scratch / "own positions", folder)
    positions = {r.source: Position(r.lat, r.lon) for r in library.references()}
    return [replace(source, position=positions[source.name]) for source in find_photos(folder)]


def _near(sources: list[Source], others: list[Source]) -> list[Source]:
    """Those within 50 m of one of the others."""
    a, b = (unit_vectors(*np.array([s.position for s in part]).T) for part in (sources, others))
    close = distance_m(a[:, None], b).min(axis=1) <= 50
    return [source for source, is_close in zip(sources, close, strict=True) if is_close]
