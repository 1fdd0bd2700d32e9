"""From the arguments of a public function to a table of counts, under the default refusals."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_jobs, plural
from infotheory._base.threads import thread_map
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import OutOfRange, count, sum_by
from infotheory.data.columns import Column, as_ordered, is_a, read_column
from infotheory.data.encoding import Coded, encode, label_order, match_labels
from infotheory.data.frames import THREADED, check_indexes, check_lengths, read_groups, row_count
from infotheory.data.frequencies import as_counts, total_of

MISSING = ("raise", "drop", "category")
#: Distinct floats up to which a column may pass for a set of levels.
FEW_FLOATS = 20


class Labelled(NamedTuple):
    """Cells with the labels of each axis. None is the label of a missing value."""

    cells: Contingency
    labels: Sequence[Sequence[Any]]

    def sorted(self, axes: Sequence[int] | None = None) -> "Labelled":
        """Sort the labels of `axes`, or of all, so that the order of the rows leaves no trace."""
        orders = [
            label_order(labels) if axes is None or axis in axes else range(len(labels))
            for axis, labels in enumerate(self.labels)
        ]
        cells = self.cells.recoded(map(np.argsort, orders), self.cells.shape)
        pairs = zip(self.labels, orders, strict=True)
        return Labelled(cells, [[labels[i] for i in order] for labels, order in pairs])

    def aligned(self, other: "Labelled") -> "Labelled":
        """`other`, recoded to this table's labels followed by those that only it has."""
        indexes = [{label: i for i, label in enumerate(labels)} for labels in self.labels]
        maps = list(map(match_labels, other.labels, indexes))
        cells = other.cells.recoded(maps, [len(index) for index in indexes])
        return Labelled(cells, [list(index) for index in indexes])

    def merge(self, other: "Labelled") -> "Labelled":
        """The sum of the counts, by label."""
        cells, labels = self.aligned(other)
        return Labelled(self.cells.plus(cells), labels)


class Counted(NamedTuple):
    """Counted columns. Labels are looked up only on request, since most measures need none."""

    cells: Contingency
    columns: Sequence[Coded]
    #: For each axis, the code that each outcome has in its column.
    used: Sequence[Array]

    def labelled(self) -> Labelled:
        return Labelled(self.cells, list(map(Coded.labels_of, self.columns, self.used)))


def tabulate(
    variables: Mapping[str, Any],
    weights: Any = None,
    missing: str = "raise",
    n_jobs: int | None = None,
    declared: bool = False,
) -> tuple[Counted, list[list[int]]]:
    """Count arguments that are each a column or a group. Also gives each argument's axes.

    `declared` is for a caller whose user has said that these are samples.
    """
    columns, groups = read_groups(variables, n_jobs)
    shares = read_weights(weights, variables, row_count(columns))
    counted = count_columns(columns, shares, missing, n_jobs)
    if not declared and weights is None:
        check_not_counts(variables)
        check_not_probabilities(list(variables), list(columns.values()), counted, groups)
    check_discrete(columns, counted, shares, declared)
    return counted, groups


def read_weights(
    weights: Any, beside: Mapping[str, Any], rows: int, name: str = "weights"
) -> Array | None:
    """One checked weight a row, lined up with the arguments in `beside`."""
    if weights is None:
        return None
    if not isinstance(weights, list | tuple | np.ndarray) and hasattr(weights, "__len__"):
        check_indexes({**beside, name: weights})
        column = as_ordered(read_column(name, weights))
        weights = column.values if column is not None and column.missing() is None else weights
    shares = as_counts(name, weights, "weight")
    if shares.ndim != 1:
        raise ValueError(f"{name} has shape {shares.shape}; pass one weight a row")
    check_lengths(next(iter(beside)), rows, name, len(shares))
    return shares


def count_columns(
    columns: Mapping[str, Column],
    weights: Array | None = None,
    missing: str = "category",
    n_jobs: int | None = None,
) -> Counted:
    """Count columns of equal length. Each axis's alphabet is the outcomes that occur."""
    check_choice("missing", missing, MISSING)
    check_jobs(n_jobs)
    coded, codes, counts = count_encoded(list(columns.values()), weights, n_jobs)
    cells = Contingency(codes, counts, tuple(column.size for column in coded), total_of(counts))
    for axis, name in enumerate(columns if missing != "category" else ()):
        if coded[axis].labels is not None and coded[axis].low and not cells.codes[axis].all():
            if missing == "raise":
                raise missing_error(name, int(np.count_nonzero(coded[axis].values < 0)))
            cells = cells.where(cells.codes[axis] > 0)
    if not len(cells.counts):
        raise ValueError('no rows are left once missing values are dropped; try missing="category"')
    cells, used = cells.compact()
    return Counted(cells, coded, used)


