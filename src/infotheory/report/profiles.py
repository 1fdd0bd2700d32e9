"""Each leading column against the target: shares of its classes, or quartiles of its amounts."""

import abc
from collections.abc import Hashable, Sequence
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.display import amount, percent
from infotheory.data.coding import BINNED, DISCRETE, amounts_in
from infotheory.data.columns import Column
from infotheory.data.plan import Overrides
from infotheory.report.markup import element, label, number, remark, span, table, track
from infotheory.report.style import COLORED_CLASSES
from infotheory.tables.named_bins import NamedBins, bin_and_name

#: The labels of a column that get a line each. The rest share one.
_MOST_LABELS = 12
#: Bins of amounts are in order, so more of them can be taken in.
_MOST_BINS = 24
_QUARTILES = (0.25, 0.5, 0.75)


class Profile(abc.ABC):
    """How the target is shown for any group of rows."""

    #: The title of the figure beside each bar.
    figure_title: str

    def __init__(self, weights: Array) -> None:
        self.weights = weights

    @abc.abstractmethod
    def explanation(self) -> list[Element]:
        """How to read the bars."""

    @abc.abstractmethod
    def bars(self, groups: Sequence[Array]) -> Sequence[tuple[Element, Element | str]]:
        """A bar and a figure for each group of rows."""


class ClassShares(Profile):
    """Each class's share. Of two classes, only the rarer one's is drawn."""

    def __init__(self, classes: NamedBins, weights: Array) -> None:
        super().__init__(weights)
        self._classes = classes
        totals = np.bincount(classes.codes, weights, len(classes.names))
        self._overall = totals / totals.sum()
        by_size = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
        self._shown = by_size[1:] if len(by_size) == 2 else np.sort(by_size[:COLORED_CLASSES])
        self._is_rate = len(by_size) == 2
        self._has_others = len(by_size) > COLORED_CLASSES
        self.figure_title = "Rate" if self._is_rate else "Commonest"

    def explanation(self) -> list[Element]:
        if self._is_rate:
            [event] = self._shown
            overall = percent(self._overall[event], 1)
            name = label(self._classes.names[event])
            text = f". The dashed line is its rate in all rows, {overall}."
            return [remark("Each bar is the rate of the class ", element("b", name), text)]
        entries = [
            element("span", element("i", css=f"class{i}"), label(self._classes.names[code]))
            for i, code in enumerate(self._shown)
        ]
        if self._has_others:
            entries.append(element("span", element("i", css="others"), "other classes"))
        return [remark("Each bar is divided among the classes."), element("p", *entries, css="key")]

    def bars(self, groups: Sequence[Array]) -> Sequence[tuple[Element, Element | str]]:
        codes = self._classes.codes
        size = len(self._overall)
        counts = np.array([np.bincount(codes[rows], self.weights[rows], size) for rows in groups])
        shares = counts / counts.sum(axis=1, keepdims=True)
        if not self._is_rate:
            return [(self._stacked(own), self._commonest(own)) for own in shares]
        [event] = self._shown
        rates = shares[:, event]
        # A rare event would leave every bar empty on a scale up to 100%.
        scale = min(1, 4 * rates.max())
        overall = self._overall[event] / scale
        return [
            (track(span(0, r / scale, "solid"), span(overall, overall, "overall")), percent(r, 1))
            for r in rates
        ]

    def _commonest(self, shares: Array) -> Element:
        name = label(self._classes.names[shares.argmax()])
        return element("small", name, f" {percent(shares.max())}", css="wrap")

    def _stacked(self, shares: Array) -> Element:
        spans = []
        start = 0.0
        for i, code in enumerate(self._shown):
            title = f"{self._classes.names[code]}: {percent(shares[code])}"
            spans.append(span(start, start + shares[code], f"class{i}", title))
            start += shares[code]
        return track(*spans, span(start, 1, "others"))


