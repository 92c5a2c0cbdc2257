"""Which part of a molecule is scored, and what a user should be told about it."""

from dataclasses import dataclass

from rdkit import Chem, rdBase
from rdkit.Chem.MolStandardize import rdMolStandardize

from atomunc_core.notices import Notice
from atomunc_core.smiles import clean, read_plain, read_smiles
from atomunc_core.spec import Fragments

LARGE_HEAVY_ATOMS = 100
_NON_METALS = frozenset(
    "H He B C N O F Ne Si P S Cl Ar As Se Br Kr Te I Xe At Rn".split()  # noqa: SIM905
)


@dataclass(slots=True, eq=False)
class Structure:
    """What a model scores. `input_indices` is None where that is every atom, in order."""

    mol: Chem.Mol
    input_indices: tuple[int, ...] | None
    warnings: tuple[Notice, ...]
    # Whether `read_plain` took it, so that the featurizer's whole-molecule calls are safe.
    plain: bool


def parse(text: str | None, fragments: Fragments = "parent", stereo: bool = False) -> Structure:
    """Raises StructureError. Stereochemistry is perceived for certain only if asked for."""
    smiles, had_cxsmiles = clean(text)
    plain = None if stereo else read_plain(smiles)
    mol = read_smiles(smiles) if plain is None else plain

    warnings = [] if plain is not None else _unusual_atom_warnings(mol)
    if had_cxsmiles:
        warnings.append(Notice("cxsmiles_ignored", "The CXSMILES block was cut off and ignored."))
    if charge := Chem.GetFormalCharge(mol):
        warnings.append(Notice("net_charge", f"The structure has a net charge of {charge:+d}."))
    if len(smiles) > LARGE_HEAVY_ATOMS and (heavy := mol.GetNumHeavyAtoms()) > LARGE_HEAVY_ATOMS:
        message = f"The structure has {heavy} heavy atoms, far more than a typical small molecule."
        warnings.append(Notice("large_molecule", message))

    indices = None
    if "." in smiles and (count := len(Chem.GetMolFrags(mol))) > 1:
        scored = "all were scored together"
        if fragments == "parent":
            mol, indices = _parent(mol)
            scored = f"only the parent, {Chem.MolToSmiles(mol)}, was scored"
        warnings.append(Notice("multiple_fragments", f"Of {count} fragments, {scored}."))
    return Structure(mol, indices, tuple(warnings), plain is not None)


def identity_key(mol: Chem.Mol) -> str:
    """The same text for every spelling, stereoisomer and isotopic form of a molecule."""
    with rdBase.BlockLogs():
        bare = Chem.RemoveAllHs(mol, sanitize=False)
    return str(Chem.MolToSmiles(without_atom_maps(bare), isomericSmiles=False))


def molecule_key(smiles: str, fragments: Fragments = "parent") -> str:
    """When two rows are one molecule to a model: as `identity_key`, of the part that is scored."""
    return identity_key(parse(smiles, fragments).mol)


def without_atom_maps(mol: Chem.Mol) -> Chem.Mol:
    copy = Chem.Mol(mol)
    for index in range(copy.GetNumAtoms()):
        copy.GetAtomWithIdx(index).SetAtomMapNum(0)
    return copy


def _parent(mol: Chem.Mol) -> tuple[Chem.Mol, tuple[int, ...]]:
    """The largest organic fragment, neutralized, with its atoms' indices in `mol`."""
    indices: list[tuple[int, ...]] = []
    with rdBase.BlockLogs():
        pieces = Chem.GetMolFrags(without_atom_maps(mol), True, fragsMolAtomMapping=indices)
        neutral = [_neutralized(piece) for piece in pieces]

    def size(piece: Chem.Mol) -> tuple[bool, int, str, str]:
        organic = any(atom.GetAtomicNum() == 6 for atom in piece.GetAtoms())
        # The canonical texts settle ties, so the order of writing cannot.
        return organic, piece.GetNumHeavyAtoms(), identity_key(piece), Chem.MolToSmiles(piece)

    largest = max(range(len(neutral)), key=lambda i: size(neutral[i]))
    return neutral[largest], tuple(indices[largest])


def _neutralized(piece: Chem.Mol) -> Chem.Mol:
    """An ion with no neutral form, such as hexafluorophosphate, stays as it is."""
    neutral = rdMolStandardize.Uncharger().uncharge(piece)
    return piece if Chem.SanitizeMol(neutral, catchErrors=True) else neutral


def _unusual_atom_warnings(mol: Chem.Mol) -> list[Notice]:
    atoms = list(mol.GetAtoms())
    findings = {
        "isotope": ("an isotope label", [a for a in atoms if a.GetIsotope()]),
        "radical": (
            "an unpaired electron (check the hydrogens of bracketed atoms)",
            [a for a in atoms if a.GetNumRadicalElectrons()],
        ),
        "metal": ("a metal", [a for a in atoms if a.GetSymbol() not in _NON_METALS]),
    }
    warnings = [
        Notice(code, f"The structure has {what}.", tuple(atom.GetIdx() for atom in found))
        for code, (what, found) in findings.items()
        if found
    ]
    if mol.GetNumHeavyAtoms() == 0:
        warnings.append(Notice("no_heavy_atoms", "The structure has nothing but hydrogen."))
    return warnings
