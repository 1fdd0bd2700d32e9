"""The arguments that all table functions share, as an encoded table."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from infotheory._base.checks import check_jobs, check_unique, position
from infotheory.data.columns import Column, is_a, is_sparse, read_column
from infotheory.data.frames import (
    check_indexes,
    check_lengths,
    read_groups,
    read_table,
    row_count,
)
from infotheory.io.chunks import as_source
from infotheory.tables.engine.memory import DenseTable
from infotheory.tables.engine.roles import Unnamed, is_name
from infotheory.tables.engine.sparse import SparseTable
from infotheory.tables.engine.table import Table
from infotheory.tables.treatment import Overrides, listed

#: For functions that have no target.
NO_TARGET: Any = object()


def encode_table(
    data: Any,
    target: Any,
    given: Any,
    categorical: Any,
    continuous: Any,
    bins: Any,
    n_jobs: int | None,
    check_width: Callable[[int], None] = lambda features: None,
) -> Table:
    """`check_width` may refuse the number of features before any is encoded."""
    check_jobs(n_jobs)
    if target is None:
        raise TypeError("target is None; pass a column's name, or one value a row")
    source, columns = as_source(data), None
    resolve: Callable[[Any, str], Hashable]
    if source is not None:
        names, rows, resolve = list(source.names), 0, source.resolve
    else:
        names, rows, columns = _in_memory(data, n_jobs)
        resolve = _resolver(names)

    if _is_own_column(target, data):  # which would otherwise be ranked first
        target = target.name
    beside = {} if target is NO_TARGET or is_name(target) else {"target": target}
    if not (given is None or is_name(given) or _are_names(given, names, rows)):
        beside["given"] = given
    if beside and source is not None:
        raise TypeError(
            f"{next(iter(beside))} must name a column when data is a file or a Dask frame"
        )
    roles: dict[Hashable, Column] = {}
    aim: Hashable | None = None
    strata: list[Hashable] = []
    if beside:
        check_indexes({"data": data, **beside})
        read, groups = read_groups(beside)
        check_lengths("data", rows, next(iter(beside)), row_count(read))
        if "target" in beside and len(groups[0]) > 1:
            raise ValueError(f"target has {len(groups[0])} columns; pass one")
        roles = {Unnamed(title): column for title, column in read.items()}
        strata = list(roles)
    if target is not NO_TARGET:
        aim = strata.pop(0) if "target" in beside else resolve(target, "target")
    if "given" not in beside:
        strata = list(dict.fromkeys(resolve(name, "given column") for name in listed(given)))
    if aim in strata:
        raise ValueError(f"{aim!r} is both the target and given; leave it out of given")
    taken = {aim, *strata} - {None}
    features = [j for j, name in enumerate(names) if name not in taken]
    if not features:
        raise ValueError(
            "data has no columns but the target and those given; pass at least one more"
        )
    check_width(len(features))
    overrides = Overrides.read(categorical, continuous, bins, resolve)
    chosen = [names[j] for j in features]
    if source is not None:
        from infotheory.tables.engine.streamed import StreamedTable

        return StreamedTable(source, chosen, aim, strata, overrides, n_jobs)

    assert columns is not None
    roles |= {name: _column(columns, names.index(name)) for name in taken - set(roles)}
    arguments = chosen, rows, roles, aim, strata, overrides, n_jobs
    if is_sparse(columns):
        return SparseTable(*arguments).encode(columns[:, features])
    return DenseTable(*arguments).encode(columns, np.array(features))


def _resolver(names: Sequence[Hashable]) -> Callable[[Any, str], Hashable]:
    known = {name: name for name in names}
    return lambda name, what: (
        known[name]
        if isinstance(name, Hashable) and name in known
        else names[position(what, name, names)]
    )


def _is_own_column(target: Any, data: Any) -> bool:
    for library in ("pandas", "polars"):
        if is_a(data, library, "DataFrame") and is_a(target, library, "Series"):
            return (
                target.name is not None and target.name in data and data[target.name].equals(target)
            )
    return False


def _are_names(given: Any, names: Sequence[Hashable], rows: int) -> bool:
    """Whether a list is of columns' names, and not one value a row."""
    listing = isinstance(given, list | set) or is_a(given, "pandas", "Index")
    if not listing or not all(isinstance(name, Hashable) for name in given):
        return False
    return len(given) != rows or len(set(given) & set(names)) == rows


def _in_memory(data: Any, n_jobs: int | None) -> tuple[list[Hashable], int, Any]:
    """The names, the rows, and a list of columns, a 2-D array of numbers or a CSC array."""
    names = None
    if (
        is_a(data, "pandas", "DataFrame")
        and data.size
        and data.shape[1] > max(50, len(data) // 100)
    ):
        first, *others = data.dtypes  # a wide frame of one dtype is quicker to read as an array
        if isinstance(first, np.dtype) and first.kind in "biuf" and set(others) == {first}:
            names, data = list(data.columns), data.to_numpy()
            check_unique("data, among its column names,", names)
    if is_sparse(data):
        from scipy.sparse import csc_array

        if data.ndim != 2 or 0 in data.shape or data.dtype.kind not in "biuf":
            raise ValueError(
                f"data is {data.dtype} with shape {data.shape}; pass rows of real numbers"
            )
        return list(range(data.shape[1])), data.shape[0], csc_array(data)
    if type(data) is np.ndarray and data.ndim == 2 and data.size and data.dtype.kind in "biuf":
        native = data.astype(data.dtype.newbyteorder("="), copy=False)
        return names or list(range(data.shape[1])), len(data), native
    table = read_table("data", data, n_jobs)
    return list(table), row_count(table), list(table.values())


def _column(columns: Any, j: int) -> Column:
    if isinstance(columns, list):
        return read_column("data", columns[j])
    return Column(columns[:, [j]].toarray()[:, 0] if is_sparse(columns) else columns[:, j])
