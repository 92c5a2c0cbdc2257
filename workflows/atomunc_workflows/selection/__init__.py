"""Choosing the molecules whose measurement would teach a model most."""

from atomunc_workflows.selection.choose import Selection, select
from atomunc_workflows.selection.files import Request, select_from_file

__all__ = ["Request", "Selection", "select", "select_from_file"]
