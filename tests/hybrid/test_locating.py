import shutil

import numpy as np
import pytest
from PIL import Image

from loadtest.processes import Service
from photolocate import Library
from photolocate.explain.drawing import draw_explanation
from photolocate.explain.matching import match_pictures
from photolocate.extract.patches import describe_patches, without_people
from photolocate.extract.working_picture import working_picture
from photolocate.inputs.sources import find_photos
from photolocate_service.client import Client
from tests.support import BERLIN, CALITERRA, PETRA, QUERIES, REFERENCES, photolocate

STREET, BEACH = QUERIES[1], QUERIES[7]


def test_the_demo_photos_are_placed_or_unknown(hybrid):
    results = hybrid.locate_many([STREET, BERLIN, BEACH, CALITERRA, PETRA, QUERIES[11]])
    places = ["lund", "berlin", "brighton-beach", "caliterra", None, None]
    assert [result.place for result in results] == places


def test_a_sideways_photo_is_placed(hybrid):
    assert hybrid.locate(Image.open(STREET).rotate(90, expand=True)).place == "lund"


def test_a_blank_is_unknown(hybrid):
    assert hybrid.locate(np.full((300, 400, 3), 128, np.uint8)).status == "unknown"


def test_a_library_of_one_photo_finds_it_and_nothing_else(method, tmp_path):
    photo = min(REFERENCES.glob("lund/*.jpg"))
    library = Library.create(tmp_path, [photo], method="hybrid")
    statuses = [result.status for result in library.locate_many([photo, BERLIN, PETRA])]
    assert statuses == ["located", "unknown", "unknown"]


def test_explain_shows_where_a_picture_matches_itself(hybrid, tmp_path):
    snapshot, picture = hybrid.snapshot(), hybrid.picture(hybrid.references()[0].id)
    matching = match_pictures(picture, picture, snapshot.codebooks, snapshot.method)
    fullest = matching.pairs[0]
    np.testing.assert_allclose(fullest.photo_words, fullest.reference_words, atol=0.1)
    draw_explanation(hybrid, STREET, hybrid.locate(STREET), tmp_path / "why.png")
    assert Image.open(tmp_path / "why.png").height > 1000


def test_shards_answer_as_the_library_does_and_the_queue_adds_to_it(hybrid, tmp_path):
    path = shutil.copytree(hybrid.path, tmp_path / "served.library")
    with Service(path, "--shards", 2) as service, Client(service.url) as client:
        for photo in (STREET, BEACH, PETRA):
            served, own = client.locate(photo), hybrid.locate(photo)
            assert served.confidence == pytest.approx(own.confidence, abs=2e-3)
            assert [match.id for match in served.matches] == [match.id for match in own.matches]
        (table := tmp_path / "more.csv").write_text(f"path,lat,lon,place\n{PETRA},30.3,35.4,petra")
        done = photolocate("submit", table, "--server", service.url, "--as", "reference", "--wait")
        assert done.returncode == 0
        assert client.locate(PETRA).place == "petra"


@pytest.mark.datasets
def test_a_portrait_loses_its_persons_patches_and_a_street_keeps_its_own(method, datasets):
    def share_kept(photo):
        patches = describe_patches(working_picture(photo, method), method)
        return len(without_people(patches, method).tokens) / len(patches.tokens)

    strangers = list(find_photos(datasets / "oxford/unknown.csv"))
    assert max(share_kept(strangers[row].path) for row in (75, 137, 141)) < 0.85
    assert share_kept(STREET) > 0.98


def test_a_photo_whose_patches_are_all_dropped_is_placed_by_its_points(hybrid, monkeypatch):
    everyone = np.append(np.zeros(384), 1)
    probes = {hybrid.snapshot().method.weights: everyone}
    monkeypatch.setattr("photolocate.network.people._probes", lambda: probes)
    assert [result.place for result in hybrid.locate_many([BERLIN, PETRA])] == ["berlin", None]
