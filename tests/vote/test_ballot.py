import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from photolocate.methods import Method
from photolocate.result import Reference
from photolocate.search.candidates import Candidates
from photolocate.vote.ballot import chance_score
from photolocate.vote.verdict import SCOUT_TURNS_DEG, first_verdict, to_result, vote

DEG_PER_M = 1 / 111_195
WHOLE, LEFT, RIGHT = np.ones(6) / 6, np.repeat([0.5, 0], [2, 4]), np.repeat([0, 0.25], [2, 4])


def candidates(*rows, lon=10.0):
    """A row is metres east along the equator, evidence by group in units of chance, and a label."""
    references = tuple(
        Reference(str(n), f"{n}.jpg", 0, (lon + m * DEG_PER_M + 180) % 360 - 180, *place or [None])
        for n, (m, _, *place) in enumerate(rows)
    )
    evidence = np.array([row[1] for row in rows], np.float32).reshape(-1, 6)
    return Candidates(references, evidence * chance_score(100), 100)


def answer(*rows, min_confidence=0.8, **options):
    verdict = vote([candidates(*rows, **options)], first_verdict(Method()))
    return to_result(verdict, None, min_confidence)


def east_m(result):
    return (result.lon - 10) / DEG_PER_M


def test_no_match_is_unknown_even_when_any_guess_would_do():
    assert answer(min_confidence=0).status == "unknown"


def test_a_chance_match_is_unknown_but_keeps_its_evidence():
    result = answer((0, WHOLE, "keble"))
    assert (result.status, result.lat, result.place, result.near) == ("unknown", None, None, None)
    assert [match.place for match in result.matches] == ["keble"]
    assert answer((0, WHOLE, "keble"), min_confidence=0).place == "keble"


def test_nearby_references_reinforce_one_another():
    rows = (5000, 3.5 * LEFT), (0, 3 * RIGHT), (8, 3 * RIGHT), (16, 3 * RIGHT)
    assert east_m(answer(*rows, min_confidence=0)) == pytest.approx(8, abs=1)
    assert east_m(answer(*rows[:2], min_confidence=0)) == pytest.approx(5000, abs=1)


def test_one_clear_match_beats_a_crowd_of_faint_ones():
    assert answer((0, 30 * WHOLE, "rare"), *[(900, 0.8 * WHOLE, "popular")] * 12).place == "rare"


def test_a_broad_label_does_not_make_distant_references_agree():
    assert answer((0, 30 * WHOLE, "Italy"), (90_000, 30 * WHOLE, "Italy")).status == "unknown"


def test_an_answer_takes_the_label_of_those_references_that_have_one():
    assert answer((0, 40 * WHOLE), (5, 30 * WHOLE, "keble")).place == "keble"
    assert answer((0, 40 * WHOLE), (500, 0.5 * WHOLE, "keble")).place is None


def test_references_agree_across_longitude_180():
    result = answer((-5, 30 * WHOLE), (5, 30 * WHOLE), lon=180)
    assert abs(result.lon) == pytest.approx(180)


def test_the_radius_grows_with_spread_and_covers_a_landmark():
    tight, loose, landmark = (answer((0, 30 * WHOLE), (m, 30 * WHOLE)) for m in (2, 60, 0))
    assert tight.radius_m < loose.radius_m < 50 <= landmark.radius_m


@pytest.mark.parametrize("weaker", [100, 20, 3])
def test_what_also_matches_elsewhere_is_unknown_however_unevenly(weaker):
    assert answer((0, 100 * LEFT)).status == "located"
    assert answer((0, 100 * LEFT), (5000, weaker * LEFT)).status == "unknown"


def test_a_thing_seen_often_at_one_site_and_once_elsewhere_is_unknown():
    assert answer(*[(m, 100 * LEFT) for m in range(5)], (5000, 30 * LEFT)).status == "unknown"


def test_scenery_beside_a_recurring_thing_decides():
    assert answer((0, 300 * LEFT), (5000, 90 * LEFT), (9000, 12 * RIGHT, "keble")).place == "keble"


def test_a_mistagged_copy_does_not_silence_a_well_supported_place():
    place = [(m, 40 * WHOLE, "keble") for m in (0, 5, 10)]
    assert answer((5000, 400 * WHOLE), *place).place == "keble"


def test_two_parts_of_a_photo_that_point_to_different_places_are_unknown():
    assert answer((0, 200 * LEFT), (5000, 40 * RIGHT)).status == "unknown"


@given(st.integers(0, 1000), st.integers(1, 30))
def test_an_answer_is_near_a_reference_whatever_their_order(seed, count):
    random = np.random.default_rng(seed)
    rows = [(random.uniform(0, 900), random.lognormal(-3, 2, 6)) for _ in range(count)]
    forward, backward = (answer(*order, min_confidence=0) for order in (rows, rows[::-1]))
    assert min(abs(east_m(forward) - m) for m, _ in rows) < 50
    assert east_m(forward) == pytest.approx(east_m(backward), abs=0.1)
    assert 0 <= forward.confidence == backward.confidence <= 1


def test_only_an_unsure_photo_is_turned_and_only_a_promising_turn_is_searched():
    faint, clear = candidates((0, WHOLE)), candidates((500, 30 * WHOLE, "turned"))
    assert vote([clear], first_verdict(Method())).next_attempt is None
    unsure = vote([faint], first_verdict(Method()))
    assert vote([faint for _ in SCOUT_TURNS_DEG], unsure).next_attempt is None
    closer = vote([clear if turn == 120 else faint for turn in SCOUT_TURNS_DEG], unsure)
    assert closer.next_attempt.turns_deg == (120,)
    assert vote([clear], closer).ballot.place == "turned"
    assert vote([candidates((500, 0.5 * WHOLE))], closer).ballot == unsure.ballot


def test_a_recurring_thing_is_not_believed_for_matching_one_reference_when_turned():
    unsure = vote([candidates((0, 300 * LEFT), (5000, 90 * LEFT))], first_verdict(Method()))
    faint, echo = candidates((0, WHOLE)), candidates((0, 20 * LEFT))
    closer = vote([echo if turn == 30 else faint for turn in SCOUT_TURNS_DEG], unsure)
    assert to_result(vote([echo], closer), None, 0.8).status == "unknown"
