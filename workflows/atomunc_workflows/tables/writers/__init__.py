"""Input rows written back with columns added, in the format that the output's name gives."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.formats import PARQUET, SDF, format_suffix, is_gzipped
from atomunc_workflows.tables.names import listing
from atomunc_workflows.tables.table import Column, Table, in_chunks
from atomunc_workflows.tables.writers.base import Extended, Writer
from atomunc_workflows.tables.writers.destination import open_destination
from atomunc_workflows.tables.writers.sdf import SdfWriter
from atomunc_workflows.tables.writers.text import CsvWriter, JsonLinesWriter, TsvWriter

TEXT_WRITERS: dict[str, type[Writer]] = {
    ".csv": CsvWriter,
    ".tsv": TsvWriter,
    ".jsonl": JsonLinesWriter,
    **dict.fromkeys(SDF[:2], SdfWriter),
}


def write_table(
    path: Path | None, table: Table, added: Sequence[Column], rows: Iterable[Extended]
) -> None:
    """Write each row with its added values: to `path`, or as CSV to standard output."""
    writer = check_output(path, table, added)
    with open_destination(path) as file:
        writer.write(file, map(writer.render, in_chunks(rows, 1000)))


def check_output(path: Path | None, table: Table, added: Sequence[Column]) -> Writer:
    """Refuse an output that would lose something, before any work is done for it."""
    writer = writer_class(path)(table.columns, tuple(added))
    if path is not None:
        _check_path(path, table.path)
    taken = {name.strip() for name in table.names}
    if clashes := [name for name in writer.names[len(table.columns) :] if name in taken]:
        raise InvalidRequest(
            f"The input already has {listing(clashes)}, which the output would add. "
            "Give the new columns a --prefix, such as --prefix new_."
        )
    return writer


def writer_class(path: Path | None) -> type[Writer]:
    suffix = ".csv" if path is None else format_suffix(path)
    if path is None or suffix in TEXT_WRITERS:
        return TEXT_WRITERS[suffix]
    # These two libraries are slow to import, and most runs need neither.
    if suffix == ".xlsx" and not is_gzipped(path):
        from atomunc_workflows.tables.writers.workbook import WorkbookWriter

        return WorkbookWriter
    if suffix in PARQUET and not is_gzipped(path):
        from atomunc_workflows.tables.writers.parquet import ParquetWriter

        return ParquetWriter
    raise InvalidRequest(
        f"The name {path} does not give an output format. End it in .csv, .tsv, .jsonl or .sdf "
        "(with .gz if you like), or in .parquet or .xlsx."
    )


def _check_path(path: Path, source: Path | None) -> None:
    if not path.parent.is_dir():
        raise InvalidRequest(f"Cannot write {path}: there is no folder {path.parent}.")
    if path.exists() and not path.is_file():
        raise InvalidRequest(f"Cannot write {path}: it is a folder or a device. Name a file.")
    if source is not None and path.exists() and path.samefile(source):
        raise InvalidRequest(f"{path} is the input file. Give -o another name.")
