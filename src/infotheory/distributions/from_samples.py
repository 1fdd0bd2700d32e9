"""Rows in memory, in a file or on a cluster, as the table of a distribution."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

from infotheory._base.checks import check_unique, is_collection
from infotheory.counts.contingency import Contingency
from infotheory.counts.guards import check_discrete, check_not_sideways
from infotheory.counts.tabulating import count_rows
from infotheory.data.frames import read_table
from infotheory.data.frequencies import as_counts
from infotheory.data.names import is_name
from infotheory.data.plan import FEW_VALUES
from infotheory.data.variables import SampleOptions, Tabulated, Variables, read_each
from infotheory.io.chunks import Chunk, Source, as_source

#: Distinct rows × columns that are kept of a file or a Dask frame.
MOST_VALUES = 10**7


def count_samples(variables: Variables) -> Contingency:
    """The sorted table. Its counts are whole only if their total is a number of rows."""
    table = count_rows(variables)
    if not variables.options.categorical:
        check_not_sideways(variables, table)
        # The user has said that these are samples, so a few floats may well be levels.
        check_discrete(variables, table, at_least=FEW_VALUES)
    table = table.sorted()
    weights = variables.weights
    are_rows = weights is None or variables.options.weight_kind == "frequency" or weights.max() == 1
    if are_rows or table.total >= 2**53:  # no test takes a total that large for a sample size
        return table
    # Tests and corrections refuse floats, and every marginal of floats is floats too.
    return table._replace(counts=table.counts.astype(float), total=float(table.total))


def read_rows(data: Any, chosen: Sequence[Hashable] | None, options: SampleOptions) -> Variables:
    """The chosen columns, in that order. Chunks come as their distinct rows, weighted by count."""
    if chosen is not None:
        if not (is_collection(chosen) and len(chosen)):
            raise ValueError(f"columns is {chosen!r}; pass a list of one or more names")
        chosen = list(chosen)
        check_unique("columns", chosen)
    if isinstance(data, Tabulated):
        raise TypeError("data is a distribution already; pass a table of samples")
    options.check()
    source = as_source(data)
    if source is not None:
        table, names = _count_chunks(source, chosen, options.weights)
        data = dict(zip(names, table.columns(), strict=True))
        kind = "frequency" if options.weights is None else options.weight_kind
        options = options._replace(weights=table.counts, weight_kind=kind)
        chosen = None
    variables = read_each(data, chosen or (), None, options)
    if variables.names is None:
        read_table("data", data)  # says what a table is
    return variables


def _count_chunks(
    source: Source, chosen: Sequence[Hashable] | None, weights: Any
) -> tuple[Contingency, list[Hashable]]:
    if weights is not None and not is_name(weights):
        raise TypeError("weights must name a column when data is a file or a Dask frame")
    weight = None if weights is None else source.resolve(weights, "weights column")
    if chosen is None:
        names = [name for name in source.names if name != weight]
    else:
        names = [source.resolve(name, "column") for name in chosen]
    check_unique("columns", names)
    needed = names if weight is None or weight in names else [*names, weight]
    table = source.reduce(needed, functools.partial(_count, names, weight), _merge, "Counting")
    if table is None:
        raise ValueError("data has no rows with a weight above zero; pass at least one")
    return table, names


def _count(names: Sequence[Hashable], weight: Hashable | None, chunk: Chunk) -> Contingency | None:
    weights = None
    if weight is not None:
        column = chunk[weight]
        if column.labels is not None or column.missing() is not None:
            raise ValueError(f"the weights in {weight!r} are not all numbers; fill in the others")
        if not column.values.any():
            return None
        weights = as_counts("weights", column.values, "weight")
    return Contingency.from_columns([chunk[name] for name in names], weights, 1)


def _merge(first: Contingency, second: Contingency) -> Contingency:
    merged = first.merge(second)
    if merged.codes.size > MOST_VALUES:
        columns = len(merged.shape)
        raise ValueError(
            f"data has more than {MOST_VALUES // columns:,} distinct rows, the limit for "
            f"{columns} columns of a file or a Dask frame; use columns= to leave out identifiers "
            "and continuous columns"
        )
    return merged
