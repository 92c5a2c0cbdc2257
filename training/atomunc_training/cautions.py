"""What a user should hear before trusting a model that trained without an error."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from atomunc_core.arrays import Floats, Ints
from atomunc_store.bundle import Bundle
from atomunc_workflows.labels import LabelledData

# In multiples of the range that holds the central 80% of the labels.
FARTHEST_USUAL_LABEL = 10


def cautions(data: LabelledData, bundle: Bundle, kind: str) -> Iterator[str]:
    """`kind` names the held-out figures in the bundle's provenance."""
    if data.splits is not None and "test" not in data.splits:
        yield "The splits column marks no usable row as test."
    for index, target in enumerate(data.targets):
        values, bounds = data.values[:, index], data.bounds[:, index]
        exact = data.exact[:, index]
        figures = bundle.provenance.metrics[kind].get(target.name, {})
        yield from _far_labels(target.name, values[exact], data.lines[exact])
        yield from _weak_figures(target.name, figures, values[exact].std())
        if np.count_nonzero(bounds) > exact.sum():
            yield (
                f"Most labels of {target.name} are bounds. A prediction beyond them says only that "
                "the value is out of range, not how far."
            )


def _far_labels(name: str, values: Floats, lines: Ints) -> Iterator[str]:
    low, middle, high = np.quantile(values, [0.1, 0.5, 0.9])
    distances = np.abs(values - middle)
    if distances.max() > FARTHEST_USUAL_LABEL * (high - low) > 0:
        row = distances.argmax()
        yield (
            f"Line {lines[row]} has {values[row]:g} for {name}, while most labels run from "
            f"{low:.3g} to {high:.3g}. Blank it if it is no measurement, or use --transform if the "
            "values span orders of magnitude."
        )


def _weak_figures(name: str, figures: Mapping[str, Any], deviation: float) -> Iterator[str]:
    if not figures.get("n"):
        return
    if figures["rmse"] > deviation:
        yield (
            f"The held-out RMSE of {name}, {figures['rmse']:.3g}, is above the {deviation:.3g} of "
            "always answering the mean of its exact values. It needs more rows or more epochs."
        )
    if figures["coverage_90"] is None:
        yield (
            f"Too few rows of {name} were held out for a 90% interval. Add rows, or raise "
            "--ensemble-size towards 10."
        )
