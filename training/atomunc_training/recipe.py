"""The settings of each preset. docs/method.md gives the reasons."""

import math
from dataclasses import dataclass

from atomunc_core.spec import Architecture
from atomunc_training.options import TrainOptions

PRETRAINED_WIDTH, PRETRAINED_DEPTH = 64, 4
MEDIUM_ROWS, LARGE_ROWS, HUGE_ROWS = 2_000, 20_000, 50_000
FEWEST_STEPS = 1000


@dataclass(frozen=True, slots=True)
class Recipe:
    architecture: Architecture
    as_published: bool
    pretrained: bool
    epochs: int
    batch: int
    learning_rate: float
    weight_decay: float
    # Each row's NLL is weighted by its variance to this power (Seitzer et al. 2022).
    beta: float
    # Epochs without a better validation loss before a member stops; None never looks.
    patience: int | None


def make_recipe(options: TrainOptions, rows: int) -> Recipe:
    paper = options.preset == "paper"
    # With very many rows, the same time buys more as width than as members.
    members, width = (
        (30, 300) if paper else (4, 128) if rows >= HUGE_ROWS else (10, PRETRAINED_WIDTH)
    )
    architecture = Architecture(
        members=options.ensemble_size or members,
        width=options.width or width,
        depth=3 if paper else PRETRAINED_DEPTH,
        hidden_layer=paper or options.readout == "molecule",
        context=not paper and options.readout == "atom",
        readout=options.readout,
        aggregation=options.aggregation,
    )
    if paper:
        return Recipe(
            architecture,
            as_published=True,
            pretrained=False,
            epochs=options.epochs or 150,
            batch=50,
            learning_rate=1e-3,
            weight_decay=0,
            beta=0,
            patience=15,
        )
    batch = 128 if rows >= LARGE_ROWS else 32
    return Recipe(
        architecture,
        as_published=False,
        pretrained=options.pretrained and architecture.width == PRETRAINED_WIDTH,
        epochs=options.epochs or _epochs(rows, batch),
        batch=batch,
        learning_rate=5e-3 if rows >= LARGE_ROWS else 3e-3,
        weight_decay=0.01,
        beta=0.5,
        patience=None,
    )


def _epochs(rows: int, batch: int) -> int:
    if rows >= MEDIUM_ROWS:
        return 60
    return max(40, min(150, math.ceil(FEWEST_STEPS * batch / rows)))
