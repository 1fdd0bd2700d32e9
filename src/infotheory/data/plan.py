"""What a column is, and how it becomes codes. Every guess about a column is made in this file.

The rules serve three kinds of caller:

- Table functions must score every column, so they ask for a `ColumnPlan`: `candidate_plans`.
- A measure that returns a bare number guesses nothing, and refuses measurements:
  `looks_continuous`, `check_classes`.
- Neighbors and splits work on amounts as they are: `are_classes`, `needs_threshold`.

All of them start from `as_ordered`, which tells amounts from labels by type.
"""

import dataclasses
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import is_collection, plural
from infotheory.data.bins import Survey, bins_of, check_edges, default_bins, survey, widened
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import Coded, encode, label_order
from infotheory.data.frames import column_title

#: Labels, each with its own code.
CATEGORICAL = "categorical"
#: Amounts with so few values that each has its own code.
DISCRETE = "discrete"
#: Amounts that are cut into bins.
BINNED = "binned"
#: A different value in every row, which says nothing of a new row. It is coded as a constant.
IDENTIFIER = "identifier"
#: Labels in a file that are too many to count. They are coded as a constant.
TOO_MANY = "too many levels"
#: Whole numbers that repeat, and may be amounts or category codes. No plan ends up so.
UNSETTLED = "unsettled"

#: Distinct numbers up to which a column may pass for a set of levels, as a rating scale does.
FEW_VALUES = 20
#: Mean rows a value from which frequencies alone can show that whole numbers are category codes.
#: A target gives a second chance, so with one the first test can afford to be stricter.
_ROWS_PER_CODE = 5
_ROWS_PER_CODE_WITH_TARGET = 30
#: About the upper 1% point of chi-squared with three degrees of freedom.
_KRUSKAL_WALLIS_LIMIT = 11


@dataclasses.dataclass(frozen=True)
class ColumnPlan:
    """What was decided for one column. It gives the same codes to any chunk of that column.

    Codes run from 0 to ``size - 1``, and missing values take the last.
    """

    treated_as: str
    #: Why, in words for a user.
    reason: str
    #: The number of codes.
    size: int
    #: The levels to report. They differ from `size` for a column that is coded as a constant.
    levels: int
    #: The rows without a value.
    missing: int
    #: For amounts, the greatest value of each bin but the last.
    edges: Array | None = None
    #: For labels, the code of each. None is the label of a missing value.
    labels: Mapping[Any, int] | None = None

    @classmethod
    def from_edges(cls, treated_as: str, reason: str, edges: Array, missing: int) -> "ColumnPlan":
        size = len(edges) + (2 if missing else 1)
        return cls(treated_as, reason, size, size, missing, edges=edges)

    @classmethod
    def from_labels(cls, reason: str, labels: list[Any], missing: int) -> "ColumnPlan":
        codes = {labels[i]: code for code, i in enumerate(label_order(labels))}
        return cls(CATEGORICAL, reason, len(codes), len(codes), missing, labels=codes)

    @classmethod
    def constant(cls, treated_as: str, reason: str, levels: int, missing: int) -> "ColumnPlan":
        return cls(treated_as, reason, 1, levels, missing)

    def encode(self, column: Column) -> Array:
        """Each row's code, in bytes if they fit."""
        dtype = np.uint8 if self.size <= 256 else np.int32
        absent = column.missing()
        if self.size == 1 or (absent is not None and absent.all()):
            return np.full(len(column.values), self.size - 1, dtype)
        if self.labels is not None:
            coded = encode(column)
            # A container may list labels that no row has. Any code will do for those.
            known = [self.labels.get(label, 0) for label in coded.labels_of(np.arange(coded.size))]
            return np.array(known, dtype)[coded.codes()]
        amounts = as_ordered(column._replace(categorical=False))
        assert amounts is not None and self.edges is not None
        codes = bins_of(amounts.values, self.edges).astype(dtype, copy=False)
        if absent is not None:
            codes[absent] = self.size - 1
        return codes


