"""Adapting a model's error bars to a laboratory's own measurements."""

from atomunc_workflows.recalibration.adapt import Recalibration, recalibrate

__all__ = ["Recalibration", "recalibrate"]
