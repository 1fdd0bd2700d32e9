"""A hierarchy of boxes, each with a bar of class shares or of a mean. Lengths are in points."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.display import amount
from infotheory.plot.panel import Panel, largest, swatch
from infotheory.plot.style import COLORS, GREY, label_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: In ems: a box, the slot that it stands in, the elbow above it, and a line of text.
WIDTH = 10.6
HEIGHT = 4.9
SLOT = 11.3
ELBOW = 1.8
LINE = 1.3
#: In ems: the bar of shares, the drop before an elbow turns, and the edge of the drawing.
_BAR = 0.6
_DROP = 0.7
_PAD = 0.2
#: In ems from the top of a box: the middle of each of its three lines.
_HEADING_AT = 0.9
_COUNTS_AT = 2.2
_NOTE_AT = 3.5
#: The classes with a colour of their own, in a panel that is or is not `_TALL` points high.
_COLORED = 7
_COLORED_IF_LOW = 3
_TALL = 200
_OTHERS = "#BBBBBB"
_EMPTY = "#E8E8E8"
_BRANCH_LINES = 3


@dataclasses.dataclass(eq=False)
class Box:
    #: What leads here from the parent.
    branch: Any
    heading: Any
    counts: Array
    note: str
    #: Whether the box stands for more than is drawn.
    folded: bool = False
    #: For amounts, which have no counts: the line in their place, and how full the bar is.
    summary: str | None = None
    level: float = 0.0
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


class _Sheet(NamedTuple):
    """Finished axes, drawn on in ems from the top left."""

    panel: Panel
    font: float

    def write(self, x: float, y: float, text: str, **style: Any) -> None:
        em = self.panel.font
        self.panel.ax.text(x * em, y * em, text, ha="center", va="center", size=self.font, **style)

    def block(self, x: float, y: float, width: float, height: float, **style: Any) -> None:
        from matplotlib.patches import Rectangle

        em = self.panel.font
        self.panel.ax.add_patch(Rectangle((x * em, y * em), width * em, height * em, **style))

    def line(self, *points: tuple[float, float]) -> None:
        xs, ys = np.transpose(points) * self.panel.font
        self.panel.ax.plot(xs, ys, color=GREY, lw=0.9)


def draw(panel: Panel, root: Box, classes: Sequence[Any], *titles: str) -> "Axes":
    """Draw the boxes under a legend of the classes. Past seven, the rarest share one colour."""
    em = panel.font
    outline = arrange(root)
    placed = list(walk(root, 0.5 - outline.min()))
    branches = {box: _lines(panel, box.branch) for box, _, _ in placed}
    # The gap above each row holds its elbows, and its longest label of a branch.
    gaps = np.zeros(len(outline))
    for box, _, row in placed[1:]:
        gaps[row] = max(gaps[row], ELBOW + LINE * len(branches[box]))
    tops = (gaps + HEIGHT).cumsum() - HEIGHT + _PAD
    width = (np.ptp(outline) + 1) * SLOT
    height = tops[-1] + HEIGHT + _PAD
    colors = _class_colors(panel, root.counts)
    # The height is ample for any legend, and `canvas` takes back what is spare.
    panel.resize(max(width, 36) * em + 8, (height + 20) * em)

    key = [(swatch(c), panel.cut(classes[i], panel.width / 2 - 6 * em)) for i, c in colors.items()]
    others = len(classes) - len(colors)
    if others:
        key.append((swatch(_OTHERS), f"{others:,} others"))
    counts = {box: " | ".join(map(brief, box.counts[: len(colors)])) for box in branches}
    if root.summary is not None:
        counts = {box: box.summary or "" for box in branches}
    elif others or max(map(panel.measure, counts.values())) > (WIDTH - _PAD) * em:
        counts = {b: f"{brief(b.counts.max())} of {brief(b.counts.sum())}" for b in branches}
        titles = (*titles, "Counts are of each box's largest class")
    panel.ax.set_axis_off()
    panel.finish(*titles, key=key)
    sheet = _Sheet(panel, panel.canvas(width * em, height * em))

    for box, slot, row in placed:
        x = slot * SLOT
        _draw_box(sheet, box, x, tops[row], counts[box], colors)
        for child in box.children:
            start = (x, tops[row] + HEIGHT)
            _draw_branch(sheet, start, (x + child.offset * SLOT, tops[row + 1]), branches[child])
    return panel.ax


def _class_colors(panel: Panel, counts: Array) -> dict[int, str]:
    """The colour of each class that has its own. One class alone is never pooled as "others"."""
    most = _COLORED if panel.height > _TALL else _COLORED_IF_LOW
    named = largest(counts, len(counts) if len(counts) <= most + 1 else most)
    return dict(zip(named.tolist(), COLORS, strict=False))


def _draw_box(
    sheet: _Sheet, box: Box, x: float, top: float, counts: str, colors: dict[int, str]
) -> None:
    left = x - WIDTH / 2
    face = "white" if box.tint is None else (colors.get(box.tint, GREY), 0.16)
    sheet.block(left, top, WIDTH, HEIGHT, fc=face, ec=GREY, lw=0.8, ls="--" if box.folded else "-")
    if box.summary is None:
        shares = box.counts[list(colors)] / box.counts.sum()
        bar = list(zip([*shares, 1 - shares.sum()], [*colors.values(), _OTHERS], strict=True))
    else:
        bar = [(box.level, COLORS[0]), (1 - box.level, _EMPTY)]
    for share, color in bar:
        if not np.isclose(share, 0):
            sheet.block(left, top + HEIGHT - _BAR, share * WIDTH, _BAR, fc=color, lw=0)
            left += share * WIDTH
    panel = sheet.panel
    heading = panel.cut(box.heading, (WIDTH - 1) * panel.font)  # bold letters are wider
    sheet.write(x, top + _HEADING_AT, heading, weight="bold", color="black")
    sheet.write(x, top + _COUNTS_AT, panel.cut(counts, WIDTH * panel.font), color="black")
    sheet.write(x, top + _NOTE_AT, box.note, color="#444444")


def _draw_branch(
    sheet: _Sheet, start: tuple[float, float], end: tuple[float, float], label: Sequence[str]
) -> None:
    """An elbow from the bottom of a box to the label that stands on top of its child."""
    start_x, start_y = start
    end_x, end_y = end
    turn = start_y + _DROP
    label_height = LINE * len(label)
    sheet.line(start, (start_x, turn), (end_x, turn), (end_x, end_y - label_height - 2 * _PAD))
    sheet.write(end_x, end_y - 1.5 * _PAD - label_height / 2, "\n".join(label), linespacing=1.1)


def brief(value: float) -> str:
    """A count or a weight, brief enough for a box."""
    for size, letter in ((1e9, "B"), (1e6, "M")):
        if size <= value < 999 * size:
            return f"{value / size:.3g}{letter}"
    return amount(value) if value < 1e6 else f"{value:.3g}"


def _lines(panel: Panel, label: Any) -> list[str]:
    """A branch's label on a few lines. A long list shows whole labels, and counts the rest."""
    room = (SLOT - 0.3) * panel.font
    text = label_text(label)
    items = text.split(", ")
    for shown in range(min(len(items), 4 * _BRANCH_LINES), 0, -1):
        hidden = len(items) - shown
        pieces = [f"{item}, " for item in items[:shown]]
        if hidden:
            pieces.append(f"+{hidden:,} more")
        lines = _fill(panel, pieces, room)
        if len(lines) <= _BRANCH_LINES:
            break
    lines[-1] = lines[-1].removesuffix(", ")
    last = _BRANCH_LINES - 1
    lines[last:] = ["".join(lines[last:])]
    return [panel.cut(line.rstrip(), room) for line in lines if line]


def _fill(panel: Panel, pieces: Sequence[str], room: float) -> list[str]:
    """Lines of whole pieces. Only a piece too long for a line is broken, between its words."""
    lines = [""]
    for piece in pieces:
        fits = panel.measure(piece.rstrip()) <= room
        for part in [piece] if fits else re.split(r"(?<=[ _])|(?<=\w-)", piece):
            if lines[-1] and panel.measure((lines[-1] + part).rstrip()) > room:
                lines.append("")
            lines[-1] += part
    return lines
