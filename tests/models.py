"""Small models with random weights, made without torch."""

import numpy as np

from atomunc_core.chunks import ChunkReader
from atomunc_core.environments import LEVELS, NEIGHBOURHOOD, Census, hash_environments
from atomunc_core.features import ATOM_LAYOUT
from atomunc_core.intervals import compact_scores
from atomunc_core.model import Model
from atomunc_core.novelty import PRIOR_TERMS
from atomunc_core.parameters import RAW, VARIANCE_LAYERS, network_shapes
from atomunc_core.spec import (
    Architecture,
    Calibration,
    Featurizer,
    ModelIdentity,
    ModelSpec,
    Target,
)
from atomunc_store.bundle import Bundle, Provenance

# What these models count as their training set.
SEEN = (
    *("C", "CC", "CCC", "CC(C)C", "CC(C)(C)C", "CCO", "CO", "CC(C)O", "COC", "CC=O", "CC(C)=O"),
    *("CCN", "CNC", "CN(C)C", "CC(N)=O", "CC#N", "CCCl", "CCF", "CCBr", "CCS", "CSC", "O"),
    *("c1ccccc1", "c1ccccc1O", "c1ccncc1", "c1ccccc1N", "c1ccccc1Cl", "CC(=O)Oc1ccccc1C(=O)O"),
)


def random_bundle(seed=0, targets=("y",), fragments="parent", chiral=False, **architecture):
    rng = np.random.default_rng(seed)
    by_atom = architecture.get("readout") != "molecule"
    network = Architecture(
        **{"members": 4, "width": 16, "depth": 3, "context": by_atom} | architecture
    )
    featurizer = Featurizer(fragments=fragments, chiral=chiral)
    weights = {
        name: rng.normal(0, 0.15, shape).astype(np.float32)
        for name, shape in network_shapes(network, len(targets)).items()
    }
    weights["size_exponent"] += 0.5
    weights |= {RAW + name: weights[name] / 2 for name in VARIANCE_LAYERS}

    (chunk,) = ChunkReader(SEEN, featurizer)
    hashes = hash_environments(chunk.graphs)
    for level in LEVELS:
        weights |= Census.of(hashes[level], chunk.graphs.molecule_of_atom).to_weights(level)
    weights["census.usual_sizes"] = np.array([2.0, 20.0])
    neighbourhoods = len(Census.stored(weights, NEIGHBOURHOOD).counts)
    by_member = (network.members, len(targets))
    weights["baseline.slots"] = rng.normal(0, 0.02, (ATOM_LAYOUT.width, *by_member))
    weights["baseline.neighbourhoods"] = rng.normal(0, 0.02, (neighbourhoods, *by_member))
    weights["baseline.neighbourhoods"][-1] = 0
    weights["disagreement"] = np.full(len(targets), 0.1)
    weights["prior"] = np.full((PRIOR_TERMS, len(targets)), 0.001)
    weights["prior"][-1] = 4

    calibration = Calibration(
        aleatoric_factor=1.5,
        epistemic_factor=2.0,
        scores=compact_scores(np.abs(rng.normal(size=200))),
        typical_aleatoric=0.5,
        typical_epistemic=0.5,
        high_epistemic=5.0,
    )
    described = tuple(
        Target(
            name=name,
            units="log10(mol/L)",
            intercept=-1.0 + column,
            scale=1.0 + column / 2,
            label_min=-20,
            label_max=20,
            calibration=calibration,
        )
        for column, name in enumerate(targets)
    )
    spec = ModelSpec(featurizer=featurizer, architecture=network, targets=described)
    return Bundle(spec, weights, Provenance(rows=len(SEEN), seed=seed))


def load(bundle):
    return Model(bundle.spec, bundle.weights, ModelIdentity("random", 1, "sha256:0"))


def random_model(*arguments, **settings):
    return load(random_bundle(*arguments, **settings))
