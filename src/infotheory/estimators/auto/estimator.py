"""The "auto" estimator: which columns are labels, and whether to count or to search."""

import dataclasses
import math
from typing import ClassVar

import numpy as np

from infotheory._base.arrays import Array
from infotheory.counts.contingency import Contingency
from infotheory.counts.guards import check_not_probabilities
from infotheory.counts.tabulating import count_rows
from infotheory.data.columns import Column
from infotheory.data.plan import FEW_VALUES, looks_continuous
from infotheory.data.variables import Variables
from infotheory.estimators.auto import counts
from infotheory.estimators.auto.copies import without_copies
from infotheory.estimators.auto.cross_fitting import CrossFit
from infotheory.estimators.chain_rule import by_chain_rule, check_estimates
from infotheory.estimators.discrete import Plugin
from infotheory.estimators.estimator import FEWEST_ROWS, Estimate, Formula
from infotheory.estimators.knn import NearestNeighbors
from infotheory.estimators.reading import Reading, find_amounts, read_columns
from infotheory.estimators.theiler import Windowed

#: With this many rows for each combination of values, counts need no help from their order.
_ROWS_A_CELL = 10
#: Beside measurements, a few values are classes if each has this many rows. Rarer ones keep their
#: order, which lets neighboring values pool their rows.
_ROWS_A_CLASS = 30
#: A column's first rows, which settle most cases without a sort of the whole.
_FIRST_ROWS = 1000
#: Once a larger share of the rows is unique, an allowance for unseen labels falls far short.
_MOST_UNIQUE = 0.5
#: The neighbors for the entropy of one column, where more than KSG's 3 cost little bias.
_ENTROPY_NEIGHBORS = 5


