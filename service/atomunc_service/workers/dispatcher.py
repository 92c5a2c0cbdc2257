"""Moves work from the queue to the workers. There is no timer: a free worker makes a batch."""

import asyncio
import contextvars
import logging
import time
from collections import Counter

from atomunc_core.errors import AtomuncError
from atomunc_service.errors import Internal
from atomunc_service.logs import log
from atomunc_service.metrics import Metrics
from atomunc_service.workers.batching import FairQueue, Piece, cut
from atomunc_service.workers.channel import Worker, WorkerLost
from atomunc_service.workers.messages import Part, Recipe, Score, Scored, ServedModel
from atomunc_service.workers.pool import Pool


class Dispatcher:
    def __init__(self, pool: Pool, max_atoms: int, metrics: Metrics) -> None:
        self._pool = pool
        self._max_atoms = max_atoms
        self._metrics = metrics
        self._queue = FairQueue(max_atoms)
        # The event loop holds only weak references to its tasks.
        self._running: set[asyncio.Task[None]] = set()
        pool.on_idle = self._dispatch

    async def score(
        self, model: ServedModel, recipe: Recipe, smiles: list[str | None], ids: list[bytes]
    ) -> list[Part]:
        """The answers, in order. Cancelling this call skips what no worker has started."""
        loop = asyncio.get_running_loop()
        slices = list(cut(smiles, self._max_atoms, self._pool.size))
        # Small requests that joined a large one's slice, or a drawing, would wait for it.
        alone = len(slices) > 1 or recipe.output == "picture"
        pieces = [
            Piece(model, recipe, smiles[rows], ids[rows], atoms, loop.create_future(), alone)
            for rows, atoms in slices
        ]
        self._queue.add(pieces)
        self._dispatch()
        parts = []
        try:
            with self._pool.using(model.identity):
                for piece in pieces:
                    if isinstance(outcome := await piece.reply, AtomuncError):
                        raise outcome
                    parts.append(outcome)
        except BaseException:
            for piece in pieces:
                piece.reply.cancel()
            self._metrics.abandoned.inc(self._queue.withdraw(pieces))
            raise
        return parts

    def _dispatch(self) -> None:
        while self._queue and self._pool.idle:
            run = self._run(self._pool.idle.pop(), self._queue.take())
            # A batch serves many requests, so it must not log under the id of one.
            task = asyncio.create_task(run, context=contextvars.Context())
            self._running.add(task)
            task.add_done_callback(self._running.discard)

    async def _run(self, worker: Worker, batch: list[Piece]) -> None:
        model = batch[0].model
        message = Score(
            model.identity,
            batch[0].recipe,
            smiles=[text for piece in batch for text in piece.smiles],
            ids=[text for piece in batch for text in piece.ids],
            sizes=[len(piece.smiles) for piece in batch],
        )
        try:
            with self._pool.using(message.model):
                await worker.load(model)
                started = time.perf_counter()
                scored: Scored = await worker.ask(message)
        except (WorkerLost, AtomuncError) as error:
            for piece in batch:
                self._retry_or_fail(piece, error, shared=len(batch) > 1)
        else:
            for piece, part in zip(batch, scored.parts, strict=True):
                piece.settle(part)
            # Queued behind the requests that were just woken, so that their replies leave first.
            seconds = time.perf_counter() - started
            asyncio.get_running_loop().call_soon(self._count, message, scored, seconds)
        finally:
            self._pool.release(worker)

    def _retry_or_fail(self, piece: Piece, error: WorkerLost | AtomuncError, shared: bool) -> None:
        """A piece gets one more try, alone, if the fault may have been another's."""
        if piece.reply.done():
            return
        if not piece.retried and (shared or isinstance(error, WorkerLost)):
            piece.retried = piece.alone = True
            self._queue.add([piece])
        elif isinstance(error, WorkerLost):
            log(logging.ERROR, "request_killed_workers", molecules=len(piece.smiles))
            piece.settle(Internal("A worker died on this request, and so did a second."))
        else:
            piece.settle(error)

    def _count(self, batch: Score, scored: Scored, seconds: float) -> None:
        metrics, name = self._metrics, batch.model.name
        metrics.batch_molecules.observe(len(batch.smiles))
        metrics.batch_duration.observe(seconds)
        metrics.molecules.labels(name).inc(scored.molecules)
        for code, count in Counter(scored.errors).items():
            metrics.structure_errors.labels(name, code).inc(count)
        for code, count in Counter(scored.warnings).items():
            metrics.warnings.labels(name, code).inc(count)
        for target, ratios in scored.epistemic_ratios.items():
            histogram = metrics.epistemic_ratio.labels(name, target)
            for ratio in ratios:
                histogram.observe(ratio)
