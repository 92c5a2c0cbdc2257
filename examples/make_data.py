"""Writes two small files to try atomunc on: measured.csv and pool.csv.

    python examples/make_data.py [FOLDER]

The structures are enumerated here, and the labels are computed, not measured (see measure.py).
measured.csv has no sulfur or bromine and pool.csv does, so a model has something left to learn.
"""

import argparse
import csv
import itertools
import random
from pathlib import Path

from measure import COLUMNS, measure
from rdkit import Chem

# Each core takes two groups. A group's first atom is the one that is attached.
CORES = [
    "c1cc({})ccc1{}",
    "c1ccc({})cc1{}",
    "c1cc({})ncc1{}",
    "c1nc({})ncc1{}",
    "c1cc({})oc1{}",
    "c1cc2cc({})ccc2cc1{}",
    "C1CC({})CCC1{}",
    "C1CC({})OCC1{}",
    "CC({})CC{}",
]
GROUPS = [
    *("C", "CC", "C(C)C", "CCCC", "C3CC3", "c3ccccc3", "F", "Cl", "C(F)(F)F", "C#N"),
    *("O", "OC", "CO", "N", "N(C)C", "N3CCOCC3", "C(C)=O", "C(N)=O", "NC(C)=O", "C(=O)OC"),
    *("C(=O)O", "CC(=O)O", "CCC(=O)O"),
]
NEW_GROUPS = ["Br", "SC", "S(C)(=O)=O", "S(N)(=O)=O", "c3cccs3"]
TRAIN, VAL, TEST, POOL = 320, 40, 40, 1000


def enumerate_structures(groups: list[str]) -> set[str]:
    return {
        Chem.CanonSmiles(core.format(first, second))
        for core, first, second in itertools.product(CORES, groups, GROUPS)
    }


def write_csv(path: Path, header: list[str], rows: list[list[object]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def main() -> None:
    parser = argparse.ArgumentParser(description="Write measured.csv and pool.csv.")
    parser.add_argument("folder", type=Path, nargs="?", default=Path(), help="default: here")
    folder = parser.parse_args().folder
    measured_path, pool_path = folder / "measured.csv", folder / "pool.csv"
    for path in (measured_path, pool_path):
        if path.exists():
            parser.error(f"{path} exists already. Remove it, or name another folder.")

    generator = random.Random(0)
    splits = ["train"] * TRAIN + ["val"] * VAL + ["test"] * TEST
    familiar = generator.sample(sorted(enumerate_structures(GROUPS)), len(splits) + POOL * 3 // 4)
    novel = generator.sample(sorted(enumerate_structures(NEW_GROUPS)), POOL // 4)
    pool = generator.sample(familiar[len(splits) :] + novel, POOL)

    folder.mkdir(parents=True, exist_ok=True)
    write_csv(
        measured_path,
        COLUMNS,
        [
            [f"M{n:04}", smiles, measure(smiles), split]
            for n, (smiles, split) in enumerate(zip(familiar, splits, strict=False), 1)
        ],
    )
    write_csv(pool_path, COLUMNS[:2], [[f"P{n:04}", smiles] for n, smiles in enumerate(pool, 1)])
    print(f"Wrote {measured_path}: {len(splits)} molecules with computed logP plus noise.")
    print(f"Wrote {pool_path}: {POOL} molecules without labels.")


if __name__ == "__main__":
    main()
