"""A simulated campaign: does `select` teach a model faster than chance, or than top variance?

    python -m benchmarks.campaign --data DIR [--set qm9|lipophilicity]

A model starts from a few scaffolds. Each round, a strategy picks from the pool, the picks' labels
are revealed, and the model is trained afresh and scored on test molecules that no strategy sees.
Every round is saved under --work, so a stopped run carries on where it was.
"""

import json
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from atomunc_core.model import Model
from atomunc_core.structures import molecule_key
from atomunc_training.options import TrainOptions
from atomunc_training.train import train
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.selection import select
from atomunc_workflows.tables import Table
from benchmarks import data
from benchmarks.runs import FOLDER, as_model
from benchmarks.tables import print_table

SETS = ("qm9", "lipophilicity")
SMALLEST_SERIES = 10


@dataclass(frozen=True)
class Design:
    """`molecules` are drawn from the set, and shared out between test, start and pool."""

    set: str = "qm9"
    molecules: int = 5000
    test: int = 1000
    start: int = 100
    batch: int = 100
    rounds: int = 5
    members: int = 4
    epochs: int = 30


class Campaign:
    """One seed's molecules. `test`, `start` and `pool` index them, and share none."""

    def __init__(self, folder: Path, design: Design, seed: int) -> None:
        self.design, self.seed = design, seed
        self.smiles, self.labels = draw_molecules(folder, design, seed)
        self.test = list(range(design.test))
        rest = range(design.test, len(self.smiles))
        self.start = narrow_start({row: self.smiles[row] for row in rest}, design.start, seed)
        self.pool = sorted(set(rest) - set(self.start))

    @cached_property
    def first_model(self) -> Model:
        return self.fit([])

    def fit(self, picked: list[int]) -> Model:
        rows, design = self.start + picked, self.design
        known = LabelledData.from_arrays(self.structures(rows), self.labels[rows], ["y"])
        options = TrainOptions(ensemble_size=design.members, epochs=design.epochs, seed=self.seed)
        return as_model(train(known, options))

    def rmse(self, model: Model) -> float:
        predicted = model.predict(self.structures(self.test), atoms=False).mean[:, 0]
        return float(np.sqrt(np.mean((predicted - self.labels[self.test]) ** 2)))

    def structures(self, rows: list[int]) -> list[str]:
        return [self.smiles[row] for row in rows]


def draw_molecules(folder: Path, design: Design, seed: int) -> tuple[list[str], np.ndarray]:
    """In random order, with one row for each molecule, so that no test molecule is in the pool."""
    rows, drawn = data.sample(folder, design.set, seed=seed), {}
    for row in zip(rows.smiles, rows.values[:, 0], strict=True):
        drawn.setdefault(molecule_key(row[0]), row)
        if len(drawn) == design.molecules:
            break
    smiles, labels = zip(*drawn.values(), strict=True)
    return list(smiles), np.array(labels)


def narrow_start(molecules: dict[int, str], count: int, seed: int) -> list[int]:
    """Whole series of one Bemis-Murcko scaffold each, in random order, until there are enough."""
    by_scaffold = defaultdict(list)
    for row, smiles in molecules.items():
        by_scaffold[MurckoScaffoldSmiles(smiles)].append(row)
    series = [rows for key, rows in by_scaffold.items() if key and len(rows) >= SMALLEST_SERIES]
    random.Random(seed).shuffle(series)
    return [row for rows in series for row in rows][:count]


def by_select(model: Model, pool: list[str], count: int) -> list[int]:
    return [pick.row.line - 1 for pick in select(model, Table.from_smiles(pool).rows, count).picks]


def by_variance(model: Model, pool: list[str], count: int) -> list[int]:
    variance = model.predict(pool, atoms=False).epistemic_variance[:, 0]
    return np.argsort(-variance)[:count].tolist()


def at_random(model: Model, pool: list[str], count: int) -> list[int]:
    # The pool is already shuffled.
    return list(range(count))


Strategy = Callable[[Model, list[str], int], list[int]]
STRATEGIES = {"select": by_select, "top variance": by_variance, "random": at_random}


def learning_curve(campaign: Campaign, strategy: Strategy, record: Path) -> list[float]:
    """The test RMSE at the start, and after each round."""
    design = campaign.design
    state = json.loads(record.read_text()) if record.exists() else {"picked": [], "rmse": []}
    picked, curve = state["picked"], state["rmse"]
    while len(curve) <= design.rounds:
        model = campaign.fit(picked) if picked else campaign.first_model
        curve.append(campaign.rmse(model))
        print(f"{record.stem}: {len(picked)} measured, RMSE {curve[-1]:.4g}", file=sys.stderr)
        if len(curve) <= design.rounds:
            left = sorted(set(campaign.pool) - set(picked))
            picked += [left[i] for i in strategy(model, campaign.structures(left), design.batch)]
        partial = record.with_suffix(".partial")
        partial.write_text(json.dumps(state))
        partial.replace(record)
    return curve


def rounds_to_reach(curve: np.ndarray, goal: float) -> float:
    """Where the curve, joined by straight lines, comes down to the goal for good; else NaN."""
    above = np.flatnonzero(curve > goal)
    if not len(above):
        return 0.0
    last = above[-1]
    if last == len(curve) - 1:
        return np.nan
    return last + (curve[last] - goal) / (curve[last] - curve[last + 1])


def print_curves(design: Design, curves: dict[str, np.ndarray]) -> None:
    """`curves` holds an array of shape (seeds, rounds + 1) for each strategy."""

    def saving(curve: np.ndarray, by_chance: np.ndarray) -> str:
        rounds = rounds_to_reach(curve, by_chance[-1])
        return "not reached" if np.isnan(rounds) else f"{1 - rounds / design.rounds:.0%}"

    counts = [str(design.batch * done) for done in range(design.rounds + 1)]
    rows = []
    for name, runs in curves.items():
        means = [f"{value:#.3g}" for value in runs.mean(axis=0)]
        last = ", ".join(f"{value:#.3g}" for value in runs[:, -1])
        saved = saving(runs.mean(axis=0), curves["random"].mean(axis=0))
        by_seed = ", ".join(map(saving, runs, curves["random"]))
        rows.append([name, *means, last, *(("", "") if name == "random" else (saved, by_seed))])
    print(design)
    print_table(("RMSE after", *counts, "Last, by seed", "Measurements saved", "By seed"), rows)


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--work", type=Path, default=FOLDER / "campaign")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    for name, default in asdict(Design()).items():
        choices = list(SETS) if name == "set" else None
        parser.add_argument(f"--{name}", type=type(default), default=default, choices=choices)
    arguments = parser.parse_args()
    design = Design(**{name: getattr(arguments, name) for name in asdict(Design())})

    work = arguments.work / "-".join(map(str, asdict(design).values()))
    work.mkdir(parents=True, exist_ok=True)
    curves = defaultdict(list)
    for seed in arguments.seeds:
        campaign = Campaign(arguments.data, design, seed)
        for name, strategy in STRATEGIES.items():
            curves[name].append(learning_curve(campaign, strategy, work / f"{name} {seed}.json"))
    print_curves(design, {name: np.array(runs) for name, runs in curves.items()})


if __name__ == "__main__":
    main()
