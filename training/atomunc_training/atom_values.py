"""Values that RDKit computes for each atom: free labels for pretraining."""

import numpy as np
from rdkit import Chem
from rdkit.Chem import EState, rdMolDescriptors, rdPartialCharges

from atomunc_core.arrays import Singles

# The first atom of each match is marked. Roughly, what ionizes near pH 7 and what binds water.
_GROUPS = tuple(
    Chem.MolFromSmarts(pattern)
    for pattern in (
        "[NX3;!$(N-[!#6]);!$(N-[#6;!X4])]",  # an aliphatic amine
        "[NX2;$(N=C-[NX3]);!$(N-[!#6]);!$(N-C=O)]",  # an amidine or guanidine
        "[nX2;$(n1c([NX3])cccc1),$(n1ccc([NX3])cc1),$(n1c[nX3]cc1)]",  # a basic ring nitrogen
        "[OX2H,OX1-;$(O-[C,S,P]=O)]",  # an oxyacid
        "[#7;H1,-;$(N(C=O)S(=O)=O),$(n1nnnc1),$(n1nncn1),$(N1C(=O)SCC1=O)]",  # an acidic NH
        "[OX2H;$(Oc)]",
        "[#7,#8;!H0]",
        "[$([#8]),$([nX2]),$([NX1]),$([NX2])]",
        "[NX3;$(N-[C,S]=O)]",
        "[#7,#8;!H0;$(*~*~*~[OX1,nX2]),$(*~*~*~*~[OX1,nX2])]",  # can bond to itself
        "[!D1;$(*-!@[!D1])]",  # at a bond that turns
        "[^2]",
        "[a]",
        "[R]",
    )
)
# How many of the columns are amounts. The rest are 0 or 1.
AMOUNTS = 8


def atom_values(mol: Chem.Mol) -> Singles:
    """Shape (atoms, values), with NaN where RDKit has no parameters for an element."""
    rdPartialCharges.ComputeGasteigerCharges(mol)
    atoms = list(mol.GetAtoms())
    # Crippen's method gives the hydrogens values of their own, which go to their atoms here.
    with_hydrogens = Chem.AddHs(mol)
    crippen = np.array(rdMolDescriptors._CalcCrippenContribs(with_hydrogens))
    holders = np.arange(len(atoms)).repeat([atom.GetTotalNumHs() for atom in atoms])
    np.add.at(crippen, holders, crippen[len(atoms) :].copy())

    values = np.zeros((len(atoms), AMOUNTS + len(_GROUPS)), np.float32)
    values[:, :AMOUNTS] = np.transpose(
        [
            *crippen[: len(atoms)].T,
            rdMolDescriptors._CalcTPSAContribs(mol, includeSandP=True),
            list(rdMolDescriptors._CalcLabuteASAContribs(mol)[0]),
            EState.EStateIndices(mol),
            [atom.GetDoubleProp("_GasteigerCharge") for atom in atoms],
            [atom.GetDoubleProp("_GasteigerHCharge") for atom in atoms],
            [atom.GetMass() ** 0.5 for atom in atoms],
        ]
    )
    for column, group in enumerate(_GROUPS, start=AMOUNTS):
        values[[match[0] for match in mol.GetSubstructMatches(group)], column] = 1
    return values


def standardized(values: Singles) -> Singles:
    """Centred and scaled, with the wild amounts of exotic atoms clipped."""
    values = np.where(np.isfinite(values), values, np.nan)
    amounts = values[:, :AMOUNTS]
    np.clip(amounts, *np.nanpercentile(amounts, [0.05, 99.95], axis=0), out=amounts)
    spread = np.nanstd(values, axis=0)
    # Left to its own small spread, a rare group would swamp the rest.
    spread[AMOUNTS:] = 2 * np.maximum(spread[AMOUNTS:], 0.15)
    result: Singles = (values - np.nanmean(values, axis=0)) / spread
    return result
