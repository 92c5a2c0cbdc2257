"""Parquet files. A row's line is its number, counted from 1."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from atomunc_core.errors import InvalidRequest
from atomunc_workflows.tables.layout import HEAD_ROWS
from atomunc_workflows.tables.structure_column import choose_structure_column
from atomunc_workflows.tables.table import Column, Row, Table, cell_text

BATCH_ROWS = 4096


@contextmanager
def open_parquet(path: Path, smiles_column: str | None) -> Iterator[Table]:
    with _explaining_failures(path):
        # Buffered, so that a huge row group is not read whole.
        file = pq.ParquetFile(path, buffer_size=2**20, pre_buffer=False)
    with file:
        records = _records(file, path)
        head = list(islice(records, HEAD_ROWS))
        sample = [[cell_text(cell) for cell in cells] for cells in head]
        structure = choose_structure_column(file.schema_arrow.names, sample, smiles_column)
        columns = tuple(Column(field.name, arrow_type=field.type) for field in file.schema_arrow)
        total, line = max(file.metadata.num_rows, 1), 0

        def rows() -> Iterator[Row]:
            nonlocal line
            for line, cells in enumerate(chain(head, records), start=1):
                yield Row(line, cells, cell_text(cells[structure]))

        yield Table(path, columns, rows(), lambda: line / total)


def _records(file: pq.ParquetFile, path: Path) -> Iterator[tuple[Any, ...]]:
    with _explaining_failures(path):
        for batch in file.iter_batches(BATCH_ROWS, use_threads=False):
            yield from zip(*map(_values, batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    if pa.types.is_float32(column.type):
        # Through text, so that 0.1 does not become 0.10000000149.
        column = column.cast(pa.string()).cast(pa.float64())
    elif getattr(column.type, "unit", None) == "ns":
        # Python's times have no nanoseconds.
        column = column.cast(pa.string() if pa.types.is_timestamp(column.type) else pa.int64())
    return list(column.to_pylist())


@contextmanager
def _explaining_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError) as error:
        raise InvalidRequest(f"{path} is damaged or is not a Parquet file: {error}") from error
    except (ValueError, OverflowError) as error:
        raise InvalidRequest(
            f"{path} has a value that cannot be read ({error}). Save it without that column."
        ) from error
