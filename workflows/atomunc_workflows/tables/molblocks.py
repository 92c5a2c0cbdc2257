"""Between SMILES, which models score, and the connection tables of SDF records."""

import re

from rdkit import Chem, rdBase

from atomunc_core.errors import StructureError
from atomunc_core.smiles import MAX_ATOMS, read_smiles

PLACE = "place_in_record"
END_OF_TABLE = re.compile(r"^M +END", re.MULTILINE)
POLYMER_GROUPS = ("SRU", "COP", "MON", "MER", "CRO", "GRA", "MOD", "ANY")


def molblock_to_smiles(record: str) -> tuple[str, list[int]]:
    """The SMILES, and for each atom that RDKit reads from it, that atom's place in the record."""
    with rdBase.BlockLogs():
        drawn = _read(record)
        _refuse_shorthand(drawn, record)
        mol, places = _without_hydrogens(drawn, list(range(drawn.GetNumAtoms())))
        smiles = Chem.MolToSmiles(mol, canonical=False)
        written = re.findall(r"\d+", mol.GetProp("_smilesAtomOutputOrder")) if smiles else []
        places = [places[int(index)] for index in written]
        if mol.GetNumHeavyAtoms() < mol.GetNumAtoms():
            # Reading the SMILES may drop a hydrogen that only the drawing gave a reason to keep.
            keeping = Chem.SmilesParserParams()
            keeping.removeHs = False
            if (reread := Chem.MolFromSmiles(smiles, keeping)) is not None:
                _, places = _without_hydrogens(reread, places)
    return smiles, places


def smiles_to_molblock(smiles: str, title: str) -> tuple[str, int]:
    """A drawing in the SMILES's atom order and its atom count; no atoms if it is unreadable."""
    try:
        mol = read_smiles(smiles)
    except StructureError:
        mol = Chem.Mol()
    mol.SetProp("_Name", title)
    with rdBase.BlockLogs():
        return Chem.MolToMolBlock(mol), mol.GetNumAtoms()


def count_atoms(record: str) -> int:
    with rdBase.BlockLogs():
        return int(_read_unsanitized(record).GetNumAtoms())


def _read(record: str) -> Chem.Mol:
    if len(END_OF_TABLE.findall(record)) > 1:
        raise StructureError(
            "invalid_smiles", "The record holds several molecules. End each with a line of $$$$."
        )
    # Sanitizing a big ring system takes seconds, so long records are counted first.
    if record.count("\n") > MAX_ATOMS:
        raw = _read_unsanitized(record)
        if raw.GetNumHeavyAtoms() > MAX_ATOMS:
            raise StructureError("too_large", f"The record has more than {MAX_ATOMS} heavy atoms.")
    mol = Chem.MolFromMolBlock(record, removeHs=False, strictParsing=False)
    if mol is None:
        problems = Chem.DetectChemistryProblems(_read_unsanitized(record))
        cause = problems[0].Message() if problems else "RDKit rejects it"
        raise StructureError("invalid_smiles", f"The record is not a valid molecule: {cause}.")
    return mol


def _read_unsanitized(record: str) -> Chem.Mol:
    mol = Chem.MolFromMolBlock(record, sanitize=False, removeHs=False, strictParsing=False)
    if mol is None:
        raise StructureError(
            "invalid_smiles", "The record's connection table is damaged or cut short."
        )
    return mol


def _refuse_shorthand(mol: Chem.Mol, record: str) -> None:
    """A SMILES would show a polymer as its monomer, and a carbon labelled OMe as a methyl."""
    if any(group.GetProp("TYPE") in POLYMER_GROUPS for group in Chem.GetMolSubstanceGroups(mol)):
        raise StructureError(
            "query_structure", "The record has polymer brackets. Give one definite molecule."
        )
    for atom in mol.GetAtoms() if "\nA  " in record else ():
        label = atom.GetProp("molFileAlias").strip() if atom.HasProp("molFileAlias") else ""
        if label and not re.fullmatch(rf"(H\d?)?{re.escape(atom.GetSymbol())}[-+H\d]*", label):
            raise StructureError(
                "query_structure",
                f"Atom {atom.GetIdx() + 1} is only labelled {label[:80]!r}. Expand that label in "
                "the drawing program, and save again.",
            )


def _without_hydrogens(mol: Chem.Mol, places: list[int]) -> tuple[Chem.Mol, list[int]]:
    if mol.GetNumHeavyAtoms() == mol.GetNumAtoms():
        return mol, places
    for atom, place in zip(mol.GetAtoms(), places, strict=True):
        atom.SetIntProp(PLACE, place)
    heavy = Chem.RemoveHs(mol)
    return heavy, [atom.GetIntProp(PLACE) for atom in heavy.GetAtoms()]
