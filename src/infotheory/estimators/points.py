"""Variables as points: amounts on axes, and labels that keep groups of points apart."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory.counts.counting import join
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import Coded, encode
from infotheory.data.plan import are_classes, class_candidates
from infotheory.data.variables import Variables, missing_error
from infotheory.estimators.neighbors import Axis, Points, atoms


class PointCloud(NamedTuple):
    """The points of each variable and of what is given, and the rows that they stand for."""

    variables: list[Points]
    given: Points
    used: Array

    @property
    def rows(self) -> int:
        return int(self.used.sum())

    def by_row(self, terms: Array) -> Array:
        """One term for each of the user's rows, with NaN for those that were left out."""
        spread = np.full(len(self.used), np.nan)
        spread[self.used] = terms
        return spread


def read_points(variables: Variables, estimator: str, k: int, find_labels: bool) -> PointCloud:
    """With `find_labels`, class codes and values that repeat often become labels."""
    amounts = read_amounts(variables, estimator)
    used = complete_rows(variables, amounts)
    if used.sum() <= k:
        raise ValueError(
            f"there are {plural(int(used.sum()), 'sample')}, and k={k} needs at least {k + 1}; "
            "pass more rows or a smaller k"
        )
    if find_labels:
        for title in _classes(amounts, used):
            del amounts[title]
    columns = variables.columns
    labels = {title: encode(column) for title, column in columns.items() if title not in amounts}
    if find_labels:
        for title, column in amounts.items():
            if (found := atoms(column.values)) is not None:
                labels[title] = found
    if labels:
        used = _with_neighbors(labels, used)
    titles = list(columns)
    *points, given = (
        _points([titles[i] for i in group], amounts, labels, used)
        for group in [*variables.groups, variables.given]
    )
    return PointCloud(points, given, used)


def read_amounts(variables: Variables, estimator: str) -> dict[str, Column]:
    """The columns that hold numbers or dates, for an estimator that needs some."""
    if variables.distribution is not None:
        raise ValueError(
            f"the {estimator!r} estimator measures distances between samples, and a distribution "
            "keeps only counts; pass the samples"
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
    ordered = {title: as_ordered(column) for title, column in variables.columns.items()}
    amounts = {title: column for title, column in ordered.items() if column is not None}
    if not amounts:
        raise ValueError(
            f"the {estimator!r} estimator needs a column of numbers; for labels pass "
            'estimator="plugin"'
        )
    return amounts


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


def _classes(amounts: Mapping[str, Column], used: Array) -> list[str]:
    """The integer columns, if they are class labels and not amounts."""
    candidates = class_candidates(amounts)
    if not candidates:
        return []
    codes = join([encode(amounts[title].take(used)) for title in candidates]).values
    combinations = int(np.count_nonzero(np.bincount(codes)))
    return candidates if are_classes(combinations, len(codes)) else []


def _with_neighbors(labels: Mapping[str, Coded], used: Array) -> Array:
    """The rows in use that share their labels with another, since the rest have no neighbor."""
    classes = join(list(labels.values())).values
    used = used & (np.bincount(classes, used)[classes] > 1)
    if not used.any():
        raise ValueError(
            f"every class of {' and '.join(labels)} has one sample, so none has a neighbor; "
            "if these are amounts and not labels, pass them as floats"
        )
    return used


def _points(
    titles: list[str], amounts: Mapping[str, Column], labels: Mapping[str, Coded], used: Array
) -> Points:
    """The named columns on the rows in use, less those that are constant."""
    axes = []
    codes = []
    for title in titles:
        if title in labels:
            classes = labels[title].codes()[used]
            if np.ptp(classes):
                codes.append(Coded(classes, 0, labels[title].size))
        if title in amounts:
            values = as_floats(title, amounts[title], used)
            if values.min() != values.max():
                axes.append(Axis.standardized(values))
    return Points(axes, codes)


def as_floats(title: str, amounts: Column, used: Array) -> Array:
    """Numbers or dates on the rows in use, as finite floats with the same differences."""
    values = amounts.values if used.all() else amounts.values[used]
    low = values.min()
    if values.dtype.kind != "f":  # take off the offset while the values are still exact
        values = values.astype(np.uint64) - np.asarray(low).astype(np.uint64)
    elif not (np.isfinite(low) and np.isfinite(values.max())):
        raise ValueError(f"{title} has an infinite value, which has no distance; leave it out")
    return values.astype(np.float64, copy=False)
