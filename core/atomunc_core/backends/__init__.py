"""Two ways to run the stacked network: ONNX Runtime on a CPU, and torch on any device."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Literal, NamedTuple, Protocol

from atomunc_core.arrays import Singles, Weights
from atomunc_core.errors import DeviceUnavailable, InvalidRequest
from atomunc_core.plan import Plan
from atomunc_core.spec import Architecture, Device

# The least squared length that a centred fingerprint is divided by, so that padding stays zero.
EPSILON = 1e-8


class Outputs(NamedTuple):
    """Shape (members, molecules, places, targets), in the network's own scale.

    The places are a molecule's atoms and then padding; the molecule readout has just one.
    """

    mean: Singles
    std: Singles
    # Of the molecule's variance, which is their sum.
    share: Singles


class OutOfMemory(Exception):
    """The device cannot hold this batch, but may hold a smaller one."""


class Backend(Protocol):
    def start(self, plan: Plan) -> Callable[[], Outputs]:
        """A GPU goes on working after this returns; the result waits for it."""


def resolve_device(device: Device) -> Literal["cpu", "cuda"]:
    if device not in ("auto", "cpu", "cuda"):
        raise InvalidRequest(f"The device must be auto, cpu or cuda, not {device!r}.")
    if device == "cpu":
        return "cpu"
    obstacle = _why_no_gpu()
    if obstacle and device == "cuda":
        raise DeviceUnavailable(f"Cannot use cuda: {obstacle}, or choose the device cpu.")
    return "cpu" if obstacle else "cuda"


def make_backend(
    architecture: Architecture, weights: Weights, device: Literal["cpu", "cuda"], threads: int
) -> Backend:
    # Each library takes long to import, and a serving environment has no torch.
    if device == "cuda":
        from atomunc_core.backends.torch_backend import TorchBackend

        return TorchBackend(architecture, weights, device)
    from atomunc_core.backends.onnx_backend import OnnxBackend

    return OnnxBackend(architecture, weights, threads)


def _why_no_gpu() -> str | None:
    # Asking torch takes seconds, which a machine with no driver need not spend.
    if not _has_cuda_driver():
        return "this machine has no NVIDIA driver. Install one"
    if find_spec("torch") is None:
        return "torch is not installed. Install atomunc[gpu]"
    import torch

    if not torch.cuda.is_available():
        return "torch finds no GPU. Install a CUDA build of torch that suits the driver"
    return None


def _has_cuda_driver() -> bool:
    import ctypes
    import sys

    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
