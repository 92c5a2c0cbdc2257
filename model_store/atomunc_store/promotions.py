"""Entries of a name's promotion log. The last one alone says what is promoted."""

from datetime import UTC, datetime
from typing import Literal

from pydantic import Field

from atomunc_core.spec import Record

# The entry number that stands for a name's state before any promotion.
START = 0


class Promotion(Record):
    action: Literal["promote", "rollback"]
    # None is back at the start, which for a built-in name follows the installed release.
    version: int | None
    # The entry whose state a rollback brings back; None if there is nothing earlier.
    previous: int | None
    at: datetime = Field(default_factory=lambda: datetime.now(UTC).replace(microsecond=0))
