"""Where each member's weights start."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from atomunc_core.parameters import network_shapes
from atomunc_core.spec import Architecture
from atomunc_training.recipe import Recipe

PRETRAINED_FILE = Path(__file__).parent / "pretrained.safetensors"
_SPREADS = {
    "bond_input": 0.1,
    "atom_input": 0.1,
    "mean_head": 0.01,
    "std_head": 0.01,
    "context_size": 0.5,
    **dict.fromkeys(("context_head", "std_bias", "size_exponent"), 0.0),
}


def random_parameters(architecture: Architecture, targets: int, seed: int) -> dict[str, Tensor]:
    generator = torch.Generator().manual_seed(seed)
    between_layers = 0.6 * architecture.width**-0.5
    return {
        name: torch.randn(shape, generator=generator) * _SPREADS.get(name, between_layers)
        for name, shape in network_shapes(architecture, targets).items()
    }


def starting_parameters(recipe: Recipe, targets: int, seed: int) -> dict[str, Tensor]:
    architecture = recipe.architecture
    parameters = random_parameters(architecture, targets, seed)
    if recipe.pretrained:
        # An ensemble larger than the stored one reuses its members.
        for name, stored in load_file(PRETRAINED_FILE).items():
            parameters[name] = stored[torch.arange(architecture.members) % len(stored)].float()
    by_atom = architecture.readout == "atom"
    if by_atom and (architecture.aggregation == "mean" or not recipe.as_published):
        parameters["size_exponent"] += 1
    if not recipe.as_published:
        # Every molecule starts with about the labels' own variance.
        parameters["std_head"] *= 0.02
        parameters["std_bias"] += 0.07 if by_atom else 1
    return parameters
