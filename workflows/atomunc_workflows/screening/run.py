"""One screening run, from an open table to a finished output."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from atomunc_core.backends import resolve_device
from atomunc_core.cpus import cpu_allowance
from atomunc_core.errors import InvalidRequest
from atomunc_core.spec import Device
from atomunc_store.manifest import Manifest
from atomunc_store.store import ModelStore
from atomunc_workflows.screening.cluster import score_on_cluster
from atomunc_workflows.screening.columns import added_columns
from atomunc_workflows.screening.processes import score_locally
from atomunc_workflows.screening.scoring import Job, ResultWriter
from atomunc_workflows.screening.tally import Tally
from atomunc_workflows.tables import Table, check_output, open_table
from atomunc_workflows.tables.table import in_chunks
from atomunc_workflows.tables.writers import writer_class
from atomunc_workflows.tables.writers.base import Writer
from atomunc_workflows.tables.writers.destination import open_destination
from atomunc_workflows.tables.writers.sdf import SdfWriter
from atomunc_workflows.tables.writers.text import JsonLinesWriter

CHUNK_ROWS = 1000

Report = Callable[[int, float], None]


@dataclass(frozen=True, slots=True)
class Request:
    # A file, or the SMILES themselves.
    source: Path | Sequence[str]
    output: Path | None
    model: str
    smiles_column: str | None = None
    sheet: str | None = None
    store: str | None = None
    coverage: float = 0.9
    # None leaves it to the format: only SDF carries per-atom values unasked.
    atoms: bool | None = None
    prefix: str = ""
    device: Device = "cpu"
    # None is one for each core allowed, or one in all for a GPU.
    jobs: int | None = None
    scheduler: str | None = None

    def open(self) -> AbstractContextManager[Table]:
        if isinstance(self.source, Path):
            return open_table(self.source, self.smiles_column, self.sheet)
        return nullcontext(Table.from_smiles(self.source))


def screen(request: Request, report: Report = lambda rows, fraction: None) -> Tally:
    """Score every row in order, calling `report` with the rows done and the fraction read."""
    with request.open() as table:
        return _run(table, _plan(table, request), request, report)


def _run(table: Table, job: Job, request: Request, report: Report) -> Tally:
    chunks = in_chunks(table.raw_rows, CHUNK_ROWS)
    if request.scheduler is not None:
        results = score_on_cluster(job, chunks, request.scheduler)
    else:
        jobs = request.jobs or (1 if job.device == "cuda" else cpu_allowance())
        results = score_locally(job, chunks, jobs)
    tally = Tally()

    def rendered() -> Iterator[Any]:
        for scored in results:
            tally.add(scored.tally)
            report(tally.rows, table.fraction_read())
            yield scored.rendered

    with closing(results), open_destination(request.output) as file:
        job.writer.write(file, rendered())
    return tally


def _plan(table: Table, request: Request) -> Job:
    output = request.output
    if not 0 < request.coverage < 1:
        raise InvalidRequest(f"--coverage is a fraction such as 0.9, not {request.coverage:g}.")
    if request.scheduler is not None and not request.scheduler.strip():
        raise InvalidRequest("--scheduler is empty. Give its address as tcp://HOST:PORT.")
    if request.scheduler is not None and request.jobs is not None:
        raise InvalidRequest("--jobs counts local processes. Leave it out with --scheduler.")
    store = ModelStore(request.store)
    manifest = store.manifest(request.model)
    atoms = writer_class(output) is SdfWriter if request.atoms is None else request.atoms
    atoms = atoms and manifest.spec.architecture.readout == "atom"
    writer = _writer(table, output, manifest, atoms, request.prefix)
    if writer.most_rows is not None:
        _check_length(request, writer.most_rows)
    # A cluster's workers each find their own device.
    device = request.device if request.scheduler else resolve_device(request.device)
    bundle = store.read(str(manifest.identity))
    return Job(manifest, bundle, device, request.coverage, atoms, writer)


def _writer(
    table: Table, output: Path | None, manifest: Manifest, atoms: bool, prefix: str
) -> Writer:
    from_arguments = table.path is None
    if writer_class(output) is JsonLinesWriter or (from_arguments and output is None):
        check_output(output, table, ())
        return ResultWriter(() if from_arguments else table.columns, ())
    return check_output(output, table, added_columns(manifest.spec, atoms, prefix))


def _check_length(request: Request, most_rows: int) -> None:
    """Counting takes seconds, where scoring up to the limit would take minutes."""
    with request.open() as table:
        if next(islice(table.raw_rows, most_rows, None), None) is not None:
            raise InvalidRequest(
                f"{request.output} can hold {most_rows:,} rows, and the input has more. "
                "Write CSV or Parquet instead."
            )
