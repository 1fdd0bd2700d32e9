"""Users' labels as text that stays text, and small tables of them."""

import html
from collections.abc import Sequence
from typing import Any
from unicodedata import combining, east_asian_width

_MOST_DECIMALS = 3


def printable(label: Any) -> str:
    """`label` on one line, with control characters spelled out so that no terminal obeys them."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(label))


def percent(share: float, decimals: int = 0) -> str:
    """`share` in percent, with more decimals where it would pass for none or for all."""
    for shown in range(decimals, _MOST_DECIMALS + 1):
        text = f"{share:.{shown}%}"
        if share in (0, 1) or float(text[:-1]) not in (0, 100):
            return text
    step = 10.0**-_MOST_DECIMALS
    return f"<{step}%" if share < 0.5 else f">{100 - step}%"


def amount(value: float) -> str:
    """A count or a sum of weights: in whole numbers, unless it is too small for that."""
    if value == round(value) or abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.3g}"


def _width(text: str) -> int:
    """The columns that `text` takes in a terminal."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if not combining(c))


def text_table(header: Sequence[Any], rows: Sequence[Sequence[Any]], labels: int = 1) -> str:
    """Aligned columns: the first `labels` to the left, the figures after them to the right."""
    lines = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            (cell.ljust if i < labels else cell.rjust)(width + len(cell) - _width(cell))
            for i, (cell, width) in enumerate(zip(line, widths, strict=True))
        ).rstrip()
        for line in lines
    )


def html_table(caption: str, header: Sequence[Any], rows: Sequence[Sequence[Any]]) -> str:
    def line(tag: str, cells: Sequence[Any]) -> str:
        inside = "".join(f"<{tag}>{html.escape(printable(cell))}</{tag}>" for cell in cells)
        return f"<tr>{inside}</tr>"

    # The classes keep notebooks from typesetting a label such as "$5 to $10" as mathematics.
    return (
        '<table class="tex2jax_ignore mathjax_ignore">'
        f"<caption>{html.escape(caption)}</caption><thead>{line('th', header)}</thead>"
        f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table>"
    )
