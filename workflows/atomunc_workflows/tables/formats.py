"""Which format a file's name stands for."""

from pathlib import Path

SDF = (".sdf", ".sd", ".mol")
PARQUET = (".parquet", ".pq")


def is_gzipped(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def format_suffix(path: Path) -> str:
    """`.csv` for `a.CSV` and for `a.csv.gz`."""
    return (path.with_suffix("") if is_gzipped(path) else path).suffix.lower()
