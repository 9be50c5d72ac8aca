import pytest

from photolocate import InputError, Library, Match, Reference, Result
from photolocate.evaluation import Trial, evaluate, evaluate_self, score
from photolocate.evaluation.scores import landmarks
from photolocate.geo import Position
from tests.inputs.making import put, retagged, xmp
from tests.support import BERLIN, LUND, PETRA, REFERENCES

METRE = 1 / 111_195


def trial(error_m, confidence=0.9, truth="a", guess="a", matches_m=(), is_landmark=False):
    matches = tuple(Match("id", "source", m * METRE, 0, guess, 1) for m in matches_m)
    result = Result("q", "located", error_m * METRE, 0, 30, confidence, guess, matches=matches)
    return Trial(result, Position(0, 0), truth, is_landmark)


def test_figures_match_a_count_by_hand():
    trials = [
        trial(10, matches_m=[10]),
        trial(60, matches_m=[60, 20]),
        trial(500, matches_m=[500] * 9 + [5]),
        trial(5000, confidence=0.3, truth="b"),
    ]
    strangers = [trial(0).result, trial(0, confidence=0.1).result]
    scores = score(trials, strangers, 0.8, [])
    assert (scores.within_25_m, scores.within_100_m, scores.within_1_km) == (25, 50, 75)
    assert (scores.recall_at_1, scores.recall_at_5, scores.recall_at_10) == (25, 50, 75)
    assert (scores.answered, scores.answered_right, scores.answered_within_radius) == (
        75,
        66.7,
        33.3,
    )
    assert (scores.median_error_m, scores.unknown_answered) == (280, 50)
    assert scores.average_recognition_rate == 50  # Each place counts once, however many queries.


def test_a_landmark_is_judged_by_its_label_and_a_broad_label_by_distance():
    references = [
        Reference("", "", lat, 0, place)
        for lat, place in [(1, "keble"), (1, "keble"), (41, "Italy"), (45, "Italy")]
    ]
    assert landmarks(references) == {"keble"}
    cases = trial(5000), trial(20, guess="b"), trial(20, guess="b", is_landmark=True)
    assert [case.is_right(case.result) for case in cases] == [False, True, False]


def test_a_query_without_a_guess_counts_against_the_library():
    scores = score([Trial(Result("q", "unknown"), Position(0, 0), None)], [], 0.8, [])
    assert (scores.within_1_km, scores.answered, scores.median_error_m) == (0, 0, None)


def test_the_truth_comes_from_sidecars_and_exif_and_bad_queries_are_listed(demo_library, tmp_path):
    files = {"a.jpg": LUND.read_bytes(), "a.xmp": xmp(55.69824, 13.1952)}
    files |= {"b.jpg": retagged(BERLIN, (40, 13)), "untagged.jpg": LUND.read_bytes()}
    files |= {"half.jpg": LUND.read_bytes()[:9000], "half.xmp": xmp(1, 1)}
    scores = evaluate(demo_library, put(tmp_path, files), [PETRA])
    assert (scores.queries, scores.within_100_m, scores.answered_right) == (2, 50, 50)
    assert (scores.unknown_photos, scores.unknown_answered, len(scores.failed)) == (1, 0, 2)


def test_leaving_each_out_finds_the_mistagged_and_not_their_neighbours(library, tmp_path):
    wrong = {"lund/10.jpg": (55.708, 13.195), "caliterra/05.jpg": (30.171, 98.09)}
    library.add(
        put(tmp_path / "wrong", {n: retagged(REFERENCES / n, at) for n, at in wrong.items()})
    )
    scores = evaluate_self(library)
    assert {suspect.source for suspect in scores.mistagged} == set(wrong)
    lund = next(suspect for suspect in scores.mistagged if suspect.place == "lund")
    assert (lund.likely_lat, lund.likely_lon) == pytest.approx((55.6986, 13.195), abs=3e-4)
    assert scores.queries == 52
    assert 80 < scores.within_100_m <= 96.2  # A mistagged photo would find itself, if it could.


def test_one_photo_cannot_be_scored_against_itself(tmp_path):
    with pytest.raises(InputError, match="two photos"):
        evaluate_self(Library.create(tmp_path / "library"))
