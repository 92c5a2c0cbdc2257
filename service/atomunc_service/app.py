"""The FastAPI application."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from atomunc_service import page
from atomunc_service.exchange import ExchangeMiddleware
from atomunc_service.failures import failure
from atomunc_service.openapi import describe_api
from atomunc_service.routes import health, models, predictions, v2
from atomunc_service.service import Service

DESCRIPTION = (
    "Send a SMILES, and get a property with its aleatoric variance (noise in the measurements), "
    "its epistemic variance (what the model has not learned) and the atoms that each comes from."
)


def create_app(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="atomunc",
        version=version("atomunc"),
        description=DESCRIPTION,
        redoc_url=None,
        static_url="/docs/static",
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        # An OpenTelemetry agent would be handed paths and exceptions, which can hold structures.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    for router in (predictions.router, health.router, models.router, v2.router, page.router):
        app.include_router(router)
    app.add_middleware(ExchangeMiddleware, service=service)
    app.exception_handler(HTTPException)(_no_such_route)
    describe_api(app, service.keys.required, service.settings.public_metrics)
    return app


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    code = "method_not_allowed" if error.status_code == 405 else "not_found"
    message = f"{error.detail}. The routes and their methods are listed at /docs."
    return failure(request.scope, error.status_code, code, message, error.headers)
