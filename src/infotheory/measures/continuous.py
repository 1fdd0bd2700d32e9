"""Samples as the points that the nearest-neighbor estimators read. Results are in nats."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, check_jobs, plural
from infotheory.counts.counting import join
from infotheory.counts.samples import MISSING, missing_error
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import Coded, encode
from infotheory.data.frames import read_groups, row_count
from infotheory.distributions.base import Discrete
from infotheory.estimators.neighbors import Axis, Points, atoms, local_entropy, local_information

#: Integers beside floats are classes if they take this few values, or repeat ten times over.
_FEW_CLASSES = 20
_MOST_NEIGHBORS = 10_000
_NOTHING = Points([], [])


def knn_information(
    x: Any, y: Any, given: Any, k: int, weights: Any, missing: str, n_jobs: int | None
) -> float:
    return _mean(local_knn_information(x, y, given, k, weights, missing, n_jobs))


def knn_entropy(
    variables: Mapping[str, Any], given: Any, k: int, weights: Any, missing: str, n_jobs: int | None
) -> float:
    return _mean(local_knn_entropy(variables, given, k, weights, missing, n_jobs))


def local_knn_information(
    x: Any, y: Any, given: Any, k: int, weights: Any, missing: str, n_jobs: int | None
) -> Array:
    """Each row's term of I(x; y | given), or NaN for a row that is left out."""
    (first, second, strata), used = _read({"x": x, "y": y}, given, k, weights, missing, n_jobs)
    terms = np.full(len(used), np.nan)
    terms[used] = local_information(first, second, strata, int(used.sum()), k, n_jobs)
    return terms


def local_knn_entropy(
    variables: Mapping[str, Any], given: Any, k: int, weights: Any, missing: str, n_jobs: int | None
) -> Array:
    """Each row's term of h(variables | given), or NaN for a row that is left out."""
    points, used = _read(variables, given, k, weights, missing, n_jobs, find_labels=False)
    joint = Points([a for p in points for a in p.axes], [c for p in points for c in p.labels])
    terms, rows = np.full(len(used), np.nan), int(used.sum())
    terms[used] = local_entropy(joint, rows, k, n_jobs) - local_entropy(points[-1], rows, k, n_jobs)
    return terms


def _mean(terms: Array) -> float:
    return float(np.sort(terms[~np.isnan(terms)]).mean()) + 0.0


def _read(
    variables: Mapping[str, Any],
    given: Any,
    k: int,
    weights: Any,
    missing: str,
    n_jobs: int | None,
    find_labels: bool = True,
) -> tuple[list[Points], Array]:
    """The points of each variable and then of `given`, and which rows they stand for."""
    check_choice("missing", missing, MISSING)
    check_jobs(n_jobs)
    if check_integer("k", k) > _MOST_NEIGHBORS:
        raise ValueError(f"k is {k:,} and the limit is {_MOST_NEIGHBORS:,}; 3 to 10 is usual")
    if weights is not None:
        raise ValueError('estimator="knn" takes no weights; leave them out, or use discretize')
    if any(isinstance(values, Discrete) for values in variables.values()):
        raise ValueError('estimator="knn" needs samples; a distribution has no distances')
    columns, groups = read_groups({**variables, **({} if given is None else {"given": given})})
    numbers = {name: c for name, column in columns.items() if (c := as_ordered(column)) is not None}
    if not numbers:
        raise ValueError('estimator="knn" needs a column of numbers; for labels use "plugin"')
    used = _complete_rows(columns, numbers, missing)
    if used.sum() <= k:
        raise ValueError(
            f"there are {plural(int(used.sum()), 'sample')}, and k={k} needs at least {k + 1}; "
            "pass more rows or a smaller k"
        )
    for name in _classes(numbers, used) if find_labels else ():
        del numbers[name]
    labels = {name: encode(column) for name, column in columns.items() if name not in numbers}
    if find_labels:
        labels |= {n: found for n, c in numbers.items() if (found := atoms(c.values)) is not None}
    if labels:  # a row alone in its class has no neighbor
        classes = join(list(labels.values())).values
        used &= np.bincount(classes, used)[classes] > 1
        if not used.any():
            raise ValueError(
                f"every class of {' and '.join(labels)} has one sample, so none has a neighbor; "
                "if these are amounts and not labels, pass them as floats"
            )
    names = list(columns)
    points = [_points([names[i] for i in group], numbers, labels, used) for group in groups]
    return points + [_NOTHING] * (given is None), used


def _complete_rows(
    columns: Mapping[str, Column], numbers: Mapping[str, Column], missing: str
) -> Array:
    used = np.ones(row_count(columns), bool)
    for name, column in columns.items():
        absent = column.missing()
        if absent is not None and missing == "raise":
            raise missing_error(name, int(absent.sum()))
        if absent is not None and missing == "drop":
            used &= ~absent
        elif absent is not None and name in numbers:
            raise ValueError(
                f'{name} has missing numbers, which have no distance; pass missing="drop"'
            )
    return used


def _classes(numbers: Mapping[str, Column], used: Array) -> list[str]:
    """The integer columns, if they are class labels and not amounts."""
    whole = [name for name, column in numbers.items() if column.values.dtype.kind in "iu"]
    if not 0 < len(whole) < len(numbers):
        return []
    codes = join([encode(numbers[name].take(used)) for name in whole]).values
    few = np.count_nonzero(np.bincount(codes)) <= max(_FEW_CLASSES, len(codes) // 10)
    return whole if few else []


def _points(
    names: list[str], numbers: Mapping[str, Column], labels: Mapping[str, Coded], used: Array
) -> Points:
    """The named columns on the rows in use, less those that are constant."""
    axes, codes = [], []
    for name in names:
        if name in labels and np.ptp(classes := labels[name].codes()[used]):
            codes.append(Coded(classes, 0, labels[name].size))
        if name not in numbers:
            continue
        values = numbers[name].values if used.all() else numbers[name].values[used]
        low, high = values.min(), values.max()
        if values.dtype.kind == "f" and not (np.isfinite(low) and np.isfinite(high)):
            raise ValueError(f"{name} has an infinite value, which has no distance; leave it out")
        if low != high:
            if values.dtype.kind != "f":  # take off the offset while the values are still exact
                values = values.astype(np.uint64) - np.asarray(low).astype(np.uint64)
            axes.append(Axis.standardized(values.astype(np.float64, copy=False)))
    return Points(axes, codes)
