"""From a table function's data and options to an encoded table."""

import dataclasses
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import check_fits
from infotheory._base.checks import check_unique, position
from infotheory.data.columns import Column, is_a, is_sparse
from infotheory.data.frames import check_indexes, check_lengths, read_groups, read_table, row_count
from infotheory.data.names import are_names, is_name
from infotheory.io.chunks import Source, as_source
from infotheory.tables.engine.dense import ArrayTable, ColumnsTable
from infotheory.tables.engine.memory import InMemory
from infotheory.tables.engine.roles import Layout, Roles, Unnamed
from infotheory.tables.engine.sparse import SparseTable
from infotheory.tables.engine.table import Table
from infotheory.tables.options import NO_TARGET, Resolver, TableOptions, listed

#: Takes the number of features, and may refuse it before any is encoded.
WidthCheck = Callable[[int], None]


def encode_table(data: Any, options: TableOptions, check_width: WidthCheck | None = None) -> Table:
    source = as_source(data)
    if source is not None:
        return _encode_source(source, options, check_width)
    if is_a(data, "polars", "LazyFrame"):
        data = _collect(data, options)

    table = _read_in_memory(data, options.n_jobs)
    return table.table_type(table, *_lay_out_in_memory(data, table, options, check_width))


def read_raw(
    data: Any, options: TableOptions, check_width: WidthCheck | None = None
) -> tuple[Layout, dict[Hashable, Column]]:
    """The features, the target and the given columns as they are, which must fit in memory."""
    if (source := as_source(data)) is not None:
        layout = _lay_out_source(source, options, check_width)
        columns = source.whole()
    else:
        if is_a(data, "polars", "LazyFrame"):
            data = _collect(data, options)
        if is_sparse(data):
            check_fits(8 * math.prod(data.shape), "data as a dense array", "keep fewer columns")
            data = data.toarray()
        own = read_table("data", data, options.n_jobs)
        table = InMemory(ColumnsTable, list(own.values()), list(own), row_count(own))
        layout, beside = _lay_out_in_memory(data, table, options, check_width)
        columns = {**own, **beside}
    if columns is None:
        raise ValueError(
            "this estimator needs all the rows at once, and data comes in chunks; read it into "
            'memory first, or pass estimator="chance"'
        )
    return layout, {name: columns[name] for name in [*layout.features, *layout.roles.names()]}


def _lay_out_in_memory(
    data: Any, table: InMemory, options: TableOptions, check_width: WidthCheck | None
) -> tuple[Layout, dict[Hashable, Column]]:
    """The layout, and the columns that were passed as values beside the table."""
    resolve = _resolver(table.names)
    # Passed as values, the target's own column would be a feature too, and be ranked first.
    own = {
        argument: value.name
        for argument, value in (("target", options.target), ("weights", options.weights))
        if _is_own_column(value, data)
    }
    options = dataclasses.replace(options, **own)
    passed = _passed_as_values(options, table.names, table.rows)
    beside, names_beside = _read_beside(data, table.rows, passed)
    roles = _find_roles(options, table.names, names_beside, resolve)
    return _lay_out(table.names, roles, options, resolve, check_width), beside


def _lay_out_source(
    source: Source, options: TableOptions, check_width: WidthCheck | None
) -> Layout:
    if passed := _passed_as_values(options, source.names, 0):
        raise TypeError(
            f"{next(iter(passed))} must name a column when data is a file or a Dask frame"
        )
    roles = _find_roles(options, source.names, {}, source.resolve)
    return _lay_out(source.names, roles, options, source.resolve, check_width)


def _encode_source(source: Source, options: TableOptions, check_width: WidthCheck | None) -> Table:
    layout = _lay_out_source(source, options, check_width)
    columns = source.whole()
    if columns is None or not row_count(columns):
        from infotheory.tables.engine.streamed import StreamedTable

        return StreamedTable(source, layout)
    table = InMemory(ColumnsTable, list(columns.values()), list(columns), row_count(columns))
    return ColumnsTable(table, layout, {})


def _collect(lazy: Any, options: TableOptions) -> Any:
    """Run a Polars query once, since another run may give other rows. Excluded columns are not
    computed: a constant stands in for each."""
    import polars as pl

    names = lazy.collect_schema().names()
    roles = [options.target, options.weights, *listed(options.given)]
    in_use = {name for name in roles if isinstance(name, str)}
    unused = [name for name in listed(options.exclude) if name in names and name not in in_use]
    return lazy.with_columns(pl.lit(False).alias(name) for name in unused).collect()


def _passed_as_values(
    options: TableOptions, names: Sequence[Hashable], rows: int
) -> dict[str, Any]:
    """Those of `target`, `given` and `weights` that hold one value a row, and not names."""
    passed = {}
    if options.target is not NO_TARGET and not is_name(options.target):
        passed["target"] = options.target
    if options.given is not None and not are_names(options.given, names, rows):
        passed["given"] = options.given
    if options.weights is not None and not is_name(options.weights):
        passed["weights"] = options.weights
    return passed


