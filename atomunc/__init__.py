"""Molecular property predictions with calibrated, per-atom uncertainty."""

from os import PathLike
from typing import TYPE_CHECKING, Literal

from atomunc_core.errors import AtomuncError

if TYPE_CHECKING:
    from atomunc_core.model import Model

__all__ = ["AtomuncError", "load"]


def load(
    model: str,
    store: str | PathLike[str] | None = None,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    threads: int = 1,
) -> "Model":
    """Load and verify NAME (its promoted version) or NAME@3.

    `store` is a folder or a URL, and defaults to ATOMUNC_STORE, else a per-user folder. The
    built-in models are always there. `threads` is for the network, on a CPU.
    """
    # Imported late, so that the command line starts quickly.
    from atomunc_store.store import ModelStore

    return ModelStore(store).load(model, device, threads)
