"""`Variables` as numbers and labels, for every estimator that does not count."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory.counts.counting import join
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import Coded, encode
from infotheory.data.variables import Variables, missing_error
from infotheory.estimators.estimator import NoEstimateError
from infotheory.estimators.sample import Sample


class Reading(NamedTuple):
    """Which columns are amounts and which are labels, by title. A column may be both."""

    variables: Variables
    amounts: Mapping[str, Column]
    labels: Mapping[str, Coded]
    #: Whether each of the user's rows takes part.
    used: Array
    #: What was made a label though it is a number, in words.
    guesses: Mapping[str, str]

    @property
    def rows(self) -> int:
        return int(np.count_nonzero(self.used))

    def titles(self, group: Iterable[int]) -> list[str]:
        titles = list(self.variables.columns)
        return [titles[i] for i in group]

    def samples(self) -> list[Sample]:
        """Each variable on the rows in use, and last what is given."""
        return [self.sample(group) for group in [*self.variables.groups, self.variables.given]]

    def sample(self, group: Iterable[int]) -> Sample:
        titles = self.titles(group)
        return Sample(
            [as_floats(t, self.amounts[t], self.used) for t in titles if t in self.amounts],
            [self.labels[t].codes()[self.used] for t in titles if t in self.labels],
        )

    def class_sizes(self, titles: Iterable[str]) -> Array:
        """The rows in use of each combination of these columns' values that occurs."""
        columns = [encode(self.variables.columns[title].take(self.used)) for title in titles]
        sizes = np.bincount(join(columns).values)
        return np.asarray(sizes[sizes > 0])

    def with_classes(self, titles: Iterable[str]) -> "Reading":
        """The reading in which these columns of numbers are labels."""
        found = {title: encode(self.variables.columns[title]) for title in titles}
        reasons = {t: f"each of its {plural(len(self.class_sizes([t])), 'value')}" for t in found}
        return self._replace(
            amounts={t: column for t, column in self.amounts.items() if t not in found},
            labels={**self.labels, **found},
            guesses={**self.guesses, **reasons},
        )

    def by_row(self, terms: Array) -> Array:
        """One term for each of the user's rows, with NaN for those that were left out."""
        spread = np.full(len(self.used), np.nan)
        spread[self.used] = terms
        return spread


def read_amounts(variables: Variables, estimator: str) -> Reading:
    """Read the columns for an estimator that needs some numbers, and takes no weights."""
    if variables.distribution is not None:
        raise ValueError(
            f"the {estimator!r} estimator measures amounts, and a distribution keeps only counts; "
            "pass the samples"
        )
    if variables.weights is not None:
        raise ValueError(
            f"the {estimator!r} estimator takes no weights; leave them out, or use discretize"
        )
    if variables.options.categorical:
        raise ValueError(
            f"the {estimator!r} estimator measures amounts, and categorical says that these are "
            "labels; leave one of the two out"
        )
    amounts = find_amounts(variables)
    if not amounts:
        raise NoEstimateError(
            f"the {estimator!r} estimator needs a column of numbers; for labels pass "
            'estimator="plugin"'
        )
    return read_columns(variables, amounts)


def find_amounts(variables: Variables) -> dict[str, Column]:
    """The columns that hold numbers or dates."""
    ordered = {title: as_ordered(column) for title, column in variables.columns.items()}
    return {title: column for title, column in ordered.items() if column is not None}


def read_columns(variables: Variables, amounts: Mapping[str, Column]) -> Reading:
    """Read `amounts` as numbers and every other column as labels."""
    used = complete_rows(variables, amounts)
    if not used.any():
        raise NoEstimateError(
            "no rows are left once missing values are dropped; pass other columns"
        )
    labels = {t: encode(column) for t, column in variables.columns.items() if t not in amounts}
    return Reading(variables, amounts, labels, used, {})


def complete_rows(variables: Variables, amounts: Mapping[str, Column]) -> Array:
    """The rows that remain once missing values are treated as the options say."""
    missing = variables.options.missing
    used = np.ones(variables.rows, bool)
    for title, column in variables.columns.items():
        absent = column.missing()
        if absent is None:
            continue
        if missing == "drop":
            used &= ~absent
        elif title in amounts:
            raise ValueError(
                f"{title} has {plural(int(absent.sum()), 'missing value')}, and a missing number "
                'has no distance; pass missing="drop"'
            )
        elif missing == "raise":
            raise missing_error(title, column)
    return used


def as_floats(title: str, amounts: Column, used: Array) -> Array:
    """Numbers or dates on the rows in use, as finite floats with the same differences."""
    values = amounts.values if used.all() else amounts.values[used]
    low = values.min()
    if values.dtype.kind != "f":  # take off the offset while the values are still exact
        values = values.astype(np.uint64) - np.asarray(low).astype(np.uint64)
    elif not (np.isfinite(low) and np.isfinite(values.max())):
        raise ValueError(f"{title} has an infinite value, which has no distance; leave it out")
    return values.astype(np.float64, copy=False)
