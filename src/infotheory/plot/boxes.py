"""A hierarchy of boxes, each with a bar of class shares. Lengths are in points."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.display import printable
from infotheory.plot.panel import Panel, largest, swatch
from infotheory.plot.style import COLORS, GREY

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: In ems: a box, the slot that it stands in, the elbow above it, and a line of text.
WIDTH, HEIGHT, SLOT, ELBOW, LINE = 10.6, 4.9, 11.3, 1.8, 1.3


@dataclasses.dataclass(eq=False)
class Box:
    #: What leads here from the parent.
    branch: Any
    heading: Any
    counts: Array
    note: str
    #: Whether the box stands for more than is drawn.
    folded: bool = False
    #: The class whose colour tints the box.
    tint: int | None = None
    children: list["Box"] = dataclasses.field(default_factory=list)
    #: In slots, from the parent.
    offset: float = 0.0


def capacity(panel: Panel) -> tuple[int, int]:
    """The slots across and the rows down that fit under a title and a legend."""
    across = panel.width / panel.font / SLOT
    down = (panel.height / panel.font - 2) / (HEIGHT + ELBOW + 2 * LINE)
    return max(2, int(across)), max(2, int(down))


def arrange(box: Box) -> Array:
    """Pack subtrees as close as their outlines allow. Gives each row's leftmost and rightmost x."""
    outline = np.empty((0, 2))
    for child in box.children:
        own = arrange(child)
        shared = min(len(outline), len(own))
        child.offset = (outline[:shared, 1] - own[:shared, 0]).max() + 1 if shared else 0
        own += child.offset
        own[:shared, 0] = outline[:shared, 0]
        outline = np.vstack([own, outline[shared:]])
    middle = box.children[-1].offset / 2 if box.children else 0
    for child in box.children:
        child.offset -= middle
    return np.vstack([[0, 0], outline - middle])


def walk(box: Box, x: float = 0, row: int = 0) -> Iterator[tuple[Box, float, int]]:
    yield box, x, row
    for child in box.children:
        yield from walk(child, x + child.offset, row + 1)


def draw(panel: Panel, root: Box, classes: Sequence[Any], *titles: str) -> "Axes":
    """Draw the boxes under a legend of the classes. Past seven, the rarest share one colour."""
    from matplotlib.patches import Rectangle

    ax, em, outline = panel.ax, panel.font, arrange(root)
    boxes, gaps = list(walk(root, 0.5 - outline.min())), np.zeros(len(outline))
    branches = {box: _lines(panel, box.branch) for box, _, _ in boxes}
    for box, _, row in boxes[1:]:
        gaps[row] = max(gaps[row], ELBOW + LINE * len(branches[box]))
    tops = (gaps + HEIGHT).cumsum() - HEIGHT + 0.2
    width, height = (np.ptp(outline) + 1) * SLOT, tops[-1] + HEIGHT + 0.2
    most = 7 if panel.height > 200 else 3
    named = largest(root.counts, len(classes) if len(classes) <= most + 1 else most)
    colors = [*COLORS[: len(named)], "#BBBBBB"]
    panel.resize(max(width, 36) * em + 8, (height + 20) * em)
    labels = [panel.cut(classes[c], panel.width / 2 - 6 * em) for c in named]
    labels += [f"{len(classes) - len(named):,} others"] * (len(named) < len(classes))
    counts = [" | ".join(map(_count, box.counts[: most + 2])) for box, _, _ in boxes]
    if len(named) < len(classes) or max(map(panel.measure, counts)) > (WIDTH - 0.2) * em:
        counts = [f"{_count(b.counts.max())} of {_count(b.counts.sum())}" for b, _, _ in boxes]
        titles = (*titles, "Counts are of each box's largest class")
    ax.set_axis_off()
    panel.finish(*titles, key=list(zip(map(swatch, colors), labels, strict=False)))
    font = panel.canvas(width * em, height * em)

    def write(x: float, y: float, text: str, **style: Any) -> None:
        ax.text(x * em, y * em, text, ha="center", va="center", size=font, **style)

    def block(x: float, y: float, w: float, h: float, **style: Any) -> None:
        ax.add_patch(Rectangle((x * em, y * em), w * em, h * em, **style))

    for (box, slot, row), count in zip(boxes, counts, strict=True):
        x, y = slot * SLOT, tops[row]
        left, tints = x - WIDTH / 2, dict(zip(named.tolist(), colors, strict=False))
        face = (tints.get(box.tint, GREY), 0.16) if box.tint is not None else "white"
        block(left, y, WIDTH, HEIGHT, fc=face, ec=GREY, lw=0.8, ls="--" if box.folded else "-")
        shares = box.counts[named] / box.counts.sum()
        for share, color in zip([*shares, 1 - shares.sum()], colors, strict=True):
            if share > 1e-9:
                block(left, y + HEIGHT - 0.6, share * WIDTH, 0.6, fc=color, lw=0)
                left += share * WIDTH
        write(x, y + 0.9, panel.cut(box.heading, (WIDTH - 1) * em), weight="bold", color="black")
        write(x, y + 2.2, panel.cut(count, WIDTH * em), color="black")
        write(x, y + 3.5, box.note, color="#444444")
        for child in box.children:
            end, label = x + child.offset * SLOT, branches[child]
            lines, gap = LINE * len(label), gaps[row + 1]
            path = np.array([[x, 0], [x, 0.7], [end, 0.7], [end, gap - lines - 0.4]])
            ax.plot(path[:, 0] * em, (path[:, 1] + y + HEIGHT) * em, color=GREY, lw=0.9)
            write(end, y + HEIGHT + gap - 0.3 - lines / 2, "\n".join(label), linespacing=1.1)
    return ax


def _count(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) and value < 1e7 else f"{value:.3g}"


def _lines(panel: Panel, label: Any) -> list[str]:
    """A branch's label on up to three lines, broken after commas where it can be."""
    room, text = (SLOT - 0.3) * panel.font, "missing" if label is None else printable(label)
    lines = panel.wrap(text, room).split("\n")
    if len(lines) > 1 and text.count(", ") in (1, 2):
        lines = panel.wrap(text.replace(", ", ",\n"), room).split("\n")
    return [panel.cut(line, room) for line in (*lines[:2], " ".join(lines[2:])) if line]
