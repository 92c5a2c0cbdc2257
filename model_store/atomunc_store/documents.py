"""The store's JSON files. Each carries a format number and its own checksum."""

import hashlib
import json
from typing import Any, TypeVar
from uuid import uuid4

import orjson
from pydantic import ValidationError

from atomunc_core.spec import Record
from atomunc_store.errors import DamagedBundle, UnsupportedFormat

FORMAT = 1
RESTORE = "Restore the file from a backup, or promote another version."

R = TypeVar("R", bound=Record)


def checksum(content: bytes) -> str:
    return f"sha256:{hashlib.sha256(content).hexdigest()}"


def checksum_of_values(values: dict[str, Any]) -> str:
    """Blind to layout, so that a checkout which changes line ends damages nothing."""
    return checksum(json.dumps(values, sort_keys=True, separators=(",", ":")).encode())


def encode(record: Record) -> bytes:
    # Free-form metrics may hold NumPy numbers and NaN; this pass makes them plain numbers and null.
    plain = orjson.loads(orjson.dumps(record.model_dump(), option=orjson.OPT_SERIALIZE_NUMPY))
    # The nonce lets a writer tell its own file from another's with the same values.
    values = {"format": FORMAT, **plain, "nonce": uuid4().hex}
    return orjson.dumps(
        {**values, "checksum": checksum_of_values(values)},
        option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE,
    )


def decode(content: bytes | None, kind: type[R], subject: str, key: str) -> R:
    """`subject` and `key` say, in a refusal, what was wanted and which file is at fault."""
    if content is None:
        raise DamagedBundle(f"{subject} is damaged: {key} is missing. {RESTORE}")
    try:
        values = orjson.loads(content)
    except orjson.JSONDecodeError:
        values = None
    if not isinstance(values, dict) or not isinstance(values.get("format"), int):
        raise DamagedBundle(f"{subject} is damaged: {key} is not readable. {RESTORE}")
    if values["format"] > FORMAT:
        raise UnsupportedFormat(
            f"{subject} uses store format {values['format']}, but this release reads up to "
            f"{FORMAT}. Upgrade atomunc, or use an older version of the model."
        )
    if values.pop("checksum", None) != checksum_of_values(values):
        raise DamagedBundle(f"{subject} is damaged: {key} fails its checksum. {RESTORE}")
    values = {name: value for name, value in values.items() if name not in ("format", "nonce")}
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise UnsupportedFormat(
            f"{subject} is intact, but this release does not understand its {field}. "
            "Upgrade atomunc, or use an older version of the model."
        ) from None
