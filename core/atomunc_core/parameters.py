"""The names and shapes of a bundle's network weights. The first axis is always the member."""

from atomunc_core.features import ATOM_LAYOUT, BOND_LAYOUT
from atomunc_core.spec import Architecture

# Calibration retrains these. The bundle keeps what they were before under RAW + name.
VARIANCE_LAYERS = ("std_head", "std_bias", "size_exponent")
RAW = "raw."


def network_shapes(architecture: Architecture, targets: int) -> dict[str, tuple[int, ...]]:
    """No layer up to the fingerprints has a bias, so a row of padding stays zero throughout."""
    width = architecture.width
    shapes = {
        "bond_input": (BOND_LAYOUT.width, width),
        **{f"message.{step}": (width, width) for step in range(architecture.depth - 1)},
        "atom_input": (ATOM_LAYOUT.width, width),
        "atom_message": (width, width),
        "mean_head": (width, targets),
        "std_head": (width, targets),
        "std_bias": (1, targets),
        "size_exponent": (1, targets),
    }
    if architecture.hidden_layer:
        shapes["hidden"] = (width, width)
    if architecture.context:
        shapes["context"] = (width, width)
        shapes["context_size"] = (2, width)
        shapes["context_head"] = (width, targets * width)
    return {name: (architecture.members, *shape) for name, shape in shapes.items()}
