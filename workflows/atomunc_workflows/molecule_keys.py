"""When two rows count as one molecule to a model."""

from atomunc_core.model import Model
from atomunc_core.structures import identity_key, parse


def molecule_key(model: Model, smiles: str) -> str:
    """Shared by spellings and stereoisomers, and by salts if the model scores the parent alone."""
    return identity_key(parse(smiles, model.spec.featurizer.fragments).mol)
