"""The models that are being served, and how they follow the store."""

import asyncio
import contextvars
import logging
import time
from collections import OrderedDict

from atomunc_core.errors import AtomuncError
from atomunc_core.spec import ModelIdentity
from atomunc_service.errors import Unavailable
from atomunc_service.logs import log
from atomunc_service.metrics import Metrics
from atomunc_service.settings import Settings
from atomunc_service.store_calls import download, look_up
from atomunc_service.workers.messages import ServedModel
from atomunc_service.workers.pool import Pool
from atomunc_store.errors import DamagedBundle, ModelNotFound, StoreUnavailable, UnsupportedFormat
from atomunc_store.manifest import Manifest
from atomunc_store.names import parse_reference
from atomunc_store.store import ModelStore

# A damaged version is not downloaded again for every request and poll, but a repair is noticed.
REFUSAL_POLLS = 5


class LiveModels:
    """A name is followed from its first use. Other versions share a bounded set, oldest out.

    A request holds the model that it was given, so a change here never affects one under way.
    """

    def __init__(self, store: ModelStore, pool: Pool, settings: Settings, metrics: Metrics) -> None:
        self._store = store
        self._pool = pool
        self._settings = settings
        self._metrics = metrics
        self.promoted: dict[str, ServedModel] = {}
        self._pinned: OrderedDict[str, ServedModel] = OrderedDict()
        self._loading: dict[str, asyncio.Task[ServedModel | AtomuncError]] = {}
        self._refused: dict[ModelIdentity, tuple[float, str]] = {}
        self._stale: dict[str, str] = {}
        self.store_up = True
        metrics.store_up.set(1)

    def loaded(self, reference: str) -> ServedModel | None:
        name, version = parse_reference(reference)
        model = self.promoted.get(name)
        if version is None or (model and model.manifest.version == version):
            return model
        return self._pinned.get(f"{name}@{version}")

    async def get(self, reference: str) -> ServedModel:
        if model := self.loaded(reference):
            if (key := str(model.identity)) in self._pinned:
                self._pinned.move_to_end(key)
            return model
        if reference not in self._loading:
            # One load serves every caller, and outlives any that leaves.
            task = asyncio.create_task(self._load_once(reference), context=contextvars.Context())
            self._loading[reference] = task
        outcome = await asyncio.shield(self._loading[reference])
        if isinstance(outcome, AtomuncError):
            raise outcome
        return outcome

    async def follow(self) -> None:
        """Poll the store for ever. The last good version of each name serves through any fault."""
        while True:
            await asyncio.sleep(self._settings.poll_seconds)
            try:
                await self._poll()
            except StoreUnavailable as error:
                self.note_store(error)
            except Exception as error:
                log(logging.ERROR, "poll_failed", error)
            else:
                self.note_store(None)

    def note_store(self, error: StoreUnavailable | None) -> None:
        if error and self.store_up:
            log(logging.ERROR, "store_unavailable", cause=str(error))
        elif not error and not self.store_up:
            log(logging.INFO, "store_recovered")
        self.store_up = error is None
        self._metrics.store_up.set(self.store_up)

    async def _poll(self) -> None:
        if not self.promoted:
            await look_up(self._store.names)
        for name in list(self.promoted):
            try:
                await self._load(name)
            except StoreUnavailable:
                raise
            except AtomuncError as error:
                if self._stale.get(name) != str(error):
                    serving = str(self.promoted[name].identity)
                    log(logging.ERROR, "model_stale", serving=serving, cause=str(error))
                self._stale[name] = str(error)
            else:
                self._stale.pop(name, None)
            self._metrics.model_stale.labels(name).set(name in self._stale)

    async def _load_once(self, reference: str) -> ServedModel | AtomuncError:
        try:
            return await self._load(reference)
        except AtomuncError as error:
            return error
        finally:
            del self._loading[reference]

    async def _load(self, reference: str) -> ServedModel:
        manifest = await look_up(self._store.manifest, reference)
        identity = manifest.identity
        with self._pool.using(identity):
            model = self.loaded(str(identity))
            if model is None or model.identity != identity:
                model = await self._verify(manifest)
            if "@" in reference:
                self._pin(model)
            elif self.promoted.get(identity.name) is not model:
                self._promote(model)
        return model

    def _pin(self, model: ServedModel) -> None:
        self._pinned[str(model.identity)] = model
        self._publish()

    def _promote(self, model: ServedModel) -> None:
        identity = model.identity
        if earlier := self.promoted.get(identity.name):
            # Kept for a quick rollback, and for callers who pinned it.
            self._pinned[str(earlier.identity)] = earlier
        self._pinned.pop(str(identity), None)
        self.promoted[identity.name] = model
        self._publish()
        self._metrics.start_at_zero(identity.name)
        log(logging.INFO, "model_promoted", model=str(identity), digest=identity.digest)

    async def _verify(self, manifest: Manifest) -> ServedModel:
        identity = manifest.identity
        until, cause = self._refused.get(identity, (0.0, ""))
        if time.monotonic() < until:
            raise Unavailable(cause)
        try:
            bundle = await download(self._store.read, str(identity))
            model = ServedModel(identity, manifest, bundle)
            await self._pool.warm(model)
        except AtomuncError as error:
            self._metrics.model_load_failures.labels(identity.name).inc()
            if str(error) != cause:
                log(logging.ERROR, "model_refused", model=str(identity), cause=str(error))
            lasting = isinstance(error, DamagedBundle | UnsupportedFormat | ModelNotFound)
            pause = REFUSAL_POLLS * self._settings.poll_seconds if lasting else 0.0
            self._refused[identity] = (time.monotonic() + pause, str(error))
            raise
        self._refused.pop(identity, None)
        return model

    def _publish(self) -> None:
        while len(self._pinned) > self._settings.max_pinned_models:
            self._pinned.popitem(last=False)
        self._pool.retain([*self.promoted.values(), *self._pinned.values()])
        self._metrics.model_loaded.clear()
        for role, models in (("promoted", self.promoted), ("pinned", self._pinned)):
            for model in models.values():
                manifest = model.manifest
                self._metrics.model_loaded.labels(manifest.name, manifest.version, role).set(1)
