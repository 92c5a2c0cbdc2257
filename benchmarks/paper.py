"""Tables 2 and 3 of Yang & Li 2023, with `--preset paper`.

    python -m benchmarks.paper --data DIR [--full] [--parts esol qm9 nitrogen ...]

Without --full, the ensembles are cut down to run on one core. With it they are as published: 30
members of width 300 on every row, which wants a GPU. A stopped run carries on where it was.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from atomunc_training.options import TrainOptions
from atomunc_workflows.metrics import Scores
from benchmarks import data, nitrogen
from benchmarks.runs import as_model, paired, trained
from benchmarks.tables import print_table

PAPER_BINS = 100


@dataclass(frozen=True)
class Size:
    """None is as published."""

    members: int | None = None
    width: int | None = None
    epochs: int | None = None
    rows: int | None = None


REDUCED = {
    "qm9": Size(members=5, width=100, epochs=60, rows=20_000),
    "zinc": Size(members=5, width=64, epochs=30, rows=4_000),
    "lipophilicity": Size(members=5, width=64, epochs=50),
    "esol": Size(members=10, width=150),
}


@dataclass(frozen=True)
class Result:
    name: str
    readout: str
    before: Scores
    after: Scores


def measure(folder: Path, name: str, size: Size) -> Iterator[Result]:
    if name in ("qm9", "zinc"):
        rows = data.split_at_random(data.sample(folder, name, size.rows))
    else:
        rows = data.read(folder, name, "split_0")
    for readout in ("atom", "molecule"):
        options = TrainOptions(
            preset="paper",
            readout=readout,
            ensemble_size=size.members,
            width=size.width,
            epochs=size.epochs,
        )
        model = as_model(trained(f"paper-{name}", rows, options))
        before, after = (paired(m, rows).score(PAPER_BINS) for m in (model.uncalibrated(), model))
        yield Result(name, readout, before, after)


def print_tables(results: list[Result]) -> None:
    def line(result: Result, *values: float) -> list[str]:
        return [result.name, result.readout, *(f"{value:.3f}" for value in values)]

    calibration, accuracy = [], []
    for result in results:
        before, after = result.before, result.after
        ece = before.ece.aleatoric, after.ece.aleatoric, after.ece_floor.aleatoric
        ence = before.ence.aleatoric, after.ence.aleatoric, after.ence_floor.aleatoric
        calibration.append(line(result, *ece, *ence))
        kinds = after.ece.aleatoric, after.ece.epistemic, after.ence.aleatoric, after.ence.epistemic
        accuracy.append(line(result, after.mae, after.rmse, *kinds))
    stages = [
        f"{name} {stage}" for name in ("ECE", "ENCE") for stage in ("before", "after", "floor")
    ]
    print_table(("Data", "Readout", *stages), calibration)
    by_kind = [f"{name} {kind}" for name in ("ECE", "ENCE") for kind in ("aleatoric", "epistemic")]
    print_table(("Data", "Readout", "MAE", "RMSE", *by_kind), accuracy)


def main() -> None:
    parts = [*REDUCED, "nitrogen"]
    parser = data.parser(__doc__)
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--figures", type=Path, default=Path("docs/images"), help="A folder.")
    arguments = parser.parse_args()
    results = [
        result
        for name, size in REDUCED.items()
        if name in arguments.parts
        for result in measure(arguments.data, name, Size() if arguments.full else size)
    ]
    if results:
        print_tables(results)
    if "nitrogen" in arguments.parts:
        nitrogen.run(arguments.data, arguments.figures, arguments.full)


if __name__ == "__main__":
    main()
