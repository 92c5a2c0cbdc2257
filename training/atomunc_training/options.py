"""What a user may choose about a training run."""

from dataclasses import dataclass
from typing import Literal, get_args, get_type_hints

from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Aggregation, Device, Fragments, Readout

Preset = Literal["default", "paper"]
Split = Literal["random", "scaffold"]
_CHOICES = ("preset", "readout", "aggregation", "fragments", "device")
_RANGES = {
    "ensemble_size": (1, 100),
    "epochs": (1, 100_000),
    "width": (4, 2048),
    "seed": (0, 2**32),
    "threads": (1, 256),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class TrainOptions:
    """None leaves a number to the preset. `split` holds out a tenth of the rows for testing."""

    preset: Preset = "default"
    ensemble_size: int | None = None
    epochs: int | None = None
    width: int | None = None
    seed: int = 0
    readout: Readout = "atom"
    aggregation: Aggregation = "sum"
    fragments: Fragments = "parent"
    chiral: bool = False
    pretrained: bool = True
    split: Split | None = None
    device: Device = "auto"
    threads: int = 1

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not least <= value <= most:
                flag = name.replace("_", "-")
                raise InvalidRequest(f"--{flag} must be from {least} to {most:,}, not {value}.")
        hints = get_type_hints(TrainOptions)
        allowed = {name: get_args(hints[name]) for name in _CHOICES}
        for name, choices in (allowed | {"split": (*get_args(Split), None)}).items():
            if getattr(self, name) not in choices:
                raise InvalidRequest(
                    f"{name} must be one of {choices}, not {getattr(self, name)!r}."
                )
