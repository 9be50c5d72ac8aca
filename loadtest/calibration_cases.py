"""The libraries and queries that confidence is calibrated on.

They span what users have: one photo or a thousand, one place or many, labels or bare coordinates,
turned queries, and things that recur. Oxford's and the demo's queries are not used, and only the
even rows of London's queries and of the photos with no answer.
"""

from collections.abc import Iterator
from pathlib import Path

from loadtest.cases import Case, CaseMaker
from loadtest.photo_sets import demo_references, near, photo_set
from photolocate.inputs.source import Source


def calibration_cases(scratch: Path, method: str) -> Iterator[Case]:
    maker = CaseMaker(scratch, seed=0, method=method)
    pick, case = maker.pick, maker.case
    oxford, london = photo_set("oxford/reference.csv"), photo_set("london/reference.csv")
    streets = photo_set("london/query.csv")[::2]
    world = photo_set("world/photos.csv")[::2]
    strangers = photo_set("oxford/unknown.csv")[::2]
    demo = demo_references()

    def turned(sources: list[Source]) -> list[Source]:
        random = maker.random
        return [
            maker.turned(source, random.choice([90, 180, 270, random.uniform(20, 340)]))
            for source in sources
        ]

    yield from maker.recurring(world, oxford)
    yield case("oxford", oxford, oxford + strangers + world)
    yield (whole := case("london", london, streets + world + pick(strangers, 30)))
    yield case("demo", demo, demo + pick(world, 60) + pick(streets, 30))
    yield case("turned oxford", oxford[::2], turned(oxford[1::2] + pick(strangers, 30)))
    yield Case("turned london", whole.library, turned(pick(streets, 120)))
    west = [s for s in london if s.position and s.position.lon < -0.16]
    yield case("half of london", west, streets)
    for size, repeats in [(1, 8), (5, 4), (20, 3), (100, 2)]:
        for _ in range(repeats):
            few = pick(oxford, size)
            queries = pick(near(oxford, few), 20) + pick(oxford, 20) + pick(strangers + world, 25)
            yield case(f"{size} of oxford", few, queries)
            few = pick(london, size)
            queries = pick(near(streets, few), 30) + pick(streets, 30) + pick(world, 10)
            yield case(f"{size} of london", few, queries)
    for place in sorted({str(source.place) for source in oxford}):
        own = [source for source in oxford if source.place == place]
        yield case("one landmark", own, pick(own, 15) + pick(oxford, 20) + pick(strangers, 20))
    for spot in pick(london, 6):
        yield case("one street", near(london, [spot]), near(streets, [spot]) + pick(streets, 50))
