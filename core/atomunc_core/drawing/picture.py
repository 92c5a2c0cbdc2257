"""One molecule's prediction as an SVG document."""

import math
import textwrap
from typing import TYPE_CHECKING, get_args

from atomunc_core.drawing.layers import ColourBy, Layer, make_layer
from atomunc_core.drawing.markup import (
    ALERT,
    INK,
    MUTED,
    escape,
    text_line,
    three_figures,
    to_precision,
)
from atomunc_core.drawing.skeleton import Skeleton, draw_skeleton
from atomunc_core.errors import InvalidRequest, StructureError

if TYPE_CHECKING:
    from atomunc_core.predictions import AtomValues, Predictions

WIDTH = 360
TEXT_WIDTH = 344
MOLECULE_TOP = 46
MOLECULE_HEIGHT = 230
LEGEND_TOP = MOLECULE_TOP + MOLECULE_HEIGHT
LEGEND_WIDTH = 231
LEGEND_STEPS = 21
FOOTER_TOP = LEGEND_TOP + 76
LINE = 16


def depict(
    predictions: "Predictions", i: int, colour_by: ColourBy | None = None, target: str | None = None
) -> str:
    """Draws molecule `i` as SVG, with its atoms coloured by one quantity.

    With no `colour_by`, all three pictures stand side by side. `target` names the property
    and defaults to the model's first. The SVG has no scripts, ids or outside references, so
    any number of them can be inlined in one page.
    """
    kinds = get_args(ColourBy)
    if colour_by is not None and colour_by not in kinds:
        raise InvalidRequest(f"Cannot colour by {colour_by!r}. Choose from: {', '.join(kinds)}.")
    t = _target_index(predictions, target)
    if error := predictions.errors[i]:
        raise StructureError(error.code, error.message)
    atoms = predictions.atoms(i)
    if atoms is None:
        raise InvalidRequest(
            f"There are no per-atom values of {predictions.model} to draw. A picture needs a "
            "model trained with --readout atom (the default), and atoms left on."
        )

    # The input is drawn, not the scored parent, so that indices and salts are as the user sent.
    smiles = str(predictions.smiles[i])
    skeleton = draw_skeleton(smiles, WIDTH, MOLECULE_HEIGHT)
    warnings = predictions.warnings[i]
    unseen = {a for w in warnings if w.code.startswith("unseen_") for a in w.atoms or ()}
    layers = [
        make_layer(predictions, i, atoms, t, kind) for kind in kinds if colour_by in (None, kind)
    ]
    panels = "".join(
        f'<g class="{layer.kind}" transform="translate({n * WIDTH})">'
        f"{_panel(layer, skeleton, atoms, unseen)}</g>"
        for n, layer in enumerate(layers)
    )

    # A picture travels without its JSON, so it carries the answer, the model and the warnings.
    width = WIDTH * len(layers)
    answer = f"{predictions.targets[t].name} = {describe_value(predictions, i, t)}"
    footer = [(answer, INK), (f"Model {predictions.model}", MUTED)]
    if warnings:
        names = ", ".join(warning.code.replace("_", " ") for warning in warnings)
        footer += [(line, ALERT) for line in textwrap.wrap(f"Warnings: {names}", width // 7)]
    lines = "".join(
        text_line(line, width / 2, FOOTER_TOP + LINE * (n + 1), width - 16, colour=colour)
        for n, (line, colour) in enumerate(footer)
    )
    height = FOOTER_TOP + LINE * len(footer) + 12
    description = " ".join([f"{smiles}: {answer}.", *(warning.message for warning in warnings)])
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" role="img">'
        f"<desc>{escape(description)}</desc>"
        f'<rect width="100%" height="100%" fill="#fff"/>{panels}'
        f'<g class="footer" data-top="{FOOTER_TOP}">{lines}</g></svg>\n'
    )


def describe_value(predictions: "Predictions", i: int, t: int) -> str:
    """The mean with its units and, where there is one, its interval."""
    variance = float(predictions.total_variance[i, t])
    mean, lower, upper = (
        to_precision(float(column[i, t]), variance)
        for column in (predictions.mean, predictions.lower, predictions.upper)
    )
    value = f"{mean} {predictions.targets[t].units or ''}".rstrip()
    if math.isnan(predictions.lower[i, t]):
        return value
    return f"{value}; {100 * predictions.coverage:g}% interval {lower} to {upper}"


def _target_index(predictions: "Predictions", target: str | None) -> int:
    names = [candidate.name for candidate in predictions.targets]
    if target is None:
        return 0
    if target not in names:
        raise InvalidRequest(
            f"{predictions.model} has no target {target!r}. Choose from: {', '.join(names)}."
        )
    return names.index(target)


def _panel(layer: Layer, skeleton: Skeleton, atoms: "AtomValues", unseen: set[int]) -> str:
    ringed = unseen if layer.kind == "epistemic" else set()
    rows = {int(index): row for row, index in enumerate(atoms.index)}
    discs = []
    for index, (x, y) in enumerate(skeleton.positions):
        if index in rows:
            value = layer.values[rows[index]]
            fill = layer.scale.colour(value)
            note = f"{three_figures(value)} {layer.units}".rstrip()
        else:
            fill, note = "none", "not scored"
        ring = f' stroke="{INK}" stroke-dasharray="3 2"' if index in ringed else ""
        discs.append(
            f'<circle data-atom="{index}" cx="{x:.1f}" cy="{y:.1f}" '
            f'r="{0.46 * skeleton.bond_length:.1f}" fill="{fill}"{ring} pointer-events="all">'
            f"<title>{skeleton.symbols[index]} {index}: {escape(note)}</title></circle>"
        )
    notes = layer.scale_note + (" Dashed: unseen in training." if ringed else "")
    return (
        text_line(layer.heading, WIDTH / 2, 22, TEXT_WIDTH, size=15)
        + text_line(layer.summary, WIDTH / 2, 40, TEXT_WIDTH, colour=MUTED)
        + f'<g transform="translate(0 {MOLECULE_TOP})">{"".join(discs)}'
        + f'<g pointer-events="none">{skeleton.paths}</g></g>'
        + _legend(layer)
        + text_line(notes, WIDTH / 2, LEGEND_TOP + 62, TEXT_WIDTH, size=11, colour=MUTED)
    )


def _legend(layer: Layer) -> str:
    limit, left, step = layer.scale.limit, (WIDTH - LEGEND_WIDTH) / 2, LEGEND_WIDTH / LEGEND_STEPS
    swatches = "".join(
        f'<rect x="{left + n * step:g}" y="{LEGEND_TOP + 20}" width="{step:g}" height="10" '
        f'fill="{layer.scale.colour(limit * (2 * n / (LEGEND_STEPS - 1) - 1))}"/>'
        for n in range(LEGEND_STEPS)
    )
    ticks = "".join(
        text_line(
            three_figures(side * limit), (WIDTH + side * LEGEND_WIDTH) / 2, LEGEND_TOP + 44, 100, 11
        )
        for side in (-1, 0, 1)
    )
    caption = f"{layer.legend}, {layer.units}" if layer.units else layer.legend
    return (
        f'<g class="legend">{text_line(caption, WIDTH / 2, LEGEND_TOP + 13, TEXT_WIDTH)}'
        f'<g shape-rendering="crispEdges">{swatches}</g>{ticks}</g>'
    )
