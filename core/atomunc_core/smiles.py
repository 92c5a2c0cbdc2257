"""From a user's text to an RDKit molecule, or to the reason why not."""

import re

from rdkit import Chem, rdBase
from rdkit.Chem import rdqueries

from atomunc_core.errors import StructureError

MAX_CHARACTERS = 4000
MAX_ATOMS = 500
PLAIN_ELEMENTS = ("C", "N", "O", "F", "P", "S", "Cl", "Br", "I")

_WITH_CXSMILES = re.compile(r"(\S+)[ \t]+\|[^|\r\n]*\|")
_NOT_PRINTABLE_ASCII = re.compile(r"[^!-~]")
_PLAIN_BRACKET = rf"\[(?:{'|'.join(PLAIN_ELEMENTS)}|[cnops])@*(?:H\d?)?[-+:\d]*\]"
_PLAIN_TEXT = re.compile(rf"(?:[CNOFPSIcnops\d()=#:/\\.%-]++|(?<=C)l|Br|{_PLAIN_BRACKET})++")
# The featurizer reads none of these, and they cost a twentieth of a parse.
_NEEDED_SANITIZING = (
    Chem.SANITIZE_ALL
    ^ Chem.SANITIZE_SETHYBRIDIZATION
    ^ Chem.SANITIZE_SETCONJUGATION
    ^ Chem.SANITIZE_CLEANUPCHIRALITY
    ^ Chem.SANITIZE_CLEANUPATROPISOMERS
)
_RADICAL = rdqueries.NumRadicalElectronsEqualsQueryAtom(0, negate=True)


def clean(text: str | None) -> tuple[str, bool]:
    """The bare SMILES, and whether a CXSMILES block was cut off it."""
    if text is not None and not isinstance(text, str):
        raise StructureError("invalid_smiles", f"A SMILES is text, not {type(text).__name__}.")
    text = (text or "").strip()
    if not text:
        raise StructureError("empty", "No SMILES was given.")
    if len(text) > MAX_CHARACTERS:
        raise StructureError(
            "too_large",
            f"The SMILES has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.",
        )
    if not _NOT_PRINTABLE_ASCII.search(text):
        return text, False
    if with_block := _WITH_CXSMILES.fullmatch(text):
        text = with_block[1]
    if len(text.split()) > 1:
        raise StructureError(
            "ambiguous_whitespace",
            "The SMILES has whitespace inside it, and only the part before that would be read. "
            "Remove the gap, or any name that follows the structure.",
        )
    if odd := _NOT_PRINTABLE_ASCII.search(text):
        raise StructureError(
            "invalid_smiles",
            f"Character {odd.start() + 1} (U+{ord(odd[0]):04X}) is not printable ASCII. "
            "Retype it: word processors and web pages swap in look-alikes.",
        )
    return text, with_block is not None


def read_smiles(text: str | None) -> Chem.Mol:
    """The molecule that `Chem.MolFromSmiles` gives, once the text has passed every check."""
    smiles, _ = clean(text)
    with rdBase.BlockLogs():
        as_written = _read_unsanitized(smiles)
        if "~" in smiles or any(atom.GetAtomicNum() == 0 for atom in as_written.GetAtoms()):
            raise StructureError(
                "query_structure",
                "A wildcard atom (*) or bond (~) describes a family of structures. "
                "Give one definite molecule.",
            )
        mol = Chem.MolFromSmiles(smiles)
        if mol is None:
            problems = [problem.Message() for problem in Chem.DetectChemistryProblems(as_written)]
            reason = problems[0].strip() if problems else "RDKit cannot sanitize it"
            raise StructureError("invalid_smiles", f"Not a valid structure: {reason}.")
    return mol


def read_plain(smiles: str) -> Chem.Mol | None:
    """A quicker `read_smiles`, with no stereochemistry, for cleaned text.

    None unless the molecule is plain: valid, with common elements and ordinary bonds, and with no
    isotope, radical or hydrogen written as an atom.
    """
    if not _PLAIN_TEXT.fullmatch(smiles):
        return None
    with rdBase.BlockLogs():
        mol = _read_unsanitized(smiles)
        if Chem.SanitizeMol(mol, _NEEDED_SANITIZING, True):
            return None
    # Only an atom in brackets can be a radical.
    return None if "[" in smiles and len(mol.GetAtomsMatchingQuery(_RADICAL)) else mol


def _read_unsanitized(smiles: str) -> Chem.Mol:
    mol = Chem.MolFromSmiles(smiles, False)
    if mol is None:
        raise StructureError("invalid_smiles", f"Not a SMILES: {_syntax_fault(smiles)}.")
    # Counted now because finding the rings of a large cage takes seconds.
    if mol.GetNumAtoms() > MAX_ATOMS:
        raise StructureError(
            "too_large", f"The structure has {mol.GetNumAtoms():,} atoms; the limit is {MAX_ATOMS}."
        )
    return mol


def _syntax_fault(smiles: str) -> str:
    if smiles.startswith("InChI="):
        return "this is an InChI, so convert it first"
    with rdBase.CaptureErrorLog() as log:
        Chem.MolFromSmiles(smiles, False)
    fault = re.search(r"Parse Error: (.+?)(?: while parsing| for input)", log.messages)
    position = re.search(r"around position (\d+)", log.messages)
    reason = fault[1] if fault else "RDKit cannot read it"
    return f"{reason} near character {position[1]}" if position else reason
