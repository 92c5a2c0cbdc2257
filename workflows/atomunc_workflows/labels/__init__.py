"""Measured values, read as chemists record them."""

from atomunc_workflows.labels.data import LabelColumn, LabelledData

__all__ = ["LabelColumn", "LabelledData"]
