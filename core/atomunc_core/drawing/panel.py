"""One of the three pictures: a heading, the coloured molecule, and a legend."""

from typing import TYPE_CHECKING

from atomunc_core.drawing.layers import Layer
from atomunc_core.drawing.markup import INK, MUTED, escape, text_line, three_figures
from atomunc_core.drawing.skeleton import Skeleton

if TYPE_CHECKING:
    from atomunc_core.predictions import AtomValues

WIDTH = 360
TEXT_WIDTH = 344
MOLECULE_TOP = 46
MOLECULE_HEIGHT = 230
LEGEND_TOP = MOLECULE_TOP + MOLECULE_HEIGHT
LEGEND_WIDTH = 231
LEGEND_STEPS = 21
HEIGHT = LEGEND_TOP + 84


def draw_panel(layer: Layer, skeleton: Skeleton, atoms: "AtomValues") -> str:
    unseen = set(atoms.index[atoms.training_count == 0].tolist())
    ringed = unseen if layer.kind == "epistemic" else set()
    notes = [layer.scale_note, *(["Dashed ring: not seen in training."] if ringed else [])]
    values = dict(zip(atoms.index.tolist(), layer.values, strict=True))
    discs = "".join(
        _disc(layer, skeleton, index, values.get(index), index in ringed)
        for index in range(len(skeleton.positions))
    )
    return (
        text_line(layer.heading, WIDTH / 2, 22, TEXT_WIDTH, size=15)
        + text_line(layer.summary, WIDTH / 2, 40, TEXT_WIDTH, colour=MUTED)
        + f'<g transform="translate(0 {MOLECULE_TOP})">{discs}'
        + f'<g pointer-events="none">{skeleton.paths}</g></g>'
        + _legend(layer)
        + "".join(
            text_line(note, WIDTH / 2, LEGEND_TOP + 61 + 14 * n, TEXT_WIDTH, size=11, colour=MUTED)
            for n, note in enumerate(notes)
        )
    )


def _disc(layer: Layer, skeleton: Skeleton, index: int, value: float | None, ringed: bool) -> str:
    if value is None:
        fill, note = "none", "not scored"
    else:
        fill, note = layer.scale.colour(value), f"{three_figures(value)} {layer.units}".rstrip()
    x, y = skeleton.positions[index]
    ring = f' stroke="{INK}" stroke-dasharray="3 2"' if ringed else ""
    return (
        f'<circle data-atom="{index}" cx="{x:.1f}" cy="{y:.1f}" '
        f'r="{0.46 * skeleton.bond_length:.1f}" fill="{fill}"{ring} pointer-events="all">'
        f"<title>{skeleton.symbols[index]} {index}: {escape(note)}</title></circle>"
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
