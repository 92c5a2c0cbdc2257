"""Where each member's weights start."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from atomunc_core.parameters import network_shapes
from atomunc_core.spec import Architecture

PRETRAINED_FILE = Path(__file__).parent / "pretrained.safetensors"
PRETRAINED_WIDTH, PRETRAINED_DEPTH = 64, 4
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


def pretrained_parameters(members: int) -> dict[str, Tensor]:
    """The layers up to the fingerprints. An ensemble larger than the stored one reuses them."""
    stored = load_file(PRETRAINED_FILE)
    return {name: of[torch.arange(members) % len(of)].float() for name, of in stored.items()}
