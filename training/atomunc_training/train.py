"""From labelled molecules to a calibrated bundle."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

import numpy as np
import torch

from atomunc_core.arrays import Weights
from atomunc_core.backends import resolve_device
from atomunc_core.model import Model
from atomunc_core.parameters import RAW, VARIANCE_LAYERS
from atomunc_core.spec import Featurizer, ModelIdentity, ModelSpec, Target
from atomunc_store.bundle import Bundle, Provenance
from atomunc_training.baseline import Baseline, fit_baseline, plain_scaling
from atomunc_training.calibration import Calibrated, calibrate
from atomunc_training.census import take_census
from atomunc_training.ensemble import Ensemble
from atomunc_training.fitting import Progress, fit
from atomunc_training.initial import starting_parameters
from atomunc_training.options import TrainOptions
from atomunc_training.recipe import Recipe, make_recipe
from atomunc_training.rows import Rows, divide_rows, keep_from_members
from atomunc_workflows.evaluation import evaluate
from atomunc_workflows.labels import LabelledData
from atomunc_workflows.labels.data import ABOVE, BELOW


def train(
    data: LabelledData, options: TrainOptions, progress: Progress = lambda stage, done: None
) -> Bundle:
    """The data's `test` rows serve only for the figures in the bundle's provenance."""
    device = resolve_device(options.device)
    splitting, rng = np.random.default_rng(options.seed).spawn(2)
    featurizer = Featurizer(fragments=options.fragments, chiral=options.chiral)
    rows = divide_rows(data, featurizer, options.split, splitting)
    recipe = make_recipe(options, len(rows.training))
    with _cpu_settings(options.threads):
        weights, baseline, calibrated = _learn(rows, recipe, options.seed, device, rng, progress)

    targets = _targets(rows.training, baseline, calibrated)
    spec = ModelSpec(featurizer=featurizer, architecture=recipe.architecture, targets=targets)
    held_out = {
        target.name: found.held_out_scores.to_dict() | {"units": target.units}
        for target, found in zip(targets, calibrated, strict=True)
    }
    metrics = {"validation" if recipe.as_published else "out_of_fold": held_out}
    if len(rows.test):
        model = Model(spec, weights, ModelIdentity("unpublished", 0, ""))
        metrics["test"] = evaluate(model, rows.test).to_dict()["targets"]
    settings = {
        "preset": options.preset,
        "epochs": recipe.epochs,
        "pretrained": recipe.pretrained,
        "split": options.split,
        "device": device,
        "twins_left_out": rows.twins_left_out,
    }
    provenance = Provenance(
        data_sha256=data.sha256,
        rows=len(rows.training),
        seed=options.seed,
        settings=settings,
        metrics=metrics,
    )
    return Bundle(spec, weights, provenance)


def _learn(
    rows: Rows, recipe: Recipe, seed: int, device: str, rng: np.random.Generator, progress: Progress
) -> tuple[Weights, Baseline, list[Calibrated]]:
    architecture, graphs = recipe.architecture, rows.molecules.graphs
    values, bounds = rows.training.values, rows.training.bounds.astype(np.int64)
    aggregation, members = architecture.aggregation, architecture.members
    held_out = keep_from_members(rows, members, recipe.as_published, rng)
    learned = ~np.isnan(values) & ~held_out.all(axis=1, keepdims=True)
    census = take_census(graphs, rows.molecules.identities, learned, aggregation)
    if recipe.as_published:
        # Atoms with no bias cannot add up to a constant.
        sums_atoms = architecture.readout == "atom" and aggregation == "sum"
        baseline = plain_scaling(values, members, centred=not sums_atoms)
    else:
        baseline = fit_baseline(
            graphs, census.neighbourhoods, aggregation, values, bounds, ~held_out
        )

    residuals = baseline.residuals(values)
    parameters = starting_parameters(recipe, values.shape[1], seed)
    ensemble = Ensemble.of(architecture, parameters, graphs, residuals, bounds, held_out, device)
    fit(ensemble, recipe, baseline.residuals(baseline.filled), rng, progress)
    raw = ensemble.weights()
    calibrated = calibrate(ensemble, recipe, census.prior_terms, baseline, rng, progress)

    weights = ensemble.weights() | census.weights | baseline.weights
    weights |= {RAW + name: raw[name] for name in VARIANCE_LAYERS}
    weights["disagreement"] = np.array([found.disagreement for found in calibrated])
    weights["prior"] = np.column_stack([found.prior for found in calibrated])
    if (noise := np.column_stack([found.element_noise for found in calibrated])).any():
        weights["element_noise"] = noise
    return weights, baseline, calibrated


def _targets(
    data: LabelledData, baseline: Baseline, calibrated: list[Calibrated]
) -> tuple[Target, ...]:
    # "<1000" is no evidence of a label as high as 1000.
    lowest = np.nanmin(np.where(data.bounds == ABOVE, np.nan, data.values), axis=0)
    highest = np.nanmax(np.where(data.bounds == BELOW, np.nan, data.values), axis=0)
    return tuple(
        Target(
            **asdict(column),
            intercept=baseline.intercepts[index],
            scale=baseline.scales[index],
            label_min=lowest[index],
            label_max=highest[index],
            calibration=calibrated[index].calibration,
        )
        for index, column in enumerate(data.targets)
    )


@contextmanager
def _cpu_settings(threads: int) -> Iterator[None]:
    # torch would take a thread for each of the host's cores, and they crawl if any core is busy.
    usual = torch.get_num_threads()
    torch.set_num_threads(threads)
    # The optimizer's moments for unused inputs decay into denormals, which are very slow.
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
        torch.set_num_threads(usual)
