"""Parquet. Input columns keep their types if they came from Parquet, and are text otherwise."""

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from atomunc_workflows.tables.table import Column, cell_text
from atomunc_workflows.tables.writers.base import Extended, Writer

ROW_GROUP_BYTES = 2**22
TYPES = {
    "text": pa.string(),
    "number": pa.float64(),
    "integer": pa.int64(),
    "atom_index": pa.list_(pa.int32()),
    "atom_number": pa.list_(pa.float32()),
    "atom_integer": pa.list_(pa.int64()),
}


class ParquetWriter(Writer):
    def render(self, rows: Iterable[Extended]) -> pa.RecordBatch:
        records = [[*row.cells, *added] for row, added in rows]
        arrays = [
            _array([record[index] for record in records], column)
            for index, column in enumerate((*self.columns, *self.added))
        ]
        return pa.RecordBatch.from_arrays(arrays, names=self.keys)

    def write(self, file: BinaryIO, chunks: Iterable[pa.RecordBatch]) -> None:
        schema = self.render([]).schema
        with pq.ParquetWriter(file, schema) as parquet:
            group, size = [], 0
            for batch in chunks:
                group.append(batch)
                size += batch.nbytes
                if size >= ROW_GROUP_BYTES:
                    parquet.write_table(pa.Table.from_batches(group))
                    group, size = [], 0
            parquet.write_table(pa.Table.from_batches(group, schema))


def _array(values: Sequence[Any], column: Column) -> pa.Array:
    if column.arrow_type is None:
        if column.kind == "text":
            values = [None if value is None else cell_text(value) for value in values]
        return pa.array(values, TYPES[column.kind])
    if pa.types.is_timestamp(column.arrow_type) and column.arrow_type.unit == "ns":
        return pa.array(values, pa.string()).cast(column.arrow_type)
    return pa.array(values, column.arrow_type)
