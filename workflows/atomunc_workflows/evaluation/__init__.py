"""Judging a model against measured values."""

from atomunc_workflows.evaluation.measurements import read_measurements
from atomunc_workflows.evaluation.reuse import find_reuse
from atomunc_workflows.evaluation.scoring import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate", "find_reuse", "read_measurements"]
