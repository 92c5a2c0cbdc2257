"""Where output goes. A file appears under its name only once it is whole."""

import gzip
import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, cast

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.formats import is_gzipped


@contextmanager
def open_destination(path: Path | None) -> Iterator[BinaryIO]:
    """Standard output if there is no path."""
    try:
        with nullcontext(sys.stdout.buffer) if path is None else _whole_or_nothing(path) as file:
            yield file
            file.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wants.
        raise
    except OSError as error:
        cause = error.strerror or error
        raise InvalidRequest(f"Cannot write {path or 'the output'}: {cause}.") from error


@contextmanager
def _whole_or_nothing(path: Path) -> Iterator[BinaryIO]:
    final = path.resolve()
    partial = final.with_name(f".{final.name[:50]}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("xb") as file:
            if is_gzipped(path):
                with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0) as packed:
                    yield cast(BinaryIO, packed)
            else:
                yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(final)
    finally:
        partial.unlink(missing_ok=True)
