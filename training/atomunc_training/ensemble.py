"""The stacked members while they are being trained, with the rows that they train on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from atomunc_core.arrays import Floats, Ints, Mask, Weights
from atomunc_core.backends.torch_network import fingerprints, read_molecules
from atomunc_core.graphs import Graphs
from atomunc_core.plan import make_plan
from atomunc_core.spec import Architecture

# In the network's scale, where the labels' variance is about 1.
SMALLEST_VARIANCE = 1e-6
ROWS_WITHOUT_GRADIENT = 128


@dataclass(frozen=True, slots=True, eq=False)
class Ensemble:
    """Tensors are (members, rows, targets), or can be broadcast to that."""

    architecture: Architecture
    parameters: dict[str, Tensor]
    graphs: Graphs
    # What each member's network should give: the label less its baseline, scaled. 0 if missing.
    wanted: Tensor
    labelled: Tensor
    bounds: Tensor
    held_out: Tensor

    @classmethod
    def of(
        cls,
        architecture: Architecture,
        parameters: dict[str, Tensor],
        graphs: Graphs,
        residuals: Floats,
        bounds: Ints,
        held_out: Mask,
        device: str,
    ) -> "Ensemble":
        """`residuals` is (rows, members, targets), with NaN for a missing label."""
        wanted = torch.tensor(residuals.swapaxes(0, 1), dtype=torch.float32, device=device)
        return cls(
            architecture,
            {name: tensor.to(device) for name, tensor in parameters.items()},
            graphs,
            wanted.nan_to_num(),
            ~wanted[:1].isnan(),
            torch.tensor(bounds[None], dtype=torch.float32, device=device),
            torch.tensor(held_out.T[:, :, None], device=device),
        )

    def residuals_and_variances(self, rows: Ints) -> tuple[Tensor, Tensor]:
        plan = make_plan(self.graphs.take(rows), self.architecture.depth)
        atoms = fingerprints(self.parameters, plan)
        mean, variance = read_molecules(self.parameters, self.architecture, plan, atoms)
        if self.architecture.aggregation == "mean" and self.architecture.readout == "atom":
            mean = mean / torch.as_tensor(plan.sizes, device=mean.device)
        log_size = torch.as_tensor(plan.size_inputs[:, 1:], device=mean.device)
        variance = variance * (-2 * self.parameters["size_exponent"] * log_size).exp()
        return self.wanted[:, rows] - mean, variance + SMALLEST_VARIANCE

    def evaluate(self, rows: Ints) -> tuple[Tensor, Tensor]:
        """As `residuals_and_variances`, for any number of rows and with no gradient."""
        with torch.no_grad():
            parts = [
                self.residuals_and_variances(part) for part in batches(rows, ROWS_WITHOUT_GRADIENT)
            ]
        residuals, variances = zip(*parts, strict=True)
        return torch.cat(residuals, 1), torch.cat(variances, 1)

    def rows_where(self, flags: Tensor) -> Ints:
        """The rows with any flag set."""
        return np.flatnonzero(flags.any(2).any(0).cpu().numpy())

    def train_only(self, names: tuple[str, ...] | list[str]) -> None:
        for name, tensor in self.parameters.items():
            tensor.requires_grad_(name in names).grad = None

    def weights(self) -> Weights:
        return {name: t.detach().cpu().numpy().copy() for name, t in self.parameters.items()}


def batches(rows: Ints, size: int) -> Iterator[Ints]:
    """Of nearly equal size, so that the last is not a noisy few."""
    yield from np.array_split(rows, -(-len(rows) // size))
