"""Model names and references. A name becomes a path in the store, so its alphabet is narrow."""

import re

from atomunc_core.errors import InvalidRequest
from atomunc_store.errors import ModelNotFound

NAME = re.compile(r"[A-Za-z0-9](?:[A-Za-z0-9_.-]{0,62}[A-Za-z0-9])?")
_REFERENCE = re.compile(rf"({NAME.pattern})(?:@([0-9]{{1,18}}))?")


def check_name(name: str) -> None:
    if not NAME.fullmatch(name):
        raise InvalidRequest(
            f"{name[:80]!r} cannot be a model's name. Use up to 64 ASCII letters, digits, "
            "'_', '-' and '.', starting and ending with a letter or digit."
        )


def parse_reference(reference: str) -> tuple[str, int | None]:
    """Split NAME or NAME@3 into the name and the version, if one is given."""
    match = _REFERENCE.fullmatch(reference)
    if match is None:
        raise ModelNotFound(
            f"{reference[:80]!r} does not name a model. Write NAME for its promoted version, "
            "or NAME@3 for version 3."
        )
    name, version = match.groups()
    return name, None if version is None else int(version)
