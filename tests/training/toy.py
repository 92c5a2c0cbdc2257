"""A small data set whose labels are computed, so that the truth is known."""

import itertools
from functools import cache

import numpy as np
from rdkit import Chem
from rdkit.Chem import Crippen

from atomunc_training.options import TrainOptions
from atomunc_training.train import train
from atomunc_workflows.labels import LabelledData

CORES = ("c1cc({})ccc1{}", "C1CC({})CCC1{}", "c1cc({})oc1{}", "CC({})CC{}", "C1CC({})OC1{}")
GROUPS = ("C", "CC", "CCCC", "F", "Cl", "O", "OC", "C(=O)O", "N", "C#N", "C(N)=O")


@cache
def structures():
    texts = {
        Chem.CanonSmiles(c.format(a, b)) for c, a, b in itertools.product(CORES, GROUPS, GROUPS)
    }
    return np.random.default_rng(0).permutation(sorted(texts)).tolist()


def logp(smiles):
    return np.array([Crippen.MolLogP(Chem.MolFromSmiles(text)) for text in smiles])


def toy(rows=100, noise=0.1, **columns):
    smiles = structures()[:rows]
    values = logp(smiles) + np.random.default_rng(1).normal(0, noise, rows)
    return LabelledData.from_arrays(smiles, values, ["logP"], **columns)


def quickly(data, **options):
    return train(data, TrainOptions(**{"ensemble_size": 3, "epochs": 2, "device": "cpu"} | options))


def same_weights(one, other):
    return one.weights.keys() == other.weights.keys() and all(
        np.array_equal(array, other.weights[name]) for name, array in one.weights.items()
    )
