"""Rebuild the trainer's pretrained starting point. It reads structures, and no measured value."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize
from safetensors.torch import save_file

from atomunc_core.featurizer import GraphBuilder
from atomunc_core.structures import Structure, identity_key
from atomunc_training.atom_values import atom_values, standardized
from atomunc_training.initial import PRETRAINED_FILE
from atomunc_training.pretraining import pretrain
from benchmarks import data

# ZINC is drug-like; QM9 adds strained rings, and AqSolDB simple compounds and rare elements.
SOURCES = {"zinc": 56_000, "qm9": 6_000, "aqsoldb": None}
TESTED_ON = ("esol", "lipophilicity", "wang")
MEMBERS, EPOCHS = 10, 7
LOGP_WEIGHT, IONIZATION_WEIGHT = 2, 3


def molecules(folder: Path, name: str, count: int | None = None) -> Iterator[Chem.Mol]:
    with rdBase.BlockLogs():
        for smiles in data.sample(folder, name, count).smiles:
            mol = Chem.MolFromSmiles(smiles)
            if mol is not None and mol.GetNumAtoms() == mol.GetNumHeavyAtoms() <= 60:
                yield mol


def main() -> None:
    folder = data.parser(__doc__).parse_args().data
    excluded = {identity_key(mol) for name in TESTED_ON for mol in molecules(folder, name)}
    uncharger, builder, parts = rdMolStandardize.Uncharger(), GraphBuilder(), []
    for name, count in SOURCES.items():
        for number, mol in enumerate(molecules(folder, name, count)):
            # ZINC lists each molecule as it is ionized in water. Most are shown neutral, as
            # chemists write them, and the network is asked which atoms ionize.
            charges = np.array([atom.GetFormalCharge() for atom in mol.GetAtoms()])
            ionized = np.stack([charges > 0, charges < 0], 1) * (1 if name == "zinc" else np.nan)
            if name == "zinc" and number % 10:
                mol = uncharger.uncharge(mol)
                Chem.SanitizeMol(mol)
            if identity_key(mol) not in excluded:
                builder.add(Structure(mol, None, (), plain=False))
                parts.append(np.hstack([atom_values(mol), ionized], dtype=np.float32))

    values = standardized(np.concatenate(parts))
    values[:, 0] *= LOGP_WEIGHT
    values[:, -2:] *= IONIZATION_WEIGHT
    print(f"{len(parts):,} structures, {len(values):,} atoms.", flush=True)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    trunk = pretrain(builder.build(), values, MEMBERS, EPOCHS, lambda line: print(line, flush=True))
    save_file({name: weights.half() for name, weights in trunk.items()}, PRETRAINED_FILE)


if __name__ == "__main__":
    main()
