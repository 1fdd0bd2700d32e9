"""Rows in memory, in a file or on a cluster, as weighted columns that fit in memory."""

import functools
from collections.abc import Hashable, Sequence
from typing import Any

from infotheory._base.arrays import Array
from infotheory._base.checks import check_unique, is_collection, position
from infotheory.counts.samples import read_weights
from infotheory.counts.tallies import Tally
from infotheory.data.columns import Column
from infotheory.data.frames import read_table, row_count, split_columns
from infotheory.data.frequencies import as_counts
from infotheory.io.chunks import Chunk, as_source

#: Distinct rows × columns that are kept of a file or a Dask frame.
MOST_VALUES = 10**7


def read_rows(
    data: Any, chosen: Sequence[Hashable] | None, weights: Any, n_jobs: int | None
) -> tuple[dict[Hashable, Column], Array | None]:
    """The chosen columns and their weights. Chunks come as their distinct rows with counts."""
    if chosen is not None and not (is_collection(chosen) and len(chosen)):
        raise ValueError(f"columns is {chosen!r}; pass a list of one or more names")
    by_name = weights is not None and not (is_collection(weights) or hasattr(weights, "__array__"))
    source = as_source(data)
    if source is None and chosen is None and not by_name:
        table = read_table("data", data, n_jobs)
        return table, read_weights(weights, {"data": data}, row_count(table))
    raw = {} if source else split_columns("data", data) or read_table("data", data)
    known = list(source.names if source else raw)

    def resolve(name: Any, what: str) -> Hashable:
        return source.resolve(name, what) if source else known[position(what, name, known)]

    weight = resolve(weights, "weights column") if by_name else None
    names = (
        [n for n in known if n != weight]
        if chosen is None
        else [resolve(n, "column") for n in chosen]
    )
    check_unique("columns", names)
    if source is None:
        table = read_table("data", {name: raw[name] for name in names}, n_jobs)
        return table, read_weights(
            raw[weight] if by_name else weights, {"data": data}, row_count(table)
        )
    if weights is not None and not by_name:
        raise TypeError("weights must name a column when data is a file or a Dask frame")
    needed = list(dict.fromkeys([*names, *[weight] * by_name]))
    tally = source.reduce(needed, functools.partial(_tally, names, weight), _merge, "Counting")
    if tally is None:
        raise ValueError("data has no rows with a weight above zero; pass at least one")
    return dict(zip(names, tally.columns, strict=True)), as_counts("weights", tally.counts)


def _tally(names: Sequence[Hashable], weight: Hashable | None, chunk: Chunk) -> Tally | None:
    weights = None
    if weight is not None:
        column = chunk[weight]
        if column.labels is not None or column.missing() is not None:
            raise ValueError(f"the weights in {weight!r} are not all numbers; fill in the others")
        if not column.values.any():
            return None
        weights = as_counts("weights", column.values, "weight")
    return Tally.of([chunk[name] for name in names], weights)


def _merge(first: Tally, second: Tally) -> Tally:
    merged = first.merge(second)
    if len(merged.counts) * len(merged.columns) > MOST_VALUES:
        raise ValueError(
            f"data has more than {MOST_VALUES // len(merged.columns):,} distinct rows, the limit "
            f"for {len(merged.columns)} columns of a file or a Dask frame; use columns= to leave "
            "out identifiers and continuous columns"
        )
    return merged
