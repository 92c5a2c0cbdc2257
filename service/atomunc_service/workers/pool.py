"""The worker processes: keeping them up, and keeping the right models in them."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from atomunc_core.errors import AtomuncError
from atomunc_core.spec import ModelIdentity
from atomunc_service.errors import Unavailable
from atomunc_service.logs import log
from atomunc_service.metrics import Metrics
from atomunc_service.workers.channel import Worker, WorkerLost
from atomunc_service.workers.messages import Ping, ServedModel, Unload

# After this many workers in a row fail to start, liveness fails and asks for a restart.
FAILED_STARTS = 3
RESTART_PAUSE_SECONDS = 1.0


class Pool:
    def __init__(self, size: int, device: str, patience: float, metrics: Metrics) -> None:
        self.size = size
        # A stack: the worker that has just finished has the warmest caches.
        self.idle: list[Worker] = []
        self.on_idle: Callable[[], None] = lambda: None
        self._device = device
        self._patience = patience
        self._metrics = metrics
        self._workers: list[Worker] = []
        self._up: set[Worker] = set()
        self._failed_starts = [0] * size
        self._supervisors: list[asyncio.Task[None]] = []
        self._retained: dict[ModelIdentity, ServedModel] = {}
        self._in_use: Counter[ModelIdentity] = Counter()
        metrics.workers.set_function(lambda: len(self._up))

    @property
    def live(self) -> bool:
        return max(self._failed_starts) < FAILED_STARTS

    @property
    def ready(self) -> bool:
        return bool(self._up)

    async def start(self) -> None:
        """Returns once the processes exist. Messages wait in their sockets while they import."""
        self._workers = [await self._spawn() for _ in range(self.size)]
        self._supervisors = [asyncio.create_task(self._supervise(i)) for i in range(self.size)]

    def stop(self) -> None:
        for supervisor in self._supervisors:
            supervisor.cancel()
        for worker in self._workers:
            worker.stop()

    async def warm(self, model: ServedModel) -> None:
        """Load and verify a model in every worker."""
        loads = (worker.load(model) for worker in self._workers)
        outcomes = await asyncio.gather(*loads, return_exceptions=True)
        for outcome in outcomes:
            if outcome is not None and not isinstance(outcome, WorkerLost):
                raise outcome
        if all(outcomes):
            raise Unavailable(f"No worker was up to load {model.identity}. Try again.")

    def retain(self, models: Iterable[ServedModel]) -> None:
        """Name the models to keep. Any other is dropped as soon as it is not in use."""
        self._retained = {model.identity: model for model in models}
        self._unload_spare_models()

    @contextmanager
    def using(self, identity: ModelIdentity) -> Iterator[None]:
        self._in_use[identity] += 1
        try:
            yield
        finally:
            self._in_use[identity] -= 1
            if not self._in_use[identity]:
                del self._in_use[identity]
                if identity not in self._retained:
                    self._unload_spare_models()

    def release(self, worker: Worker) -> None:
        """Take back a worker that has nothing to do."""
        if not worker.lost.is_set():
            self.idle.append(worker)
        self.on_idle()

    def _unload_spare_models(self) -> None:
        for worker in self._workers:
            if spare := worker.models - self._retained.keys() - self._in_use.keys():
                worker.models -= spare
                worker.tell(Unload(spare))

    async def _spawn(self) -> Worker:
        return await Worker.start(self._device, self._patience)

    async def _supervise(self, slot: int) -> None:
        while True:
            worker = self._workers[slot]
            if await self._prepare(worker):
                self._failed_starts[slot] = 0
                self._up.add(worker)
                self.release(worker)
                await worker.lost.wait()
                self._up.remove(worker)
                if worker in self.idle:
                    self.idle.remove(worker)
            else:
                self._failed_starts[slot] += 1
            log(logging.ERROR, "worker_lost", pid=worker.process.pid, exit_status=worker.stop())
            self._metrics.worker_restarts.inc()
            await asyncio.sleep(RESTART_PAUSE_SECONDS if self._failed_starts[slot] else 0)
            try:
                self._workers[slot] = await self._spawn()
            except OSError as error:
                # The dead worker stays in its slot, and counts as one more failed start.
                log(logging.ERROR, "worker_not_started", cause=str(error))

    async def _prepare(self, worker: Worker) -> bool:
        try:
            await worker.ask(Ping())
            for model in list(self._retained.values()):
                await worker.load(model)
        except (WorkerLost, AtomuncError):
            return False
        return True
