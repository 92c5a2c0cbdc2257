"""A pretend laboratory: "measures" the molecules in one CSV file and adds them to another.

    python examples/measure.py picks.csv measured.csv

Nothing is really measured. Each label is RDKit's computed (Crippen) logP plus random noise,
with more noise on carboxylic acids, so that there is a noisy group for a model to find.
"""

import argparse
import csv
import random
from pathlib import Path

from rdkit import Chem
from rdkit.Chem import Crippen

COLUMNS = ["id", "smiles", "logP", "split"]
ACID = Chem.MolFromSmarts("C(=O)[OH]")
NOISE, NOISE_ON_ACIDS = 0.1, 0.6


def measure(smiles: str) -> float:
    """The same molecule always gets the same label."""
    mol = Chem.MolFromSmiles(smiles)
    noise = NOISE_ON_ACIDS if mol.HasSubstructMatch(ACID) else NOISE
    return round(random.Random(Chem.MolToSmiles(mol)).gauss(Crippen.MolLogP(mol), noise), 2)


def main() -> None:
    parser = argparse.ArgumentParser(description="Add computed logP labels to a training file.")
    parser.add_argument("picks", type=Path, help="CSV with the columns id and smiles")
    parser.add_argument("measured", type=Path, help="the file that make_data.py wrote")
    arguments = parser.parse_args()

    with arguments.picks.open(encoding="utf-8-sig", newline="") as file:
        picks = list(csv.DictReader(file))
    with arguments.measured.open("r+", encoding="utf-8", newline="") as file:
        known = {row["id"] for row in csv.DictReader(file)}
        new = [pick for pick in picks if pick["id"] not in known]
        csv.writer(file).writerows(
            [pick["id"], pick["smiles"], measure(pick["smiles"]), "train"] for pick in new
        )
    print(f"Added {len(new)} rows to {arguments.measured}.")


if __name__ == "__main__":
    main()
