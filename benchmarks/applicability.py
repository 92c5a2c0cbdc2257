"""Do the warnings and the epistemic shares point at what a model does not know?

    python -m benchmarks.applicability --data DIR

It uses the models of `benchmarks.accuracy`, and trains them if that has not run.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import atomunc
from atomunc_core.model import Model
from benchmarks import data
from benchmarks.accuracy import RANDOM_SPLITS, on_split
from benchmarks.runs import as_model, trained
from benchmarks.tables import print_table

WARNINGS = ("unseen_environment", "high_uncertainty")


def warned_rows(folder: Path, name: str) -> Iterator[list[str]]:
    errors, codes = [], []
    for column in RANDOM_SPLITS:
        model, rows = on_split(folder, name, column)
        test = rows.take(rows.splits == "test")
        result = model.predict(test.smiles, atoms=False)
        errors += (result.mean - test.values)[:, 0].tolist()
        codes += [{warning.code for warning in row} for row in result.warnings]
    squares = np.square(errors)
    for code in WARNINGS:
        flagged = np.array([code in row for row in codes])
        rmse = (f"{np.sqrt(squares[some].mean()):.2f}" for some in (flagged, ~flagged))
        yield [name, f"`{code}`", f"{flagged.mean():.1%} ({flagged.sum()})", *rmse]


def unseen_elements(model: Model, smiles: list[str]) -> list[str]:
    result, hits = model.predict(smiles), []
    for row, warnings in enumerate(result.warnings):
        atoms = result.atoms(row)
        for warning in warnings:
            # Where every atom is unseen, the largest share could be nowhere else.
            if warning.code == "unseen_element" and len(warning.atoms) < len(atoms.index):
                hits.append(atoms.index[atoms.epistemic_share.argmax()] in warning.atoms)
    return [f"{len(hits):,}", f"{np.mean(hits):.1%}"]


def main() -> None:
    folder = data.parser(__doc__).parse_args().data
    print_table(
        ("Random test rows", "Warning", "Fires on", "RMSE with", "RMSE without"),
        (row for name in ("esol", "lipophilicity") for row in warned_rows(folder, name)),
    )
    models = {
        "ESOL": as_model(trained("esol", data.read(folder, "esol"))),
        "`logd`": atomunc.load("logd@1"),
        "`enthalpy`": atomunc.load("enthalpy@1"),
    }
    smiles = data.read(folder, "aqsoldb").smiles
    print_table(
        ("Model", "AqSolDB molecules with an element it never saw", "Largest share on it"),
        ([name, *unseen_elements(model, smiles)] for name, model in models.items()),
    )


if __name__ == "__main__":
    main()
