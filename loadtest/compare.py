"""`vwg` beside `hybrid`, on photos that neither's confidence was fitted on."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure

from loadtest.accuracy import guesses, summary
from loadtest.cases import Case, CaseMaker
from loadtest.damage import DAMAGES
from loadtest.photo_sets import photo_set
from photolocate.evaluation import Trial

METHODS = "vwg", "hybrid"
BAND_EDGES = 0.2, 0.4, 0.6, 0.8, 0.95

app = typer.Typer(help=__doc__, add_completion=False)


@app.command()
def damage() -> None:
    """Print a table of damaged queries: best guess right / answered, in percent / wrong answers."""
    columns = {}
    for method in METHODS:
        with _held_out(method) as (maker, cases):
            for case in cases:
                damaged = (
                    [maker.damaged(q, how) for q in case.queries] for how in DAMAGES.values()
                )
                cells = [_cell(guesses(case.library, q)) for q in (case.queries, *damaged)]
                columns[f"{case.name}, `{method}`"] = cells
    titles = sorted(columns, key=lambda title: title.partition(",")[0])
    rows = zip(["None", *DAMAGES], *(columns[title] for title in titles), strict=True)
    for row in (["Damage", *titles], ["---"] * (1 + len(titles)), *rows):
        print("|", " | ".join(row), "|")


@app.command()
def reliability(image: Annotated[Path, typer.Argument(metavar="FILE.png")]) -> None:
    """Plot how often each band of confidence is right, with photos that have no answer mixed in."""
    strangers = photo_set("world/photos.csv")[1::2] + photo_set("oxford/unknown.csv")[1::2]
    figure = Figure((8, 3.8), layout="constrained")
    for method, panel in zip(METHODS, figure.subplots(1, 2, squeeze=False)[0], strict=True):
        with _held_out(method) as (_, cases):
            trials = [t for case in cases for t in guesses(case.library, case.queries + strangers)]
        stated = np.array([trial.result.confidence for trial in trials])
        right = np.array([trial.is_right(trial.result) for trial in trials])
        bands = np.digitize(stated, BAND_EDGES)
        own = [bands == band for band in np.unique(bands)]
        points = [(stated[rows].mean(), right[rows].mean()) for rows in own]
        panel.plot([0, 1], [0, 1], color="grey", linestyle=":")
        panel.plot(*zip(*points, strict=True), marker="o")
        for (x, y), rows in zip(points, own, strict=True):
            panel.annotate(str(rows.sum()), (x, y), xytext=(2, -13), textcoords="offset points")
            print(f"{method:<7} confidence {x:.2f}: {y:4.0%} of {rows.sum()} right")
        panel.set(title=method, xlabel="Confidence", ylabel="Share right")
        panel.margins(0.09)
    figure.savefig(image, dpi=90)


@contextmanager
def _held_out(method: str) -> Iterator[tuple[CaseMaker, list[Case]]]:
    oxford = photo_set("oxford/reference.csv"), photo_set("oxford/query.csv")
    london = photo_set("london/reference.csv"), photo_set("london/query.csv")[1::2]
    with tempfile.TemporaryDirectory() as scratch:
        maker = CaseMaker(Path(scratch), seed=2, method=method)
        yield maker, [maker.case("Oxford", *oxford), maker.case("London", *london)]


def _cell(trials: list[Trial]) -> str:
    scores = summary(trials)
    best = scores.average_recognition_rate if trials[0].place else scores.within_25_m
    sure = [trial for trial in trials if trial.result.confidence >= scores.min_confidence]
    wrong = sum(not trial.is_right(trial.result) for trial in sure)
    return f"{best:.0f} / {scores.answered:.0f} / {wrong}"


if __name__ == "__main__":
    app()
