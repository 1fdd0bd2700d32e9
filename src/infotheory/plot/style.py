"""What the plots share: colours, axes, and users' labels as plain text."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, cast

from infotheory._base.checks import require
from infotheory._base.display import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
GREY = "#8C8C8C"
#: Characters in the longest label that is ever drawn whole.
LONGEST_LABEL = 80
#: Where a word ends: before a separator, or where lower case turns to upper.
_WORD_END = re.compile(r"(?<=[^\W_])(?=[\s_\-/:;]|[.,](?!\d))|(?<=[a-z])(?=[A-Z])")
_SEPARATORS = " _-/:;.,"


def axes(ax: "Axes | None", size: tuple[float, float] = (6.4, 4.0)) -> "Axes":
    """`ax`, or the axes of a new figure of `size` inches."""
    pyplot = require("matplotlib.pyplot", "matplotlib", "plotting")
    if ax is None:
        _, ax = pyplot.subplots(figsize=size, layout="constrained")
        assert ax is not None
        ax.spines[["top", "right"]].set_visible(False)
    elif not isinstance(ax, pyplot.Axes):
        raise TypeError(f"ax is of type {type(ax).__name__}; pass one Matplotlib Axes, or None")
    return cast("Axes", ax)


def label_text(label: Any) -> str:
    return "missing" if label is None else printable(label)


def escaped(text: str) -> str:
    """`text` in a form that Matplotlib will not read as mathematics."""
    return text.replace("$", r"\$")


def shortenings(text: str) -> Iterator[str]:
    """`text`, and then ever shorter forms of it.

    Whole words go first, from the middle, since names often differ only at the end. A word is cut
    only when no word fits.
    """
    if len(text) <= LONGEST_LABEL:
        yield text
    ends = [found.start() for found in _WORD_END.finditer(text.rstrip(_SEPARATORS))]
    if ends:
        last_word = text[ends[-1] :].lstrip(_SEPARATORS)
        heads = [text[:end] for end in reversed(ends) if end <= LONGEST_LABEL]
        forms = [f"{head}…{last_word}" for head in heads if len(head) < ends[-1]]
        forms.append(f"…{last_word}" if len(ends) > 1 else f"{text[: ends[0]]}…")
        forms += [f"{head}…" for head in heads]
        yield from (form for form in forms if len(form) <= LONGEST_LABEL)
    for letters in range(min(len(text), LONGEST_LABEL) - 2, 0, -1):
        tail = letters // 3
        yield f"{text[: letters - tail]}…{text[len(text) - tail :]}"
