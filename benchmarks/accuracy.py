"""Accuracy and calibration of the default training, with bootstrap intervals.

    python -m benchmarks.accuracy --data DIR [--parts esol lipophilicity qm9 ...]

Models are kept in benchmarks/runs, so a stopped run carries on. All parts take about two hours.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from rdkit import Chem

import atomunc
from atomunc_core.model import Model
from atomunc_workflows.evaluation.pairing import Pairs
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.labels.data import BELOW
from benchmarks import data
from benchmarks.runs import as_model, paired, trained
from benchmarks.tables import print_table

RANDOM_SPLITS = ("split_0", "split_1", "split_2")
RESAMPLES = 500
HEADER = ("Test rows", "n", "RMSE", "MAE", "NLL", "NLL gain", "ECE", "ECE floor", "90% coverage")


def figures(splits: list[Pairs]) -> list[float]:
    """The errors and NLL are means over the splits; ECE and coverage pool their rows."""
    each, pooled = [pairs.score() for pairs in splits], Pairs.joined(splits).score()
    means = np.mean([(s.rmse, s.mae, s.nll, s.nll_constant_variance - s.nll) for s in each], axis=0)
    return [*means, pooled.ece.total, 100 * pooled.coverage_90]


def row(title: str, *splits: Pairs) -> list[str]:
    rng = np.random.default_rng(0)
    resampled = [
        figures([pairs.take(rng.integers(len(pairs), size=len(pairs))) for pairs in splits])
        for _ in range(RESAMPLES)
    ]
    ends = np.percentile(resampled, [2.5, 97.5], axis=0)
    cells = [
        f"{value:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
        for value, low, high, digits in zip(
            figures(list(splits)), *ends, (3, 3, 3, 3, 3, 1), strict=True
        )
    ]
    pooled = Pairs.joined(splits).score()
    return [title, f"{pooled.n:,}", *cells[:-1], f"{pooled.ece_floor.total:.3f}", cells[-1]]


def on_split(folder: Path, name: str, column: str) -> tuple[Model, LabelledData]:
    rows = data.read(folder, name, column)
    return as_model(trained(name, rows)), rows


def measured_set(folder: Path, name: str, title: str) -> Iterator[list[str]]:
    yield row(f"{title}, random", *(paired(*on_split(folder, name, c)) for c in RANDOM_SPLITS))
    yield row(f"{title}, by scaffold", paired(*on_split(folder, name, "split_scaffold")))


def esol(folder: Path) -> Iterator[list[str]]:
    yield from measured_set(folder, "esol", "ESOL")
    every_row, others = data.read(folder, "esol"), data.read(folder, "aqsoldb")
    organic = Chem.MolFromSmarts("[#6]")
    others = others.take(
        ["." not in s and Chem.MolFromSmiles(s).HasSubstructMatch(organic) for s in others.smiles]
    )
    others = data.not_in(others, every_row)
    # The even rows served as validation rows, for settings that decide coverage on new chemistry.
    odd_rows = others.take(np.arange(len(others)) % 2 == 1)
    pairs = paired(as_model(trained("esol", every_row)), odd_rows)
    yield row("ESOL model, AqSolDB's other organics", pairs)


def lipophilicity(folder: Path) -> Iterator[list[str]]:
    yield from measured_set(folder, "lipophilicity", "Lipophilicity")


def qm9(folder: Path) -> Iterator[list[str]]:
    rows = data.split_at_random(data.read(folder, "qm9"))
    yield row("QM9 enthalpy, random", paired(as_model(trained("qm9", rows)), rows))


def other_laboratories(folder: Path) -> Iterator[list[str]]:
    yield row("Built-in `logd`, Wang", paired(atomunc.load("logd@1"), data.read(folder, "wang")))


def bounds(folder: Path) -> Iterator[list[str]]:
    """The lowest quarter of the training labels is known only to lie below the quartile."""
    results: dict[str, list[Pairs]] = {}
    for column in RANDOM_SPLITS:
        rows = data.read(folder, "esol", column)
        training = rows.splits != "test"
        limit = np.quantile(rows.values[training], 0.25)
        hidden = training & (rows.values[:, 0] < limit)
        as_values = replace(rows, values=np.where(hidden[:, None], limit, rows.values))
        as_bounds = replace(as_values, bounds=(BELOW * hidden[:, None]).astype(np.int8))
        ways = {"as bounds": as_bounds, "as values": as_values, "dropped": rows.take(~hidden)}
        for way, changed in ways.items():
            results.setdefault(way, []).append(paired(as_model(trained("bounds", changed)), rows))
    for way, splits in results.items():
        yield row(f"ESOL, lowest quarter {way}", *splits)


PARTS: dict[str, Callable[[Path], Iterator[list[str]]]] = {
    part.__name__: part for part in (esol, lipophilicity, qm9, other_laboratories, bounds)
}


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    print_table(HEADER, (line for part in arguments.parts for line in PARTS[part](arguments.data)))


if __name__ == "__main__":
    main()
