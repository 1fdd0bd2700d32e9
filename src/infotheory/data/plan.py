"""What a column is, and how it becomes codes. Every guess about a column is made in this file.

A column is labels, or ordered amounts with special labels among them: missing values, stray text,
and values far more frequent than their neighbors. The rules serve three kinds of caller:

- Table functions must score every column, so they ask for a `ColumnPlan`: `candidate_plans`.
- A measure that returns a bare number guesses nothing, and refuses measurements:
  `looks_continuous`, `check_classes`.
- Neighbors and splits work on amounts as they are: `are_classes`, `needs_threshold`.
"""

import dataclasses
from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import is_collection
from infotheory.data.bins import check_edges, default_bins, widened
from infotheory.data.coding import (
    BINNED,
    CATEGORICAL,
    DISCRETE,
    IDENTIFIER,
    Amounts,
    ColumnPlan,
    split_text,
)
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import Coded, encode, python_labels
from infotheory.data.frames import column_title
from infotheory.data.levels import Levels, find_levels
from infotheory.data.partitions import COARSE, FINE, VALUES, Cuts, cut_columns

#: Distinct numbers up to which a column may pass for a set of levels, as a rating scale does.
FEW_VALUES = 20
#: Mean rows a value from which whole numbers may be category codes.
ROWS_TO_REPEAT = 3
#: Mean rows a value from which their frequencies alone can show it, in a target and in a feature.
#: Pairs of features square the levels, so a wrong guess about one costs more.
ROWS_PER_CLASS = 5
ROWS_PER_CODE = 20
#: About the upper 1% point of chi-squared with three degrees of freedom.
_KRUSKAL_WALLIS_LIMIT = 11
#: Text is stray only beside this many times as many distinct amounts.
_AMOUNTS_PER_STRAY = 2

#: Why a column is treated so, where nothing more particular is to be said.
REASONS = {
    CATEGORICAL: "it holds labels",
    DISCRETE: "it has few values",
    BINNED: "it has many values, which are ordered",
    IDENTIFIER: "it numbers the rows",
}
CODES_REASON = "its values repeat as category codes do"


