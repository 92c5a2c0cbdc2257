"""Progress through a file: a bar on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

SECONDS_BETWEEN_LINES = 10


@contextmanager
def row_progress(results_on_stdout: bool) -> Iterator[Callable[[int, float], None]]:
    """Yields a function to call with the rows done and the fraction of the file read."""
    console = Console(stderr=True)
    # A bar would draw over results that go to the same screen.
    if console.is_terminal and not (results_on_stdout and sys.stdout.isatty()):
        with Progress(console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Scoring", total=1)
            yield lambda rows, read: bar.update(task, completed=read, description=f"{rows:,} rows")
        return

    last = time.monotonic()

    def log(rows: int, read: float) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{rows:,} rows done, {read:.0%} of the file read.", file=sys.stderr)

    yield log
