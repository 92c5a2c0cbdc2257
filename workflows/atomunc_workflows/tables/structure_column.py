"""Telling which column holds the structures, from its name and from what is in it."""

import re
from collections.abc import Sequence

from rdkit import Chem, rdBase

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.names import find_column, fold_name, listing

Grid = Sequence[Sequence[str]]

# Made only of what a SMILES is made of, which does not make it a valid one.
SMILES_SHAPE = re.compile(r"(?:\[[^\s\]]+\]|Br|Cl|[BCNOPSFIbcnops0-9*()=#$%:/\\.~<>-]){1,4000}")
STRUCTURE_NAMES = ("smi", "smile", "structure", "canonical smiles", "isomeric smiles")


def name_rank(name: str) -> int:
    """2 for `smiles` itself, 1 for a name that suggests structures, else 0."""
    folded = fold_name(name)
    if folded == "smiles":
        return 2
    return int("smiles" in folded or folded in STRUCTURE_NAMES)


def is_structure(cell: str) -> bool:
    smiles = cell.strip().split(" |")[0]
    # Asking RDKit about every number would take seconds in a table of descriptors.
    if smiles[:1] in "-0123456789" or not SMILES_SHAPE.fullmatch(smiles):
        return False
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(smiles, sanitize=False) is not None


def filled_cells(rows: Grid, column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column].strip()]


def mostly_structures(cells: Sequence[str]) -> bool:
    return bool(cells) and 2 * sum(map(is_structure, cells)) >= len(cells)


def choose_structure_column(names: Sequence[str], sample: Grid, wanted: str | None) -> int:
    if wanted is not None:
        return find_column(names, wanted, "-s")
    found = candidate_columns(names, sample)
    if len(found) == 1:
        return found[0]
    if found:
        raise InvalidRequest(
            f"Several columns could hold the structures: {listing(names[i] for i in found)}. "
            "Choose one with -s."
        )
    raise InvalidRequest(
        f"No column holds SMILES. If one of these does, name it with -s: {listing(names)}."
    )


def candidate_columns(names: Sequence[str], sample: Grid) -> list[int]:
    ranks = [name_rank(name) for name in names]
    cells = [filled_cells(sample, column) for column in range(len(names))]
    holding = [column for column in range(len(names)) if mostly_structures(cells[column])]
    return (
        [i for i, rank in enumerate(ranks) if rank == 2 or (rank == 1 and i in holding)]
        # Codes such as B, F and NO parse too, so a column with no telling name needs more.
        or [i for i in holding if any(len(cell.strip()) > 2 for cell in cells[i])]
        or [i for i, rank in enumerate(ranks) if rank == 1]
    )
