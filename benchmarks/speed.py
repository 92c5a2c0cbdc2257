"""Time a molecule of the built-in `logd`, against RDKit's parse and chemprop, in one run.

    python -m benchmarks.speed --data DIR [--parts python chemprop cuda http]

Molecules are distinct, from zinc.csv.gz. It wants two idle cores. Without a GPU, `cuda` is skipped.
"""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from rdkit import Chem

import atomunc
from atomunc_core.backends import resolve_device
from atomunc_core.chunks import ChunkReader
from atomunc_core.model import Model
from benchmarks import data, http_speed, peer
from benchmarks.http_speed import CALL, Figures, take

ROUNDS = 25
CHEMPROP_MOLECULES = 2_000
PARTS = ("python", "chemprop", "cuda", "http")
TARGETS = http_speed.TARGETS | {
    ("python", "times_parse"): (None, 3),
    ("chains", "long_over_short"): (None, 12),
    ("chemprop", "times_atomunc"): (20, None),
    ("chemprop", "start_times_atomunc"): (5, None),
}


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def parse_all(smiles: list[str]) -> None:
    for text in smiles:
        Chem.MolFromSmiles(text)


def read_all(model: Model, smiles: list[str]) -> None:
    list(ChunkReader(smiles, model.spec.featurizer))


def by_stage(model: Model, smiles: Iterator[str]) -> Figures:
    """The stages take turns on each batch, so that a busy spell slows all of them."""
    rounds = []
    for _ in range(ROUNDS):
        batch = take(smiles, CALL)
        whole = cpu_seconds(model.predict, batch)
        parse, read = cpu_seconds(parse_all, batch), cpu_seconds(read_all, model, batch)
        rounds.append((parse, read, whole - read, whole, cpu_seconds(model.predict(batch).to_json)))
    times = np.array(rounds) * 1e6 / CALL
    names = ("rdkit_parse_us", "to_graphs_us", "network_and_after_us", "predict_us", "to_json_us")
    figures = dict(zip(names, np.median(times, axis=0), strict=True))
    return figures | {"times_parse": np.median(times[:, 3] / times[:, 0])}


def chains(model: Model) -> Figures:
    """One molecule a call, less RDKit's parse."""

    def after_parsing(one: list[str]) -> float:
        times = [cpu_seconds(model.predict, one) - cpu_seconds(parse_all, one) for _ in range(99)]
        return 1e3 * np.median(times)

    short, long = after_parsing(["C" * 50]), after_parsing(["C" * 500])
    return {"of_50_atoms_ms": short, "of_500_atoms_ms": long, "long_over_short": long / short}


def against_chemprop(model: Model, smiles: Iterator[str], folder: Path) -> Figures:
    """Its time does not depend on its weights, so one trained member stands for all."""
    members = peer.train_peer(folder, "esol", "split_0", 1)[0] * model.spec.architecture.members
    batch = take(smiles, CHEMPROP_MOLECULES)
    start = min(peer.predict_peer(members, batch[:2])[1] for _ in range(2))
    theirs = (peer.predict_peer(members, batch)[1].cpu_seconds - start.cpu_seconds) / len(batch)
    ours = cpu_seconds(model.predict, batch) / len(batch)
    our_start = http_speed.start()["first_answer_seconds"]
    return {
        "predict_us": 1e6 * theirs,
        "times_atomunc": theirs / ours,
        "first_answer_seconds": start.seconds,
        "start_times_atomunc": start.seconds / our_start,
    }


def on_gpu(on_cpu: Model, smiles: Iterator[str]) -> Figures:
    """By the clock, 10,000 molecules a call."""
    model, rates = atomunc.load("logd@1", device="cuda"), []
    for _ in range(5):
        batch, started = take(smiles, 10 * CALL), time.perf_counter()
        model.predict(batch)
        rates.append([len(batch) / (time.perf_counter() - started)])
        rates[-1].append(len(batch) / cpu_seconds(on_cpu.predict, batch))
    gpu, cpu = np.median(rates, axis=0)
    return {"molecules_per_second": gpu, "times_one_core": gpu / cpu}


def measure(folder: Path, parts: list[str]) -> Iterator[tuple[str, Figures]]:
    distinct = list(dict.fromkeys(data.sample(folder, "zinc").smiles))
    smiles, model = iter(distinct), atomunc.load("logd@1", device="cpu", threads=1)
    model.predict(take(smiles, CALL))
    if "python" in parts:
        yield "python", by_stage(model, smiles)
        yield "chains", chains(model)
    if "chemprop" in parts:
        yield "chemprop", against_chemprop(model, smiles, folder)
    if "cuda" in parts and resolve_device("auto") == "cuda":
        yield "cuda", on_gpu(model, smiles)
    elif "cuda" in parts:
        print("cuda: skipped, since there is no GPU.")
    if "http" in parts:
        yield from http_speed.measure(distinct, model)


def verdict(group: str, name: str, value: float) -> str:
    least, most = TARGETS.get((group, name), (None, None))
    if least is not None:
        return f"at least {least}: {'met' if value >= least else 'MISSED'}"
    if most is not None:
        return f"at most {most}: {'met' if value <= most else 'MISSED'}"
    return ""


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for group, figures in measure(arguments.data, arguments.parts):
        for name, value in figures.items():
            line = f"{group:<21}{name:<26}{value:>12,.3f}  {verdict(group, name, value)}"
            print(line.rstrip(), flush=True)


if __name__ == "__main__":
    main()
