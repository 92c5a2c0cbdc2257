"""Scoring a file of any size, in this process, on every core or on a cluster."""

from atomunc_workflows.screening.run import Request, screen
from atomunc_workflows.screening.scoring import predict_rows
from atomunc_workflows.screening.tally import Tally

__all__ = ["Request", "Tally", "predict_rows", "screen"]
