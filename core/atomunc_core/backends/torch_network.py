"""The D-MPNN in torch, for training and for GPUs. Tensors are (members, rows, width)."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from atomunc_core.backends import EPSILON
from atomunc_core.backends.torch_sums import sum_rows
from atomunc_core.plan import Plan, Step
from atomunc_core.spec import Architecture

Parameters = Mapping[str, Tensor]


def fingerprints(parameters: Parameters, architecture: Architecture, plan: Plan) -> Tensor:
    """One row for each distinct atom of the plan."""
    device = parameters["bond_input"].device

    def inputs(rows: Any, name: str) -> Tensor:
        return torch.as_tensor(rows, device=device) @ parameters[name]

    bonds = inputs(plan.bond_inputs, "bond_input")
    states = bonds.relu()
    for number, step in enumerate(plan.bond_steps):
        states = _advance(step, bonds, states @ parameters[f"message.{number}"])
    atoms = inputs(plan.atom_inputs, "atom_input")
    return _advance(plan.atom_step, atoms, states @ parameters["atom_message"])


def head_inputs(
    parameters: Parameters, architecture: Architecture, atoms: Tensor, atom_rows: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """What the heads read, the unit vectors that correlate atoms, and each place's row in them."""
    if architecture.readout == "molecule":
        atoms = gather(atoms, atom_rows).sum(2)
        if architecture.aggregation == "mean":
            atoms = atoms / (atom_rows > 0).sum(1, keepdim=True)
        atom_rows = torch.arange(len(atom_rows), device=atoms.device)[:, None]
        directions = torch.ones_like(atoms[..., :1])
    else:
        width = architecture.width
        directions = functional.layer_norm(atoms, (width,), eps=EPSILON) * width**-0.5
    features = (atoms @ parameters["hidden"]).relu() if architecture.hidden_layer else atoms
    return features, directions, atom_rows


def means(parameters: Parameters, features: Tensor, rows: Tensor) -> Tensor:
    """Shape (members, molecules, places, targets)."""
    return gather(features @ parameters["mean_head"], rows)


def spreads(
    parameters: Parameters, features: Tensor, directions: Tensor, rows: Tensor
) -> tuple[Tensor, Tensor]:
    """Each place's standard deviation and its share of the variance, shaped as the means."""
    std = gather((features @ parameters["std_head"] + parameters["std_bias"]).abs(), rows)
    placed = gather(directions, rows)
    resultant = placed.transpose(2, 3) @ std
    return std, std * (placed @ resultant)


def gather(table: Tensor, rows: Tensor) -> Tensor:
    return table.index_select(1, rows.flatten()).unflatten(1, tuple(rows.shape))


def _advance(step: Step, inputs: Tensor, messages: Tensor) -> Tensor:
    return (sum_rows(messages, step.entering) + sum_rows(inputs, step.own[None])).relu_()
