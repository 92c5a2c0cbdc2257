"""Retrain the built-in models, and publish each as a new version inside the package.

python -m rebuild.built_in --data DIR [--models solubility logd enthalpy]
"""

from dataclasses import replace
from pathlib import Path

from atomunc_store.bundle import Provenance
from atomunc_store.store import BUILT_IN_FOLDER, ModelStore
from atomunc_training.options import TrainOptions
from benchmarks import data
from benchmarks.runs import trained

CARDS = Path(__file__).parent / "cards"
MODELS = {
    "solubility": ("aqsoldb", TrainOptions(fragments="whole")),
    "logd": ("lipophilicity", TrainOptions()),
    "enthalpy": ("qm9", TrainOptions()),
}


def card(name: str, provenance: Provenance) -> str:
    metrics = provenance.metrics
    (figures,) = metrics.get("test", metrics["out_of_fold"]).values()
    return (CARDS / f"{name}.md").read_text().format(rows=provenance.rows, **figures)


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    arguments = parser.parse_args()
    for name in arguments.models:
        data_set, options = MODELS[name]
        rows = data.read(arguments.data, data_set)
        # QM9 can spare a test set, and its model then serves the accuracy benchmark too.
        bundle = trained(
            data_set, data.split_at_random(rows) if data_set == "qm9" else rows, options
        )
        provenance = bundle.provenance.model_copy(update={"card": card(name, bundle.provenance)})
        store = ModelStore(BUILT_IN_FOLDER)
        print("Published", store.publish(name, replace(bundle, provenance=provenance)))


if __name__ == "__main__":
    main()
