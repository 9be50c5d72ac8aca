import shutil

import pytest
from lxml import html
from PIL import Image

from photolocate import Library
from photolocate.errors import InputError
from photolocate.evaluation import evaluate, evaluate_self
from photolocate.progress import no_progress
from photolocate.reproduction.bench import Bench
from photolocate.reproduction.photo_set import load_photo_set, oxford_buildings, read_sources
from tests.papers.photos import HOSTILE
from tests.support import BEACH, CALITERRA, LUND, REFERENCES, photolocate


def sections(path):
    page = html.parse(path)
    assert not page.xpath("//script")
    return {section.findtext("h2").partition(":")[0]: section for section in page.iter("section")}


def rows(section):
    return [[cell.text for cell in row] for row in section.iter("tr")][1:]


@pytest.fixture
def queries(tmp_path):
    """The last is labelled wrongly."""
    path = tmp_path / "queries.csv"
    path.write_text(f"path,place\n{LUND},lund\n{CALITERRA},{HOSTILE}\n{BEACH},{HOSTILE}\n")
    return path


def test_the_bench_answers_as_a_library_does(table, queries, tip_library, tmp_path):
    bench = Bench(load_photo_set(read_sources(table), read_sources(queries), None, no_progress))
    for library in (tip_library, Library.create(tmp_path / "default", table)):
        trials = bench.run(library.snapshot().method).trials
        expected = library.locate_many([LUND, CALITERRA, BEACH], min_confidence=0)
        for trial, result in zip(trials, expected, strict=True):
            assert trial.result.matches == result.matches
            assert (trial.result.place, trial.result.confidence) == (
                result.place,
                result.confidence,
            )


def test_reproduce_writes_every_table_and_figure(tmp_path):
    for place in ("lund", "caliterra"):
        for n, photo in enumerate(sorted((REFERENCES / place).iterdir())[:3]):
            (folder := tmp_path / ("queries" if n == 1 else "references") / place).mkdir(
                0o700, True, True
            )
            Image.open(photo).reduce(2).save(folder / photo.name)
    (tmp_path / "queries/lund/broken.jpg").write_text("no picture")
    done = photolocate("reproduce", "references", "queries", "-o", "report.html", cwd=tmp_path)
    assert done.returncode == 1
    assert "broken.jpg: not a picture" in done.stderr
    found = sections(tmp_path / "report.html")
    wanted = [f"Table {n}" for n in ("I", "II", "III", "IV", "V", "VI")]
    assert {*wanted, *(f"Figure {n}" for n in (3, 6, 7, 9))} <= set(found)
    methods = {row[0]: row[1:] for row in rows(found["Figure 6"])}
    assert methods["tip2015"][-2:] == ["93.85", "88.16"]
    assert (
        methods["vwg"][0] == rows(found["From tip2015 to vwg"])[-1][2] == "100.0 (100.0 to 100.0)"
    )


def test_oxfords_ground_truth_labels_and_splits_its_photos(tmp_path):
    for name in "abcde":
        shutil.copy(LUND, tmp_path / f"{name}.jpg")
    with pytest.raises(InputError, match="no ground truth"):
        oxford_buildings(tmp_path, tmp_path)
    lists = {
        "all_souls_1_good": "a\nb",
        "all_souls_2_ok": "c",
        "keble_1_ok": "d",
        "keble_1_junk": "e",
    }
    for name, photos in lists.items():
        (tmp_path / f"{name}.txt").write_text(photos)
    references, queries = oxford_buildings(tmp_path, tmp_path)
    assert len(references) == len(queries) == 2
    labels = {source.path.stem: source.place for source in references + queries}
    assert labels == dict.fromkeys("abc", "all_souls") | {"d": "keble"}


def test_an_evaluation_report_shows_places_and_mistakes(table, queries, tmp_path):
    library = Library.create(tmp_path / "library", table)
    evaluate(library, queries, report=tmp_path / "report.html")
    found = sections(tmp_path / "report.html")
    assert rows(found["Places"]) == [[HOSTILE, "2", "50.0"], ["lund", "1", "100.0"]]
    assert rows(found["Precision against coverage"])[0][:3] == ["0", "100.0", "66.7"]
    [mistake] = found["Worst mistakes"].findall("h3")
    assert BEACH.name in mistake.text
    evaluate_self(library, report=tmp_path / "self.html")
    assert sections(tmp_path / "self.html")["Errors"].find("img") is not None
    with pytest.raises(InputError, match=r"must end in \.html"):
        evaluate(library, queries, report=queries)
