"""Sums of chosen rows. Indexing would copy every row first, and its gradient races on a GPU."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from atomunc_core.arrays import Ints


def sum_rows(table: Tensor, rows: Ints) -> Tensor:
    """`table[:, rows].sum(1)`, for a table of (members, rows, width) whose row 0 is padding."""
    sums, terms = rows.T.nonzero()
    result: Tensor = _SumRows.apply(table, rows[terms, sums], sums, rows.shape[1])
    return result


class _SumRows(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, table: Tensor, sources: Ints, sums: Ints, count: int) -> Tensor:
        context.pairs = sources, sums, table.shape[1]
        return _add_up(table, sources, sums, count)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:
        sources, sums, count = context.pairs
        order = sources.argsort(kind="stable")
        return _add_up(gradient, sums[order], sources[order], count), None, None, None


def _add_up(table: Tensor, sources: Ints, ascending_sums: Ints, count: int) -> Tensor:
    members, rows, width = table.shape
    starts = np.zeros(count, np.int64)
    np.cumsum(np.bincount(ascending_sums, minlength=count)[:-1], out=starts[1:])
    member = torch.arange(members, device=table.device)[:, None]
    return functional.embedding_bag(
        (torch.as_tensor(sources, device=table.device) + member * rows).flatten(),
        table.detach().reshape(-1, width),
        (torch.as_tensor(starts, device=table.device) + member * len(sources)).flatten(),
        mode="sum",
    ).view(members, count, width)
