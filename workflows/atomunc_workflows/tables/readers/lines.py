"""The lines of a text file, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import AnyStr

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.formats import is_gzipped


def check_text(path: Path) -> None:
    """Read the file through, so that damage near its end does not cost hours of scoring."""
    with gzip.open(path) if is_gzipped(path) else path.open("rb") as stream:
        for number, line in enumerate(_explaining_damage(stream, path), start=1):
            try:
                line.decode()
            except UnicodeDecodeError as error:
                nearby = line[max(error.start - 20, 0) : error.end + 20].strip()
                raise InvalidRequest(
                    f"{path} is not UTF-8 text: line {number} has "
                    f"{nearby.decode(errors='replace')!r}. "
                    'Save it as UTF-8 (in Excel, "CSV UTF-8") or as xlsx.'
                ) from error


@contextmanager
def open_lines(path: Path) -> Iterator[tuple[Iterator[str], Callable[[], float]]]:
    """The lines with their own endings, and a function that says how much has been read."""
    size = max(path.stat().st_size, 1)
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if is_gzipped(path) else file
        with io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
            yield _explaining_damage(text, path), lambda: file.tell() / size


def _explaining_damage(lines: Iterable[AnyStr], path: Path) -> Iterator[AnyStr]:
    try:
        yield from lines
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidRequest(f"{path} is damaged or cut short: {error}.") from error
