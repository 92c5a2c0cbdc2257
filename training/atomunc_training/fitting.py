"""Trains every member at once, each on its own rows and by its own loss."""

from collections.abc import Callable, Iterable

import numpy as np
import torch
from torch import Tensor

from atomunc_core.arrays import Floats
from atomunc_core.errors import InvalidRequest
from atomunc_training.ensemble import Ensemble, batches
from atomunc_training.likelihood import negative_log_likelihood
from atomunc_training.recipe import Recipe

LONGEST_GRADIENT = 3.0
# Nothing in a bound's likelihood stops a mean from running on past it. So the guess at its value
# counts as a measurement with this weight, or twice the network's scale as its deviation.
BOUND_PULL = 0.25
# The stage, and the fraction of it that is done.
Progress = Callable[[str, float], None]


class Diverged(InvalidRequest):
    def __init__(self) -> None:
        super().__init__(
            "Training diverged, so nothing was published. Look for extreme labels, and use "
            "--transform if the values span orders of magnitude."
        )


def fit(
    ensemble: Ensemble,
    recipe: Recipe,
    guesses: Floats,
    rng: np.random.Generator,
    progress: Progress,
) -> None:
    """`guesses` is (rows, members, targets): for a bound, what its value is likely to be."""
    beyond_bound = ensemble.wanted.new_tensor(guesses.swapaxes(0, 1)).nan_to_num() - ensemble.wanted
    pull = ensemble.bounds.abs() * (0 if recipe.as_published else BOUND_PULL)
    trains = ensemble.labelled & ~ensemble.held_out
    rows = ensemble.rows_where(trains)
    steps_an_epoch = -(-len(rows) // recipe.batch)
    steps = recipe.epochs * steps_an_epoch
    optimizer = make_optimizer(ensemble, recipe, list(ensemble.parameters))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, _schedule(recipe, steps))
    best = _BestSoFar(ensemble) if recipe.patience else None

    for epoch in range(recipe.epochs):
        for step, batch in enumerate(batches(rng.permutation(rows), recipe.batch)):
            residuals, variances = ensemble.residuals_and_variances(batch)
            losses = negative_log_likelihood(residuals, variances, ensemble.bounds[:, batch])
            losses = losses + pull[:, batch] * (residuals + beyond_bound[:, batch]) ** 2 / 2
            loss = (losses * variances.detach() ** recipe.beta * trains[:, batch]).sum() / len(
                batch
            )
            optimizer.zero_grad()
            loss.backward()
            _clip_each_member(ensemble.parameters.values())
            optimizer.step()
            schedule.step()
            progress("Training", (epoch * steps_an_epoch + step + 1) / steps)
        if not all(tensor.isfinite().all() for tensor in ensemble.parameters.values()):
            raise Diverged
        if best and recipe.patience and not best.update(recipe.patience):
            break
    if best:
        best.restore()


def make_optimizer(ensemble: Ensemble, recipe: Recipe, names: list[str]) -> torch.optim.AdamW:
    """Of the named parameters; the others are frozen."""
    if recipe.as_published:
        # Its heads have no bias, and nothing scales by size.
        rates = {"std_bias": 0.0, "size_exponent": 0.0}
    else:
        # A head's output is summed over the atoms, so one step moves it that many times as far.
        rates = {"mean_head": 0.1, "context_head": 0.4, "std_head": 0.02, "std_bias": 0.1}
        if recipe.architecture.aggregation == "mean":
            rates["mean_head"] = 1.0
    names = [name for name in names if rates.get(name) != 0]
    ensemble.train_only(names)
    by_rate: dict[float, list[Tensor]] = {}
    for name in names:
        by_rate.setdefault(rates.get(name, 1.0), []).append(ensemble.parameters[name])
    groups = [{"params": some, "lr": rate * recipe.learning_rate} for rate, some in by_rate.items()]
    return torch.optim.AdamW(groups, weight_decay=recipe.weight_decay, fused=True)


def _schedule(recipe: Recipe, steps: int) -> Callable[[int], float]:
    """The fraction of the peak learning rate at each step."""
    rise = min(2 / recipe.epochs, 0.5) if recipe.as_published else 0.15

    def fraction(step: int) -> float:
        done = step / steps
        if done < rise:
            return 0.1 + 0.9 * done / rise
        fallen = (done - rise) / (1 - rise)
        return float(0.1**fallen if recipe.as_published else (1 + np.cos(np.pi * fallen)) / 2)

    return fraction


def _clip_each_member(parameters: Iterable[Tensor]) -> None:
    gradients = [tensor.grad for tensor in parameters if tensor.grad is not None]
    lengths = torch.stack([torch.linalg.vector_norm(g, dim=(1, 2)) for g in gradients]).norm(dim=0)
    shrink = (LONGEST_GRADIENT / lengths).clamp(max=1)[:, None, None]
    for gradient in gradients:
        gradient *= shrink


class _BestSoFar:
    """Early stopping, for each member on its own."""

    def __init__(self, ensemble: Ensemble) -> None:
        self._ensemble = ensemble
        self._kept = {name: t.detach().clone() for name, t in ensemble.parameters.items()}
        self._losses = torch.full_like(ensemble.wanted[:, 0, 0], torch.inf)
        self._waited = torch.zeros_like(self._losses)

    def update(self, patience: int) -> bool:
        """Whether any member is still improving."""
        ensemble = self._ensemble
        judges = ensemble.labelled & ensemble.held_out
        rows = ensemble.rows_where(judges)
        each = negative_log_likelihood(*ensemble.evaluate(rows), ensemble.bounds[:, rows])
        losses = (each * judges[:, rows]).sum((1, 2))
        better = (losses < self._losses) & (self._waited < patience)
        self._losses[better] = losses[better]
        self._waited = torch.where(better, 0, self._waited + 1)
        for name, kept in self._kept.items():
            kept[better] = ensemble.parameters[name].detach()[better]
        return bool((self._waited < patience).any())

    def restore(self) -> None:
        for name, kept in self._kept.items():
            self._ensemble.parameters[name].detach().copy_(kept)
