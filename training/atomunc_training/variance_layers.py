"""The paper's post-hoc calibration: the variance layers alone relearn the ensemble's errors."""

from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from atomunc_core.arrays import Ints
from atomunc_core.parameters import VARIANCE_LAYERS
from atomunc_training.ensemble import Ensemble, batches
from atomunc_training.fitting import Progress, make_optimizer
from atomunc_training.likelihood import negative_log_likelihood
from atomunc_training.recipe import Recipe

BATCH = 128
STEPS_BETWEEN_CHECKS, MOST_CHECKS = 20, 30
PATIENCE, PUBLISHED_PATIENCE = 2, 15
MOST_JUDGED = 2000
# Times the recipe's learning rate. The default recipe holds these layers back while fingerprints
# still move; the published one does not, and at its peak rate they never settle.
SPEED, PUBLISHED_SPEED = 4, 0.1


def retrain_variance_layers(
    ensemble: Ensemble,
    recipe: Recipe,
    rows: Ints,
    residuals: Tensor,
    other_variance: Tensor,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    """Fit the members' mean variance, plus `other_variance`, to the `residuals` of those rows.

    Both have shape (rows, targets). A member learns from the rows that it trained on, and the rows
    kept from it decide when to stop, so those stay fit for judging the result.
    """
    held_out = ensemble.held_out[:, rows]

    def loss(picked: Ints, variances: Tensor, counted: Tensor) -> Tensor:
        counted = counted[:, picked]
        aleatoric = (variances * counted).sum(0) / counted.sum(0)
        total = aleatoric + other_variance[picked]
        each = negative_log_likelihood(residuals[picked], total, ensemble.bounds[0, rows[picked]])
        return (each * ensemble.labelled[0, rows[picked]]).mean()

    learning, judging = ensemble.rows_where(~held_out), ensemble.rows_where(held_out)
    if not len(learning):
        return
    judging = rng.permutation(judging)[:MOST_JUDGED]
    layers = {name: ensemble.parameters[name] for name in VARIANCE_LAYERS}
    rate = recipe.learning_rate * (PUBLISHED_SPEED if recipe.as_published else SPEED)
    optimizer = make_optimizer(ensemble, replace(recipe, learning_rate=rate), list(layers))
    steps = max(STEPS_BETWEEN_CHECKS, len(learning) // BATCH // 4)
    if recipe.as_published:
        steps = min(steps, -(-len(learning) // BATCH))

    def judge() -> float:
        return loss(judging, ensemble.evaluate(rows[judging])[1], held_out).item()

    def copy_layers() -> dict[str, Tensor]:
        return {name: tensor.detach().clone() for name, tensor in layers.items()}

    # As published, the layers always change. Otherwise they must beat what they were.
    best, patience = (torch.inf, PUBLISHED_PATIENCE) if recipe.as_published else (judge(), PATIENCE)
    kept, waited = copy_layers(), 0
    for check in range(MOST_CHECKS):
        for batch in batches(rng.choice(learning, steps * BATCH), BATCH):
            optimizer.zero_grad()
            loss(batch, ensemble.residuals_and_variances(rows[batch])[1], ~held_out).backward()
            torch.nn.utils.clip_grad_norm_(layers.values(), 1.0)
            optimizer.step()
        progress("Calibrating", (check + 1) / MOST_CHECKS)
        waited += 1
        if (judged := judge()) < best - 1e-3:
            best, kept, waited = judged, copy_layers(), 0
        if waited == patience:
            break
    for name, tensor in kept.items():
        layers[name].detach().copy_(tensor)
