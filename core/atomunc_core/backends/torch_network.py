"""The D-MPNN in torch, for training and for GPUs. Tensors are (members, rows, width)."""

from collections.abc import Mapping

import torch
from torch import Tensor

from atomunc_core.arrays import Singles
from atomunc_core.backends import EPSILON
from atomunc_core.backends.torch_sums import sum_rows
from atomunc_core.plan import Plan, Step
from atomunc_core.spec import Architecture

Parameters = Mapping[str, Tensor]


def fingerprints(parameters: Parameters, plan: Plan) -> Tensor:
    """One row for each distinct atom of the plan."""

    def advance(step: Step, inputs: Tensor, messages: Tensor) -> Tensor:
        return (sum_rows(messages, step.entering) + sum_rows(inputs, step.own[None])).relu_()

    bonds = _layer(plan.bond_inputs, parameters["bond_input"])
    states = bonds.relu()
    for number, step in enumerate(plan.bond_steps):
        states = advance(step, bonds, states @ parameters[f"message.{number}"])
    atoms = _layer(plan.atom_inputs, parameters["atom_input"])
    return advance(plan.atom_step, atoms, states @ parameters["atom_message"])


def read_molecules(
    parameters: Parameters, architecture: Architecture, plan: Plan, atoms: Tensor
) -> tuple[Tensor, Tensor]:
    """Means and variances, (members, molecules, targets), before any scaling by size."""
    summed = sum_rows(atoms, plan.atom_rows.T)
    if architecture.readout == "molecule":
        if architecture.aggregation == "mean":
            summed = summed / _sizes(plan, atoms)
        mean, std = _heads(parameters, architecture, summed)
        return mean, std**2

    atom_mean, atom_std = _heads(parameters, architecture, atoms)
    mean = sum_rows(atom_mean, plan.atom_rows.T)
    if architecture.context:
        mean = mean + (_context(parameters, architecture, plan, summed) * summed[:, :, None]).sum(3)
    weighted = (atom_std / _centred_lengths(atoms))[..., None] * atoms[:, :, None]
    resultant = sum_rows(weighted.flatten(2), plan.atom_rows.T).unflatten(2, weighted.shape[2:])
    return mean, _centred(resultant).square().sum(3)


def read_places(
    parameters: Parameters, architecture: Architecture, plan: Plan
) -> tuple[Tensor, Tensor, Tensor]:
    """The back ends' `Outputs`."""
    atoms = fingerprints(parameters, plan)
    if architecture.readout == "molecule":
        mean, variance = (
            v[:, :, None] for v in read_molecules(parameters, architecture, plan, atoms)
        )
        return mean, variance.sqrt(), variance

    rows = torch.as_tensor(plan.atom_rows, device=atoms.device)
    mean, std = (head[:, rows] for head in _heads(parameters, architecture, atoms))
    if architecture.context:
        placed = atoms[:, rows]
        mean = mean + placed @ _context(parameters, architecture, plan, placed.sum(2)).mT
    directions = (_centred(atoms) / _centred_lengths(atoms))[:, rows]
    return mean, std, std * (directions @ (directions.mT @ std))


def _heads(
    parameters: Parameters, architecture: Architecture, table: Tensor
) -> tuple[Tensor, Tensor]:
    if architecture.hidden_layer:
        table = (table @ parameters["hidden"]).relu()
    std = (table @ parameters["std_head"] + parameters["std_bias"]).abs()
    return table @ parameters["mean_head"], std


def _context(
    parameters: Parameters, architecture: Architecture, plan: Plan, summed: Tensor
) -> Tensor:
    """A second mean head, made for each molecule: (members, molecules, targets, width)."""
    sizes = _sizes(plan, summed)
    of_size = _layer(plan.size_inputs, parameters["context_size"])
    head = (summed / sizes @ parameters["context"] + of_size).tanh() @ parameters["context_head"]
    if architecture.aggregation == "sum":
        head = head / sizes
    return head.view(*head.shape[:2], -1, architecture.width)


def _layer(inputs: Singles, weights: Tensor) -> Tensor:
    shared = torch.as_tensor(inputs, device=weights.device)
    return shared.expand(len(weights), -1, -1).bmm(weights)


def _sizes(plan: Plan, like: Tensor) -> Tensor:
    return torch.as_tensor(plan.sizes, device=like.device)


def _centred(vectors: Tensor) -> Tensor:
    return vectors - vectors.mean(-1, keepdim=True)


def _centred_lengths(atoms: Tensor) -> Tensor:
    lengths = torch.linalg.vector_norm(_centred(atoms), dim=2, keepdim=True)
    return torch.clamp(lengths, min=EPSILON**0.5)
