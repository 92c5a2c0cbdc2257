"""The work on one chunk of rows, which is the same wherever it runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from atomunc_core.model import Model
from atomunc_core.notices import Notice
from atomunc_core.predictions import Predictions
from atomunc_core.spec import Device
from atomunc_store.bundle import Bundle
from atomunc_store.manifest import Manifest
from atomunc_store.packing import load_model
from atomunc_workflows.screening.columns import added_values
from atomunc_workflows.screening.tally import Tally
from atomunc_workflows.tables import Row
from atomunc_workflows.tables.names import unique_names
from atomunc_workflows.tables.table import cell_text
from atomunc_workflows.tables.writers.base import Extended, Writer, to_json


@dataclass(frozen=True, slots=True)
class Job:
    """All that a worker needs. It holds the weights, so a promotion midway changes nothing."""

    manifest: Manifest
    bundle: Bundle
    device: Device
    coverage: float
    atoms: bool
    writer: Writer


class Scored(NamedTuple):
    rendered: Any
    tally: Tally


class ResultWriter(Writer):
    """The HTTP result objects, a line each, with a file's own cells under `input`."""

    def render(self, rows: Iterable[Extended]) -> bytes:
        keys = unique_names([column.name for column in self.columns])
        if not keys:
            return b"".join(result + b"\n" for _, (result,) in rows)
        return b"".join(
            b'%b,"input":%b}\n' % (result[:-1], to_json(dict(zip(keys, row.cells, strict=True))))
            for row, (result,) in rows
        )

    def results(self, rows: Sequence[Row], predictions: Predictions) -> list[list[bytes]]:
        column = self.identifier_column()
        ids = None if column is None else [cell_text(row.cells[column]) for row in rows]
        return [[result] for result in predictions.to_json(ids)]


class Scorer:
    def __init__(self, job: Job) -> None:
        self._job = job
        # Loading replays the reference inputs, which catches a worker with another RDKit.
        self._model = load_model(job.bundle, job.manifest, job.device)

    def score(self, chunk: Sequence[Row]) -> Scored:
        job = self._job
        rows = [row.with_structure() for row in chunk]
        predictions = predict_rows(self._model, rows, coverage=job.coverage, atoms=job.atoms)
        if isinstance(job.writer, ResultWriter):
            values = job.writer.results(rows, predictions)
        else:
            values = added_values(predictions, job.atoms)
        return Scored(
            job.writer.render(zip(rows, values, strict=True)), Tally.of(rows, predictions)
        )


def predict_rows(
    model: Model, rows: Sequence[Row], *, coverage: float = 0.9, atoms: bool = False
) -> Predictions:
    """As `Model.predict`, but a row that could not be read is refused with its own reason."""
    smiles = ["" if row.problem else row.smiles for row in rows]
    predictions = model.predict(smiles, coverage=coverage, atoms=atoms)
    errors = [
        Notice(row.problem.code, row.problem.message) if row.problem else error
        for row, error in zip(rows, predictions.errors, strict=True)
    ]
    return replace(predictions, smiles=[row.smiles for row in rows], errors=errors)
