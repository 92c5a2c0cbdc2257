"""The paper's two experiments on QM9: noise added to nitrogen, and nitrogen left out."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from rdkit import Chem

from atomunc_core.predictions import Predictions
from atomunc_training.options import TrainOptions
from atomunc_workflows.labels import LabelledData
from benchmarks import data
from benchmarks.nitrogen_figures import MOST_NITROGENS, draw_distributions, draw_molecules
from benchmarks.runs import as_model, trained
from benchmarks.tables import print_table

# Pretraining would have seen nitrogen.
REDUCED = {
    "paper": (20_000, TrainOptions(preset="paper", ensemble_size=5, width=100, epochs=60)),
    "default": (20_000, TrainOptions(ensemble_size=5, pretrained=False)),
}
FULL = {
    "paper": (None, TrainOptions(preset="paper")),
    "default": (None, TrainOptions(pretrained=False)),
}
# The changed model, the variance that should show it, and the numbers of the paper's figures.
EXPERIMENTS = (("noisy", "aleatoric", 6, 7), ("ignorant", "epistemic", 8, 9))
SHOWN = ("CC(C)C(N)=O", "CCOCC#N", "OCc1ccncc1", "CN1CCC(=O)NC1")


@dataclass(frozen=True)
class Outcome:
    nitrogens: np.ndarray
    test: Predictions
    shown: Predictions


def nitrogen_counts(rows: LabelledData) -> np.ndarray:
    nitrogen = Chem.MolFromSmarts("[#7]")
    return np.array([len(Chem.MolFromSmiles(s).GetSubstructMatches(nitrogen)) for s in rows.smiles])


def outcomes(folder: Path, count: int | None, options: TrainOptions) -> dict[str, Outcome]:
    rows = data.split_at_random(data.sample(folder, "qm9", count))
    nitrogens, is_test = nitrogen_counts(rows), rows.splits == "test"
    noise = np.random.default_rng(0).normal(0, np.sqrt(nitrogens))
    changed = {
        "base": rows,
        "noisy": replace(rows, values=rows.values + noise[:, None]),
        "ignorant": rows.take(is_test | (nitrogens == 0)),
    }
    test = rows.take(is_test).smiles
    models = {
        name: as_model(trained(f"{options.preset}-qm9", its_rows, options))
        for name, its_rows in changed.items()
    }
    return {
        name: Outcome(nitrogens[is_test], model.predict(test), model.predict(SHOWN))
        for name, model in models.items()
    }


def pointing_at_nitrogen(outcome: Outcome, kind: str) -> list[str]:
    """Among molecules with nitrogen: by the atoms' own variances, by their shares, by chance."""
    hits = []
    for molecule in outcome.nitrogens.nonzero()[0]:
        atoms = outcome.test.atoms(molecule)
        is_nitrogen = atoms.element == "N"
        largest = (getattr(atoms, f"{kind}_{field}").argmax() for field in ("variance", "share"))
        hits.append([*(is_nitrogen[atom] for atom in largest), is_nitrogen.mean()])
    return [f"{fraction:.1%}" for fraction in np.mean(hits, axis=0)]


def medians(outcome: Outcome, kind: str) -> list[str]:
    variances = getattr(outcome.test, f"{kind}_variance")[:, 0]
    groups = np.minimum(outcome.nitrogens, MOST_NITROGENS)
    return [f"{np.median(variances[groups == n]):,.2f}" for n in range(MOST_NITROGENS + 1)]


def run(folder: Path, figures: Path, full: bool) -> None:
    sizes = FULL if full else REDUCED
    found = {preset: outcomes(folder, *size) for preset, size in sizes.items()}
    counts = [*(f"{n} N" for n in range(MOST_NITROGENS)), f"{MOST_NITROGENS}+ N"]
    figures.mkdir(parents=True, exist_ok=True)
    for changed, kind, distributions, molecules in EXPERIMENTS:
        compared = {
            f"{preset} preset, {name} model": by_name[name]
            for preset, by_name in found.items()
            for name in ("base", changed)
        }
        print_table(
            (f"Median {kind} variance", *counts, "N by variance", "N by share", "Chance"),
            ([t, *medians(o, kind), *pointing_at_nitrogen(o, kind)] for t, o in compared.items()),
        )
        tested = {title: (one.nitrogens, one.test) for title, one in compared.items()}
        draw_distributions(tested, kind, counts, figures / f"figure-{distributions}.png")
        shown = {title: one.shown for title, one in compared.items()}
        draw_molecules(shown, kind, figures / f"figure-{molecules}.png")