@dataclasses.dataclass(frozen=True)
class Overrides:
    """What the user settled with `categorical`, `continuous` and `bins`, by column name."""

    categorical: frozenset[Hashable] = frozenset()
    #: For each column that must be binned: its bins or edges, or None for the usual number.
    continuous: Mapping[Hashable, Any] = dataclasses.field(default_factory=dict)
    #: The usual number of bins, or None to go by the rows.
    bins: int | None = None
    #: How many columns meet in one table of the job. The more, the coarser their bins.
    dimensions: int = 1

    def names(self) -> set[Hashable]:
        return {*self.categorical, *self.continuous}

    def bins_for(self, rows: int) -> int:
        """The bins for a column of many values."""
        return self.bins or default_bins(rows, self.dimensions)

    def few_for(self, rows: int) -> int:
        """The distinct values up to which a column is left unbinned."""
        return max(self.bins or default_bins(rows), min(FEW_VALUES, rows // 2))


def candidate_plans(
    name: Hashable,
    column: Column,
    overrides: Overrides,
    repeats: Array | None = None,
    *,
    has_target: bool = False,
    is_feature: bool = True,
) -> list[ColumnPlan]:
    """The plausible readings of a column, the likeliest first. None of them saw a target.

    Each row stands for `repeats` rows. Row numbers are identifiers only in a feature: as a target
    or a condition they are amounts.
    """
    rows = len(column.values) if repeats is None else int(repeats.sum())
    absent = column.missing()
    missing = count_missing(absent, repeats)
    must_bin = name in overrides.continuous
    must_keep = name in overrides.categorical
    amounts = as_ordered(column._replace(categorical=False) if must_bin else column)
    if must_bin and amounts is None and missing < rows:
        raise ValueError(f"{column_title(name)} holds labels and cannot be binned; pass numbers")
    if amounts is None or must_keep or missing == rows:
        return [_plan_labels(column, rows, missing, must_keep)]

    present = slice(None) if absent is None else ~absent
    values = amounts.values[present]
    asked = overrides.continuous.get(name)
    if is_collection(asked):
        edges = check_edges(column_title(name), asked, values)
        return [ColumnPlan.from_edges(BINNED, "its edges were given", edges, missing)]

    bins = asked or overrides.bins_for(rows)
    few = bins if must_bin else overrides.few_for(rows)
    ordered, repeats = _sorted(widened(values), None if repeats is None else repeats[present])
    found = survey(ordered, repeats, np.array([0, len(ordered)]), bins, few)
    edges = found.edges[0, : found.cuts[0]].astype(values.dtype)
    if must_bin:
        return [ColumnPlan.from_edges(BINNED, "bins were asked for", edges, missing)]

    if values.dtype.kind in "mM":  # days in a row are no row numbers, nor are dates codes
        found.whole[0] = False
    verdict = verdicts(found, rows - missing, few)[0]
    if verdict == IDENTIFIER and is_feature:
        return [ColumnPlan.constant(IDENTIFIER, "it numbers the rows", rows - missing, missing)]
    reason = f"it has {plural(int(found.distinct[0]), 'distinct value')}"
    plan = ColumnPlan.from_edges(
        DISCRETE if verdict == DISCRETE else BINNED, reason, edges, missing
    )
    if verdict != UNSETTLED:
        return [plan]

    levels, counts = _runs(ordered, repeats)
    reason = "its whole numbers repeat as category codes do"
    as_codes = ColumnPlan.from_edges(CATEGORICAL, reason, levels[:-1].astype(values.dtype), missing)
    enough = _ROWS_PER_CODE_WITH_TARGET if has_target else _ROWS_PER_CODE
    if counts.mean() >= enough and not _has_shape(counts):
        return [as_codes]
    return [plan, as_codes]


def count_missing(absent: Array | None, repeats: Array | None) -> int:
    if absent is None:
        return 0
    return int(np.count_nonzero(absent) if repeats is None else repeats[absent].sum())


def verdicts(found: Survey, rows: int, few: int) -> Array:
    """How to treat each surveyed column of numbers. A later rule outranks an earlier one."""
    present = rows - found.missing
    repeating = present >= 3 * found.distinct
    numbering = (found.distinct == present) & are_row_numbers(present, found.span)
    treated_as = np.full(len(present), BINNED, object)
    treated_as[found.whole & repeating] = UNSETTLED
    treated_as[found.whole & numbering] = IDENTIFIER
    treated_as[found.distinct <= few] = DISCRETE
    return treated_as


def are_row_numbers(count: Any, span: Any) -> Any:
    """Whether `count` distinct whole numbers lie so close that measurements would have had ties."""
    consecutive = span + 1 == count
    # As in the birthday problem, `count` draws from `span` values give count² / (2 span) ties.
    ten_ties_expected = np.asarray(count, np.float64) ** 2 > 20 * span
    return consecutive | ((span < 10 * count) & ten_ties_expected)


def _plan_labels(column: Column, rows: int, missing: int, must_keep: bool) -> ColumnPlan:
    coded = encode(column)
    used = np.flatnonzero(np.bincount(coded.codes()))
    present = rows - missing
    distinct = len(used) - 1 if missing else len(used)
    if not must_keep and distinct == present and present > max(rows / 2, 2):
        return ColumnPlan.constant(IDENTIFIER, "no label occurs twice", present, missing)
    reason = "it was named as categorical" if must_keep else "it holds labels"
    return ColumnPlan.from_labels(reason, coded.labels_of(used), missing)


def _sorted(values: Array, repeats: Array | None) -> tuple[Array, Array | None]:
    if repeats is None:
        return np.sort(values), None
    order = values.argsort()
    return values[order], repeats[order]


def _runs(ordered: Array, repeats: Array | None) -> tuple[Array, Array]:
    """The distinct values of a sorted array, and the rows that have each."""
    starts = np.append(0, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1)
    if repeats is None:
        return ordered[starts], np.diff(starts, append=len(ordered))
    return ordered[starts], np.add.reduceat(repeats, starts)


def _has_shape(counts: Array) -> bool:
    """Whether how often a value occurs depends on where it lies, as it does for a measurement.

    This is Kruskal and Wallis's test across four runs of values.
    """
    ordered = np.sort(counts)
    ranks = ordered.searchsorted(counts) + ordered.searchsorted(counts, "right")
    runs = [run for run in np.array_split(ranks, 4) if len(run)]
    between = sum(len(run) * (run.mean() - ranks.mean()) ** 2 for run in runs)
    return bool(between > _KRUSKAL_WALLIS_LIMIT * ranks.var())


def float_levels(column: Column, coded: Coded) -> Array | None:
    """The labels of ``coded = encode(column)``, if they are floats not declared as categories."""
    labels = coded.labels
    if labels is None or column.categorical:
        return None
    if labels.dtype == object and {float} <= set(map(type, labels)) <= {float, int}:
        return labels.astype(np.float64)
    return labels.astype(np.float64, copy=False) if labels.dtype.kind == "f" else None


def looks_continuous(levels: Array, counts: Array) -> bool:
    """Whether new floats keep appearing, as they do in measurements and do not among labels."""
    levels = levels[counts > 0]
    rows = counts.sum()
    seen_once = np.count_nonzero(counts == 1)
    many = len(levels) > FEW_VALUES
    # Every float from 2**53 on is whole, so there it says nothing.
    whole = (levels == np.floor(levels)) & ((abs(levels) < 2.0**53) | np.isinf(levels))
    if whole.all():  # integer labels turn to floats when one of them is missing
        return bool(many and 2 * seen_once > rows)
    mostly_new = len(levels) > 1 and 2 * len(levels) > rows
    return bool(mostly_new or (many and 10 * seen_once >= len(levels)))


def check_classes(name: str, column: Column) -> None:
    """Refuse a target whose floats are no classes."""
    if column.labels is None and column.values.dtype.kind != "f":
        return
    coded = encode(column)
    levels = float_levels(column, coded)
    if levels is None:
        return
    if np.isinf(levels).any():
        raise ValueError(f"{name} has an infinite value, which is no class; leave those rows out")
    counts = np.bincount(coded.codes(), minlength=coded.size)[1:]  # code 0 is missing
    if looks_continuous(levels, counts):
        raise ValueError(f"{name} looks continuous and classes are needed; bin it with discretize")


def class_candidates(amounts: Mapping[str, Column]) -> list[str]:
    """The integer columns that stand beside floats or dates, and so may be class labels."""
    whole = [name for name, column in amounts.items() if column.values.dtype.kind in "iu"]
    return whole if len(whole) < len(amounts) else []


def are_classes(combinations: int, rows: int) -> bool:
    """Whether `class_candidates` take so few combinations of values that they are labels."""
    return combinations <= max(FEW_VALUES, rows // 10)


def needs_threshold(column: Column) -> bool:
    """Whether a column holds amounts with too many values for a split to give each a branch."""
    amounts = as_ordered(column)
    if amounts is None:
        return False
    absent = amounts.missing()
    values = amounts.values if absent is None else amounts.values[~absent]
    return len(np.unique(values)) > FEW_VALUES
