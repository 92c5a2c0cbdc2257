"""Chunks scored on a Dask cluster, whose scheduler reruns those of a worker that is lost."""

import logging
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from functools import partial
from typing import Any
from uuid import uuid4

from atomunc_core.errors import AtomuncError, InvalidRequest
from atomunc_workflows.screening.scoring import Job, Scored, Scorer
from atomunc_workflows.tables import Row

CONNECT_SECONDS = 10
PATIENT_SECONDS = 3
CHUNKS_PER_THREAD = 3

logger = logging.getLogger("atomunc.screening")
_loaded = threading.local()


def score_on_cluster(job: Job, chunks: Iterator[list[Row]], address: str) -> Generator[Scored]:
    try:
        import distributed
    except ImportError as error:
        raise InvalidRequest(
            "--scheduler needs Dask. Install atomunc with its cluster extra: "
            "pip install '.[cluster]' in a clone."
        ) from error
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InvalidRequest(
            f"No Dask scheduler answers at {address} ({error}). Give its address as tcp://HOST:PORT."
        ) from error
    lost = (distributed.KilledWorker, distributed.client.ClosedClientError, CancelledError, OSError)
    # What a scheduler or worker raises when it cannot import our classes.
    mismatched = (RuntimeError, ImportError, AttributeError)
    try:
        with client:
            yield from _score_in_order(client, job, chunks)
    except (*lost, *mismatched) as error:
        raise AtomuncError(
            f"The cluster at {address} could not finish: {error}. Check that its scheduler and "
            "workers are running, each with this version of atomunc."
        ) from error


def _score_in_order(client: Any, job: Job, chunks: Iterator[list[Row]]) -> Iterator[Scored]:
    run = uuid4().hex
    # As a task's result the job can be rebuilt; scattered data would die with its worker.
    shared = client.submit(partial(_same, job), key=f"atomunc-model-{run}")
    waiting: deque[Any] = deque()
    for index, chunk in enumerate(chunks):
        # Bound to the function, or Dask would search every cell for the names of tasks.
        task = partial(_score, chunk, run)
        key = f"atomunc-chunk-{run}-{index}"
        waiting.append(client.submit(task, shared, key=key, priority=-index))
        # Asked each time, so that the run grows into workers that join later.
        while len(waiting) >= CHUNKS_PER_THREAD * max(sum(client.nthreads().values()), 1):
            yield _result(client, waiting.popleft())
    while waiting:
        yield _result(client, waiting.popleft())


def _result(client: Any, future: Any) -> Scored:
    warned = False
    while True:
        with suppress(TimeoutError):
            scored: Scored = future.result(timeout=PATIENT_SECONDS)
            return scored
        if not warned and not client.nthreads():
            logger.warning("The cluster has no workers. Waiting for one to join.")
            warned = True


def _same(job: Job) -> Job:
    return job


def _score(chunk: list[Row], run: str, job: Job) -> Scored:
    if getattr(_loaded, "run", None) != run:
        _loaded.scorer, _loaded.run = Scorer(job), run
    scorer: Scorer = _loaded.scorer
    return scorer.score(chunk)
