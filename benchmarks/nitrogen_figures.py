"""Our versions of the paper's figures 6 to 9."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.image import imread
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from atomunc_core.predictions import Predictions

MOST_NITROGENS = 4


def draw_distributions(
    panels: dict[str, tuple[np.ndarray, Predictions]], kind: str, labels: Sequence[str], path: Path
) -> None:
    """Each panel is given every molecule's number of nitrogens, and the predictions."""
    variances = [getattr(found, f"{kind}_variance")[:, 0] for _, found in panels.values()]
    edges = np.geomspace(*np.quantile(np.concatenate(variances), [0.001, 0.999]), 60)
    figure = Figure(figsize=(10, 6), layout="constrained")
    axes = figure.subplots(2, 2, sharex=True).ravel()
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(labels)))
    for axis, (title, (nitrogens, _)), values in zip(axes, panels.items(), variances, strict=True):
        for count, (label, colour) in enumerate(zip(labels, colours, strict=True)):
            group = values[np.minimum(nitrogens, MOST_NITROGENS) == count]
            fractions = np.histogram(group, edges)[0] / len(group)
            axis.stairs(fractions, edges, label=label, color=colour, linewidth=1.6)
        axis.set(title=title, xscale="log")
    axes[0].legend()
    figure.supxlabel(f"{kind.capitalize()} variance, (kcal/mol)²")
    figure.supylabel("Fraction of the group's test molecules")
    figure.savefig(path, dpi=90)


def draw_molecules(rows: dict[str, Predictions], kind: str, path: Path) -> None:
    """Each atom is labelled with its own variance, as in the paper, and shaded by it."""
    columns = len(next(iter(rows.values())))
    figure = Figure(figsize=(11, 9), layout="constrained")
    for strip, (title, found) in zip(figure.subfigures(len(rows)), rows.items(), strict=True):
        strip.suptitle(title, fontweight="bold")
        for molecule, axis in enumerate(strip.subplots(1, columns)):
            values = getattr(found.atoms(molecule), f"{kind}_variance")[:, 0]
            axis.imshow(_picture(found.smiles[molecule], values))
            total = getattr(found, f"{kind}_variance")[molecule, 0]
            axis.set_title(f"Molecule: {_number(total)}", fontsize=10)
            axis.set_axis_off()
    figure.supxlabel(
        f"{kind.capitalize()} variance, (kcal/mol)². Each molecule has its own shading."
    )
    figure.savefig(path, dpi=90)


def _picture(smiles: str, values: np.ndarray) -> np.ndarray:
    mol = Chem.MolFromSmiles(smiles)
    for atom, value in zip(mol.GetAtoms(), values, strict=True):
        atom.SetProp("atomNote", _number(value))
    shades = colormaps["Oranges"](0.55 * values / values.max())
    drawer = rdMolDraw2D.MolDraw2DCairo(520, 360)
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.annotationFontScale, options.padding, options.fixedBondLength = 0.8, 0.1, 60
    colours = dict(enumerate(map(tuple, shades.tolist())))
    drawer.DrawMolecule(mol, list(colours), [], colours)
    drawer.FinishDrawing()
    return imread(io.BytesIO(drawer.GetDrawingText()))


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"