def _read_beside(
    data: Any, rows: int, passed: Mapping[str, Any]
) -> tuple[dict[Hashable, Column], dict[str, list[Hashable]]]:
    """The columns in the `passed` arguments, and the names that each argument's columns get."""
    if not passed:
        return {}, {}
    check_indexes({"data": data, **passed})
    read, groups = read_groups(passed)
    check_lengths("data", rows, next(iter(passed)), row_count(read))
    columns: dict[Hashable, Column] = {Unnamed(title): column for title, column in read.items()}
    names = list(columns)
    by_argument = zip(passed, groups, strict=True)
    return columns, {argument: [names[i] for i in group] for argument, group in by_argument}


def _as_listed(given: Any, names: Sequence[Hashable]) -> Any:
    """A tuple that is itself a column's name, as a list of one. Any other tuple lists names."""
    is_tuple_name = isinstance(given, tuple) and not isinstance(given, Column) and given in names
    return [given] if is_tuple_name else given


def _find_roles(
    options: TableOptions,
    names: Sequence[Hashable],
    names_beside: Mapping[str, list[Hashable]],
    resolve: Resolver,
) -> Roles:
    def one_column(argument: str, value: Any) -> Hashable:
        if argument not in names_beside:
            return resolve(value, argument)
        name, *others = names_beside[argument]
        if others:
            raise ValueError(f"{argument} has {1 + len(others)} columns; pass one")
        return name

    target = None if options.target is NO_TARGET else one_column("target", options.target)
    weights = None if options.weights is None else one_column("weights", options.weights)
    if "given" in names_beside:
        given = names_beside["given"]
    else:
        listed_names = listed(_as_listed(options.given, names))
        given = list(dict.fromkeys(resolve(name, "given column") for name in listed_names))
    if target in given:
        raise ValueError(f"{target!r} is both the target and given; leave it out of given")
    return Roles(target, given, weights)


def _lay_out(
    names: Sequence[Hashable],
    roles: Roles,
    options: TableOptions,
    resolve: Resolver,
    check_width: WidthCheck | None,
) -> Layout:
    excluded = listed(_as_listed(options.exclude, names))
    taken = {*roles.names(), *(resolve(name, "excluded column") for name in excluded)}
    features = [name for name in names if name not in taken]
    if not features:
        raise ValueError(
            "data has no columns but the target and those given or excluded; pass at least one more"
        )
    if check_width is not None:
        check_width(len(features))
    return Layout(
        features,
        roles,
        options.overrides(resolve),
        options.n_jobs,
        options.weight_kind,
        options.needs_size,
        options.shuffle_seed,
        options.narrow_given,
    )


def _resolver(names: Sequence[Hashable]) -> Resolver:
    known = {name: name for name in names}

    def resolve(name: Any, what: str) -> Hashable:
        if isinstance(name, Hashable) and name in known:
            return known[name]
        return names[position(what, name, names)]  # which raises, and suggests the nearest

    return resolve


def _is_own_column(target: Any, data: Any) -> bool:
    for library in ("pandas", "polars"):
        if is_a(data, library, "DataFrame") and is_a(target, library, "Series"):
            named_alike = target.name is not None and target.name in data
            return bool(named_alike and data[target.name].equals(target))
    return False


def _read_in_memory(data: Any, n_jobs: int | None) -> InMemory:
    if is_sparse(data):
        from scipy.sparse import csc_array

        if data.ndim != 2 or 0 in data.shape or data.dtype.kind not in "biuf":
            raise ValueError(
                f"data is {data.dtype} with shape {data.shape}; pass rows of real numbers"
            )
        rows, width = data.shape
        return InMemory(SparseTable, csc_array(data), list(range(width)), rows)
    if _is_wide_frame_of_one_dtype(data):
        names = list(data.columns)
        check_unique("data, among its column names,", names)
        return _from_array(data.to_numpy(), names)
    if type(data) is np.ndarray and data.ndim == 2 and data.size and data.dtype.kind in "biuf":
        return _from_array(data, list(range(data.shape[1])))
    columns = read_table("data", data, n_jobs)
    return InMemory(ColumnsTable, list(columns.values()), list(columns), row_count(columns))


def _from_array(array: Any, names: Sequence[Hashable]) -> InMemory:
    native = array.astype(array.dtype.newbyteorder("="), copy=False)
    return InMemory(ArrayTable, native, names, len(array))


def _is_wide_frame_of_one_dtype(data: Any) -> bool:
    """Such a frame is quicker to read as one array than a column at a time."""
    if not is_a(data, "pandas", "DataFrame") or not data.size:
        return False
    rows, width = data.shape
    if width <= max(50, rows // 100):
        return False
    first, *others = data.dtypes
    return isinstance(first, np.dtype) and first.kind in "biuf" and set(others) == {first}
