"""Rate and peak memory of `atomunc predict -i` on a whole library and on a tenth of it.

    python -m benchmarks.screening --data DIR

DIR holds zinc.csv.gz. The rates on the clock need idle cores; those by CPU time do not.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import psutil

import atomunc
from atomunc_core.cpus import cpu_allowance
from benchmarks import data

PREDICT = [sys.executable, "-c", "from atomunc.cli.app import main; main()", "predict"]


class Run(NamedTuple):
    rows: int
    seconds: float
    cpu_seconds: float
    peak_bytes: int = 0


def screen(lines: list[str], folder: Path, flags: list[str], suffix: str) -> Run:
    """The whole command, start-up included. Its memory is the sum over its processes."""
    source = folder / "library.csv.gz"
    source.write_bytes(gzip.compress("".join(lines).encode()))
    command = [*PREDICT, "-i", str(source), "-o", str(folder / f"scores{suffix}"), *flags]
    peak, started, before = 0, time.perf_counter(), os.times()
    with subprocess.Popen(command) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                parent = psutil.Process(process.pid)
                family = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
    if process.returncode:
        sys.exit("atomunc predict failed.")
    after = os.times()
    cpu_seconds = sum(after[2:4]) - sum(before[2:4])
    return Run(len(lines) - 1, time.perf_counter() - started, cpu_seconds, peak)


def call_python(lines: list[str], name: str, store: str | None) -> Run:
    """One call on one core, with the model loaded and the SMILES in memory."""
    smiles = [line.split(",")[0] for line in lines]
    model = atomunc.load(name, store=store, device="cpu", threads=1)
    started, cpu_started = time.perf_counter(), time.process_time()
    model.predict(smiles, atoms=False)
    return Run(len(smiles), time.perf_counter() - started, time.process_time() - cpu_started)


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--model", default="solubility")
    parser.add_argument("--store")
    parser.add_argument("--rows", type=int, help="Use only the library's first rows.")
    parser.add_argument("--jobs", type=int, default=cpu_allowance())
    parser.add_argument("--suffix", default=".csv", help="The output's format.")
    options = parser.parse_args()

    with gzip.open(options.data / "zinc.csv.gz", "rt") as file:
        header, lines = next(file), list(islice(file, options.rows))
    first, last = lines[: len(lines) // 10], lines[-(len(lines) // 10) :]
    flags = ["--model", options.model, "--device", "cpu", "--jobs", str(options.jobs)]
    flags += ["--store", options.store] if options.store else []
    with tempfile.TemporaryDirectory() as folder:
        tenth = screen([header, *first], Path(folder), flags, options.suffix)
        # Python is timed on either side of the long run, in case the machine's speed drifts.
        earlier = call_python(first, options.model, options.store)
        whole = screen([header, *lines], Path(folder), flags, options.suffix)
        later = call_python(last, options.model, options.store)
    python = Run(*(a + b for a, b in zip(earlier, later, strict=True)))

    print("| Run | Rows | Cores | Seconds | CPU seconds | Rows/s a core | Peak MB |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    runs = [("Python", python, 1), ("A tenth", tenth, options.jobs), ("All", whole, options.jobs)]
    for name, run, cores in runs:
        peak = f"{run.peak_bytes / 1e6:.0f}" if run.peak_bytes else ""
        print(
            f"| {name} | {run.rows:,} | {cores} | {run.seconds:.1f} | {run.cpu_seconds:.1f} "
            f"| {run.rows / run.seconds / cores:,.0f} | {peak} |"
        )
    on_the_clock = (whole.rows / whole.seconds / options.jobs) / (python.rows / python.seconds)
    by_cpu_time = (whole.rows / whole.cpu_seconds) / (python.rows / python.cpu_seconds)
    print(f"\nPeak memory, all over a tenth: {whole.peak_bytes / tenth.peak_bytes:.2f} (aim: 1.2)")
    print(
        f"Rate a core, over Python's: {on_the_clock:.2f} (aim: 0.8); by CPU time {by_cpu_time:.2f}"
    )


if __name__ == "__main__":
    main()
