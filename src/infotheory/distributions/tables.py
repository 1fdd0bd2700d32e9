"""Tables of counts or probabilities, in any container, as labelled cells."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_unique
from infotheory.counts.contingency import Contingency
from infotheory.counts.samples import Labelled
from infotheory.data.columns import is_a, is_missing, is_sparse
from infotheory.data.encoding import Coded, match_labels

Check = Callable[[str, Any], Array]


def read_vector(name: str, values: Any, check: Check) -> Labelled:
    """A sequence, a mapping or a Series. A sequence's outcomes are its positions."""
    labels = None
    if isinstance(values, Mapping):
        labels, values = checked_labels(name, list(values)), list(values.values())
    elif is_a(values, "pandas", "Series"):
        labels = checked_labels(name, values.index.tolist())
    masses = check(name, values)
    if masses.ndim != 1:
        raise ValueError(f"{name} has shape {masses.shape}; use JointDistribution for a table")
    return Labelled(
        Contingency.from_array(masses), [range(len(masses)) if labels is None else labels]
    )


def read_grid(name: str, table: Any, check: Check) -> tuple[Labelled, Sequence[Hashable]]:
    """An array, a crosstab, a sparse matrix or a mapping of tuples, and its own names or Nones."""
    if is_a(table, "pandas", "DataFrame"):
        if table.index.nlevels == table.columns.nlevels == 1:
            labels = [checked_labels(name, axis.tolist()) for axis in table.axes]
            masses = check(name, table.to_numpy())
            if labels[0][-1] == labels[1][-1] == "All" and _has_totals(masses):
                raise ValueError(f"{name} includes its totals; build it with margins=False")
            return Labelled(Contingency.from_array(masses), labels), [a.name for a in table.axes]
        table = table.stack(list(range(table.columns.nlevels)), future_stack=True)
    if is_a(table, "pandas", "Series"):
        keys = table.index.tolist()
        checked_labels(name, keys)
        return _from_tuples(name, keys, check(name, table)), table.index.names
    if is_sparse(table):
        entries = table.tocoo()
        columns = [Coded(c, 0, int(n)) for c, n in zip(entries.coords, table.shape, strict=True)]
        cells = Contingency.from_codes(columns, check(name, entries.data))
        found = Labelled(cells, [range(n) for n in cells.shape])
    elif isinstance(table, Mapping):
        found = _from_tuples(name, list(table), check(name, list(table.values())))
    else:
        masses = check(name, table)
        found = Labelled(Contingency.from_array(masses), [range(n) for n in masses.shape])
    return found, [None] * len(found.labels)


def _has_totals(masses: Array) -> bool:
    return bool(np.allclose(masses[:-1].sum(axis=0).astype(float), masses[-1].astype(float)))


def checked_labels(name: str, labels: list[Any]) -> list[Any]:
    labels = [None if is_missing(label) else label for label in labels]
    check_unique(f"{name}, among its labels,", labels)
    return labels


def _from_tuples(name: str, keys: list[Any], masses: Array) -> Labelled:
    if masses.ndim != 1 or not all(
        isinstance(k, tuple) and 0 < len(k) == len(keys[0]) for k in keys
    ):
        raise ValueError(
            f"{name} must map tuples of one length, with a label for each variable, to numbers; "
            "use Distribution for one variable, or from_samples for columns of samples"
        )
    columns, labels = [], []
    for values in zip(*keys, strict=True):
        index: dict[Any, int] = {}
        codes = match_labels([None if is_missing(value) else value for value in values], index)
        columns.append(Coded(codes, 0, len(index)))
        labels.append(list(index))
    return Labelled(Contingency.from_codes(columns, masses), labels)
