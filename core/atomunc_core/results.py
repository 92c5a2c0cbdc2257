"""Predictions as the result objects of the HTTP contract, built a column at a time."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rdkit import Chem

from atomunc_core.errors import InvalidRequest
from atomunc_core.smiles import read_smiles

if TYPE_CHECKING:
    from atomunc_core.predictions import AtomValues, Predictions

Json = dict[str, Any]


def result_objects(
    predictions: "Predictions", ids: Sequence[Any] | None, mapped_smiles: bool
) -> list[Json]:
    if ids is None:
        ids = [None] * len(predictions)
    if len(ids) != len(predictions):
        raise InvalidRequest(f"There are {len(ids)} ids for {len(predictions)} molecules.")
    model = predictions.model
    by_target = [_properties(predictions, target) for target in range(len(predictions.targets))]
    results: list[Json] = []
    for own_id, text, error, warnings, *properties in zip(
        ids, predictions.smiles, predictions.errors, predictions.warnings, *by_target, strict=True
    ):
        if error is not None:
            results.append({"id": own_id, "smiles": _echo(text), "error": error.to_dict()})
            continue
        result = {
            "id": own_id,
            "smiles": text,
            "model": {"name": model.name, "version": model.version, "digest": model.digest},
            "properties": properties,
            "warnings": [warning.to_dict() for warning in warnings],
        }
        if mapped_smiles:
            result["mapped_smiles"] = _with_atom_maps(text)
        results.append(result)
    return results


def _properties(predictions: "Predictions", column: int) -> list[Json]:
    target, offsets = predictions.targets[column], predictions.atom_offsets.tolist()
    name, units, intercept = target.name, target.units, target.intercept
    values = predictions.atom_values
    atoms = None if values is None else _atoms(values, column)
    return [
        {
            "name": name,
            "units": units,
            "mean": mean,
            "intercept": intercept,
            "aleatoric_variance": aleatoric,
            "epistemic_variance": epistemic,
            "total_variance": total,
            "interval": {
                "coverage": predictions.coverage,
                "lower": None if math.isnan(lower) else lower,
                "upper": None if math.isnan(upper) else upper,
            },
            "atoms": None if atoms is None else atoms[first:end],
        }
        for mean, aleatoric, epistemic, total, lower, upper, first, end in zip(
            predictions.mean[:, column].tolist(),
            predictions.aleatoric_variance[:, column].tolist(),
            predictions.epistemic_variance[:, column].tolist(),
            predictions.total_variance[:, column].tolist(),
            predictions.lower[:, column].tolist(),
            predictions.upper[:, column].tolist(),
            offsets[:-1],
            offsets[1:],
            strict=True,
        )
    ]


def _atoms(values: "AtomValues", column: int) -> list[Json]:
    return [
        {
            "index": index,
            "element": element,
            "mean": mean,
            "aleatoric_variance": aleatoric,
            "epistemic_variance": epistemic,
            "aleatoric_share": of_noise,
            "epistemic_share": of_ignorance,
            "training_count": count,
        }
        for index, element, mean, aleatoric, epistemic, of_noise, of_ignorance, count in zip(
            values.index.tolist(),
            values.element.tolist(),
            values.mean[:, column].tolist(),
            values.aleatoric_variance[:, column].tolist(),
            values.epistemic_variance[:, column].tolist(),
            values.aleatoric_share[:, column].tolist(),
            values.epistemic_share[:, column].tolist(),
            values.training_count.tolist(),
            strict=True,
        )
    ]


def _echo(text: object) -> str | None:
    """A refused input as JSON can hold it: no stray surrogate, and no NaN from a data frame."""
    return text.encode(errors="replace").decode() if isinstance(text, str) else None


def _with_atom_maps(text: str | None) -> str:
    mol = read_smiles(text)
    for atom in mol.GetAtoms():
        atom.SetAtomMapNum(atom.GetIdx() + 1)
    return str(Chem.MolToSmiles(mol, canonical=False))
