"""Speed, scaling, start-up and memory of `atomunc serve` on loopback, for `benchmarks.speed`.

No server sees a molecule twice. It needs Linux.
"""

import http.client
import itertools
import json
import os
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import psutil

from atomunc_core.model import Model
from tests.service.server import PATIENCE, Server, running, wait_for

CALL = 1_000
LARGE_CALL = 10_000
SINGLES_A_ROUND = 100
STARTS, ROUNDS = 3, 15
# (group, figure) -> the range that meets its target.
TARGETS = {
    ("batch", "of_python_rate"): (0.7, None),
    ("batch_without_atoms", "of_python_rate"): (0.9, None),
    ("one_client", "times_live"): (None, 6),
    ("one_httpx_client", "times_live"): (None, 6),
    ("beside_a_batch", "p99_of_batch_time"): (None, 0.1),
    ("two_cores", "times_one_core"): (1.7, None),
    ("memory", "front_mb_all"): (None, 400),
    ("memory", "worker_mb_all"): (None, 400),
    ("memory", "growth"): (None, 1.1),
}

Figures = dict[str, float]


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


class HttpxCaller:
    """As most programs would call. Its own cost is in every time, which narrows their ratios."""

    def __init__(self, server: Server) -> None:
        self._client = server.client

    def seconds(self, path: str, **body: Any) -> float:
        started = time.perf_counter()
        reply = self._client.post(path, json=body) if body else self._client.get(path)
        reply.raise_for_status().json()
        return time.perf_counter() - started


@contextmanager
def serving(cores: int) -> Iterator[Server]:
    """A server that has answered once, and is confined, front and all, to this many cores."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    prefix = ("taskset", "--cpu-list", allowed)
    with (
        TemporaryDirectory() as empty,
        running(empty, ready=False, prefix=prefix, default_model="logd", threads=cores) as server,
    ):
        Caller(server).seconds("/predict", smiles="CC(=O)Oc1ccccc1C(=O)O")
        yield server


def processes(server: Server) -> list[psutil.Process]:
    return [psutil.Process(server.process.pid), *server.workers()]


def cpu_seconds(server: Server) -> np.ndarray:
    """Of the front process, and of all workers together."""
    front, *workers = (sum(process.cpu_times()[:2]) for process in processes(server))
    return np.array([front, sum(workers)])


def take(smiles: Iterator[str], count: int) -> list[str]:
    taken = list(itertools.islice(smiles, count))
    if len(taken) < count:
        raise SystemExit("The data set has too few distinct molecules.")
    return taken


def start() -> Figures:
    """From launching the command to the reply to a first /predict."""
    seconds = []
    for _ in range(STARTS):
        started = time.perf_counter()
        with serving(cores=2):
            seconds.append(time.perf_counter() - started)
    return {"first_answer_seconds": float(np.median(seconds))}


def against_python(server: Server, model: Model, smiles: Iterator[str], atoms: bool) -> Figures:
    """The two take turns on the same molecules, so that a busy spell slows both."""
    caller, ratios, http_seconds = Caller(server), [], []
    before, python_cpu = cpu_seconds(server), 0.0
    for _ in range(ROUNDS):
        batch = take(smiles, CALL)
        http_seconds.append(caller.seconds("/predict/batch", smiles=batch, atoms=atoms))
        started, cpu = time.perf_counter(), time.process_time()
        model.predict(batch, atoms=atoms)
        ratios.append((time.perf_counter() - started) / http_seconds[-1])
        python_cpu += time.process_time() - cpu
    front, worker = cpu_seconds(server) - before
    return {
        "molecules_per_second": CALL / float(np.median(http_seconds)),
        "python_cpu_ms_a_molecule": python_cpu * 1e3 / (ROUNDS * CALL),
        "worker_cpu_ms_a_molecule": worker * 1e3 / (ROUNDS * CALL),
        "front_cpu_ms_a_molecule": front * 1e3 / (ROUNDS * CALL),
        "of_python_rate": float(np.median(ratios)),
    }


def scaling(one: Server, two: Server, smiles: Iterator[str]) -> Figures:
    callers = Caller(one), Caller(two)
    batches = [take(smiles, CALL) for _ in range(ROUNDS)]
    seconds = np.array([[c.seconds("/predict/batch", smiles=b) for c in callers] for b in batches])
    return {
        "molecules_per_second": CALL / float(np.median(seconds[:, 1])),
        "times_one_core": float(np.median(seconds[:, 0] / seconds[:, 1])),
    }


def latency(caller: Caller | HttpxCaller, smiles: Iterator[str]) -> Figures:
    probes, singles = [], []
    for _ in range(ROUNDS):
        probes += [caller.seconds("/health/live") for _ in range(SINGLES_A_ROUND)]
        singles += [caller.seconds("/predict", smiles=s) for s in take(smiles, SINGLES_A_ROUND)]
    probe, single = float(np.median(probes)), float(np.median(singles))
    return {"live_ms": probe * 1e3, "predict_ms": single * 1e3, "times_live": single / probe}


def beside_a_batch(server: Server, smiles: Iterator[str]) -> Figures:
    caller, singles, batch = Caller(server), [], take(smiles, LARGE_CALL)
    with ThreadPoolExecutor(1) as thread:
        large = thread.submit(Caller(server).seconds, "/predict/batch", smiles=batch)
        wait_for(lambda: large.done() or server.metric("queue_molecules"))
        while not large.done():
            singles.append(caller.seconds("/predict", smiles=take(smiles, 1)[0]))
    p99 = float(np.percentile(singles, 99))
    return {
        "singles": len(singles),
        "p99_ms": p99 * 1e3,
        "batch_seconds": large.result(),
        "p99_of_batch_time": p99 / large.result(),
    }


def memory(server: Server, smiles: list[str]) -> Figures:
    """Peak resident megabytes, after a tenth of the molecules and after all of them."""
    caller, figures, peaks = Caller(server), {"molecules": float(len(smiles))}, []
    tenth = len(smiles) // 10
    for stage, part in (("tenth", smiles[:tenth]), ("all", smiles[tenth:])):
        for first in range(0, len(part), CALL):
            caller.seconds("/predict/batch", smiles=part[first : first + CALL])
        front, *workers = map(peak_megabytes, processes(server))
        figures |= {f"front_mb_{stage}": front, f"worker_mb_{stage}": max(workers)}
        peaks.append(front + sum(workers))
    return figures | {"growth": peaks[1] / peaks[0]}


def peak_megabytes(process: psutil.Process) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def measure(smiles: list[str], python: Model) -> Iterator[tuple[str, Figures]]:
    """Each group of figures as it is measured. The memory run uses every molecule."""
    fresh = iter(smiles)
    yield "start", start()
    with serving(cores=2) as two:
        with serving(cores=1) as one:
            yield "batch", against_python(one, python, fresh, atoms=True)
            yield "batch_without_atoms", against_python(one, python, fresh, atoms=False)
            yield "two_cores", scaling(one, two, fresh)
        yield "one_client", latency(Caller(two), fresh)
        yield "one_httpx_client", latency(HttpxCaller(two), fresh)
        yield "beside_a_batch", beside_a_batch(two, fresh)
    with serving(cores=2) as server:
        yield "memory", memory(server, smiles)
