"""Scoring a library: against photos whose positions are known, or against itself."""

from photolocate.evaluation.leave_one_out import SelfEvaluation, Suspect, evaluate_self
from photolocate.evaluation.queries import evaluate
from photolocate.evaluation.scores import Evaluation, Trial, score

__all__ = ["Evaluation", "SelfEvaluation", "Suspect", "Trial", "evaluate", "evaluate_self", "score"]
