"""Matching column names as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from atomunc_core.errors import InvalidRequest

MOST_LISTED = 50


def fold(text: str) -> str:
    """The text without differences of case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def fold_name(name: str) -> str:
    return fold(re.sub(r"[_-]", " ", name))


def find_column(names: Sequence[str], wanted: str, flag: str) -> int:
    """The one column called `wanted`: spelled exactly so or, failing that, nearly."""
    for spell in (str.strip, fold, lambda name: fold_name(name).replace(" ", "")):
        found = [index for index, name in enumerate(names) if spell(name) == spell(wanted)]
        if len(found) == 1:
            return found[0]
        if found:
            places = " and ".join(str(index + 1) for index in found)
            raise InvalidRequest(f"Columns {places} are each called {wanted!r}. Rename one.")
    raise InvalidRequest(f"There is no column {wanted!r}. Set {flag} to one of: {listing(names)}.")


def unique_names(names: Sequence[str]) -> list[str]:
    """Names for formats that cannot hold a blank or repeated one."""
    taken = set(names)
    unique: list[str] = []
    for place, name in enumerate(names, start=1):
        if not name.strip() or name in unique:
            name = f"{name.strip() or 'column'}_{place}"
            while name in taken:
                name += "_"
            taken.add(name)
        unique.append(name)
    return unique


def listing(texts: Iterable[str]) -> str:
    quoted = [repr(text[:80]) for text in texts if text.strip()]
    rest = f" and {len(quoted) - MOST_LISTED} more" if len(quoted) > MOST_LISTED else ""
    return ", ".join(quoted[:MOST_LISTED]) + rest
