"""Probes and metrics. They run in the front process and never wait for a worker."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from atomunc_service.errors import Unavailable
from atomunc_service.guard import service_of
from atomunc_service.openapi import failures
from atomunc_service.schemas.replies import Failure, Health
from atomunc_service.schemas.v2 import ProtocolError

router = APIRouter(tags=["health"])


@router.get("/health/live", responses=failures(Failure, 503))
async def live(request: Request) -> Health:
    """Fails when workers cannot be started, so that the whole process is restarted."""
    if not service_of(request).pool.live:
        raise Unavailable("Workers keep failing to start. Read the log, and restart the server.")
    return Health(status="live")


@router.get("/health/ready", responses=failures(Failure, 503))
async def ready(request: Request) -> Health:
    """Passes while the default model is loaded, a worker is up and no shutdown has begun."""
    service = service_of(request)
    if service.admission.draining:
        raise Unavailable("The server is shutting down.")
    if not service.ready:
        raise Unavailable("The server is waiting for a worker or for its default model.")
    return Health(status="ready")


@router.get("/v2/health/live", responses=failures(ProtocolError, 503))
async def v2_live(request: Request) -> dict[str, bool]:
    await live(request)
    return {"live": True}


@router.get("/v2/health/ready", responses=failures(ProtocolError, 503))
async def v2_ready(request: Request) -> dict[str, bool]:
    await ready(request)
    # The specification gives `live` for both probes, but clients look for `ready` too.
    return {"live": True, "ready": True}


@router.get(
    "/metrics",
    response_class=Response,
    responses={200: {"content": {"text/plain": {}}}, **failures(Failure, 401)},
)
async def metrics(request: Request) -> Response:
    """In Prometheus's text format. The labels name models, so it asks for a key like they do."""
    service = service_of(request)
    if not service.settings.public_metrics:
        service.keys.check(request.headers.get("authorization"))
    return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)