@dataclasses.dataclass(frozen=True)
class Auto(Windowed):
    """The estimate that suits the columns, whether they are labels, numbers or both."""

    is_discrete: ClassVar[bool] = False

    def mutual_information(self, variables: Variables) -> float:
        return self.explained_information(variables).value

    def explained_information(self, variables: Variables) -> Estimate:
        if variables.distribution is not None:
            return counts.counted_information(variables)
        reading = _read(variables)
        if _is_countable(reading):
            estimate = counts.counted_information(_declared_labels(variables))
        else:
            distinct = without_copies(reading)
            estimate = self._cross_fit(distinct).estimate()
            if distinct.rows < reading.rows:
                estimate = estimate._replace(method=f"{estimate.method}, without copied rows")
        return estimate._replace(labels=reading.guesses)

    def local_mutual_information(self, variables: Variables) -> Array:
        if variables.distribution is not None:
            return Plugin(self.name).local_mutual_information(variables)  # which refuses it
        reading = _read(variables)
        if _is_countable(reading):
            terms = Plugin(self.name).local_mutual_information(_declared_labels(variables))
        else:
            reading = without_copies(reading)
            terms = reading.by_row(self._cross_fit(reading, every_row=True).terms())
        # Each row bears an equal share of the estimate's corrections.
        used = ~np.isnan(terms)
        weights = None if variables.weights is None else variables.weights[used]
        mean = np.average(terms[used], weights=weights)
        return np.asarray(terms - mean + self.mutual_information(variables))

    def entropy_sum(self, variables: Variables, formula: Formula) -> float:
        if counts.is_exact(variables):
            return Plugin(self.name).entropy_sum(variables, formula)
        return by_chain_rule(self, variables, formula)

    def entropy(self, variables: Variables) -> float:
        """By the chain rule: each part's entropy, less what the parts before it tell of it."""
        if counts.is_exact(variables):
            return Plugin(self.name).entropy(variables)
        own = [axis for group in variables.groups for axis in group]
        numbers = _measurements(variables, own)
        labels = [axis for axis in own if axis not in numbers]
        known = variables.given
        entropy = 0.0
        label_parts = _label_parts(variables, labels)
        check_estimates(len(label_parts), self, "pass fewer columns")
        for part in [*label_parts, *([axis] for axis in numbers)]:
            alone = variables._replace(groups=[part], given=[])
            shared = self.mutual_information(alone._replace(groups=[part, known])) if known else 0
            if part[0] in labels:
                whole = counts.counted_entropy(_declared_labels(alone))
                entropy += min(max(whole - shared, 0), whole)
            else:
                entropy += self._differential_entropy(alone) - shared
            known = [*known, *part]
        return entropy

    def _differential_entropy(self, variables: Variables) -> float:
        k = max(min(_ENTROPY_NEIGHBORS, variables.rows // 4), 1)
        return NearestNeighbors(self.name, self.theiler, self.times, k).entropy(variables)

    def _cross_fit(self, reading: Reading, every_row: bool = False) -> CrossFit:
        x, y, given = reading.samples()
        n_jobs = reading.variables.options.n_jobs
        return CrossFit(x, y, given, n_jobs, self.window(reading.used), every_row=every_row)


def _read(variables: Variables) -> Reading:
    """Numbers are labels where they take so few values that their order has little to add."""
    if variables.options.categorical:
        return read_columns(variables, {})
    amounts = find_amounts(variables)
    coarse = [title for title, column in amounts.items() if _has_few_values(column)]
    reading = read_columns(variables, {t: c for t, c in amounts.items() if t not in coarse})
    # A term of a chain rule leaves some columns out, and those must not decide how it is read.
    taking_part = reading.titles(axis for group in variables.axes for axis in group)
    reading = reading._replace(
        amounts={t: c for t, c in reading.amounts.items() if t in taking_part}
    )
    for group in variables.axes:
        titles = [title for title in reading.titles(group) if title in coarse]
        if not titles:
            continue
        combinations = len(reading.class_sizes(titles))
        is_filled = combinations <= max(2, min(FEW_VALUES, reading.rows // _ROWS_A_CLASS))
        has_gaps = any(amounts[t].take(reading.used).missing() is not None for t in titles)
        if is_filled or has_gaps:
            reading = reading.with_classes(titles)
        else:
            reading = reading._replace(
                amounts={**reading.amounts, **{title: amounts[title] for title in titles}},
                labels={t: codes for t, codes in reading.labels.items() if t not in titles},
            )
    if reading.amounts and _needs_no_order(reading):
        return reading.with_classes(reading.amounts)
    if variables.weights is not None and reading.amounts:
        raise ValueError(
            "the 'auto' estimator takes weights only with labels, and "
            f"{next(iter(reading.amounts))} is a measurement; leave them out, or use discretize"
        )
    return reading


def _needs_no_order(reading: Reading) -> bool:
    """Whether the amounts all repeat, and their table is well filled or cannot be searched."""
    variables = reading.variables
    if reading.rows < FEWEST_ROWS:
        check_not_probabilities(variables, count_rows(variables))
    first_rows = slice(_FIRST_ROWS * _ROWS_A_CELL)
    if any(_is_measured(column.take(first_rows)) for column in reading.amounts.values()):
        return False
    if variables.weights is not None or reading.rows < FEWEST_ROWS:
        return True
    sizes = [len(reading.class_sizes(reading.titles(group))) for group in variables.axes]
    return math.prod(sizes) * _ROWS_A_CELL <= reading.rows


def _is_countable(reading: Reading) -> bool:
    """Whether to count. Several columns of labels with few rows a combination are searched."""
    variables = reading.variables
    if reading.amounts:
        return False
    if variables.weights is not None or reading.rows < FEWEST_ROWS:
        return True
    return all(
        len(group) == 1
        or len(reading.class_sizes(reading.titles(group))) * _ROWS_A_CELL <= reading.rows
        for group in variables.groups
    )


def _label_parts(variables: Variables, labels: list[int]) -> list[list[int]]:
    """The labels as one, or each alone if their rows hardly repeat: counts then cannot tell."""
    if len(labels) < 2 or variables.distribution is not None or variables.weights is not None:
        return [labels] if labels else []
    columns = list(variables.columns.values())
    for rows in (slice(_FIRST_ROWS), slice(None)):
        table = Contingency.from_columns([columns[axis].take(rows) for axis in labels])
        if np.count_nonzero(table.counts == 1) <= max(_MOST_UNIQUE * table.total, FEW_VALUES):
            return [labels]
    return [[axis] for axis in labels]


def _measurements(variables: Variables, axes: list[int]) -> list[int]:
    """The columns whose entropy is differential: fractions, and integers that hardly repeat."""
    if variables.distribution is not None or variables.options.categorical:
        return []
    if variables.rows <= _FIRST_ROWS:
        check_not_probabilities(variables, count_rows(variables))
    amounts = find_amounts(variables)
    titles = list(variables.columns)
    found = []
    for axis in axes:
        if (column := amounts.get(titles[axis])) is None:
            continue
        levels, _ = _levels(column)
        is_fine = len(levels) > FEW_VALUES and (levels != np.floor(levels)).any()
        if is_fine or _is_measured(column):
            found.append(axis)
    return found


def _levels(column: Column) -> tuple[Array, Array]:
    """The distinct values as floats, and their counts."""
    absent = column.missing()
    values = column.values if absent is None else column.values[~absent]
    levels, sizes = np.unique(values, return_counts=True)
    return levels.astype(np.float64), sizes


def _is_measured(column: Column) -> bool:
    return looks_continuous(*_levels(column))


def _has_few_values(column: Column) -> bool:
    if len(_levels(column.take(slice(_FIRST_ROWS)))[0]) > FEW_VALUES:
        return False
    levels, sizes = _levels(column)
    return len(levels) <= FEW_VALUES and not looks_continuous(levels, sizes)


def _declared_labels(variables: Variables) -> Variables:
    if variables.distribution is not None:
        return variables
    return variables._replace(options=variables.options._replace(categorical=True))