@dataclasses.dataclass(frozen=True)
class Overrides:
    """What the user settled with `categorical`, `continuous` and `bins`, and what the job needs."""

    categorical: frozenset[Hashable] = frozenset()
    #: For each column that must be binned: its bins or edges, or None for the usual number.
    continuous: Mapping[Hashable, Any] = dataclasses.field(default_factory=dict)
    #: The usual number of bins, or None to go by the rows.
    bins: int | None = None
    #: How many columns meet in one table of the job. The more, the coarser their bins.
    dimensions: int = 1
    #: Whether the job scores several nested partitions of a column, and pays for the choice.
    nested: bool = False

    def names(self) -> set[Hashable]:
        return {*self.categorical, *self.continuous}

    def bins_for(self, rows: int) -> int:
        """The bins for a column of many values."""
        return self.bins or default_bins(rows, self.dimensions)

    def few_for(self, rows: int) -> int:
        """The distinct values up to which a column is left unbinned."""
        return max(self.bins or default_bins(rows), min(FEW_VALUES, rows // 2))


class BlockPlan(NamedTuple):
    """The plans of many columns of numbers."""

    cuts: Cuts
    #: For each column, whether it has too many values to give each a code.
    binned: Array
    #: For each column, whether it is binned, and yet its values repeat as category codes would.
    may_be_codes: Array


def plan_block(
    levels: Levels, rows: int, overrides: Overrides, could_be_codes: Array, must_bin: bool = False
) -> BlockPlan:
    """Plan many columns at once. `could_be_codes` says of each whether its type allows that."""
    bins = overrides.bins_for(rows)
    distinct = levels.distinct()
    binned = distinct > (bins if must_bin else overrides.few_for(rows))
    may_be_codes = binned & could_be_codes & (levels.present() >= ROWS_TO_REPEAT * distinct)
    # Someone who asks for a number of bins gets those.
    finest = np.full(len(distinct), COARSE if overrides.bins else FINE)
    if overrides.nested and not overrides.bins:
        finest[may_be_codes] = VALUES
        may_be_codes[:] = False
    cuts = cut_columns(levels, bins, binned, finest, overrides.nested)
    return BlockPlan(cuts, binned, may_be_codes)


def candidate_plans(
    name: Hashable,
    column: Column,
    overrides: Overrides,
    repeats: Array | None = None,
    rows_per_code: int = ROWS_PER_CLASS,
) -> list[ColumnPlan]:
    """The plausible readings of a column, the likeliest first. None of them saw a target.

    Each row stands for `repeats` rows.
    """
    rows = len(column.values) if repeats is None else int(repeats.sum())
    missing = count_missing(column.missing(), repeats)
    must_bin = name in overrides.continuous
    must_keep = name in overrides.categorical
    if must_keep or missing == rows:
        return [_plan_labels(column, rows, missing, must_keep)]
    amounts = read_amounts(column, 0 if must_bin else overrides.few_for(rows))
    if amounts is None and must_bin:
        raise ValueError(f"{column_title(name)} holds labels and cannot be binned; pass numbers")
    if amounts is None:
        return [_plan_labels(column, rows, missing, must_keep)]
    return amount_plans(name, amounts, overrides, repeats, rows, missing, rows_per_code)


def amount_plans(
    name: Hashable,
    amounts: Amounts,
    overrides: Overrides,
    repeats: Array | None,
    rows: int,
    missing: int,
    rows_per_code: int = ROWS_PER_CLASS,
) -> list[ColumnPlan]:
    """`candidate_plans` for a column that has been read as amounts."""
    must_bin = name in overrides.continuous
    asked = overrides.continuous.get(name)
    if is_collection(asked):
        edges = check_edges(column_title(name), asked, amounts.values)
        return [ColumnPlan.from_edges(BINNED, "its edges were given", amounts, edges, missing)]
    if asked:
        overrides = dataclasses.replace(overrides, bins=asked)
    levels = levels_of(amounts, repeats)
    could_be_codes = np.array([not must_bin and could_hold_codes(amounts, levels)])
    block = plan_block(levels, rows, overrides, could_be_codes, must_bin)

    dtype = amounts.values.dtype
    treated_as = BINNED if must_bin or block.binned.item() else DISCRETE
    reason = "bins were asked for" if must_bin else REASONS[treated_as]
    edges = block.cuts.edges.astype(dtype)
    special = python_labels(levels.values[block.cuts.special].astype(dtype))
    plan = ColumnPlan.from_edges(
        treated_as, reason, amounts, edges, missing, block.cuts.depths, special
    )
    if not block.may_be_codes.item():
        return [plan]
    counts = levels.counts()
    as_codes = plan_codes(amounts, levels, missing)
    if counts.mean() >= rows_per_code and not _has_shape(counts):
        return [as_codes]
    return [plan, as_codes]


def read_amounts(column: Column, few: int) -> Amounts | None:
    """The column as amounts, or None if it is labels.

    Text and categories count as amounts only if they have more than `few` values: with no more,
    each gets a code either way. With `few` of 0, the user has said that these are amounts.
    """
    is_declared = few == 0
    plain = as_ordered(column._replace(categorical=False) if is_declared else column)
    if plain is not None:
        return Amounts(plain.values, plain.missing())
    if column.labels is None or len(column.labels) <= few:
        return None
    if column.ordered:
        return Amounts(column.values, column.missing(), order=column.labels)
    if not is_declared and (column.categorical or _are_digits(column.labels)):
        return None
    amounts = split_text(column, most_strays=FEW_VALUES)
    if amounts is None:
        return None
    distinct = len(column.labels) - len(amounts.strays)
    if distinct <= few or distinct < _AMOUNTS_PER_STRAY * len(amounts.strays):
        return None
    # Whole numbers that no stray word forced into text were made text on purpose.
    is_meant_as_text = amounts.values.dtype.kind in "iu" and not amounts.strays
    return None if is_meant_as_text and not is_declared else amounts


def _are_digits(labels: Array) -> bool:
    """Whether all are text such as "1042". It spares parsing millions of account numbers."""
    return set(map(type, labels)) == {str} and all(map(str.isdecimal, labels))


def levels_of(amounts: Amounts, repeats: Array | None) -> Levels:
    present = slice(None) if amounts.absent is None else ~amounts.absent
    values = widened(amounts.values[present])
    bounds = np.array([0, len(values)])
    if repeats is None:
        return find_levels(np.sort(values), None, bounds)
    order = values.argsort()
    return find_levels(values[order], repeats[present][order], bounds)


def could_hold_codes(amounts: Amounts, levels: Levels) -> bool:
    """Whether the values are of a type that people use for categories: whole numbers or text."""
    is_whole = amounts.values.dtype.kind not in "mM" and bool(levels.are_whole().item())
    return is_whole or amounts.is_text


def plan_codes(amounts: Amounts, levels: Levels, missing: int) -> ColumnPlan:
    """The plan that gives each of the amounts a code of its own."""
    edges = levels.values[:-1].astype(amounts.values.dtype)
    return ColumnPlan.from_edges(CATEGORICAL, CODES_REASON, amounts, edges, missing)


def count_missing(absent: Array | None, repeats: Array | None) -> int:
    if absent is None:
        return 0
    return int(np.count_nonzero(absent) if repeats is None else repeats[absent].sum())


def count_by_one(columns: Array) -> Array:
    """For each row of a 2-D array of numbers, whether each value is 1 more than the last."""
    length = columns.shape[1]
    found = columns[:, -1].astype(np.float64) == columns[:, 0].astype(np.float64) + (length - 1)
    for j in np.flatnonzero(found):
        found[j] = np.array_equal(columns[j], float(columns[j, 0]) + np.arange(length))
    return np.asarray(found)


def number_the_rows(columns: Array) -> Array:
    """For each row of a 2-D array of numbers, whether it is 0, 1, 2, ... or 1, 2, 3, ...."""
    starts_low = (columns[:, 0] == 0) | (columns[:, 0] == 1)
    return np.asarray(starts_low & count_by_one(columns))


def complete_numbers(column: Column) -> Array | None:
    """The column's values, if they are numbers and none is missing."""
    amounts = as_ordered(column)
    if amounts is None or amounts.values.dtype.kind not in "iuf" or amounts.missing() is not None:
        return None
    return amounts.values


def _plan_labels(column: Column, rows: int, missing: int, must_keep: bool) -> ColumnPlan:
    coded = encode(column)
    used = np.flatnonzero(np.bincount(coded.codes()))
    present = rows - missing
    distinct = len(used) - 1 if missing else len(used)
    if not must_keep and distinct == present and present > max(rows / 2, 2):
        return ColumnPlan.constant(IDENTIFIER, "no label occurs twice", present, missing)
    reason = "it was named as categorical" if must_keep else REASONS[CATEGORICAL]
    return ColumnPlan.from_labels(reason, coded.labels_of(used), missing)


def _has_shape(counts: Array) -> bool:
    """Whether how often a value occurs depends on where it lies, as it does for a measurement.

    This is Kruskal and Wallis's test across four runs of values. Ranks cannot see a floor that
    most rows lie on, as with amounts that are mostly 0.
    """
    if 2 * counts[0] > counts.sum():
        return True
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
    levels = levels[counts > 0].astype(np.float64, copy=False)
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
