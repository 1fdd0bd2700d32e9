"""The room that a plot has, and the fitting of text into it. Lengths are in points."""

import functools
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.plot.style import axes, literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHORTEST = 8


class Panel:
    """`ax` with its share of the figure, or a new figure of at most `size` inches."""

    def __init__(self, ax: "Axes | None", size: tuple[float, float] = (6.4, 4.0)) -> None:
        self.own, self.ax = ax is None, axes(ax, size)
        self.figure: Any = self.ax.figure.figure
        self.width, self.height = self._points(self._share())
        self.font = float(np.clip(min(self.width / 40, self.height / 26), 6, 9))
        self.ax.tick_params(labelsize=self.font)

    def resize(self, width: float, height: float) -> None:
        """Fit a new figure to what it holds. A user's figure keeps its size."""
        if self.own:
            self.width, self.height = width, height
            self.figure.set_size_inches(width / 72, height / 72)

    def measure(self, text: str) -> float:
        """The width of `text`, with slack for hinting."""
        from matplotlib import font_manager

        face = font_manager.findfont(font_manager.FontProperties())
        return 1.08 * self.font * sum(_advance(face, letter) for letter in text)

    def cut(self, label: Any, width: float) -> str:
        """A user's `label` as literal text, shortened to `width`."""
        for letters in range(60, _SHORTEST - 1, -1):
            if self.measure(text := literal(label, letters)) <= width:
                return text
        while len(text) > 2 and self.measure(text) > width:
            text = f"…{text[2:]}"
        return text

    def wrap(self, text: str, width: float) -> str:
        """`text` broken between words into lines of `width`."""
        lines: list[str] = []
        for paragraph in text.splitlines():
            first, *rest = paragraph.split(" ")
            lines.append(first)
            for word in rest:
                longer = f"{lines[-1]} {word}"
                lines[-1:] = [longer] if self.measure(longer) <= width else [lines[-1], word]
        return "\n".join(lines)

    def finish(
        self, *titles: str, x: str = "", y: str = "", key: Sequence[tuple[Any, str]] = ()
    ) -> "Axes":
        """Add the title's lines, the axis labels and a legend above the plot, and make them fit."""
        ax, font = self.ax, self.font
        for offset in (ax.xaxis.offsetText, ax.yaxis.offsetText):
            offset.set_fontsize(font)
        for _ in range(3):  # the labels take room from the axes, whose size decides their wrapping
            width, height = self._points(ax.bbox)
            ax.set_xlabel(self.wrap(x, width), fontsize=font)
            ax.set_ylabel(self.wrap(y, height + 2 * font), fontsize=font)
            title = self.wrap("\n".join(filter(None, titles)), width)
            ax.set_title(title, fontsize=font, pad=5 + self._legend(key, width), y=1)
            self._settle()
            if np.allclose(self._points(ax.bbox), (width, height), atol=2):
                break
        self._thin_ticks()
        return ax

    def canvas(self, width: float, height: float) -> float:
        """Make the finished axes a sheet of this size, y downward. Gives the font that fits."""
        room = self._points(self.ax.bbox)
        if self.own and room[1] > (needed := height * max(1, min(room[0] / width, 1.3))):
            self.resize(self.width, self.height - room[1] + needed)
            self._settle()
            room = self._points(self.ax.bbox)
        scale = min(room[0] / width, room[1] / height, 1.3)
        spare = (room[0] / scale - width) / 2, (room[1] / scale - height) / 2
        self.ax.set(xlim=(-spare[0], width + spare[0]), ylim=(height + spare[1], -spare[1]))
        return float(self.font * scale)

    def _points(self, box: Any) -> Array:
        return np.asarray(box.size * 72 / self.figure.dpi)

    def _share(self) -> Any:
        """The axes' cell of the figure's grid, margins included, in pixels."""
        ax, spec = self.ax, self.ax.get_subplotspec()
        if spec is None or spec.get_topmost_subplotspec() != spec:
            return ax.bbox.frozen()
        grid: Any = spec.get_gridspec()
        xs, ys = (
            np.cumsum([0, *ratios])[[span.start, span.stop]] / sum(ratios)
            for ratios, span in [
                (grid.get_width_ratios(), spec.colspan),
                (grid.get_height_ratios(), spec.rowspan),
            ]
        )
        cell = ax.bbox.frozen().from_extents(xs[0], 1 - ys[1], xs[1], 1 - ys[0])
        return cell.transformed(ax.figure.transSubfigure)

    def _legend(self, key: Sequence[tuple[Any, str]], width: float) -> float:
        """Draw the legend in as few rows as fit, and give its height."""
        if not key:
            return 0
        widest = max(self.measure(label) for _, label in key) + 3 * self.font
        legend = self.ax.legend(
            [handle for handle, _ in key],
            ["label"] * len(key),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=max(1, int(width // widest)),
            fontsize=self.font,
            frameon=False,
            borderaxespad=0.1,
            columnspacing=1,
            handlelength=1.4,
            handletextpad=0.5,
            labelspacing=0.25,
        )
        # Set afterwards, because some versions drop a label that begins with an underscore.
        for text, (_, label) in zip(legend.get_texts(), key, strict=True):
            text.set_text(label)
        return float(self._points(legend.get_window_extent())[1])

    def _settle(self) -> None:
        """Run the figure's layout or, if it has none, pull the axes in until the labels fit."""
        ax, engine = self.ax, self.figure.get_layout_engine()
        if engine is not None:
            engine.execute(self.figure)
        elif ax.get_subplotspec() is not None and ax.get_axes_locator() is None:
            inward, needed = np.array([1, 1, -1, -1]), ax.get_tightbbox(for_layout_only=True)
            assert needed is not None
            cell = self._share()
            if np.allclose(cell.extents, ax.bbox.extents):  # a nested grid has no margins to keep
                return
            excess = np.maximum((cell.padded(-4).extents - needed.extents) * inward, 0)
            box = cell.frozen().from_extents(*(ax.bbox.extents + excess * inward))
            if min(box.size) > 0:
                ax.set_position(box.transformed(ax.figure.transSubfigure.inverted()))
                ax.set_in_layout(True)

    def _thin_ticks(self) -> None:
        """Leave out ticks of the x axis until their labels are clear of each other."""
        ax = self.ax
        while ax.axison and not ax.images:  # a heat map has counted its labels already
            low, high = sorted(ax.get_xlim())
            ticks = zip(ax.get_xticks(), ax.get_xticklabels(), strict=False)
            shown = [(at, label) for at, label in ticks if low <= at <= high]
            boxes = [label.get_window_extent().padded(self.figure.dpi / 36) for _, label in shown]
            if not any(a.overlaps(b) for a, b in itertools.pairwise(boxes)):
                return
            ax.set_xticks([at for at, _ in shown[::2]], [t.get_text() for _, t in shown[::2]])


@functools.cache
def _advance(face: Any, letter: str) -> float:
    """The width of a letter in ems. One that the font lacks is taken to be wide."""
    from matplotlib import font_manager

    font = font_manager.get_font(face)
    if not font.get_char_index(ord(letter)):
        return 1.2
    font.set_size(100, 72)
    return float(font.load_char(ord(letter)).linearHoriAdvance / 65536 / 100)


def largest(sizes: Array, most: int) -> Array:
    """The positions of the `most` largest sizes, in their own order."""
    return np.sort(np.argsort(-sizes, kind="stable")[:most])


def showing(shown: int, total: int, what: str) -> str:
    """The note that a plot leaves something out, or nothing if it does not."""
    return f"Showing {shown:,} of {total:,} {what}" if shown < total else ""


def swatch(color: Any, **style: Any) -> Any:
    """A patch of colour for a legend."""
    from matplotlib.patches import Patch

    return Patch(facecolor=color, **style)