def count_encoded(
    read: Sequence[Column], weights: Array | None, n_jobs: int | None
) -> tuple[list[Coded], Array, Array]:
    """The encoded columns and their `count`, in one pass if a sample shows their ranges."""
    hashed = sum(len(c.values) for c in read if c.values.dtype.kind in "fmM")
    try:
        if hashed > THREADED:
            coded = thread_map(lambda column: encode(column, guess=True), read, n_jobs)
        else:
            coded = [encode(column, guess=True) for column in read]
        codes, counts = count(coded, weights, n_jobs)
    except OutOfRange:
        coded = thread_map(encode, read, n_jobs)
        codes, counts = count(coded, weights, n_jobs)
    return coded, codes, counts


def missing_error(name: str, rows: int) -> ValueError:
    return ValueError(
        f'{name} has {plural(rows, "missing value")}; pass missing="drop" or missing="category"'
    )


def check_not_counts(variables: Mapping[str, Any]) -> None:
    """Refuse a lone result of pandas' `value_counts`, whose entropy as samples means nothing."""
    (name, x), *others = variables.items()
    if others or not is_a(x, "pandas", "Series") or x.name != "count" or x.dtype.kind != "i":
        return
    if (
        x.index.is_unique
        and not is_a(x.index, "pandas", "RangeIndex")
        and x.is_monotonic_decreasing
    ):
        raise ValueError(
            f"{name} seems to come from value_counts(). Pass Distribution.from_counts({name}) "
            f"for counts, or Distribution.from_samples({name}) for samples"
        )


def check_not_probabilities(
    names: Sequence[str], columns: Sequence[Column], counted: Counted, groups: list[list[int]]
) -> None:
    """Refuse samples if every argument could as well be a vector or a table of probabilities."""
    cells = counted.cells
    for group in groups:
        mass = 0.0
        for axis in group:
            levels = float_levels(columns[axis], counted.columns[axis])
            if levels is None or not len(levels) or levels.min() < 0 or levels.max() > 1:
                return
            mass += np.append(0, levels)[counted.used[axis]][cells.codes[axis]] @ cells.counts
        if abs(mass - 1) > 0.02 or cells.total * len(group) == 1:
            return
    name, kind = names[0], "Distribution" if len(columns) == 1 else "JointDistribution"
    raise ValueError(
        f"{name} is ambiguous: floats that sum to 1 could be probabilities or samples. Pass "
        f"{kind}.from_probabilities(...) for probabilities, or {kind}.from_samples(...) for samples"
    )


def check_discrete(
    columns: Mapping[str, Column], counted: Counted, weights: Array | None, declared: bool
) -> None:
    """Refuse floats that look continuous. A few of them pass if they were `declared` samples."""
    for axis, (name, column) in enumerate(columns.items()):
        coded = counted.columns[axis]
        levels = float_levels(column, coded)
        if levels is None or (declared and len(levels) <= FEW_FLOATS):
            continue
        if weights is not None and weights.dtype.kind == "f":  # such weights are not repeats
            counts = sum_by(coded.codes(), coded.size, None)
        else:
            codes = counted.used[axis][counted.cells.codes[axis]]
            counts = sum_by(codes, coded.size, counted.cells.counts)
        if looks_continuous(levels, counts[1:]):
            raise continuous_error(name, counts[1:])


def check_classes(name: str, column: Column) -> None:
    """Refuse a target whose floats are no classes."""
    if column.labels is None and column.values.dtype.kind != "f":
        return
    coded = encode(column)
    levels = float_levels(column, coded)
    if levels is not None and np.isinf(levels).any():
        raise ValueError(f"{name} has an infinite value, which is no class; leave those rows out")
    if levels is not None and looks_continuous(levels, sum_by(coded.codes(), coded.size, None)[1:]):
        raise ValueError(f"{name} looks continuous and classes are needed; bin it with discretize")


def continuous_error(name: str, counts: Array) -> ValueError:
    return ValueError(
        f"{name} looks continuous ({np.count_nonzero(counts):,} distinct floats in "
        f'{counts.sum():,} rows); bin it with discretize, or pass estimator="knn". If the floats '
        "are labels, convert them to text or categories; if they are counts or probabilities, "
        "use Distribution.from_counts or Distribution.from_probabilities"
    )


def float_levels(column: Column, coded: Coded) -> Array | None:
    """The labels, if they are floats that nobody declared to be categories."""
    labels = coded.labels
    if labels is None or column.categorical:
        return None
    if labels.dtype == object and {float} <= set(map(type, labels)) <= {float, int}:
        return labels.astype(np.float64)
    return labels.astype(np.float64, copy=False) if labels.dtype.kind == "f" else None


def looks_continuous(levels: Array, counts: Array) -> bool:
    """Whether new values keep appearing, as they do in measurements and do not among labels."""
    levels, rows = levels[counts > 0], counts.sum()
    singles = np.count_nonzero(counts == 1)
    whole = np.all((levels == np.floor(levels)) & ((abs(levels) < 2.0**53) | np.isinf(levels)))
    if whole:  # integer labels turn to floats when one of them is missing
        return bool(len(levels) > FEW_FLOATS and 2 * singles > rows)
    mostly_new = len(levels) > 1 and 2 * len(levels) > rows
    return bool(mostly_new or (len(levels) > FEW_FLOATS and 10 * singles >= len(levels)))
