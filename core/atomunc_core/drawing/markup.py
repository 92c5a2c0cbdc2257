"""Text and numbers as they appear in a picture."""

import html
import math

INK = "#1c2430"
MUTED = "#525c6b"
ALERT = "#9a3412"


def escape(text: str) -> str:
    # XML has no way to write most control characters, even as references.
    return html.escape("".join(c if c.isprintable() else " " for c in text))


def text_line(
    text: str, x: float, y: float, room: float, size: float = 12, colour: str = INK
) -> str:
    """One centred line. SVG does not wrap, so long text shrinks to fit `room` pixels."""
    size = min(size, room / (0.56 * max(len(text), 1)))
    return (
        f'<text x="{x:g}" y="{y:g}" font-size="{size:.1f}" fill="{colour}" '
        f'text-anchor="middle">{escape(text)}</text>'
    )


def three_figures(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def to_precision(value: float, variance: float) -> str:
    """Rounds to the second figure of the standard deviation, past which digits mean nothing."""
    decimals = 1 - math.floor(math.log10(variance) / 2) if variance > 0 else 3
    return f"{value:z.{max(decimals, 0)}f}"
