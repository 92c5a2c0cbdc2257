"""Makes a trained ensemble's variances honest, using only rows that were kept from it."""

from dataclasses import dataclass, replace

import numpy as np
import torch

from atomunc_core.arrays import Floats
from atomunc_core.intervals import compact_scores, conformal_quantile, stretch
from atomunc_core.spec import Calibration
from atomunc_training.baseline import Baseline
from atomunc_training.ensemble import Ensemble
from atomunc_training.error_model import UNCHANGED, ErrorModel, fit_error_model
from atomunc_training.fitting import Diverged, Progress
from atomunc_training.held_out import HeldOut, judge_held_out
from atomunc_training.recipe import Recipe
from atomunc_training.variance_layers import retrain_variance_layers
from atomunc_workflows.metrics import COVERAGE, Scores, score

STRETCH_POWER = 0.25


@dataclass(frozen=True, slots=True, eq=False)
class Calibrated:
    """One target, in its own units."""

    calibration: Calibration
    disagreement: float
    prior: Floats
    # Before the aleatoric factor, which multiplies it like the network's own variance.
    element_noise: Floats
    held_out_scores: Scores


def calibrate(
    ensemble: Ensemble,
    recipe: Recipe,
    prior_terms: Floats,
    baseline: Baseline,
    rng: np.random.Generator,
    progress: Progress,
) -> list[Calibrated]:
    """Retrains the ensemble's variance layers in place. No other layer changes."""
    scales = baseline.scales

    def fit_models(held: HeldOut) -> list[ErrorModel]:
        if recipe.as_published:
            return [UNCHANGED] * len(scales)
        variances = enumerate(np.nanvar(baseline.filled, axis=0) / scales**2)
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

    power = 0.0 if recipe.as_published else STRETCH_POWER
    held = replace(held, aleatoric=judge_held_out(ensemble).aleatoric)
    return [
        _in_units(model, held, terms, target, scales[target], power)
        for target, model in enumerate(fit_models(held))
    ]


def _left_to_the_layers(
    held: HeldOut, terms: Floats, models: list[ErrorModel]
) -> tuple[Floats, Floats]:
    """Residuals and other variance, rescaled so that the layers need only learn a better shape."""
    factors = np.array([model.aleatoric for model in models])
    other = [
        model.variances(held, terms, target)[1] + held.elements @ model.element_noise
        for target, model in enumerate(models)
    ]
    return held.residuals / np.sqrt(factors), (np.column_stack(other) + held.excess) / factors


def _in_units(
    model: ErrorModel, held: HeldOut, terms: Floats, target: int, scale: float, power: float
) -> Calibrated:
    exact = held.exact[:, target]
    aleatoric, epistemic = (scale**2 * part[exact] for part in model.variances(held, terms, target))
    residuals = scale * held.residuals[exact, target]
    typical = float(np.median(epistemic))
    # The few judges err a little more than the whole ensemble. Intervals keep that as a margin.
    deviations = np.sqrt(aleatoric + epistemic) * stretch(epistemic, typical, power)
    calibration = Calibration(
        aleatoric_factor=model.aleatoric,
        stretch_power=power,
        scores=compact_scores(np.abs(residuals) / deviations),
        typical_aleatoric=float(np.median(aleatoric)),
        typical_epistemic=typical,
        high_epistemic=float(np.quantile(epistemic, 0.99)),
    )
    reach = conformal_quantile(calibration.scores, COVERAGE) * deviations
    variances = aleatoric, epistemic + scale**2 * held.excess[exact, target]
    figures = score(residuals, np.zeros_like(residuals), *variances, -reach, reach)
    noise = scale**2 * model.element_noise / model.aleatoric
    return Calibrated(calibration, model.disagreement, scale**2 * model.prior, noise, figures)
