"""Do error bars that `calibrate` fits on a few AqSolDB molecules hold on all the others?

    python -m benchmarks.recalibration --data DIR [--model esol --store STORE]

The model is trained on all of esol.csv, unless one that has seen nothing else is named.
"""

import argparse
from pathlib import Path

import numpy as np

from atomunc_core.model import Model
from atomunc_core.spec import ModelIdentity
from atomunc_store.bundle import Bundle
from atomunc_store.store import ModelStore
from atomunc_workflows.evaluation import evaluate
from atomunc_workflows.evaluation.pairing import Pairs
from atomunc_workflows.labels import LabelledData, read_labelled
from atomunc_workflows.molecule_keys import molecule_key
from atomunc_workflows.recalibration import recalibrate

SIZES = (20, 50, 200)


def as_model(bundle: Bundle) -> Model:
    return Model(bundle.spec, bundle.weights, ModelIdentity("esol", 1, ""))


def trained_on(data: LabelledData) -> Bundle:
    from atomunc_training.options import TrainOptions
    from atomunc_training.train import train

    return train(data, TrainOptions())


def figures(pairs: Pairs) -> tuple[float, float, float]:
    scores = pairs.score()
    return scores.coverage_90, float(np.mean(pairs.upper - pairs.lower)), scores.nll


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of public data sets")
    parser.add_argument("--model", help="a model trained on esol.csv alone")
    parser.add_argument("--store")
    parser.add_argument("--draws", type=int, default=200)
    arguments = parser.parse_args()

    esol = read_labelled(arguments.data / "esol.csv", ["logS"])
    parent = ModelStore(arguments.store).read(arguments.model) if arguments.model else None
    parent = parent or trained_on(esol)
    model = as_model(parent)

    aqsol = read_labelled(arguments.data / "aqsoldb.csv", ["logS"])
    keys = np.array([molecule_key(model, smiles) for smiles in aqsol.smiles])
    new = ~np.isin(keys, [molecule_key(model, smiles) for smiles in esol.smiles])
    aqsol, molecules = aqsol.take(new), np.unique(keys[new], return_inverse=True)[1]
    (before,) = (result.pairs for result in evaluate(model, aqsol).targets.values())

    print(f"{len(aqsol):,} AqSolDB rows are not in ESOL. {arguments.draws} draws of each size.")
    print("| Molecules | 90% coverage of the rest | 5th to 95th percentile of draws ", end="")
    print("| Cross-validated estimate | Mean width | NLL |\n" + "| --- " * 6 + "|")
    print("| none | {:.1%} | | | {:.2f} | {:.2f} |".format(*figures(before)))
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
        print(f"| {size} | {coverage:.1%} | {low:.0%} to {high:.0%} | {estimate:.1%} ", end="")
        print(f"| {width:.2f} | {nll:.2f} |")


if __name__ == "__main__":
    main()
