"""Judging a model against measured values."""

from atomunc_workflows.evaluation.scoring import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
