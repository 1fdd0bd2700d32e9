"""Refusals of samples whose counts would mislead. `categorical=True` turns them all off."""

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.errors import ContinuousColumnError
from infotheory.counts.contingency import Contingency
from infotheory.data.columns import Column
from infotheory.data.encoding import encode
from infotheory.data.plan import float_levels, looks_continuous
from infotheory.data.variables import Variables

#: How far from 1 the sum of probabilities may be after someone has rounded them.
_ROUNDED = 0.02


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


def check_discrete(
    variables: Variables, table: Contingency, estimator_remedy: str = "", at_least: int = 0
) -> None:
    """Refuse a column of over `at_least` values that looks like a measurement."""
    for axis, (title, column) in enumerate(variables.columns.items()):
        outcomes = table.alphabets[axis].column
        values = _floats(outcomes)
        if values is None:
            continue
        counts = table.margin_by_outcome(axis)
        if variables.weights is not None and variables.weights.dtype.kind == "f":
            # Such weights are not repeats, so the rows themselves are counted.
            unweighted = Contingency.from_columns([column])
            outcomes = unweighted.alphabets[0].column
            values = _floats(outcomes)
            counts = unweighted.counts
            assert values is not None
        if (absent := outcomes.missing()) is not None:
            values = values[~absent]
            counts = counts[~absent]
        if len(values) > at_least and looks_continuous(values, counts):
            raise continuous_error(title, counts, estimator_remedy)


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
