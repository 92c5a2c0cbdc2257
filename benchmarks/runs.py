"""Trained models, kept so that a stopped benchmark carries on. Delete FOLDER to start afresh."""

import hashlib
import sys
import time
from dataclasses import replace
from pathlib import Path

from atomunc_core.model import Model
from atomunc_core.spec import ModelIdentity
from atomunc_store.bundle import Bundle
from atomunc_store.store import ModelStore
from atomunc_training.options import TrainOptions
from atomunc_training.train import train
from atomunc_workflows.evaluation import evaluate
from atomunc_workflows.evaluation.pairing import Pairs
from atomunc_workflows.labels import LabelledData

FOLDER = Path(__file__).parent / "runs"
DEFAULTS = TrainOptions()


def trained(name: str, data: LabelledData, options: TrainOptions = DEFAULTS) -> Bundle:
    """The CPU time is in the settings of the bundle's provenance."""
    splits = b"" if data.splits is None else data.splits.tobytes()
    inputs = repr((data.smiles, options)).encode() + data.values.tobytes() + data.bounds.tobytes()
    name = f"{name}-{hashlib.sha256(inputs + splits).hexdigest()[:8]}"
    store = ModelStore(FOLDER / "store")
    if name not in store.names():
        print(f"Training {name} on {len(data):,} rows.", file=sys.stderr, flush=True)
        started = time.process_time()
        bundle = train(data, options)
        settings = bundle.provenance.settings | {"cpu_seconds": time.process_time() - started}
        provenance = bundle.provenance.model_copy(update={"settings": settings})
        store.publish(name, replace(bundle, provenance=provenance))
    return store.read(name)


def as_model(bundle: Bundle) -> Model:
    return Model(bundle.spec, bundle.weights, ModelIdentity("benchmark", 1, ""))


def paired(model: Model, rows: LabelledData) -> Pairs:
    (result,) = evaluate(model, rows).targets.values()
    return result.pairs
