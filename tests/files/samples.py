"""Small files for the tests to read."""

import gzip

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
