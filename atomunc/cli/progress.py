"""Progress of long work: a bar on a terminal, and an occasional line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

SECONDS_BETWEEN_LINES = 10


@contextmanager
def stage_progress(bar_allowed: bool = True) -> Iterator[Callable[[str, float], None]]:
    """Yields a function to call with what is going on, and the fraction of it that is done."""
    console = Console(stderr=True)
    if console.is_terminal and bar_allowed:
        with Progress(console=console, transient=True, redirect_stdout=False) as bar:
            task = bar.add_task("Starting", total=1)
            yield lambda stage, done: bar.update(task, completed=done, description=stage)
        return

    last = time.monotonic()

    def log(stage: str, done: float) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            print(f"{stage}: {done:.0%} done.", file=sys.stderr)

    yield log


@contextmanager
def row_progress(results_on_stdout: bool) -> Iterator[Callable[[int, float], None]]:
    """Yields a function to call with the rows done and the fraction of the file read."""
    # A bar would draw over results that go to the same screen.
    with stage_progress(not (results_on_stdout and sys.stdout.isatty())) as show:
        yield lambda rows, read: show(f"{rows:,} rows", read)
