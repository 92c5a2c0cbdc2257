"""Element symbols, by atomic number."""

import numpy as np
from rdkit import Chem

from atomunc_core.features import ELEMENT

SYMBOLS = np.array(
    [Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(ELEMENT.values)], object
)
