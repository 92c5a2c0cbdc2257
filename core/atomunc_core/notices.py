"""Warnings and per-molecule errors, as results report them."""

from dataclasses import dataclass
from typing import Any

ERROR_CODES = ("empty", "too_large", "ambiguous_whitespace", "invalid_smiles", "query_structure")
WARNING_CODES = (
    "multiple_fragments",
    "net_charge",
    "isotope",
    "radical",
    "metal",
    "cxsmiles_ignored",
    "no_heavy_atoms",
    "large_molecule",
    "unseen_element",
    "unseen_environment",
    "high_uncertainty",
    "outside_label_range",
    "coverage_unsupported",
)


@dataclass(frozen=True, slots=True)
class Notice:
    """`code` is stable, for programs; `atoms` are indices into the molecule as it was sent."""

    code: str
    message: str
    atoms: tuple[int, ...] | None = None

    def to_dict(self) -> dict[str, Any]:
        if self.atoms is None:
            return {"code": self.code, "message": self.message}
        return {"code": self.code, "message": self.message, "atoms": list(self.atoms)}
