"""The structure's bonds and labels, drawn by RDKit, and where each atom lies."""

from dataclasses import dataclass

LONGEST_BOND = 34  # pixels; without a limit, ethanol would fill the frame


@dataclass(frozen=True, slots=True)
class Skeleton:
    """`paths` are SVG elements. `positions` and `symbols` follow the molecule's atom order."""

    paths: str
    positions: list[tuple[float, float]]
    symbols: list[str]
    bond_length: float


def draw_skeleton(smiles: str, width: int, height: int) -> Skeleton:
    # Imported here so that the server's front process can name ColourBy without loading RDKit.
    from rdkit.Chem import rdDepictor
    from rdkit.Chem.Draw import rdMolDraw2D
    from rdkit.Geometry import Point2D

    from atomunc_core.smiles import read_smiles

    mol = read_smiles(smiles)
    # Templates give bridged rings, such as morphine's, the shapes that chemists know.
    rdDepictor.Compute2DCoords(mol, useRingTemplates=True)
    # Hydrogens added to show a stereocentre would look like atoms that were left unscored.
    prepared = rdMolDraw2D.PrepareMolForDrawing(mol, addChiralHs=False)
    drawer = rdMolDraw2D.MolDraw2DSVG(width, height)
    options = drawer.drawOptions()
    options.useBWAtomPalette()  # colour is kept for the values
    options.clearBackground = False
    options.prepareMolsBeforeDrawing = False
    options.fixedBondLength = LONGEST_BOND / 1.5  # RDKit lays bonds out 1.5 units long
    options.padding = 0.09
    options.bondLineWidth = 1.5
    drawer.DrawMolecule(prepared)
    drawer.FinishDrawing()

    text = drawer.GetDrawingText()
    points = [drawer.GetDrawCoords(index) for index in range(mol.GetNumAtoms())]
    origin, one_bond = (drawer.GetDrawCoords(Point2D(x, 0)) for x in (0, 1.5))
    return Skeleton(
        paths=text.partition("<!-- END OF HEADER -->")[2].rpartition("</svg>")[0],
        positions=[(point.x, point.y) for point in points],
        symbols=[atom.GetSymbol() for atom in mol.GetAtoms()],
        bond_length=one_bond.x - origin.x,
    )
