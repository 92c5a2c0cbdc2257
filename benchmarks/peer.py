"""chemprop 2.3.1 beside atomunc: accuracy and training time on the same split.

    python -m benchmarks.peer --data DIR [--set esol] [--split split_0] [--members 1]

The first run installs chemprop from PyPI into an environment of its own, in benchmarks/runs.
"""

import csv
import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from atomunc_workflows.metrics import COVERAGE, Scores, score
from benchmarks import data
from benchmarks.runs import FOLDER, as_model, paired, trained
from benchmarks.tables import print_table

ENVIRONMENT = FOLDER / "chemprop"
FAST_FEATURIZER = "--use-cuikmolmaker-featurization"


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def chemprop(*arguments: object) -> Cost:
    """On one thread of a CPU."""
    python = ENVIRONMENT / "bin" / "python"
    program = python.with_name("chemprop")
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        packages = ("chemprop==2.3.1", "torch==2.13.0")
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    command = [program, *map(str, arguments), "--accelerator", "cpu", FAST_FEATURIZER]
    started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    with (FOLDER / "chemprop.log").open("w") as log:
        threads = os.environ | {"OMP_NUM_THREADS": "1"}
        subprocess.run(command, env=threads, stdout=log, stderr=log, cwd=FOLDER, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(time.perf_counter() - started, sum(after[:2]) - sum(before[:2]))


def train_peer(folder: Path, name: str, split: str, members: int) -> tuple[list[Path], Cost]:
    """Its default settings, with the mean-variance head. Gives each member's file."""
    output, found = FOLDER / f"chemprop-{name}-{split}-{members}", data.DATA_SETS[name]
    record = output / "cost.json"
    if not record.exists():
        cost = chemprop(
            *("train", "-i", (folder / found.file).resolve(), "-o", output, "-s", "smiles"),
            *("--target-columns", found.target, "--splits-column", split),
            *("-t", "regression-mve", "--ensemble-size", members, "--pytorch-seed", 0),
        )
        record.write_text(json.dumps(cost))
    return sorted(output.glob("model_*/best.pt")), Cost(*json.loads(record.read_text()))


def predict_peer(models: list[Path], smiles: list[str]) -> tuple[np.ndarray, Cost]:
    """The first array holds the means, and the second the mean of the members' variances."""
    source, output = FOLDER / "chemprop-input.csv", FOLDER / "chemprop-output.csv"
    source.write_text("\n".join(["smiles", *smiles]) + "\n")
    flags = ("-i", source, "-o", output, "--uncertainty-method", "mve", "--model-paths", *models)
    cost = chemprop("predict", *flags)
    with output.open() as file:
        rows = [row[1:3] for row in csv.reader(file)][1:]
    return np.array(rows, float).T, cost


def peer_scores(models: list[Path], smiles: list[str], labels: np.ndarray, splits) -> Scores:
    """With one factor on the variance, fitted on the validation rows."""
    (mean, variance), _ = predict_peer(models, smiles)
    variance *= np.mean(((labels - mean) ** 2 / variance)[splits == "val"])
    reach = NormalDist().inv_cdf((1 + COVERAGE) / 2) * np.sqrt(variance)
    columns = np.array([labels, mean, variance, 0 * variance, mean - reach, mean + reach])
    return score(*columns[:, splits == "test"])


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--set", choices=("esol", "lipophilicity"), default="esol")
    parser.add_argument("--split", default="split_0")
    parser.add_argument("--members", type=int, default=1, help="chemprop's; atomunc has 10.")
    arguments = parser.parse_args()
    rows = data.read(arguments.data, arguments.set, arguments.split)
    ours = trained(arguments.set, rows)
    models, cost = train_peer(arguments.data, arguments.set, arguments.split, arguments.members)
    results = {
        "chemprop": (
            len(models),
            cost.cpu_seconds,
            peer_scores(models, rows.smiles, rows.values[:, 0], rows.splits),
        ),
        "atomunc": (
            ours.spec.architecture.members,
            ours.provenance.settings["cpu_seconds"],
            paired(as_model(ours), rows).score(),
        ),
    }
    print_table(
        ("", "Members", "CPU seconds a member", "RMSE", "NLL", "90% coverage"),
        (
            (name, n, f"{cpu / n:.1f}", f"{s.rmse:.3f}", f"{s.nll:.2f}", f"{s.coverage_90:.0%}")
            for name, (n, cpu, s) in results.items()
        ),
    )


if __name__ == "__main__":
    main()
