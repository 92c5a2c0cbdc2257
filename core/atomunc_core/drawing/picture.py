"""One molecule's prediction as an SVG document."""

import math
import textwrap
from typing import TYPE_CHECKING, Any, get_args

from atomunc_core.drawing.layers import ColourBy, make_layer
from atomunc_core.drawing.markup import ALERT, INK, MUTED, escape, text_line, to_precision
from atomunc_core.drawing.panel import HEIGHT, MOLECULE_HEIGHT, WIDTH, draw_panel
from atomunc_core.drawing.skeleton import draw_skeleton
from atomunc_core.errors import InvalidRequest, StructureError

if TYPE_CHECKING:
    from atomunc_core.predictions import Predictions

LINE = 17
CAVEAT = "The two variances can be confounded: missing data can pass for noise, and the reverse."


class Svg(str):
    """SVG text that a notebook shows as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        # Otherwise the notebook's file would hold a second copy, as plain text.
        printer.text("<SVG picture>")


def depict(
    predictions: "Predictions", i: int, colour_by: ColourBy | None = None, target: str | None = None
) -> Svg:
    """Draws molecule `i`, with its atoms coloured by one quantity.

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
    layers = [
        make_layer(predictions, i, atoms, t, kind) for kind in kinds if colour_by in (None, kind)
    ]
    panels = "".join(
        f'<g class="{layer.kind}" transform="translate({n * WIDTH})">'
        f"{draw_panel(layer, skeleton, atoms)}</g>"
        for n, layer in enumerate(layers)
    )

    # A picture travels without its JSON, so it carries the answer, the model and the warnings.
    answer = f"{predictions.targets[t].name} = {describe_value(predictions, i, t)}"
    paragraphs = [(f"{answer} ({predictions.model})", INK)]
    paragraphs += [(warning.message, ALERT) for warning in predictions.warnings[i]]
    if colour_by != "contribution":
        paragraphs.append((CAVEAT, MUTED))
    width = WIDTH * len(layers)
    footer, height = _footer(paragraphs, width)
    description = " ".join([smiles, *(text for text, _ in paragraphs)])
    return Svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" role="img">'
        f"<desc>{escape(description)}</desc>"
        f'<rect width="100%" height="100%" fill="#fff"/>{panels}{footer}</svg>\n'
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


def _footer(paragraphs: list[tuple[str, str]], width: int) -> tuple[str, int]:
    """Wrapped lines under the panels, and the height of the whole picture."""
    lines = [
        (line, colour) for text, colour in paragraphs for line in textwrap.wrap(text, width // 7)
    ]
    texts = "".join(
        text_line(line, width / 2, HEIGHT + LINE * n, width - 16, colour=colour)
        for n, (line, colour) in enumerate(lines, 1)
    )
    return f'<g class="footer" data-top="{HEIGHT}">{texts}</g>', HEIGHT + LINE * len(lines) + 12
