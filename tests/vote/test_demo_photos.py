import csv

import numpy as np
import pytest
from PIL import Image

from loadtest.cases import CaseMaker
from loadtest.overlays import OVERLAYS
from loadtest.photo_sets import demo_references
from photolocate import Library
from photolocate.evaluation import Trial
from photolocate.geo import Position
from tests.support import BEACH, BERLIN, CALITERRA, LUND, PETRA, QUERIES, REFERENCES, TRUTH

ARCHES = QUERIES[11]


def references(place):
    return [source for source in demo_references() if source.path.parent.name == place]


def test_every_demo_query_is_right(demo_library):
    truth = list(csv.DictReader(TRUTH.read_text().splitlines()))
    for result, row in zip(demo_library.locate_many(QUERIES), truth, strict=True):
        assert result.place == (row["place"] or None)
        if result.place:
            position = Position(float(row["lat"]), float(row["lon"]))
            assert Trial(result, position, None).error_m(result) < 50
    assert demo_library.locate(LUND).near == "Lund, Sweden"


@pytest.mark.parametrize("angle", [90, 180, 270, 45])
def test_a_turned_photo_is_placed(demo_library, angle):
    turned = Image.open(LUND).rotate(angle, Image.Resampling.BICUBIC, expand=True)
    assert demo_library.locate(turned).place == "lund"


@pytest.mark.parametrize("shades", [1, 256])
def test_a_blank_or_noise_is_unknown(demo_library, shades):
    picture = np.random.default_rng(0).integers(shades, size=(300, 400, 3), dtype=np.uint8)
    assert demo_library.locate(picture).status == "unknown"


@pytest.mark.parametrize(
    ("folders", "seen"),
    [
        (["berlin/02.jpg"], [BERLIN]),
        (["lund"], [LUND]),
        (["berlin", "caliterra"], [BERLIN, CALITERRA]),
    ],
    ids=["one photo", "one place", "two places"],
)
def test_a_small_library_answers_only_for_what_it_has_seen(tmp_path, folders, seen):
    library = Library.create(tmp_path, [REFERENCES / folder for folder in folders])
    photos = [LUND, BERLIN, BEACH, CALITERRA, PETRA, ARCHES]
    assert [photo for photo in photos if library.locate(photo).status == "located"] == seen


def test_twenty_photos_answer_for_their_own_places(tmp_path):
    maker = CaseMaker(tmp_path, 0)
    library = maker.library(
        references("lund")[:17] + references("berlin")[:2] + references("caliterra")[:1]
    )
    statuses = [library.locate(photo).status for photo in (LUND, BERLIN, BEACH, PETRA, ARCHES)]
    assert len(library) == 20
    assert statuses == ["located"] * 2 + ["unknown"] * 3


@pytest.mark.parametrize("overlay", OVERLAYS)
@pytest.mark.parametrize("carriers_a_place", [1, 6])
def test_a_recurring_thing_places_nothing_but_clear_scenery_does(
    tmp_path, overlay, carriers_a_place
):
    maker, thing = CaseMaker(tmp_path, 0), Image.open(PETRA)
    places = [references(place)[:6] for place in ("lund", "berlin", "caliterra")]
    library = maker.library(
        [
            maker.overlaid(source, overlay, thing) if n < carriers_a_place else source
            for place in places
            for n, source in enumerate(place)
        ]
    )

    def locate(photo):
        return library.locate(overlay(Image.open(photo), thing, maker.random))

    assert [locate(photo).status for photo in [ARCHES, BEACH] * 3] == ["unknown"] * 6
    assert locate(LUND).near in ("Lund, Sweden", None)  # Its scenery matches only faintly.
    assert locate(BERLIN).lat == pytest.approx(52.519, abs=0.001)
