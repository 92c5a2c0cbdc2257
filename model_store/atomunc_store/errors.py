"""What can go wrong between a model's name and its weights."""

from atomunc_core.errors import AtomuncError


class ModelNotFound(AtomuncError):
    code = "model_not_found"


class DamagedBundle(AtomuncError):
    """A stored file fails its checksum, or the model no longer gives its recorded answers."""

    code = "unavailable"


class UnsupportedFormat(AtomuncError):
    """A stored file is intact, but was written by a newer release."""

    code = "unavailable"


class StoreUnavailable(AtomuncError):
    code = "unavailable"
