"""Judging a model against measured values."""

from atomunc_workflows.evaluation.measurements import read_measurements, reuse_warnings
from atomunc_workflows.evaluation.scoring import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate", "read_measurements", "reuse_warnings"]
