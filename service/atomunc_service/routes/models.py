"""GET /models and /models/{name}."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from fastapi.responses import JSONResponse

from atomunc_service import catalogue
from atomunc_service.guard import GuardedRoute, service_of
from atomunc_service.openapi import OF_ANY_GUARD, failures
from atomunc_service.schemas.replies import Failure, ModelDescription, ModelList

router = APIRouter(
    route_class=GuardedRoute, tags=["models"], responses=failures(Failure, *OF_ANY_GUARD)
)


@router.get("/models", response_model=ModelList)
async def list_models(request: Request) -> Response:
    """Every model in the store and every built-in one, at the version that would answer."""
    return JSONResponse(await catalogue.describe_all(service_of(request)))


@router.get("/models/{name}", response_model=ModelDescription, responses=failures(Failure, 404))
async def describe_model(
    name: Annotated[str, Path(description="NAME or NAME@3.")], request: Request
) -> Response:
    """A model's targets, units, held-out figures and card."""
    return JSONResponse(await catalogue.describe(service_of(request), name))
