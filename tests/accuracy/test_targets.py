import pytest

from loadtest import accuracy
from loadtest.cases import CaseMaker
from loadtest.photo_sets import demo_references
from loadtest.synthetic import build_large_library
from photolocate.inputs.sources import find_photos
from tests.support import BERLIN, LUND, PETRA, QUERIES


@pytest.fixture
def maker(datasets, tmp_path):
    return CaseMaker(tmp_path, seed=1)


@pytest.mark.datasets
def test_oxford(maker):
    figures = accuracy.measure_oxford(maker)
    rate = figures["oxford_average_recognition_rate"]
    assert rate >= 97
    assert figures["oxford_turned_average_recognition_rate"] >= rate - 5
    assert figures["oxford_answered"] >= 90
    assert figures["oxford_answered_right"] >= 99
    assert figures["oxford_unknown_answered"] <= 3
    assert figures["oxford_world_answered"] <= 1
    assert figures["oxford_index_kb_a_photo"] <= 32


@pytest.mark.datasets
def test_london(maker):
    figures = accuracy.measure_london(maker)
    assert figures["london_within_25_m"] >= 46
    assert figures["london_answered"] >= 18
    assert figures["london_answered_right"] >= 90
    assert 72 <= figures["london_answered_within_radius"] <= 90
    assert figures["london_world_answered"] <= 1
    assert figures["london_index_kb_a_photo"] <= 32


def test_real_references_are_found_among_synthesised_ones(tmp_path):
    real, donors = demo_references(), [list(find_photos(QUERIES[6:]))]
    library = build_large_library(tmp_path / "large", 200, real, donors)
    assert len(library) == 200
    statuses = [library.locate(photo).status for photo in (LUND, BERLIN, PETRA)]
    assert statuses == ["located", "located", "unknown"]
