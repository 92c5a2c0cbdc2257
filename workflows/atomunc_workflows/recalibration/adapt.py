"""A new bundle with the same weights, whose error bars fit the given measurements."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from atomunc_core.errors import InvalidRequest
from atomunc_core.model import Model
from atomunc_core.spec import Target
from atomunc_core.structures import molecule_key
from atomunc_store.bundle import Bundle, Provenance
from atomunc_workflows.evaluation.pairing import Pairs, held_out, pair
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.labels.data import EXACT
from atomunc_workflows.recalibration.rescaling import (
    Rescaling,
    cross_validate,
    fit_rescaling,
    likely_coverage,
)

FEWEST_MOLECULES = 20
# No measurement agrees with a model to a hundredth of its error bar.
SMALLEST_FACTOR = 1e-4


@dataclass(frozen=True, slots=True, eq=False)
class TargetChange:
    """`before` and `after` hold the rows with exact labels; `after` is cross-validated."""

    target: Target
    rescaling: Rescaling
    molecules: int
    before: Pairs
    after: Pairs

    def to_dict(self) -> dict[str, Any]:
        return {
            "variance_factor": self.rescaling.factor,
            "molecules": self.molecules,
            "mean_error": float(self.before.errors.mean()),
            "likely_coverage_90": list(likely_coverage(self.molecules)),
            "before": self.before.score().to_dict(),
            "after": self.after.score().to_dict(),
        }


@dataclass(frozen=True, slots=True, eq=False)
class Recalibration:
    """`unchanged` names the targets that had too few measurements, and keep their error bars."""

    bundle: Bundle
    changes: tuple[TargetChange, ...]
    unchanged: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {
            "parent": self.bundle.provenance.parent,
            "targets": {change.target.name: change.to_dict() for change in self.changes},
            "unchanged": list(self.unchanged),
        }


def recalibrate(model: Model, parent: Bundle, data: LabelledData) -> Recalibration:
    """Adapt `parent`, which `model` was loaded from, to the `test` rows or else to every row."""
    data = held_out(data)
    changes, counts = {}, {}
    for target, pairs in pair(model, data).items():
        molecules = _number_molecules(model, [data.smiles[row] for row in pairs.rows])
        counts[target.name] = count = len(set(molecules[pairs.bounds == EXACT]))
        if count >= FEWEST_MOLECULES:
            after = cross_validate(pairs, molecules).exact()
            changes[target.name] = TargetChange(target, _fit(pairs), count, pairs.exact(), after)
    if not changes:
        found = ", ".join(f"{count} for {name}" for name, count in counts.items())
        raise InvalidRequest(
            f"Calibration needs exact values for at least {FEWEST_MOLECULES} different molecules, "
            f"and found {found}. Measure more: about 50 is a good start."
        )

    targets = tuple(
        target.model_copy(
            update={"calibration": changes[target.name].rescaling.applied_to(target.calibration)}
        )
        if target.name in changes
        else target
        for target in parent.spec.targets
    )
    bundle = Bundle(
        parent.spec.model_copy(update={"targets": targets}),
        parent.weights,
        _provenance(model, parent.provenance, data, changes),
    )
    unchanged = tuple(target.name for target in targets if target.name not in changes)
    return Recalibration(bundle, tuple(changes.values()), unchanged)


def _fit(pairs: Pairs) -> Rescaling:
    rescaling = fit_rescaling(pairs)
    if rescaling.factor < SMALLEST_FACTOR:
        raise InvalidRequest(
            "The values are all but equal to the model's own predictions, which would leave it no "
            "error bars. Give the column of measurements with --target-columns."
        )
    return rescaling


def _number_molecules(model: Model, smiles: list[str]) -> NDArray[np.intp]:
    """The same number for replicates, so that they count once and share a fold."""
    keys = [molecule_key(text, model.spec.featurizer.fragments) for text in smiles]
    return np.unique(keys, return_inverse=True)[1]


def _provenance(
    model: Model, parent: Provenance, data: LabelledData, changes: dict[str, TargetChange]
) -> Provenance:
    factors = {name: change.rescaling.factor for name, change in changes.items()}
    card = (
        f"Recalibrated from {model.identity} on {len(data):,} rows. The means are the same, but "
        "the error bars now describe molecules and measurements like those rows."
    )
    if parent.card:
        card += f" What follows is the card of {model.identity}.\n\n{parent.card}"
    # The weights still come from the parent's data, so its hash, rows and seed stay.
    record = {"data_sha256": data.sha256, "rows": len(data), "variance_factors": factors}
    figures = {name: change.after.score().to_dict() for name, change in changes.items()}
    return parent.model_copy(
        update={
            "settings": {**parent.settings, "recalibration": record},
            "metrics": {"recalibration": figures},
            "card": card,
            "parent": str(model.identity),
        }
    )