class Quartiles(Profile):
    """The median and the middle half of a target of numbers, dates or durations."""

    figure_title = "Median"

    def __init__(self, values: Array, weights: Array) -> None:
        super().__init__(weights)
        self._values = values

    def explanation(self) -> list[Element]:
        _, median, _ = self._values[self._quartile_rows(np.flatnonzero(self.weights))]
        return [
            remark(
                "Each bar covers the middle half of the values, with a mark at their median. The "
                f"dashed line is the median of all rows, {_written(median)}."
            )
        ]

    def bars(self, groups: Sequence[Array]) -> Sequence[tuple[Element, Element | str]]:
        every_row = np.flatnonzero(self.weights)
        quartiles = self._values[[self._quartile_rows(rows) for rows in (every_row, *groups)]]
        sizes = quartiles.astype(np.float64)
        finite = sizes[np.isfinite(sizes)] if np.isfinite(sizes).any() else np.zeros(1)
        (_, overall, _), *places = ((sizes - finite.min()) / (np.ptp(finite) or 1)).clip(0, 1)
        bars = []
        for (low, middle, high), (_, median, _) in zip(places, quartiles[1:], strict=True):
            marks = [span(middle, middle, "median"), span(overall, overall, "overall")]
            bars.append((track(span(low, high, "pale"), *marks), _written(median)))
        return bars

    def _quartile_rows(self, rows: Array) -> Array:
        in_order = rows[self._values[rows].argsort()]
        running = self.weights[in_order].cumsum()
        return np.asarray(in_order[running.searchsorted(np.multiply(_QUARTILES, running[-1]))])


def profile_of(name: Hashable, target: Column, overrides: Overrides, weights: Array) -> Profile:
    classes = bin_and_name(name, target, overrides)
    has_many = len(classes.names) > COLORED_CLASSES
    are_amounts = classes.plan.treated_as in (BINNED, DISCRETE) and classes.plan.edges is not None
    amounts = amounts_in(target) if are_amounts else None
    if amounts is None or not (has_many or classes.plan.treated_as == BINNED):
        return ClassShares(classes, weights)
    if amounts.absent is not None:  # stray text has no place among the quartiles
        weights = np.where(amounts.absent, 0, weights)
    return Quartiles(amounts.values, weights)


def card(name: Hashable, column: Column, overrides: Overrides, profile: Profile) -> Element:
    """One column's bins, each with the target in its rows."""
    bins = bin_and_name(name, column, overrides)
    names, groups = _groups(bins, profile.weights)
    lines = [
        [label(own), amount(len(rows)), bar, figure]
        for own, rows, (bar, figure) in zip(names, groups, profile.bars(groups), strict=True)
    ]
    header = ["Value", "Rows", "", profile.figure_title]
    body = table(header, lines, ["name", "figure", "bar", "figure"])
    return element("article", element("h3", label(name)), body)


def _groups(bins: NamedBins, weights: Array) -> tuple[list[Any], list[Array]]:
    """The name and the rows of each line: amounts in order, or labels from the most frequent."""
    counted = np.flatnonzero(weights)
    codes = bins.codes[counted]
    sizes = np.bincount(codes)
    by_size = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)].tolist()
    is_ordered = bins.plan.treated_as in (BINNED, DISCRETE)
    most = _MOST_BINS if is_ordered else _MOST_LABELS
    shown = by_size if len(by_size) <= most + 1 else by_size[:most]
    if is_ordered:
        shown = sorted(shown)
    if bins.missing in by_size:
        shown = [code for code in shown if code != bins.missing] + [bins.missing]
    names = [bins.names[code] for code in shown]
    groups = [counted[codes == code] for code in shown]
    if len(shown) < len(by_size):
        names.append(f"({len(by_size) - len(shown):,} others)")
        groups.append(counted[~np.isin(codes, shown)])
    return names, groups


def _written(value: Any) -> str:
    if value.dtype.kind == "M":
        return str(np.datetime_as_string(value, "auto")).replace("T", " ")
    if value.dtype.kind == "m":
        return str(value.astype("m8[us]").item())
    return number(float(value))
