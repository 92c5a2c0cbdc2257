"""Which rows a model learns from, and whether they are enough."""

from dataclasses import dataclass, replace

import numpy as np

from atomunc_core.arrays import Mask
from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Featurizer
from atomunc_training.molecules import Molecules, read_molecules, scaffolds
from atomunc_training.options import Split
from atomunc_training.splits import cross_fit, hold_out
from atomunc_workflows.labels import LabelledData

FEWEST_MOLECULES = 20
FEWEST_EXACT = 10
TEST_FRACTION, VALIDATION_FRACTION = 1 / 10, 1 / 9


@dataclass(frozen=True, slots=True, eq=False)
class Rows:
    training: LabelledData
    molecules: Molecules  # of the training rows
    test: LabelledData
    # Rows outside the test set that hold a test molecule, or a stereoisomer of one.
    twins_left_out: int


def divide_rows(
    data: LabelledData, featurizer: Featurizer, split: Split | None, rng: np.random.Generator
) -> Rows:
    if split and data.splits is not None:
        raise InvalidRequest("Give either --splits-column or --split, not both.")
    _check_enough(len(data))
    molecules = read_molecules(data, featurizer)
    if split:
        groups = scaffolds(molecules.keys) if split == "scaffold" else molecules.identities
        is_test = hold_out(groups, TEST_FRACTION, rng)
        if not is_test.any():
            raise InvalidRequest(
                f"--split {split} finds nothing to hold out: every group that must stay together "
                "is over a tenth of the rows. Use --splits-column, or no split."
            )
    else:
        is_test = np.zeros(len(data), np.bool_) if data.splits is None else data.splits == "test"
    kept = np.flatnonzero(~np.isin(molecules.identities, molecules.identities[is_test]))
    _check_enough(len(np.unique(molecules.identities[kept])))
    test = replace(data.take(is_test), splits=None)
    rows = Rows(data.take(kept), molecules.take(kept), test, len(data) - len(kept) - len(test))
    _check_labels(rows)
    return rows


def keep_from_members(rows: Rows, members: int, validate: bool, rng: np.random.Generator) -> Mask:
    """Shape (rows, members). With `validate`, all members go without the same rows."""
    identities, splits = rows.molecules.identities, rows.training.splits
    if not validate:
        return cross_fit(identities, rows.training.exact, members, rng)
    if splits is not None and (splits == "val").any():
        held = np.isin(identities, identities[splits == "val"])
    else:
        held = hold_out(identities, VALIDATION_FRACTION, rng)
    for target, exact in zip(rows.training.targets, rows.training.exact.T, strict=True):
        if not (exact[held].any() and exact[~held].any()):
            raise InvalidRequest(
                f"--preset paper needs exact values of {target.name} among both the train and the "
                "val rows. Mark some of each with --splits-column, or use the default preset."
            )
    return held[:, None].repeat(members, axis=1)


def _check_enough(molecules: int) -> None:
    if molecules < FEWEST_MOLECULES:
        raise InvalidRequest(
            f"Too few rows to train on: at least {FEWEST_MOLECULES} different molecules are "
            f"needed outside any test set, and there are at most {molecules}."
        )


def _check_labels(rows: Rows) -> None:
    data = rows.training
    for target, values, exact in zip(data.targets, data.values.T, data.exact.T, strict=True):
        count = len(np.unique(rows.molecules.identities[exact]))
        if count < FEWEST_EXACT:
            raise InvalidRequest(
                f"Too few rows to train on: {target.name} has an exact value for {count} training "
                f"molecules, and error bars need {FEWEST_EXACT}. Add values, or leave it out."
            )
        with np.errstate(over="ignore", invalid="ignore"):
            spread, size = values[exact].std(), np.abs(values[exact]).max()
            if not np.isfinite(np.nanstd(values) ** 4):
                raise InvalidRequest(
                    f"{target.name} has values as large as {np.nanmax(np.abs(values)):g}. Correct "
                    "them, or use --transform if they span orders of magnitude."
                )
        if spread <= 1e-12 * size:
            raise InvalidRequest(
                f"{target.name} is constant: every exact training value is {values[exact][0]:g}, "
                "so there is nothing to learn. Check --target-columns."
            )
