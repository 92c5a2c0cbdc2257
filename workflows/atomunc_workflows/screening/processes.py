"""Chunks scored on this machine."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice

from atomunc_core.errors import AtomuncError
from atomunc_workflows.screening.scoring import Job, Scored, Scorer
from atomunc_workflows.tables import Row

# A worker takes about as long to start as this many chunks take to score.
CHUNKS_WORTH_A_WORKER = 2

_job: Job
_scorer: Scorer | None = None


def score_locally(job: Job, chunks: Iterator[list[Row]], jobs: int) -> Generator[Scored]:
    ahead = deque(islice(chunks, jobs * CHUNKS_WORTH_A_WORKER))
    workers = len(ahead) // CHUNKS_WORTH_A_WORKER
    chunks = chain((ahead.popleft() for _ in range(len(ahead))), chunks)
    if workers > 1:
        yield from _score_in_processes(job, chunks, workers)
    else:
        yield from map(Scorer(job).score, chunks)


def _score_in_processes(job: Job, chunks: Iterator[list[Row]], workers: int) -> Iterator[Scored]:
    # Forking would copy the store's threads and any CUDA context in an unusable state.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (job,))
    waiting: deque[Future[Scored]] = deque()
    try:
        for chunk in chunks:
            waiting.append(pool.submit(_score, chunk))
            if len(waiting) > 2 * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    except BrokenProcessPool as error:
        raise AtomuncError(
            "A worker process died, perhaps for lack of memory. Try again with fewer --jobs."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(job: Job) -> None:
    global _job
    _job = job
    # Ctrl-C reaches the whole process group, and only the parent should act on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if (parent := multiprocessing.parent_process()) is not None:
        parent.join()
        os._exit(1)


def _score(chunk: list[Row]) -> Scored:
    # Loaded here rather than at start, so that a refusal reaches the parent with its message.
    global _scorer
    _scorer = _scorer or Scorer(_job)
    return _scorer.score(chunk)
