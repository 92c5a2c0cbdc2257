"""One way in to every file format."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.formats import PARQUET, SDF, format_suffix, is_gzipped
from atomunc_workflows.tables.readers.delimited import open_delimited
from atomunc_workflows.tables.readers.lines import check_text
from atomunc_workflows.tables.readers.sdf import open_sdf
from atomunc_workflows.tables.table import Table

WORKBOOKS = (".xlsx", ".xlsm")
UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".json", ".jsonl", ".zip", ".bz2", ".xz")


@contextmanager
def open_table(
    path: str | Path, smiles_column: str | None = None, sheet: str | None = None
) -> Iterator[Table]:
    """Open a file of structures. The name gives the format; an unknown one is read as text."""
    path = Path(path)
    _check_readable(path)
    with _reader(path, smiles_column, sheet) as table:
        yield table


def _check_readable(path: Path) -> None:
    try:
        if path.exists() and not path.is_file():
            raise InvalidRequest(f"{path} is a folder or a pipe. Give -i the name of a file.")
        path.open("rb").close()
    except OSError as error:
        raise InvalidRequest(f"Cannot read {path}: {error.strerror}.") from error


def _reader(
    path: Path, smiles_column: str | None, sheet: str | None
) -> AbstractContextManager[Table]:
    suffix = format_suffix(path)
    if suffix in UNREADABLE or (is_gzipped(path) and suffix in WORKBOOKS + PARQUET):
        raise InvalidRequest(
            f"{path} is in a format that atomunc does not read. Save it as CSV, xlsx, SDF or "
            "Parquet; CSV and SDF may be gzipped."
        )
    # These two libraries are slow to import, and most runs need neither.
    if suffix in WORKBOOKS:
        from atomunc_workflows.tables.readers.workbook import open_workbook

        return open_workbook(path, smiles_column, sheet)
    if sheet is not None:
        raise InvalidRequest(f"{path} is not a workbook, so leave out --sheet.")
    if suffix in PARQUET:
        from atomunc_workflows.tables.readers.parquet import open_parquet

        return open_parquet(path, smiles_column)
    check_text(path)
    return (open_sdf if suffix in SDF else open_delimited)(path, smiles_column)
