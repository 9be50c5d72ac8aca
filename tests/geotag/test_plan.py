"""Which photos get a position, on the demo's walk through Lund with times added."""

from datetime import datetime, timedelta

import pytest
from PIL import Image

from photolocate.geo import apart_m
from photolocate.geotag.plan import propose
from photolocate.geotag.proposal import Rules
from photolocate.geotag.writing import write
from tests.inputs.making import encoded, exif_block, positions, put, retagged
from tests.support import BERLIN, LUND, PETRA, QUERIES, REFERENCES, TRUTH

WALK = {int(name[:2]): at for name, at in positions(REFERENCES / "lund").items()}
STEP_S = 7  # The photos are about 7 m apart.


def clock(seconds):
    return (datetime(2020, 5, 1, 10) + timedelta(seconds=seconds)).strftime("%Y:%m:%d %H:%M:%S")


def step(n, position=None):
    return retagged(REFERENCES / f"lund/{n:02}.jpg", position, time=clock(STEP_S * n))


def wall(seconds, position=None, **tags):
    exif = exif_block(position, time=clock(seconds), **tags)
    return encoded(Image.new("RGB", (64, 48), "beige"), exif=exif)


def timed(photo, seconds):
    return retagged(photo, time=clock(seconds))


@pytest.fixture
def plan(demo_library, photos):
    def run(files, library=demo_library, **rules):
        proposals = propose(library, put(photos, files), Rules(**rules))
        return {proposal.source.path.stem: proposal for proposal in proposals}

    return run


def test_only_confident_and_precise_matches_are_proposed(plan):
    files = {"lund.jpg": LUND.read_bytes(), "petra.jpg": PETRA.read_bytes()}
    lund, petra = plan(files).values()
    assert (lund.status, lund.basis, lund.near) == ("proposed", "match", "Lund, Sweden")
    assert apart_m(lund.position, positions(TRUTH)["query/photo-01.jpg"]) < lund.radius_m
    assert (petra.status, petra.position) == ("unknown", None)
    narrow = plan(files, max_radius_m=lund.radius_m - 1)["lund"]
    assert (narrow.status, narrow.position) == ("imprecise", None)


def test_the_walk_is_filled_in_between_its_tagged_photos(plan, empty_library):
    tagged = [0, 10, 20, 28]
    files = {f"{n}.jpg": step(n, WALK[n] if n in tagged else None) for n in WALK}
    found = plan(files, empty_library)
    for n in WALK.keys() - tagged:
        proposal = found[str(n)]
        assert (proposal.status, proposal.basis, proposal.confidence) == ("proposed", "time", None)
        assert apart_m(proposal.position, WALK[n]) < min(proposal.radius_m, 25)


def test_a_photo_between_two_matches_gets_a_wider_radius_than_theirs(plan):
    files = {"a.jpg": timed(QUERIES[1], 49), "b.jpg": wall(70), "c.jpg": timed(QUERIES[2], 91)}
    before, between, after = plan(files).values()
    assert (before.basis, between.basis, after.basis) == ("match", "time", "match")
    assert between.radius_m > max(before.radius_m, after.radius_m)
    assert apart_m(between.position, WALK[10]) < 15


def test_the_librarys_references_lend_their_times(plan, library, tmp_path):
    library.add(put(tmp_path / "tagged", {"a.jpg": step(10, WALK[10])}))
    assert plan({"b.jpg": wall(190)}, library)["b"].position == pytest.approx(WALK[10], abs=1e-6)


@pytest.mark.parametrize(
    ("files", "rules", "status"),
    [
        ({"x.jpg": wall(120)}, {}, "proposed"),
        ({"x.jpg": wall(-120)}, {}, "proposed"),
        ({"x.jpg": wall(120)}, {"max_minutes": 0}, "unknown"),
        ({"x.jpg": wall(120)}, {"max_radius_m": 100}, "imprecise"),
        ({"x.jpg": wall(120, camera="Model B")}, {}, "unknown"),
        ({"x.jpg": wall(280)}, {}, "imprecise"),
        ({"x.jpg": wall(3600)}, {}, "unknown"),
        ({"x.jpg": wall(120), "driving.jpg": wall(-300, (55.65, 13.195))}, {}, "imprecise"),
        ({"x.jpg": wall(0), "stuck clock.jpg": wall(0, (48, 2))}, {}, "imprecise"),
    ],
)
def test_when_a_tagged_photo_places_another(plan, files, rules, status):
    proposal = plan({"tagged.jpg": wall(0, WALK[0])} | files, **rules)["x"]
    assert (proposal.status, bool(proposal.position)) == (status, status == "proposed")


def test_positions_by_time_are_interpolated_across_longitude_180(plan):
    files = {"a.jpg": wall(0, (1, 179.9998)), "b.jpg": wall(20), "c.jpg": wall(40, (1, -179.9998))}
    assert apart_m(plan(files)["b"].position, (1, 180)) < 1


def test_estimates_place_no_other_photo_in_this_run_or_the_next(plan, library):
    files = {"a.jpg": wall(0, WALK[0]), "b.jpg": wall(180), "c.jpg": wall(360)}
    done = write(library, plan(files, library).values())
    assert [proposal.status for proposal in done] == ["tagged", "written", "unknown"]
    assert [p.status for p in plan({}, library).values()] == ["tagged", "tagged", "unknown"]


@pytest.mark.parametrize(("seconds", "status"), [(60, "doubted"), (4 * 3600, "proposed")])
def test_a_match_that_needs_impossible_travel_is_doubted(plan, seconds, status):
    berlin = plan({"a.jpg": wall(0, WALK[0]), "b.jpg": timed(BERLIN, seconds)})["b"]
    assert (berlin.status, bool(berlin.position)) == (status, status == "proposed")


def test_time_does_not_place_a_photo_that_probably_shows_somewhere_else(plan):
    blurred = Image.open(LUND).resize((160, 120))
    files = {"a.jpg": wall(0, (48, 2)), "b.jpg": encoded(blurred, exif=exif_block(time=clock(9)))}
    found = plan(files, min_confidence=1)["b"]
    assert (found.status, found.basis, found.position) == ("doubted", "time", None)


def test_of_matches_that_contradict_each_other_only_a_majority_stands(plan):
    pair = {"a.jpg": timed(LUND, 0), "b.jpg": timed(BERLIN, 30), "c.jpg": wall(40)}
    assert [p.status for p in plan(pair).values()] == ["doubted", "doubted", "unknown"]
    a, b, c, d = plan({"d.jpg": timed(QUERIES[1], 60)}).values()
    assert [p.status for p in (a, b, c, d)] == ["proposed", "doubted", "proposed", "proposed"]
    assert c.near == "Lund, Sweden"


def test_overwrite_corrects_a_mistagged_reference_by_the_others(plan, library, photos):
    library.add(
        put(photos, {"wrong.jpg": step(10, (48, 2)), "wall.jpg": wall(0, (1, 1), camera="B")})
    )
    found = plan({}, library, overwrite=True)
    assert apart_m(found["wrong"].position, WALK[10]) < 25
    assert found["wall"].status == "tagged"
