"""Do error bars that `calibrate` fits on a few AqSolDB molecules hold on all the others?

python -m benchmarks.recalibration --data DIR
"""

import numpy as np

from atomunc_core.structures import molecule_key
from atomunc_workflows.evaluation.pairing import Pairs
from atomunc_workflows.recalibration import recalibrate
from benchmarks import data
from benchmarks.runs import as_model, paired, trained
from benchmarks.tables import print_table

SIZES = (20, 50, 200)


def figures(pairs: Pairs) -> tuple[float, float, float]:
    scores = pairs.score()
    return scores.coverage_90, float(np.mean(pairs.upper - pairs.lower)), scores.nll


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()
    esol = data.read(arguments.data, "esol")
    parent = trained("esol", esol)
    model = as_model(parent)
    aqsol = data.not_in(data.read(arguments.data, "aqsoldb"), esol)
    molecules = np.unique(list(map(molecule_key, aqsol.smiles)), return_inverse=True)[1]
    before = paired(model, aqsol)

    print(f"{len(aqsol):,} AqSolDB rows are not in ESOL. {arguments.draws} draws of each size.")
    coverage, width, nll = figures(before)
    rows = [("none", f"{coverage:.1%}", "", "", f"{width:.2f}", f"{nll:.2f}")]
    rng = np.random.default_rng(0)
    for size in SIZES:
        draws = []
        for _ in range(arguments.draws):
            order = rng.permutation(len(aqsol))
            first_of_each = np.sort(np.unique(molecules[order], return_index=True)[1])
            drawn = order[first_of_each[:size]]
            (change,) = recalibrate(model, parent, aqsol.take(drawn)).changes
            # The same numbers as predicting with the new bundle, as a test checks, but far quicker.
            rest = before.take(~np.isin(molecules[before.rows], molecules[drawn]))
            draws.append((*figures(change.rescaling.rescale(rest)), figures(change.after)[0]))
        coverage, width, nll, estimate = np.mean(draws, axis=0)
        low, high = np.percentile([draw[0] for draw in draws], [5, 95])
        coverages = f"{coverage:.1%}", f"{low:.0%} to {high:.0%}", f"{estimate:.1%}"
        rows.append((str(size), *coverages, f"{width:.2f}", f"{nll:.2f}"))
    coverages = "90% coverage of the rest", "5th to 95th percentile", "Cross-validated estimate"
    print_table(("Molecules", *coverages, "Mean width", "NLL"), rows)


if __name__ == "__main__":
    main()
