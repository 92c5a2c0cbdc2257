"""Measured values, read as chemists record them."""

from atomunc_workflows.labels.data import LabelColumn, LabelledData
from atomunc_workflows.labels.read import read_labelled
from atomunc_workflows.labels.summary import summarize

__all__ = ["LabelColumn", "LabelledData", "read_labelled", "summarize"]
