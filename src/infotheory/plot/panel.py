"""The room that a plot has, and the fitting of text into it. Lengths are in points."""

import functools
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.plot.style import axes, escaped, label_text, shortenings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: The entries of a legend: a handle and a label.
Key = list[tuple[Any, str]]

POINTS_PER_INCH = 72
_SMALLEST_FONT = 6
_LARGEST_FONT = 9
#: The font shrinks until a panel is so many ems wide and high.
_EMS_ACROSS = 40
_EMS_DOWN = 26
#: Hinting can widen text by a few percent.
_HINTING = 1.08
#: How far a drawing may be enlarged to fill its axes.
_MOST_ZOOM = 1.3
#: The width in ems of a letter that the font lacks.
_UNKNOWN_LETTER = 1.2


class Panel:
    """`ax` with its share of the figure, or a new figure of at most `size` inches."""

    def __init__(self, ax: "Axes | None", size: tuple[float, float] = (6.4, 4.0)) -> None:
        #: Whether the figure was made here, and so may be resized.
        self.own = ax is None
        self.ax = axes(ax, size)
        self.figure: Any = self.ax.figure.figure
        self.width, self.height = self._points(self._share())
        fitting = min(self.width / _EMS_ACROSS, self.height / _EMS_DOWN)
        self.font = float(np.clip(fitting, _SMALLEST_FONT, _LARGEST_FONT))
        self.ax.tick_params(labelsize=self.font)

    def resize(self, width: float, height: float) -> None:
        """Fit a new figure to what it holds. A user's figure keeps its size."""
        if self.own:
            self.width = width
            self.height = height
            self.figure.set_size_inches(width / POINTS_PER_INCH, height / POINTS_PER_INCH)

    def measure(self, text: str) -> float:
        """The width of `text`, with slack for hinting."""
        from matplotlib import font_manager

        face = font_manager.findfont(font_manager.FontProperties())
        return _HINTING * self.font * sum(_advance(face, letter) for letter in text)

    def cut(self, label: Any, width: float) -> str:
        """A user's `label` as literal text, shortened to `width`."""
        forms = shortenings(label_text(label))
        return escaped(next((form for form in forms if self.measure(form) <= width), "…"))

    def wrap(self, text: str, width: float) -> str:
        """`text` broken between words into lines of `width`."""
        lines: list[str] = []
        for paragraph in text.splitlines():
            first, *rest = paragraph.split(" ")
            lines.append(first)
            for word in rest:
                longer = f"{lines[-1]} {word}"
                if self.measure(longer) <= width:
                    lines[-1] = longer
                else:
                    lines.append(word)
        return "\n".join(lines)

    def finish(
        self, *titles: str, x: str = "", y: str = "", key: Sequence[tuple[Any, str]] = ()
    ) -> "Axes":
        """Add the title's lines, the axis labels and a legend above the plot, and make them fit."""
        ax = self.ax
        font = self.font
        for offset in (ax.xaxis.offsetText, ax.yaxis.offsetText):
            offset.set_fontsize(font)
        for _ in range(3):  # the labels take room from the axes, whose size decides their wrapping
            width, height = self.axes_size()
            ax.set_xlabel(self.wrap(x, width), fontsize=font)
            ax.set_ylabel(self.wrap(y, height + 2 * font), fontsize=font)
            title = self.wrap("\n".join(filter(None, titles)), width)
            ax.set_title(title, fontsize=font, pad=5 + self._legend(key, width), y=1)
            self._settle()
            if np.allclose(self.axes_size(), (width, height), atol=2):
                break
        self._thin_ticks()
        return ax

    def canvas(self, width: float, height: float) -> float:
        """Make the finished axes a sheet of this size, y downward. Gives the font that fits."""
        across, down = self.axes_size()
        needed = height * np.clip(across / width, 1, _MOST_ZOOM)
        if self.own and down > needed:
            self.resize(self.width, self.height - down + needed)
            self._settle()
            across, down = self.axes_size()
        scale = min(across / width, down / height, _MOST_ZOOM)
        side_margin = (across / scale - width) / 2
        top_margin = (down / scale - height) / 2
        self.ax.set_xlim(-side_margin, width + side_margin)
        self.ax.set_ylim(height + top_margin, -top_margin)
        return float(self.font * scale)

    def axes_size(self) -> Array:
        """The width and the height of the axes as they now are."""
        return self._points(self.ax.bbox)

    def _points(self, box: Any) -> Array:
        return np.asarray(box.size * POINTS_PER_INCH / self.figure.dpi)

    def _share(self) -> Any:
        """The axes' cell of the figure's grid, margins included, in pixels."""
        ax = self.ax
        spec = ax.get_subplotspec()
        if spec is None or spec.get_topmost_subplotspec() != spec:
            return ax.bbox.frozen()
        grid: Any = spec.get_gridspec()
        left, right = _span_shares(grid.get_width_ratios(), spec.colspan)
        top, bottom = 1 - _span_shares(grid.get_height_ratios(), spec.rowspan)
        cell = ax.bbox.frozen().from_extents(left, bottom, right, top)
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
        ax = self.ax
        engine = self.figure.get_layout_engine()
        if engine is not None:
            engine.execute(self.figure)
        elif ax.get_subplotspec() is not None and ax.get_axes_locator() is None:
            inward = np.array([1, 1, -1, -1])  # for the left, bottom, right and top
            needed = ax.get_tightbbox(for_layout_only=True)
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
            gap = 2 * self.figure.dpi / POINTS_PER_INCH
            boxes = [label.get_window_extent().padded(gap) for _, label in shown]
            if not any(a.overlaps(b) for a, b in itertools.pairwise(boxes)):
                return
            ax.set_xticks([at for at, _ in shown[::2]], [t.get_text() for _, t in shown[::2]])


def _span_shares(ratios: Sequence[float], span: range) -> Array:
    """Where a span of a grid's rows or columns starts and stops, as shares of the whole."""
    bounds = np.cumsum([0, *ratios]) / sum(ratios)
    return np.asarray(bounds[[span.start, span.stop]])


@functools.cache
def _advance(face: Any, letter: str) -> float:
    """The width of a letter in ems. One that the font lacks is taken to be wide."""
    from matplotlib import font_manager

    font = font_manager.get_font(face)
    if not font.get_char_index(ord(letter)):
        return _UNKNOWN_LETTER
    size = 100
    font.set_size(size, POINTS_PER_INCH)
    points = font.load_char(ord(letter)).linearHoriAdvance / 2**16  # FreeType's fixed point
    return float(points / size)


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
