"""Tables of counts or probabilities, in any container, as labeled contingency tables."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from infotheory._base.arrays import Array
from infotheory._base.checks import check_unique
from infotheory.counts.contingency import Contingency
from infotheory.data.columns import Tabulated, is_a, is_missing, is_sparse
from infotheory.data.crosstabs import check_no_totals
from infotheory.data.encoding import Coded, match_labels

#: `as_counts` or `as_probabilities`.
Check = Callable[[str, Any], Array]


def read_vector(name: str, values: Any, check: Check) -> Contingency:
    """A sequence, a mapping or a Series. A sequence's outcomes are its positions."""
    if isinstance(values, Tabulated):
        raise TypeError(f"{name} is a distribution already; pass a sequence, a mapping or a Series")
    labels = None
    if isinstance(values, Mapping):
        labels = [checked_labels(name, list(values))]
        values = list(values.values())
    elif is_a(values, "pandas", "Series"):
        labels = [checked_labels(name, values.index.tolist())]
    counts = check(name, values)
    if counts.ndim != 1:
        raise ValueError(f"{name} has shape {counts.shape}; use JointDistribution for a table")
    return Contingency.from_array(counts).labeled(labels)


def read_grid(name: str, table: Any, check: Check) -> tuple[Contingency, Sequence[Hashable]]:
    """An array, a crosstab, a sparse matrix or a mapping of tuples, and its own names or Nones."""
    if is_a(table, "pandas", "DataFrame"):
        counts = check(name, table.to_numpy())
        check_no_totals(name, table, counts)
        if table.index.nlevels == table.columns.nlevels == 1:
            labels = [checked_labels(name, axis.tolist()) for axis in table.axes]
            return Contingency.from_array(counts).labeled(labels), [a.name for a in table.axes]
        table = table.stack(list(range(table.columns.nlevels)), future_stack=True)
    if is_a(table, "pandas", "Series"):
        keys = table.index.tolist()
        checked_labels(name, keys)
        return _from_tuples(name, keys, check(name, table)), table.index.names
    if is_sparse(table):
        entries = table.tocoo()
        columns = [Coded(c, 0, int(n)) for c, n in zip(entries.coords, table.shape, strict=True)]
        found = Contingency.from_codes(columns, check(name, entries.data)).labeled()
    elif isinstance(table, Mapping):
        found = _from_tuples(name, list(table), check(name, list(table.values())))
    else:
        found = Contingency.from_array(check(name, table)).labeled()
    return found, [None] * len(found.shape)


def checked_labels(name: str, labels: list[Any]) -> list[Any]:
    labels = [None if is_missing(label) else label for label in labels]
    check_unique(f"{name}, among its labels,", labels)
    return labels


def _from_tuples(name: str, keys: list[Any], counts: Array) -> Contingency:
    are_alike = all(isinstance(key, tuple) and 0 < len(key) == len(keys[0]) for key in keys)
    if counts.ndim != 1 or not are_alike:
        raise ValueError(
            f"{name} must map tuples of one length, with a label for each variable, to numbers; "
            "use Distribution for one variable, or from_samples for columns of samples"
        )
    columns = []
    labels = []
    for values in zip(*keys, strict=True):
        index: dict[Any, int] = {}
        codes = match_labels([None if is_missing(value) else value for value in values], index)
        columns.append(Coded(codes, 0, len(index)))
        labels.append(list(index))
    return Contingency.from_codes(columns, counts).labeled(labels)
