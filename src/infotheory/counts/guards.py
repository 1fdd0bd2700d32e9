"""Refusals of samples whose counts would mislead. `categorical=True` turns them all off."""

import math

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory._base.errors import ContinuousColumnError
from infotheory.counts.contingency import Contingency
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import encode
from infotheory.data.plan import FEW_VALUES, float_levels, looks_continuous
from infotheory.data.variables import Variables

#: How far from 1 the sum of probabilities may be after someone has rounded them.
_ROUNDED = 0.02
#: Variables up to which a call is what it seems, however few its rows.
_NARROW = 7
#: The share of rows that are unique from which a plug-in estimate is little but its own bias.
_NEARLY_ALL = 0.9
#: With at most so many possible outcomes a row, rows are all unique only by design or luck.
_MOST_UNSEEN = 6


def check_not_probabilities(variables: Variables, table: Contingency) -> None:
    """Refuse samples if every argument could as well be a vector or a table of probabilities."""
    if variables.weights is not None or variables.names is not None:
        return
    for group in variables.axes:
        mass = 0.0
        for axis in group:
            values = _floats(table.alphabets[axis].column)
            if values is None or not np.all((values >= 0) & (values <= 1)):
                return
            mass += values @ table.margin_by_outcome(axis)
        if abs(mass - 1) > _ROUNDED or table.total * len(group) == 1:
            return
    title = next(iter(variables.columns)).partition("[")[0]
    kind = "Distribution" if len(variables.columns) == 1 else "JointDistribution"
    raise ValueError(
        f"{title} is ambiguous: floats that sum to 1 could be probabilities or samples. Pass "
        f"{kind}.from_probabilities(...) for probabilities. For samples, pass "
        f"categorical=True or {kind}.from_samples(...)"
    )


def check_not_sideways(variables: Variables, table: Contingency) -> None:
    """Refuse a table with more columns than rows, as a list of columns is when taken for rows."""
    width = max(len(variables.groups), *map(len, variables.axes))
    no_row_repeats = len(table.counts) == variables.rows > 1
    if width > max(variables.rows, _NARROW) and no_row_repeats and variables.weights is None:
        raise ValueError(
            f"there are {width:,} variables and only {plural(variables.rows, 'sample')}; samples "
            "run down the rows, so transpose the table, or pass categorical=True if it is meant"
        )


def check_discrete(
    variables: Variables, table: Contingency, estimator_remedy: str = "", at_least: int = 0
) -> None:
    """Refuse a column of over `at_least` values that looks like a measurement."""
    for axis, (title, column) in enumerate(variables.columns.items()):
        outcomes = table.alphabets[axis].column
        is_whole = outcomes.labels is None and outcomes.values.dtype.kind != "f"
        if table.shape[axis] <= (FEW_VALUES if is_whole else at_least):
            continue
        if as_ordered(outcomes) is None:
            continue
        margin = _by_row(variables, table, [axis])
        amounts = as_ordered(margin.columns()[0])
        assert amounts is not None
        absent = amounts.missing()
        present = slice(None) if absent is None else ~absent
        values = amounts.values[present]
        counts = margin.counts[present]
        if values.dtype.kind != "f":  # whole numbers and dates are told by their counts alone
            values = np.zeros(len(values))
        is_continuous = len(values) > at_least and looks_continuous(values, counts)
        if is_continuous and not _counts_the_rows(column):
            raise continuous_error(title, counts, estimator_remedy)


def check_groups_repeat(
    variables: Variables, table: Contingency, estimator_remedy: str = ""
) -> None:
    """Refuse columns taken as one variable whose rows hardly repeat: it would fix any other."""
    groups = variables.axes
    if len(variables.groups) > 2:  # measures of many variables also take them all as one
        groups = [*groups, [axis for group in variables.groups for axis in group]]
    for group in groups:
        if len(group) == 1 or len(table.counts) <= FEW_VALUES:
            continue
        counts = _by_row(variables, table, group).counts
        rows = counts.sum()
        possible = math.prod(table.shape[axis] for axis in group)
        # A truth table lists each of its rows once, and leaves nothing unseen. Where one column
        # alone tells the rows apart, grouping is not the cause.
        is_exhaustive = _MOST_UNSEEN * len(counts) >= possible
        has_identifier = max(table.shape[axis] for axis in group) == len(counts)
        seen_once = int(np.count_nonzero(counts == 1))
        is_nearly_unique = seen_once > max(_NEARLY_ALL * rows, FEW_VALUES)
        if is_nearly_unique and not (is_exhaustive or has_identifier):
            # Entropy and the measures of many can go by the chain rule, a column at a time.
            has_remedy = estimator_remedy and len(variables.groups) != 2
            also = f"{estimator_remedy}, " if has_remedy else ""
            raise ValueError(
                f"{seen_once:,} of the {rows:,} rows are unique on the {len(group):,} columns that "
                f"are taken as one with {list(variables.columns)[group[0]]}, so their counts say "
                f"nothing; take fewer columns together, {also}or pass categorical=True to count "
                "them anyway"
            )


def _by_row(variables: Variables, table: Contingency, axes: list[int]) -> Contingency:
    """The marginal on `axes` in rows. Weights count as rows only where they may be repeats."""
    weights = variables.weights
    if weights is None or (
        weights.dtype.kind != "f" and variables.options.weight_kind != "sampling"
    ):
        return table.marginal(axes)
    columns = list(variables.columns.values())
    return Contingency.from_columns([columns[axis] for axis in axes])


def _counts_the_rows(column: Column) -> bool:
    """Whether the values are 0, 1, 2, ... or 1, 2, 3, ...: an enumeration, and no measurement."""
    amounts = as_ordered(column)
    if amounts is None or amounts.values.dtype.kind not in "iuf" or amounts.values[0] not in (0, 1):
        return False
    return bool((np.diff(amounts.values) == 1).all())


def continuous_error(title: str, counts: Array, estimator_remedy: str) -> ContinuousColumnError:
    cause = f"{title} looks continuous ({len(counts):,} distinct values in {counts.sum():,} rows)"
    return ContinuousColumnError(
        cause,
        f"bin it with discretize{estimator_remedy and ', or ' + estimator_remedy}. If the values "
        "are labels, pass categorical=True; if they are counts or probabilities, use "
        "Distribution.from_counts or Distribution.from_probabilities",
    )


def _floats(outcomes: Column) -> Array | None:
    """The outcomes, with 0 for missing, if they are floats that nobody declared categories."""
    if outcomes.labels is None and outcomes.values.dtype.kind != "f":
        return None
    coded = encode(outcomes)
    levels = float_levels(outcomes, coded)
    return None if levels is None else np.append(levels, 0)[coded.values]
