"""What a notebook shows for a batch of predictions."""

from typing import TYPE_CHECKING

from atomunc_core.drawing.markup import escape
from atomunc_core.drawing.picture import depict, describe_value

if TYPE_CHECKING:
    from atomunc_core.predictions import Predictions

# A display is saved in the notebook's file, so it must stay small however large the batch.
MOST_ROWS = 20
MOST_PICTURES = 6


def notebook_html(predictions: "Predictions") -> str:
    """A table of the first molecules, and pictures of the first few of those."""
    shown = range(min(len(predictions), MOST_ROWS))
    headings = ["", "SMILES", *(target.name for target in predictions.targets), "Notes"]
    header = "".join(f"<th>{escape(heading)}</th>" for heading in headings)
    rows = "".join(_row(predictions, i) for i in shown)
    caption = f"{predictions.model}: {len(shown)} of {len(predictions):,} molecules"
    drawable = [
        (i, target.name)
        for i in shown
        if predictions.errors[i] is None and predictions.atoms(i) is not None
        for target in predictions.targets
    ]
    figures = "".join(
        f'<figure style="margin:1em 0;overflow-x:auto"><figcaption>{i}: '
        f"<code>{escape(str(predictions.smiles[i]))}</code></figcaption>"
        f"{depict(predictions, i, target=name)}</figure>"
        for i, name in drawable[:MOST_PICTURES]
    )
    # The classes stop Jupyter from typesetting what lies between two $ (quadruple) bonds.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><caption>{escape(caption)}</caption>'
        f"<thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table>{figures}</div>"
    )


def _row(predictions: "Predictions", i: int) -> str:
    error = predictions.errors[i]
    values = [
        "" if error else describe_value(predictions, i, t) for t in range(len(predictions.targets))
    ]
    notes = " ".join(notice.message for notice in ([error] if error else predictions.warnings[i]))
    cells = [str(i), str(predictions.smiles[i] or ""), *values, notes]
    return f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in cells)}</tr>"
