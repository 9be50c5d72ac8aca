"""Fit the numbers in `photolocate.vote.confidence`, and show how well the ones in use hold."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression

from loadtest.calibration_cases import calibration_cases
from loadtest.cases import Case
from photolocate.evaluation import Trial
from photolocate.inputs.source import Source
from photolocate.methods import DEFAULT_METHOD, PRESETS
from photolocate.parallel import parallel_map
from photolocate.pipeline import locate
from photolocate.result import DEFAULT_MIN_CONFIDENCE
from photolocate.search.shelf import Scope
from photolocate.vote import confidence
from photolocate.vote.ballot import Ballot
from photolocate.vote.verdict import to_result

# Where there is hardly a choice of answers, a guess is right because of how the queries were drawn.
FEW_CHOICES = ("1 of ", "5 of ", "one ")
LUCKY_WEIGHT = 0.25


@dataclass(frozen=True)
class Outcome:
    case: str
    ballot: Ballot
    trial: Trial

    @property
    def is_right(self) -> bool:
        return self.trial.is_right(self.trial.result)

    @property
    def is_answer(self) -> bool:
        return self.trial.result.confidence >= DEFAULT_MIN_CONFIDENCE

    @property
    def weight(self) -> float:
        return LUCKY_WEIGHT if self.is_right and self.case.startswith(FEW_CHOICES) else 1


def run_case(case: Case) -> Iterator[Outcome]:
    """The best guess for each query that matched anything."""
    snapshot = case.library.snapshot()
    ids = {reference.source: reference.id for reference in case.library.references()}

    def run(query: Source) -> Outcome | None:
        verdict = locate(query.path, snapshot, Scope(None, ids.get(os.path.abspath(query.path))))
        trial = Trial(to_result(verdict, None, 0), query.position, query.place)
        return Outcome(case.name, verdict.ballot, trial) if verdict.ballot else None

    return filter(None, parallel_map(run, case.queries, None))


def fit(outcomes: list[Outcome]) -> list[float]:
    ballots = (outcome.ballot for outcome in outcomes)
    rows = [confidence.predictors(b.best, b.searched, b.best_patches) for b in ballots]
    model = LogisticRegression(C=10).fit(
        rows, [o.is_right for o in outcomes], [o.weight for o in outcomes]
    )
    return [round(float(value), 2) for value in (*model.intercept_, *model.coef_[0])]


def main(method: str = DEFAULT_METHOD.name) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        cases = calibration_cases(Path(scratch), method)
        outcomes = [outcome for case in cases for outcome in run_case(case)]
    print(f"{len(outcomes)} trials give the intercept and weights", *fit(outcomes))
    learned = PRESETS[method].is_learned
    print("In use:", *confidence.COEFFICIENTS_WITH_PATCHES if learned else confidence.COEFFICIENTS)
    print("\nCase                 trials  answers  wrong")
    for name in dict.fromkeys(o.case for o in outcomes):
        own = [o for o in outcomes if o.case == name]
        answers = [o.is_right for o in own if o.is_answer]
        print(f"{name:<20} {len(own):>6} {len(answers):>8} {answers.count(False):>6}")
    print("\nConfidence  trials  right")
    for low in np.arange(0, 1, 0.2):
        if band := [o for o in outcomes if low < o.trial.result.confidence <= low + 0.2]:
            right = np.average([o.is_right for o in band], weights=[o.weight for o in band])
            print(f"{low:.1f} to {low + 0.2:.1f} {len(band):>7} {right:>6.0%}")
    own_positions = [o.trial for o in outcomes if o.is_answer and not o.trial.result.place]
    inside = [t.error_m(t.result) <= (t.result.radius_m or 0) for t in own_positions]
    print(f"\nThe radius holds {np.mean(inside):.0%} of {len(inside)} answers without a landmark")


if __name__ == "__main__":
    typer.run(main)
