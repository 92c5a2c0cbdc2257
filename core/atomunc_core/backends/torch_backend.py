"""Runs the network in torch, with the weights kept on the device."""

from collections.abc import Callable

import torch

from atomunc_core.arrays import Weights
from atomunc_core.backends import OutOfMemory, Outputs
from atomunc_core.backends.torch_network import read_places
from atomunc_core.plan import Plan
from atomunc_core.spec import Architecture


class TorchBackend:
    def __init__(self, architecture: Architecture, weights: Weights, device: str) -> None:
        self._architecture = architecture
        self._device = device
        self._parameters = {
            name: torch.tensor(array, device=device) for name, array in weights.items()
        }

    def start(self, plan: Plan) -> Callable[[], Outputs]:
        try:
            with torch.inference_mode():
                stacked = torch.stack(read_places(self._parameters, self._architecture, plan))
        except torch.OutOfMemoryError:
            raise OutOfMemory from None
        # Only the copy to the host waits for the device.
        return lambda: Outputs(*stacked.cpu().numpy())
