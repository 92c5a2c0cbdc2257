"""Made-up molecules, and measurements whose distance from a model's predictions is known."""

import csv
import hashlib
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from tests.models import random_bundle

_LINKS = ("C", "CO", "CN", "C(C)", "C(F)", "C(O)", "CS", "C(Cl)")


def molecules(count):
    """Up to 4,096, all different: the two unlike ends keep a chain from reading both ways."""
    chains = ["Br" + "".join(links) + "C#N" for links in product(_LINKS, repeat=4)]
    return np.random.default_rng(0).choice(chains, count, replace=False).tolist()


def measure(model, smiles, spread=1.0, seed=0):
    """Labels whose errors are `spread` times as large as the model says."""
    result = model.predict(smiles, atoms=False)
    return np.random.default_rng(seed).normal(result.mean, spread * np.sqrt(result.total_variance))


def write_csv(name, **columns):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        rows = zip(*(np.ravel(cells).tolist() for cells in columns.values()), strict=True)
        csv.writer(file).writerows([list(columns), *rows])


def read_csv(name):
    with Path(name).open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def bundle_with(name="y", **fields):
    """`random_bundle()`, with its one target described otherwise."""
    bundle = random_bundle(targets=(name,))
    targets = (bundle.spec.targets[0].model_copy(update=fields),)
    return replace(bundle, spec=bundle.spec.model_copy(update={"targets": targets}))


def trained_on(name, **settings):
    """`random_bundle()`, claiming to have been trained on that file."""
    bundle = random_bundle()
    claim = {"data_sha256": hashlib.sha256(Path(name).read_bytes()).hexdigest()}
    provenance = bundle.provenance.model_copy(update={**claim, "settings": settings})
    return replace(bundle, provenance=provenance)
