"""Files of structures, read as they come and written back with columns added."""

from atomunc_workflows.tables.readers import open_table
from atomunc_workflows.tables.table import Column, Row, Table
from atomunc_workflows.tables.writers import check_output, write_table

__all__ = ["Column", "Row", "Table", "check_output", "open_table", "write_table"]
