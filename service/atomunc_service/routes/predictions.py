"""POST /predict, /predict/batch and /depict."""

import orjson
from fastapi import APIRouter, Request, Response

from atomunc_service.guard import GuardedRoute, service_of
from atomunc_service.openapi import OF_ANY_GUARD, failures
from atomunc_service.routes.work import ChunkedJson, score, with_commas
from atomunc_service.schemas.replies import Batch, Failure, Prediction
from atomunc_service.schemas.requests import (
    BatchRequest,
    DepictRequest,
    Options,
    PredictRequest,
    readable,
)
from atomunc_service.workers.messages import Recipe

SVG = "image/svg+xml"

router = APIRouter(
    route_class=GuardedRoute,
    tags=["predictions"],
    responses=failures(Failure, 404, 422, *OF_ANY_GUARD),
)


@router.post("/predict", response_model=Prediction)
async def predict(body: PredictRequest, request: Request) -> Response:
    """Predict one molecule's properties, and trace their uncertainty to its atoms."""
    _, text = await _score_one(request, body, _json_recipe(body))
    return Response(text, media_type="application/json")


@router.post("/predict/batch", response_model=Batch)
async def predict_batch(body: BatchRequest, request: Request) -> Response:
    """Predict up to 10,000 molecules. One that is refused costs only its own entry."""
    smiles = [readable(text) for text in body.smiles]
    ids = body.ids or [b"null"] * len(smiles)
    model, parts = await score(request, _reference(request, body), _json_recipe(body), smiles, ids)
    head = b'{"model":%b,"results":[' % orjson.dumps(model.identity)
    return ChunkedJson([head, *with_commas([part.text for part in parts]), b"]}"])


@router.post("/depict", response_class=Response, responses={200: {"content": {SVG: {}}}})
async def depict(body: DepictRequest, request: Request) -> Response:
    """Draw the molecule, with each atom coloured by its contribution or its share of a variance."""
    recipe = Recipe("picture", body.coverage, True, colour_by=body.colour_by, target=body.target)
    model, text = await _score_one(request, body, recipe)
    return Response(text, media_type=SVG, headers={"X-Atomunc-Model": model})


async def _score_one(request: Request, body: PredictRequest, recipe: Recipe) -> tuple[str, bytes]:
    smiles, ids = [readable(body.smiles)], [body.id]
    model, (part,) = await score(request, _reference(request, body), recipe, smiles, ids)
    if part.refusal:
        raise part.refusal
    return str(model.identity), part.text


def _json_recipe(body: Options) -> Recipe:
    return Recipe("json", body.coverage, body.atoms, body.mapped_smiles)


def _reference(request: Request, body: Options) -> str:
    return body.reference(service_of(request).settings.default_model)
