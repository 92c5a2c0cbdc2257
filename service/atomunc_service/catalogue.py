"""Descriptions of models, as this server would answer for them now."""

from contextlib import suppress
from typing import Any

from atomunc_core.errors import AtomuncError
from atomunc_service.service import Service
from atomunc_service.store_calls import look_up
from atomunc_store.errors import StoreUnavailable


async def describe(service: Service, reference: str) -> dict[str, Any]:
    """A bare name means the version being served, which lags the store while that is at fault."""
    model = service.models.loaded(reference)
    if model is None:
        return await look_up(service.store.describe, reference)
    # A store that is known to be down is not asked: each try could take seconds to fail.
    if service.models.store_up:
        with suppress(AtomuncError):
            return await look_up(service.store.describe, str(model.identity))
    promoted = service.models.promoted.get(model.identity.name, model).identity.version
    return model.manifest.describe() | {
        "built_in": None,
        "promoted_version": promoted,
        "versions": sorted({promoted, model.identity.version}),
    }


async def describe_all(service: Service) -> dict[str, Any]:
    """One damaged model, or an outage, does not hide the models that can answer."""
    names = set(service.models.promoted)
    try:
        if service.models.store_up or not names:
            names.update(await look_up(service.store.names))
    except StoreUnavailable:
        if not names:
            raise
    models, unreadable = [], []
    for name in sorted(names):
        try:
            models.append(await describe(service, name))
        except StoreUnavailable:
            continue
        except AtomuncError as error:
            unreadable.append({"name": name, "error": {"code": error.code, "message": str(error)}})
    return {"default": service.settings.default_model, "models": models, "unreadable": unreadable}
