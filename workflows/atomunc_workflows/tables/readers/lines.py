"""The lines of a text file, gzipped or not."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.formats import is_gzipped


@contextmanager
def open_lines(path: Path) -> Iterator[tuple[Iterator[str], Callable[[], float]]]:
    """The lines with their own endings, and a function that says how much has been read."""
    size = max(path.stat().st_size, 1)
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if is_gzipped(path) else file
        with io.TextIOWrapper(stream, encoding="utf-8-sig", newline="") as text:
            yield _explaining_failures(text, path), lambda: file.tell() / size


def _explaining_failures(text: Iterator[str], path: Path) -> Iterator[str]:
    try:
        yield from text
    except UnicodeDecodeError as error:
        nearby = error.object[max(error.start - 20, 0) : error.end + 20]
        raise InvalidRequest(
            f"{path} is not UTF-8 text, near {nearby.decode(errors='replace')!r}. "
            'Save it as UTF-8 (in Excel, "CSV UTF-8") or as xlsx.'
        ) from error
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidRequest(f"{path} is damaged or cut short: {error}.") from error
