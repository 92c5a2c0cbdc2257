"""How failures look over HTTP. Nothing else in the service knows a status code."""

from collections.abc import Mapping

import orjson
from fastapi import Response
from starlette.types import Scope

from atomunc_core.errors import AtomuncError, StructureError
from atomunc_store.errors import StoreUnavailable

STATUS = {
    "unauthorized": 401,
    "model_not_found": 404,
    "request_too_large": 413,
    "invalid_request": 422,
    "overloaded": 429,
    "caller_gone": 499,
    "internal": 500,
    "unavailable": 503,
    "deadline_exceeded": 504,
}
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "1"},
    503: {"Retry-After": "1"},
}


def is_v2(scope: Scope) -> bool:
    return f"{scope['path']}/".startswith("/v2/")


def error_response(scope: Scope, error: AtomuncError) -> Response:
    status = 422 if isinstance(error, StructureError) else STATUS.get(error.code, 500)
    message = str(error)
    if isinstance(error, StoreUnavailable):
        # Its own words give the store's location, which is the operator's business.
        message = "The model store cannot be reached. Models that are already loaded still answer."
    return failure(scope, status, error.code, message, HEADERS.get(status))


def failure(
    scope: Scope, status: int, code: str, message: str, headers: Mapping[str, str] | None
) -> Response:
    # A message may quote JSON text that held half of a surrogate pair.
    message = message.encode(errors="replace").decode()
    error: object = {"code": code, "message": message}
    if is_v2(scope):
        error, status = f"{code}: {message}", 400 if status == 422 else status
    return Response(orjson.dumps({"error": error}), status, headers, "application/json")
