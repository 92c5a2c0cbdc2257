"""Small files for the tests to read."""

import csv
import gzip
import itertools

import openpyxl
from rdkit import Chem
from rdkit.Chem import rdDepictor

from atomunc_workflows.tables import open_table

ASPIRIN = "CC(=O)Oc1ccccc1C(=O)O"


def save(folder, text, name="data.csv"):
    path = folder / name
    path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
    return path


def save_workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(folder / "data.xlsx")
    return folder / "data.xlsx"


def read(path, **options):
    with open_table(path, **options) as table:
        return table.names, list(table.rows)


def sdf_record(mol, title="", v3000=False, **fields):
    mol = Chem.MolFromSmiles(mol) if isinstance(mol, str) else Chem.Mol(mol)
    rdDepictor.Compute2DCoords(mol)
    mol.SetProp("_Name", title)
    block = Chem.MolToMolBlock(mol, forceV3000=v3000)
    return block + "".join(f"> <{k}>  (1)\n{v}\n\n" for k, v in fields.items()) + "$$$$\n"


def library(rows):
    """CSV text of distinct molecules, of which every 97th cannot be read."""
    links = itertools.product(["C", "O", "N", "C(C)", "C(=O)", "c1ccc(cc1)", "S"], repeat=6)
    smiles = ("C1CC" if row % 97 == 0 else f"C{''.join(next(links))}F" for row in range(rows))
    return "id,smiles\n" + "".join(f"{row:06},{text}\n" for row, text in enumerate(smiles))


def read_csv(path, **dialect):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))
