"""Makes a trained ensemble's variances honest, using only rows that were kept from it."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from atomunc_core.arrays import Floats
from atomunc_core.intervals import compact_scores, conformal_quantile
from atomunc_core.spec import Calibration
from atomunc_training.ensemble import Ensemble
from atomunc_training.error_model import UNCHANGED, ErrorModel, fit_error_model
from atomunc_training.fitting import Diverged, Progress
from atomunc_training.held_out import HeldOut, judge_held_out
from atomunc_training.recipe import Recipe
from atomunc_training.variance_layers import retrain_variance_layers
from atomunc_workflows.metrics import COVERAGE, Scores, score


@dataclass(frozen=True, slots=True, eq=False)
class Calibrated:
    """One target, in its own units."""

    calibration: Calibration
    disagreement: float
    prior: Floats
    held_out_scores: Scores


def calibrate(
    ensemble: Ensemble,
    recipe: Recipe,
    prior_terms: Floats,
    scales: Floats,
    label_variances: Floats,
    rng: np.random.Generator,
    progress: Progress,
) -> list[Calibrated]:
    """Retrains the ensemble's variance layers in place. No other layer changes."""

    def fit_models(held: HeldOut) -> list[ErrorModel]:
        if recipe.as_published:
            return [UNCHANGED] * len(scales)
        variances = enumerate(label_variances / scales**2)
        return [fit_error_model(held, terms, target, variance) for target, variance in variances]

    held = judge_held_out(ensemble)
    terms = prior_terms[held.rows]
    if not np.isfinite([held.residuals, held.aleatoric]).all():
        raise Diverged
    if recipe.as_published:
        rows = np.arange(len(ensemble.graphs))
        residuals = ensemble.evaluate(rows)[0].mean(0)
        other_variance = torch.zeros_like(residuals)
    else:
        rows = held.rows
        residuals, other_variance = (
            ensemble.wanted.new_tensor(values)
            for values in _left_to_the_layers(held, terms, fit_models(held))
        )
    retrain_variance_layers(ensemble, recipe, rows, residuals, other_variance, rng, progress)

    held = replace(held, aleatoric=judge_held_out(ensemble).aleatoric)
    return [
        _in_units(model, held, terms, target, scales[target])
        for target, model in enumerate(fit_models(held))
    ]


def _left_to_the_layers(
    held: HeldOut, terms: Floats, models: list[ErrorModel]
) -> tuple[Floats, Floats]:
    """Residuals and other variance, rescaled so that the layers need only learn a better shape."""
    factors = np.array([model.aleatoric for model in models])
    epistemic = [model.variances(held, terms, target)[1] for target, model in enumerate(models)]
    return held.residuals / np.sqrt(factors), (np.column_stack(epistemic) + held.excess) / factors


def _in_units(
    model: ErrorModel, held: HeldOut, terms: Floats, target: int, scale: float
) -> Calibrated:
    aleatoric, epistemic = (scale**2 * part for part in model.variances(held, terms, target))
    exact = held.exact[:, target]
    residuals = scale * held.residuals[exact, target]
    # The few judges err a little more than the whole ensemble. Intervals keep that as a margin.
    deviations = np.sqrt(aleatoric + epistemic)[exact]
    calibration = Calibration(
        aleatoric_factor=model.aleatoric,
        scores=compact_scores(np.abs(residuals) / deviations),
        typical_aleatoric=float(np.median(aleatoric)),
        typical_epistemic=float(np.median(epistemic)),
        high_epistemic=float(np.quantile(epistemic, 0.99)),
    )
    reach = conformal_quantile(calibration.scores, COVERAGE) * deviations
    variances = aleatoric[exact], (epistemic + scale**2 * held.excess[:, target])[exact]
    figures = score(residuals, np.zeros_like(residuals), *variances, -reach, reach)
    return Calibrated(calibration, model.disagreement, scale**2 * model.prior, figures)
