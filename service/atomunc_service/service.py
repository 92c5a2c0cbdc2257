"""The parts of one running server, put together. Nothing here knows of HTTP."""

import asyncio
import logging
from contextlib import suppress

from atomunc_core.backends import resolve_device
from atomunc_core.cpus import cpu_allowance
from atomunc_service.access import ApiKeys
from atomunc_service.admission import Admission
from atomunc_service.errors import Unavailable
from atomunc_service.live_models import LiveModels
from atomunc_service.logs import log
from atomunc_service.metrics import Metrics
from atomunc_service.settings import Settings
from atomunc_service.workers.dispatcher import Dispatcher
from atomunc_service.workers.pool import Pool
from atomunc_store.errors import StoreUnavailable
from atomunc_store.store import ModelStore

# Each worker holds its own CUDA context, which costs hundreds of megabytes of device memory.
DEFAULT_CUDA_WORKERS = 4
# A worker that is silent for this long, and for a whole deadline, has hung.
HANG_SECONDS = 60.0


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.keys = ApiKeys(settings)
        self.store = ModelStore(settings.store)
        self.device = resolve_device(settings.device)
        self.metrics = metrics = Metrics()
        self.admission = Admission(settings, metrics)

        workers = cpu_allowance()
        if self.device == "cuda":
            workers = min(workers, DEFAULT_CUDA_WORKERS)
        patience = max(HANG_SECONDS, settings.deadline_seconds)
        self.pool = Pool(settings.threads or workers, self.device, patience, metrics)
        self.dispatcher = Dispatcher(self.pool, settings.max_batch_atoms, metrics)
        self.models = LiveModels(self.store, self.pool, settings, metrics)

    @property
    def ready(self) -> bool:
        has_model = self.models.loaded(self.settings.default_model) is not None
        return has_model and self.pool.ready and not self.admission.draining

    async def keep_models(self) -> None:
        """Load the default model, then follow the store.

        An outage is waited out. A default that is missing or damaged is raised instead: no
        earlier version is in memory to stand in for it.
        """
        while True:
            try:
                with suppress(Unavailable):
                    await self.models.get(self.settings.default_model)
                    break
            except StoreUnavailable as error:
                self.models.note_store(error)
            await asyncio.sleep(self.settings.poll_seconds)
        self.models.note_store(None)
        log(logging.INFO, "ready", workers=self.pool.size, device=self.device)
        await self.models.follow()
