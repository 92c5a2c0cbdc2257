"""The parts of the OpenAPI document that FastAPI cannot see, because guards produce them."""

from typing import Any

from fastapi import FastAPI
from pydantic import BaseModel

MEANINGS = {
    400: "The request cannot be used as given.",
    401: "`unauthorized`: the server wants an API key.",
    404: "`model_not_found`",
    413: "`request_too_large`: over 10,000 molecules, a million SMILES characters or 8 MiB.",
    422: "`invalid_request`, or the code of a refused structure.",
    429: "`overloaded`: wait for `Retry-After` seconds.",
    500: "`internal`",
    503: "`unavailable`: shutting down, or the model cannot be loaded.",
    504: "`deadline_exceeded`",
}
RETRY_AFTER = {"Retry-After": {"description": "Seconds.", "schema": {"type": "integer"}}}
OF_ANY_GUARD = (401, 413, 429, 500, 503, 504)


def failures(body: type[BaseModel], *statuses: int) -> dict[int | str, dict[str, Any]]:
    return {
        status: {"model": body, "description": MEANINGS[status]}
        | ({"headers": RETRY_AFTER} if status in (429, 503) else {})
        for status in sorted(statuses)
    }


def describe_api(app: FastAPI, keys_required: bool, public_metrics: bool) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        components = document["components"]
        if keys_required:
            components["securitySchemes"] = {"ApiKey": {"type": "http", "scheme": "bearer"}}
        for path, operations in document["paths"].items():
            for operation in operations.values():
                responses = operation["responses"]
                # FastAPI adds its own shape of validation error, which this service never sends.
                if responses.get("422", {}).get("description") == "Validation Error":
                    del responses["422"]
                is_public = "401" not in responses or (path == "/metrics" and public_metrics)
                if keys_required and not is_public:
                    operation["security"] = [{"ApiKey": []}]
        for name in ("HTTPValidationError", "ValidationError"):
            components["schemas"].pop(name, None)
        # Models are described without this long table.
        components["schemas"]["Calibration"]["properties"].pop("scores", None)
        return document

    app.openapi = openapi  # type: ignore[method-assign]
