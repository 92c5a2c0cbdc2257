"""Teaches the fingerprints some chemistry before any measurement is seen."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from atomunc_core.arrays import Singles
from atomunc_core.backends.torch_network import fingerprints
from atomunc_core.backends.torch_sums import sum_rows
from atomunc_core.graphs import Graphs
from atomunc_core.plan import make_plan
from atomunc_core.spec import Architecture
from atomunc_training.initial import random_parameters
from atomunc_training.recipe import PRETRAINED_DEPTH, PRETRAINED_WIDTH

BATCH = 64
LEARNING_RATE = 5e-3
# Left alone, a rare group's fingerprints grow several times the usual length, and so do its errors.
LONGEST_FINGERPRINT, LENGTH_PENALTY = 1.4, 0.5


def pretrain(
    graphs: Graphs, values: Singles, members: int, epochs: int, progress: Callable[[str], None]
) -> dict[str, Tensor]:
    """Fit standardized `values`, (atoms, columns) with NaN where unknown, and keep the trunk."""
    architecture = Architecture(members=members, width=PRETRAINED_WIDTH, depth=PRETRAINED_DEPTH)
    parameters = random_parameters(architecture, values.shape[1], seed=0)
    head, bias = parameters["mean_head"], parameters["std_bias"]
    trunk = {n: p for n, p in parameters.items() if n.startswith(("bond", "message", "atom"))}
    trained = [tensor.requires_grad_() for tensor in (*trunk.values(), head, bias)]
    optimizer = torch.optim.AdamW(trained, fused=True)
    batches = max(1, len(graphs) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=epochs * batches, pct_start=0.1
    )
    rng = np.random.default_rng(0)
    for epoch in range(epochs):
        total = 0.0
        for rows in np.array_split(rng.permutation(len(graphs)), batches):
            plan = make_plan(graphs.take(rows), architecture.depth)
            in_order = plan.atom_rows[plan.atom_rows > 0][None]
            atoms = fingerprints(trunk, plan)
            predicted = sum_rows(atoms @ head + bias, in_order)
            wanted = torch.from_numpy(values[graphs.atoms_of(rows)])
            errors = (predicted - wanted.nan_to_num()) * ~wanted.isnan()
            loss = functional.smooth_l1_loss(errors, torch.zeros_like(errors), beta=0.5)
            optimizer.zero_grad()
            ((loss + LENGTH_PENALTY * _excess_length(atoms)) * members).backward()
            optimizer.step()
            schedule.step()
            total += loss.item()
        progress(f"Pass {epoch + 1} of {epochs}: loss {total / batches:.4f}")
    return {name: tensor.detach() for name, tensor in trunk.items()}


def _excess_length(atoms: Tensor) -> Tensor:
    lengths: Tensor = torch.linalg.vector_norm(atoms[:, 1:], dim=2)
    return (lengths / lengths.mean(1, keepdim=True) - LONGEST_FINGERPRINT).relu().square().mean()
