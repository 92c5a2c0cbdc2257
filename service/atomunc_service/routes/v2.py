"""The Open Inference Protocol, for KServe and Triton clients. Its probes are in `health.py`."""

from collections.abc import Iterable
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response

from atomunc_core.columns import TEXT_COLUMNS, number_columns
from atomunc_core.errors import InvalidRequest
from atomunc_service import catalogue
from atomunc_service.guard import GuardedRoute, service_of
from atomunc_service.logs import request_id
from atomunc_service.openapi import OF_ANY_GUARD, failures
from atomunc_service.routes.work import ChunkedJson, score, with_commas
from atomunc_service.schemas.requests import as_json
from atomunc_service.schemas.v2 import (
    InferRequest,
    InferResponse,
    ModelMetadata,
    ModelReady,
    ProtocolError,
    RequestParameters,
    ServerMetadata,
)
from atomunc_service.workers.messages import Recipe

router = APIRouter(
    prefix="/v2",
    route_class=GuardedRoute,
    tags=["Open Inference Protocol"],
    responses=failures(ProtocolError, 400, 404, *OF_ANY_GUARD),
)


@router.get("")
async def server_metadata(request: Request) -> ServerMetadata:
    return ServerMetadata(name="atomunc", version=request.app.version, extensions=[])


@router.get("/models/{name}", response_model=ModelMetadata)
async def model_metadata(name: str, request: Request) -> dict[str, Any]:
    description = await catalogue.describe(service_of(request), name)
    outputs = _datatypes(target["name"] for target in description["targets"])
    return {
        "name": description["name"],
        "versions": [str(version) for version in description["versions"]],
        "platform": "atomunc",
        "inputs": [{"name": "smiles", "datatype": "BYTES", "shape": [-1]}],
        "outputs": [
            {"name": output, "datatype": datatype, "shape": [-1]}
            for output, datatype in outputs.items()
        ],
    }


@router.get("/models/{name}/ready")
async def model_ready(name: str, request: Request) -> ModelReady:
    """Loads the model if need be, since only that shows that it can answer."""
    model = await service_of(request).models.get(name)
    return ModelReady(name=model.manifest.name, ready=True)


@router.post("/models/{name}/infer", response_model=InferResponse)
async def infer(name: str, body: InferRequest, request: Request) -> Response:
    """The input may be JSON or binary. A refused structure has null numbers and an `error`."""
    smiles = body.inputs[0].smiles(request.state.binary)
    recipe = Recipe("columns", (body.parameters or RequestParameters()).coverage, atoms=False)
    model, parts = await score(request, name, recipe, smiles, ids=[])

    manifest = model.manifest
    datatypes = _datatypes(target.name for target in manifest.spec.targets)
    wanted = dict.fromkeys(output.name for output in body.outputs or ()) or datatypes
    if unknown := [output for output in wanted if output not in datatypes]:
        raise InvalidRequest(f"There is no output {unknown[0][:80]!r}. Use {', '.join(datatypes)}.")

    echo = as_json(request_id.get() if body.id is None else body.id)
    head = {"model_name": manifest.name, "model_version": str(manifest.version)}
    chunks = [b'%b,"id":%b,"outputs":[' % (orjson.dumps(head)[:-1], echo)]
    for position, output in enumerate(wanted):
        tensor = {"name": output, "datatype": datatypes[output], "shape": [len(smiles)]}
        chunks.append(b'%b%b,"data":[' % (b"," if position else b"", orjson.dumps(tensor)[:-1]))
        chunks += [*with_commas([part.columns[output] for part in parts]), b"]}"]
    return ChunkedJson([*chunks, b"]}"])


@router.get("/models/{name}/versions/{version}", response_model=ModelMetadata)
async def version_metadata(name: str, version: str, request: Request) -> dict[str, Any]:
    return await model_metadata(f"{name}@{version}", request)


@router.get("/models/{name}/versions/{version}/ready")
async def version_ready(name: str, version: str, request: Request) -> ModelReady:
    return await model_ready(f"{name}@{version}", request)


@router.post("/models/{name}/versions/{version}/infer", response_model=InferResponse)
async def version_infer(name: str, version: str, body: InferRequest, request: Request) -> Response:
    return await infer(f"{name}@{version}", body, request)


def _datatypes(targets: Iterable[str]) -> dict[str, str]:
    return dict.fromkeys(number_columns(targets), "FP64") | dict.fromkeys(TEXT_COLUMNS, "BYTES")
