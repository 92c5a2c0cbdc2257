"""The public data sets, read from a folder. docs/accuracy.md says where each comes from."""

import argparse
import csv
import gzip
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from atomunc_core.structures import molecule_key
from atomunc_workflows.labels import LabelledData, read_labelled


@dataclass(frozen=True)
class DataSet:
    file: str
    target: str
    units: str | None


DATA_SETS = {
    "esol": DataSet("esol.csv", "logS", "log10(mol/L)"),
    "lipophilicity": DataSet("lipophilicity.csv", "logD", None),
    "aqsoldb": DataSet("aqsoldb.csv", "logS", "log10(mol/L)"),
    "wang": DataSet("wang_logd.csv", "logD", None),
    "qm9": DataSet("qm9.csv.gz", "h298_atom", "kcal/mol"),
    "zinc": DataSet("zinc.csv.gz", "logP", None),
}


def parser(description: str | None) -> argparse.ArgumentParser:
    layout = argparse.RawDescriptionHelpFormatter
    arguments = argparse.ArgumentParser(description=description, formatter_class=layout)
    arguments.add_argument("--data", type=Path, required=True, help="The folder of data sets.")
    return arguments


def read(folder: Path, name: str, splits_column: str | None = None) -> LabelledData:
    found = DATA_SETS[name]
    return read_labelled(
        folder / found.file, [found.target], splits_column=splits_column, units=[found.units]
    )


def split_at_random(data: LabelledData) -> LabelledData:
    """8:1:1. Training leaves out any row that repeats a test molecule."""
    tenths = np.random.default_rng(0).permutation(len(data)) % 10
    return replace(data, splits=np.array(["test", "val", *["train"] * 8])[tenths])


def not_in(data: LabelledData, other: LabelledData) -> LabelledData:
    """The rows whose molecule, salt or stereoisomer is absent from the other set."""
    known = set(map(molecule_key, other.smiles))
    return data.take([molecule_key(smiles) not in known for smiles in data.smiles])


def sample(folder: Path, name: str, count: int | None = None, seed: int = 0) -> LabelledData:
    """Rows in a fixed random order. Quick, since no structure is parsed."""
    found = DATA_SETS[name]
    with (gzip.open if found.file.endswith(".gz") else open)(folder / found.file, "rt") as file:
        rows = list(csv.DictReader(file))
    rows = [rows[row] for row in np.random.default_rng(seed).permutation(len(rows))[:count]]
    smiles, values = [row["smiles"] for row in rows], [float(row[found.target]) for row in rows]
    return LabelledData.from_arrays(smiles, values, [found.target], units=[found.units])
