"""What the plots share: colours, axes, and users' labels as plain text."""

from typing import TYPE_CHECKING, Any, cast

from infotheory._base.checks import require
from infotheory._base.display import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLORS = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000"]
GREY = "#8C8C8C"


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


def literal(label: Any, width: int = 28) -> str:
    """`label` cut to `width`, in a form that Matplotlib will not read as mathematics."""
    text = "missing" if label is None else printable(label)
    if len(text) > width:  # names often differ only at the end
        text = f"{text[: width - 7]}…{text[-6:]}"
    return text.replace("$", r"\$")
