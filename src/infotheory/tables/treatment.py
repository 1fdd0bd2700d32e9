"""How each column becomes codes: as it is, in bins, or not at all. The same for any source."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import is_collection
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import sum_by
from infotheory.counts.tallies import Tally
from infotheory.data.bins import Survey, bins_of, survey, widened
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import Coded, encode, label_order
from infotheory.data.frames import column_title
from infotheory.estimators.chance import expected_information
from infotheory.tables.binning import check_bins, check_edges, default_bins

CATEGORICAL, DISCRETE, BINNED = "categorical", "discrete", "binned"
IDENTIFIER, TOO_MANY = "identifier", "too many levels"
#: A verdict that `choose_coder` must finish: whole numbers that repeat, and may be category codes.
UNSETTLED = "unsettled"


@dataclasses.dataclass(frozen=True)
class Overrides:
    """The options `categorical`, `continuous` and `bins`, with their names resolved."""

    categorical: frozenset[Hashable]
    #: For each column that must be binned: its bins or edges, or None for the usual number.
    continuous: Mapping[Hashable, Any]
    bins: int | None

    @classmethod
    def read(
        cls, categorical: Any, continuous: Any, bins: Any, resolve: Callable[[Any, str], Hashable]
    ) -> "Overrides":
        kept = frozenset(resolve(name, "categorical column") for name in listed(categorical))
        cut: dict[Hashable, Any] = {
            resolve(n, "continuous column"): None for n in listed(continuous)
        }
        if isinstance(bins, Mapping):
            for name, own in bins.items():
                cut[resolve(name, "bins column")] = own if is_collection(own) else check_bins(own)
        if both := kept & set(cut):
            raise ValueError(f"{min(both, key=str)!r} is both categorical and binned; choose one")
        return cls(
            kept, cut, None if bins is None or isinstance(bins, Mapping) else check_bins(bins)
        )

    def names(self) -> set[Hashable]:
        return {*self.categorical, *self.continuous}

    def limits(self, rows: int) -> tuple[int, int]:
        """The bins for a column of many values, and the values up to which it has few."""
        bins = self.bins or default_bins(rows)
        return bins, max(bins, min(20, rows // 2))


def listed(names: Any) -> list[Any]:
    if names is None:
        return []
    return list(names) if is_collection(names) else [names]


class Coder(NamedTuple):
    """What was decided for one column. Missing values take the last code."""

    treated_as: str
    size: int
    levels: int
    missing: int
    #: For numbers and dates, the greatest value of each bin but the last.
    edges: Array | None = None
    #: For categories, their codes.
    lookup: dict[Any, int] | None = None

    def codes(self, column: Column) -> Array:
        dtype = np.uint8 if self.size <= 256 else np.int32
        absent = column.missing()
        if self.size == 1 or (absent is not None and absent.all()):
            return np.full(len(column.values), self.size - 1, dtype)
        if self.lookup is not None:
            coded = encode(column)
            known = [self.lookup.get(label, 0) for label in coded.labels_of(np.arange(coded.size))]
            return np.array(known, dtype)[coded.codes()]
        ordered = as_ordered(column._replace(categorical=False))
        assert ordered is not None and self.edges is not None
        codes = bins_of(ordered.values, self.edges).astype(dtype, copy=False)
        if absent is not None:
            codes[absent] = self.size - 1
        return codes


def verdicts(found: Survey, rows: int, few: int) -> Array:
    """How to treat each surveyed column of numbers."""
    present = rows - found.missing
    treated = np.full(len(present), BINNED, object)
    treated[found.whole & (present >= 3 * found.distinct)] = UNSETTLED
    treated[found.whole & (found.distinct == present) & are_row_numbers(present, found.span)] = (
        IDENTIFIER
    )
    treated[found.distinct <= few] = DISCRETE
    return treated


def are_row_numbers(count: Any, span: Any) -> Any:
    """Whether distinct whole numbers lie so close that measurements would have had ties."""
    return (span + 1 == count) | ((span < 10 * count) & (count * 1.0 * count > 20 * span))


def choose_coder(
    name: Hashable,
    column: Column,
    overrides: Overrides,
    target: Column | None,
    weights: Array | None = None,
    is_feature: bool = True,
) -> Coder:
    """The coder for a column whose rows are repeated `weights` times. `target` holds codes."""
    rows = len(column.values) if weights is None else int(weights.sum())
    absent = column.missing()
    missing = 0 if absent is None else int((absent if weights is None else weights[absent]).sum())
    forced = name in overrides.continuous
    ordered = as_ordered(column._replace(categorical=False) if forced else column)
    if forced and ordered is None and missing < rows:
        raise ValueError(f"{column_title(name)} holds labels and cannot be binned; pass numbers")
    if ordered is None or name in overrides.categorical or missing == rows:
        return _for_categories(column, rows, missing, name in overrides.categorical)
    present = slice(None) if absent is None else ~absent
    values, repeats = ordered.values[present], None if weights is None else weights[present]
    bins, few = overrides.limits(rows)
    if forced and is_collection(own := overrides.continuous[name]):
        return _for_edges(BINNED, check_edges(column_title(name), own, values), missing)
    if forced:
        bins = few = overrides.continuous[name] or bins
    wide = widened(values)
    if repeats is None:
        found = survey(np.sort(wide), None, np.array([0, len(wide)]), bins, few)
    else:
        order = wide.argsort()
        found = survey(wide[order], repeats[order], np.array([0, len(wide)]), bins, few)
    edges = found.edges[0, : found.cuts[0]].astype(values.dtype)
    if values.dtype.kind in "mM":  # days in a row are no row numbers, nor are dates codes
        found.whole[0] = False
    treated = BINNED if forced else verdicts(found, rows - missing, few)[0]
    if treated == IDENTIFIER and is_feature:
        return Coder(IDENTIFIER, 1, rows - missing, missing)
    if treated == UNSETTLED:
        beside = [] if target is None else [target.take(present)]
        levels = _if_codes(Tally.of([Column(values), *beside], repeats), edges)
        if levels is not None:
            return _for_edges(CATEGORICAL, levels[:-1], missing)
    return _for_edges(DISCRETE if treated == DISCRETE else BINNED, edges, missing)


def _for_edges(treated_as: str, edges: Array, missing: int) -> Coder:
    size = len(edges) + 1 + bool(missing)
    return Coder(treated_as, size, size, missing, edges)


def _for_categories(column: Column, rows: int, missing: int, forced: bool) -> Coder:
    coded = encode(column)
    used = np.flatnonzero(np.bincount(coded.codes()))
    if not forced and len(used) - bool(missing) == rows - missing > max(rows / 2, 2):
        return Coder(IDENTIFIER, 1, rows - missing, missing)
    labels = coded.labels_of(used)
    index = {labels[i]: code for code, i in enumerate(label_order(labels))}
    return Coder(CATEGORICAL, len(index), len(index), missing, lookup=index)


def _if_codes(tally: Tally, edges: Array) -> Array | None:
    """The distinct values, if they seem to be category codes, whose signal bins would blur."""
    levels, ranks = np.unique(tally.columns[0].values, return_inverse=True)
    counts = sum_by(ranks, len(levels), tally.counts)
    if counts.mean() >= (5 if len(tally.columns) == 1 else 30) and not _has_shape(counts):
        return levels
    if len(tally.columns) == 1:
        return None
    # Within bins, do the values tell of the target, by five standard deviations above chance?
    bins = Coded(np.searchsorted(edges, levels)[ranks], 0, len(edges) + 1)
    cells = Contingency.from_codes(
        [Coded(ranks, 0, len(levels)), encode(tally.columns[1]), bins], tally.counts
    )
    observed, chance = (
        cells.total * formulas.information(cells),
        cells.total * expected_information(cells),
    )
    return levels if observed > chance + 5 * math.sqrt(chance) + 3 else None


def _has_shape(counts: Array) -> bool:
    """Whether how often a value occurs depends on where it lies, as it does for a measurement.

    This is Kruskal and Wallis's test across four runs of values, at about the 1% level.
    """
    ordered = np.sort(counts)
    ranks = ordered.searchsorted(counts) + ordered.searchsorted(counts, "right")
    between = sum(
        len(run) * (run.mean() - ranks.mean()) ** 2 for run in np.array_split(ranks, 4) if len(run)
    )
    return bool(between > 11 * ranks.var())
