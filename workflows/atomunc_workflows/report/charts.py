"""Square charts, laid out for `chart.html` to draw as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from atomunc_core.arrays import Floats

SIDE = 240
MOST_STEPS = 6


@dataclass(frozen=True, slots=True)
class Axis:
    label: str
    ticks: tuple[float, ...]

    @classmethod
    def covering(cls, label: str, *values: Floats | Sequence[float]) -> Self:
        """An axis with round ticks whose ends enclose all the values."""
        low, high = min(map(min, values)), max(map(max, values))
        span = high - low or abs(high) or 1.0
        power = 10.0 ** math.floor(math.log10(span / MOST_STEPS))
        step = next(power * m for m in (1, 2, 5, 10) if power * m * MOST_STEPS >= span)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls(label, tuple(index * step for index in range(first, last + 1)))

    def place(self, value: float) -> float:
        """The distance from the axis's start, in the chart's own units."""
        return round(SIDE * float(value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


@dataclass(frozen=True, slots=True, eq=False)
class Series:
    """`style` is a class of the page's style sheet. `hints` show on hovering over each point."""

    label: str
    style: Literal["main", "contrast", "guide"]
    x: Floats
    y: Floats
    line: bool = True
    markers: bool = True
    hints: Sequence[str] = ()


@dataclass(frozen=True, slots=True, eq=False)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]

    def points(self, series: Series) -> list[tuple[float, float]]:
        # SVG's y axis points down.
        return [
            (self.x.place(x), round(SIDE - self.y.place(y), 1))
            for x, y in zip(series.x, series.y, strict=True)
        ]


def against_diagonal(
    title: str, x_label: str, y_label: str, series: Sequence[Series], *, from_zero: bool = False
) -> Chart:
    """A chart with one scale on both axes, on which a perfect result follows the diagonal."""
    values = [part for one in series for part in (one.x, one.y) if len(part)]
    x = Axis.covering(x_label, *values, *([[0.0]] if from_zero else []))
    ends = np.array([x.ticks[0], x.ticks[-1]])
    diagonal = Series("", "guide", ends, ends, markers=False)
    return Chart(title, x, Axis(y_label, x.ticks), [diagonal, *series])
