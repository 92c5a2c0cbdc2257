"""Speed, scaling, start-up and memory of `atomunc serve`, on loopback.

    python -m benchmarks.http_speed --data DIR

DIR holds zinc.csv.gz. No server sees a molecule twice. It needs Linux and two idle cores.
"""

import argparse
import csv
import gzip
import http.client
import itertools
import json
import os
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import psutil

import atomunc
from tests.service.server import PATIENCE, Server, running, wait_for

CALL = 1_000
LARGE_CALL = 10_000
ROUNDS = 10


class Caller:
    """One kept-alive connection. It reads replies without parsing them, to time the server."""

    def __init__(self, server: Server) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=PATIENCE)

    def seconds(self, path: str, **body: Any) -> float:
        content = json.dumps(body).encode() if body else None
        started = time.perf_counter()
        self._connection.request("POST" if body else "GET", path, content)
        reply = self._connection.getresponse()
        reply.read()
        if reply.status != 200:
            raise RuntimeError(f"{path} answered {reply.status}.")
        return time.perf_counter() - started


@contextmanager
def serving(model: str, store: str, cores: int) -> Iterator[Server]:
    """A server that is confined, front process and all, to this many cores."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    prefix = ("taskset", "--cpu-list", allowed)
    with running(store, ready=False, prefix=prefix, default_model=model, threads=cores) as server:
        Caller(server).seconds("/predict", smiles="CC(=O)Oc1ccccc1C(=O)O")
        yield server


def processes(server: Server) -> list[psutil.Process]:
    return [psutil.Process(server.process.pid), *server.workers()]


def cpu_seconds(server: Server) -> float:
    return sum(sum(process.cpu_times()[:2]) for process in processes(server))


def take(smiles: Iterator[str], count: int) -> list[str]:
    taken = list(itertools.islice(smiles, count))
    if len(taken) < count:
        raise ValueError("The benchmark ran out of distinct molecules.")
    return taken


def against_python(
    server: Server, model: Any, smiles: Iterator[str], atoms: bool
) -> dict[str, float]:
    """The two take turns on the same molecules, so that a busy spell slows both."""
    caller, ratios, http_seconds = Caller(server), [], []
    server_cpu, python_cpu = -cpu_seconds(server), 0.0
    for _ in range(ROUNDS):
        batch = take(smiles, CALL)
        http_seconds.append(caller.seconds("/predict/batch", smiles=batch, atoms=atoms))
        started, cpu = time.perf_counter(), time.process_time()
        model.predict(batch, atoms=atoms)
        ratios.append((time.perf_counter() - started) / http_seconds[-1])
        python_cpu += time.process_time() - cpu
    return {
        "molecules_per_second": CALL / float(np.median(http_seconds)),
        "of_python_rate": float(np.median(ratios)),
        "of_python_rate_by_cpu_time": python_cpu / (server_cpu + cpu_seconds(server)),
    }


def scaling(one: Server, two: Server, smiles: Iterator[str]) -> dict[str, float]:
    callers = Caller(one), Caller(two)
    batches = [take(smiles, CALL) for _ in range(ROUNDS)]
    seconds = np.array([[c.seconds("/predict/batch", smiles=b) for c in callers] for b in batches])
    return {
        "molecules_per_second": CALL / float(np.median(seconds[:, 1])),
        "times_one_core": float(np.median(seconds[:, 0] / seconds[:, 1])),
    }


def latency(server: Server, smiles: Iterator[str]) -> dict[str, float]:
    caller = Caller(server)
    probes = [caller.seconds("/health/live") for _ in range(CALL)]
    singles = [caller.seconds("/predict", smiles=text) for text in take(smiles, CALL)]
    probe, single = float(np.median(probes)), float(np.median(singles))
    return {"live_ms": probe * 1e3, "predict_ms": single * 1e3, "times_live": single / probe}


def beside_a_batch(server: Server, smiles: Iterator[str]) -> dict[str, float]:
    caller, singles = Caller(server), []
    with ThreadPoolExecutor(1) as thread:
        large = thread.submit(
            Caller(server).seconds, "/predict/batch", smiles=take(smiles, LARGE_CALL)
        )
        wait_for(lambda: large.done() or server.metric("queue_molecules"))
        while not large.done():
            singles.append(caller.seconds("/predict", smiles=next(smiles)))
    p99 = float(np.percentile(singles, 99))
    return {
        "singles": len(singles),
        "p99_ms": p99 * 1e3,
        "batch_seconds": large.result(),
        "p99_of_batch_time": p99 / large.result(),
    }


def memory(server: Server, smiles: list[str]) -> dict[str, float]:
    """Peak resident megabytes, after a tenth of the molecules and after all of them."""
    caller, figures = Caller(server), {"molecules": float(len(smiles))}
    for stage, part in (
        ("tenth", smiles[: len(smiles) // 10]),
        ("all", smiles[len(smiles) // 10 :]),
    ):
        for start in range(0, len(part), CALL):
            caller.seconds("/predict/batch", smiles=part[start : start + CALL])
        front, *workers = map(peak_megabytes, processes(server))
        figures |= {f"front_mb_{stage}": front, f"worker_mb_{stage}": max(workers)}
    return figures


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def measure(smiles: list[str], model: str = "logd", store: str | None = None) -> dict[str, Any]:
    """Every figure, from 50,000 distinct molecules or more. The memory run uses them all."""
    fresh, figures = iter(smiles), {}
    with tempfile.TemporaryDirectory() as empty:
        store = store or empty
        python = atomunc.load(model, store=store, device="cpu", threads=1)
        python.predict(take(fresh, CALL))

        started = time.perf_counter()
        with serving(model, store, cores=2) as two:
            figures["start"] = {"first_answer_seconds": time.perf_counter() - started}
            with serving(model, store, cores=1) as one:
                figures["batch"] = against_python(one, python, fresh, atoms=True)
                figures["batch_without_atoms"] = against_python(one, python, fresh, atoms=False)
                figures["two_cores"] = scaling(one, two, fresh)
            figures["one_client"] = latency(two, fresh)
            figures["beside_a_batch"] = beside_a_batch(two, fresh)
        with serving(model, store, cores=2) as server:
            figures["memory"] = memory(server, smiles)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--molecules", type=int, default=250_000)
    parser.add_argument("--model", default="logd")
    parser.add_argument("--store", help="Default: only the built-in models.")
    arguments = parser.parse_args()
    with gzip.open(arguments.data / "zinc.csv.gz", "rt") as file:
        smiles = list(dict.fromkeys(row["smiles"] for row in csv.DictReader(file)))
    results = measure(smiles[: arguments.molecules], arguments.model, arguments.store)
    for group, figures in results.items():
        for name, value in figures.items():
            print(f"{group:<21}{name:<28}{value:>12,.3f}")


if __name__ == "__main__":
    main()
