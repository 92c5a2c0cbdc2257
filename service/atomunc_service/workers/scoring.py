"""What a worker does with a message: load a model, or score a batch and write the replies."""

import itertools
import logging
import math

import orjson

from atomunc_core.columns import as_columns
from atomunc_core.errors import AtomuncError, StructureError
from atomunc_core.model import Model
from atomunc_core.predictions import Predictions
from atomunc_core.spec import Device, ModelIdentity
from atomunc_service.errors import Internal
from atomunc_service.logs import log
from atomunc_service.workers.messages import Message, Part, Score, Scored, ServedModel, Unload
from atomunc_store.packing import load_model


class Scorer:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._models: dict[ModelIdentity, Model] = {}

    def answer(self, message: Message) -> Scored | AtomuncError | None:
        try:
            match message:
                case Score():
                    return score(self._models[message.model], message)
                case ServedModel(identity, manifest, bundle):
                    # Replaying the reference inputs verifies the model and also warms it.
                    self._models[identity] = load_model(bundle, manifest, self._device, 1)
                case Unload(models):
                    for identity in models:
                        self._models.pop(identity, None)
        except AtomuncError as error:
            return error
        except Exception as error:
            log(logging.ERROR, "worker_failed", error, task=type(message).__name__)
            return Internal()
        return None


def score(model: Model, batch: Score) -> Scored:
    recipe = batch.recipe
    predictions = model.predict(batch.smiles, coverage=recipe.coverage, atoms=recipe.atoms)
    ends = itertools.accumulate(batch.sizes, initial=0)
    shares = [slice(*pair) for pair in itertools.pairwise(ends)]

    if recipe.output == "json":
        ids = [orjson.Fragment(text) for text in batch.ids]
        texts = predictions.to_json(ids, mapped_smiles=recipe.mapped_smiles)
        parts = [
            Part(b",".join(texts[share]), refusal=_refusal(predictions, share.start))
            for share in shares
        ]
    elif recipe.output == "columns":
        table = as_columns(predictions)
        parts = [
            Part(columns={name: orjson.dumps(cells[share])[1:-1] for name, cells in table.items()})
            for share in shares
        ]
    else:
        parts = [_picture(predictions, share.start, batch) for share in shares]
    return _tally(predictions, parts)


def _refusal(predictions: Predictions, row: int) -> StructureError | None:
    error = predictions.errors[row]
    return None if error is None else StructureError(error.code, error.message)


def _picture(predictions: Predictions, row: int, batch: Score) -> Part:
    # Most workers never draw, and need not pay for these libraries at start-up.
    from atomunc_core.drawing import depict

    if refusal := _refusal(predictions, row):
        return Part(refusal=refusal)
    return Part(depict(predictions, row, batch.recipe.colour_by, batch.recipe.target).encode())


def _tally(predictions: Predictions, parts: list[Part]) -> Scored:
    errors = [error.code for error in predictions.errors if error]
    ratios = {}
    by_target = predictions.epistemic_variance.T.tolist()
    for target, variances in zip(predictions.targets, by_target, strict=True):
        if (typical := target.calibration.typical_epistemic) > 0:
            ratios[target.name] = [each / typical for each in variances if math.isfinite(each)]
    return Scored(
        parts,
        molecules=len(predictions) - len(errors),
        errors=errors,
        warnings=[each.code for row in predictions.warnings for each in row],
        epistemic_ratios=ratios,
    )
