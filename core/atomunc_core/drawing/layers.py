"""What each of the three pictures shows, and how its numbers become colours."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from atomunc_core.drawing.markup import three_figures

if TYPE_CHECKING:
    from atomunc_core.predictions import AtomValues, Predictions

ColourBy = Literal["contribution", "aleatoric", "epistemic"]
Rgb = tuple[int, int, int]

# The (negative, positive) ends come from ColorBrewer's colour-blind-safe RdBu and PuOr, and
# are light enough to carry black atom labels.
BLUE_RED = ((67, 147, 195), (214, 96, 77))
PURPLE_ORANGE = ((128, 115, 172), (224, 130, 20))


@dataclass(frozen=True, slots=True)
class ColourScale:
    """White at zero, and full colour at plus or minus `limit`."""

    limit: float
    ends: tuple[Rgb, Rgb]

    def colour(self, value: float) -> str:
        strength = min(abs(value) / self.limit, 1.0)
        end = self.ends[1] if value > 0 else self.ends[0]
        return "#" + "".join(f"{round(255 + strength * (c - 255)):02x}" for c in end)


@dataclass(frozen=True, slots=True, eq=False)
class Layer:
    """One quantity over the scored atoms of one molecule, with the words that explain it."""

    kind: ColourBy
    heading: str
    summary: str
    values: list[float]
    units: str
    scale: ColourScale
    legend: str
    scale_note: str


def make_layer(
    predictions: "Predictions", i: int, atoms: "AtomValues", t: int, kind: ColourBy
) -> Layer:
    target = predictions.targets[t]
    if kind == "contribution":
        values = atoms.mean[:, t].tolist()
        units = target.units or ""
        return Layer(
            kind,
            heading="Contribution",
            summary=(
                f"Atoms add {three_figures(sum(values))} "
                f"to a baseline of {three_figures(target.intercept)}"
            ),
            values=values,
            units=units,
            scale=ColourScale(_round_up(max(map(abs, values))), BLUE_RED),
            legend=f"Contribution to {target.name}",
            scale_note="The scale fits this molecule.",
        )

    if kind == "aleatoric":
        heading = "Aleatoric: noise in the data"
        values, total = atoms.aleatoric_share[:, t].tolist(), predictions.aleatoric_variance[i, t]
        typical = target.calibration.typical_aleatoric
    else:
        heading = "Epistemic: lack of data"
        values, total = atoms.epistemic_share[:, t].tolist(), predictions.epistemic_variance[i, t]
        typical = target.calibration.typical_epistemic
    # One scale for all of a model's molecules keeps the confident ones pale. It widens only
    # where it must: clipping would make the worst atom look like its neighbours.
    usual = _round_up(typical / 2)
    limit = max(usual, _round_up(max(map(abs, values))))
    return Layer(
        kind,
        heading=heading,
        summary=f"Variance {three_figures(total)} (typical: {three_figures(typical)})",
        values=values,
        units=f"({target.units})²" if target.units else "",
        scale=ColourScale(limit, PURPLE_ORANGE),
        legend=f"Share of {kind} variance",
        scale_note=(
            "The model's usual scale."
            if limit == usual
            else f"Widened from the model's usual ±{three_figures(usual)}."
        ),
    )


def _round_up(value: float) -> float:
    """To two significant figures and never zero, so that the legend's labels are exact."""
    value = max(value, 1e-30)
    step = 10.0 ** (math.floor(math.log10(value)) - 1)
    return math.ceil(value / step - 1e-9) * step
