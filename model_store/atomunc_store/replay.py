"""Reference inputs, whose answers are recorded on export and must come out again on load.

Checksums show that the files are unchanged. This shows that RDKit, the featurizer and the
back end still make the same thing of them.
"""

from typing import TYPE_CHECKING

import numpy as np

from atomunc_core.spec import Record

if TYPE_CHECKING:
    from atomunc_core.model import Model

REFERENCE_SMILES = (
    "CC(=O)Oc1ccccc1C(=O)O",
    "Cn1cnc2c1c(=O)[nH]c(=O)n2C",  # aromaticity that toolkits disagree on
    "CCC(=O)[O-].[Na+]",  # a salt
    "C[N+](C)(C)Cc1ccc([N+](=O)[O-])s1",
    "C[C@H](N)C(=O)N[C@H](C)/C=C/Cl",
    "N#CC12CC(C1)C2S(=O)(=O)C(F)(F)F",
    "O",  # no bonds
)
# In units of the target's scale: above float32 noise between back ends, far below any error bar.
TOLERANCE = 1e-3


class Reference(Record):
    """One input's answers, with a value for each target."""

    smiles: str
    mean: tuple[float, ...]
    aleatoric_std: tuple[float, ...]
    epistemic_std: tuple[float, ...]
    # For each atom. These rest on RDKit's hashes, which can change without moving the mean.
    training_counts: tuple[int, ...]


def record(model: "Model", smiles: tuple[str, ...] = REFERENCE_SMILES) -> list[Reference | None]:
    """The model's answers now; None where it refuses an input or gives no finite number."""
    result = model.predict(list(smiles))
    numbers = np.stack(
        [result.mean, np.sqrt(result.aleatoric_variance), np.sqrt(result.epistemic_variance)], 1
    )
    references: list[Reference | None] = []
    for row, text in enumerate(smiles):
        if not np.isfinite(numbers[row]).all():
            references.append(None)
            continue
        mean, aleatoric, epistemic = numbers[row].tolist()
        atoms = result.atoms(row)
        references.append(
            Reference(
                smiles=text,
                mean=mean,
                aleatoric_std=aleatoric,
                epistemic_std=epistemic,
                training_counts=() if atoms is None else tuple(atoms.training_count.tolist()),
            )
        )
    return references


def first_difference(model: "Model", references: tuple[Reference, ...]) -> str | None:
    """How the model departs from the recorded answers, in words; None if it does not."""
    answers = record(model, tuple(reference.smiles for reference in references))
    # Inputs go by number, since these words reach logs, which hold no structures.
    for number, (then, now) in enumerate(zip(references, answers, strict=True), start=1):
        if now is None:
            return f"reference input {number} gets no answer"
        for field in ("mean", "aleatoric_std", "epistemic_std"):
            pairs = zip(model.spec.targets, getattr(then, field), getattr(now, field), strict=True)
            for target, old, new in pairs:
                if abs(new - old) > TOLERANCE * (target.scale + abs(old) / 10):
                    return (
                        f"the {field} of {target.name} for reference input {number} "
                        f"was {old:.6g} and is now {new:.6g}"
                    )
        if now.training_counts != then.training_counts:
            return f"the atom environments of reference input {number} have changed"
    return None
