"""Units of concentration, and the transforms that put measurements on a logarithmic scale."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Transform
from atomunc_workflows.labels.data import LabelColumn
from atomunc_workflows.tables.names import fold

PREFIXES = {"": 0, "m": -3, "u": -6, "\N{GREEK SMALL LETTER MU}": -6, "n": -9, "p": -12, "f": -15}
MOLAR_EXPONENTS = {
    f"{prefix}{molar}": exponent
    for prefix, exponent in PREFIXES.items()
    for molar in ("m", "mol/l", "mol l-1", "mol.l-1")
}
# Case matters in a header, where (nm) is a wavelength.
MOLAR_IN_NAME = re.compile(r"[\s_(\[/,]([munpf\u00b5\u03bc]M|[munpf\u00b5\u03bc]?mol/L)[)\]]?\s*$")


def molar_exponent(units: str | None) -> int | None:
    """-9 for nM; None for anything that is not a molar concentration."""
    return MOLAR_EXPONENTS.get(fold(units or ""))


def same_units_key(units: str) -> int | str:
    """Equal for two spellings of one unit, such as uM and µM."""
    exponent = molar_exponent(units)
    return fold(units) if exponent is None else exponent


def units_in_name(name: str) -> str | None:
    """nM for `IC50 (nM)` or `Ki_nM`, but nothing for `logS (mol/L)` or `pKi_nM`."""
    found = MOLAR_IN_NAME.search(name)
    return found[1] if found and not re.match(r"\s*p[A-Z]|.*(?i:log)", name) else None


def transformed_column(name: str, units: str | None, transform: Transform | None) -> LabelColumn:
    if transform is None:
        return LabelColumn(name, units)
    after = "-log10(mol/L)" if transform == "p" else units and f"log10({units})"
    return LabelColumn(name, after, transform, units)


def molar_offsets(
    units: Sequence[str | None], values: NDArray[np.float64], name: str
) -> NDArray[np.int64]:
    """What to add to the log10 of each value to have it in mol/L."""
    exponents = {unit: molar_exponent(unit) for unit in set(units)}
    for value, unit in zip(values, units, strict=True):
        if exponents[unit] is None and not np.isnan(value):
            found = f"has values in {unit!r}" if unit else "has values with no units"
            fix = "Pick other rows with --where" if unit else "Give --units (M, mM, uM, nM or pM)"
            raise InvalidRequest(
                f"--transform p needs a molar concentration, but {name!r} {found}. {fix}, or "
                "use --transform log10."
            )
    return np.array([exponents[unit] or 0 for unit in units])
