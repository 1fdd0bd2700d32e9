"""Tables and grouped variables of any container, as named columns of equal length."""

import sys
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from infotheory._base.checks import check_unique, is_collection
from infotheory._base.threads import thread_map
from infotheory.data.columns import Column, check_in_memory, is_a, is_sparse, read_column
from infotheory.data.containers import reader_of

#: Values from which reading or encoding columns on several threads pays.
THREADED = 200_000


def split_columns(name: str, data: Any) -> dict[Hashable, Any] | None:
    """The columns of a frame, a mapping, a 2-D array or a list of rows. None for anything else.

    Columns without names are numbered from 0.
    """
    if isinstance(data, np.ndarray):
        if data.dtype.names:
            return {field: data[field] for field in data.dtype.names}
        plain = np.asarray(data) if isinstance(data, np.matrix) else data
        return dict(enumerate(plain.T)) if data.ndim == 2 else None
    check_in_memory(name, data)
    check_not_foreign_distribution(name, data)
    if is_sparse(data):
        return None
    if isinstance(data, Mapping):
        if any(np.isscalar(column) for column in data.values()):
            raise TypeError(
                f"{name} maps labels to single values; for counts or probabilities pass "
                f"Distribution.from_counts({name}) or Distribution.from_probabilities({name})"
            )
        return dict(data)
    if is_a(data, "pandas", "DataFrame"):
        names = list(data.columns)
        columns = [column for _, column in data.items()]
    elif is_a(data, "polars", "DataFrame"):
        names = data.columns
        columns = data.get_columns()
    elif is_a(data, "pyarrow", "Table", "RecordBatch"):
        names = data.column_names
        columns = data.columns
    elif _is_rows(data):
        columns = list(zip(*data, strict=True))
        names = list(range(len(columns)))
    else:
        return None
    check_unique(f"{name}, among its column names,", names)
    return dict(zip(names, columns, strict=True))


def columns_by_name(name: str, data: Any) -> Mapping[Hashable, Any] | None:
    """The columns of a table of which few may be used. None for anything but a table."""
    if is_a(data, "pandas", "DataFrame") and data.shape[1]:
        return _PandasColumns(name, data)
    columns = split_series(data) or split_columns(name, data)
    if columns is None or (columns and all(hasattr(c, "__len__") for c in columns.values())):
        return columns
    return read_table(name, columns)  # which names the fault, or reads iterators once


class _PandasColumns(Mapping[Hashable, Any]):
    """Makes a Series on request, since making all of a wide frame's takes longer than a measure."""

    def __init__(self, name: str, frame: Any) -> None:
        self._frame = frame
        self._names: list[Hashable] = frame.columns.tolist()
        check_unique(f"{name}, among its column names,", self._names)

    def __getitem__(self, key: Hashable) -> Any:
        return self._frame[key]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def split_series(data: Any) -> dict[Hashable, Any] | None:
    """A list of Series, which is columns and not rows: by their names, if those all differ."""
    if not (isinstance(data, list | tuple) and data and all(map(_is_series, data))):
        return None
    named = {series.name: series for series in data}
    return named if len(named) == len(data) and None not in named else dict(enumerate(data))


def _is_series(value: Any) -> bool:
    return is_a(value, "pandas", "Series") or is_a(value, "polars", "Series")


def _is_rows(data: Any) -> bool:
    if not isinstance(data, list | tuple) or isinstance(data, Column) or not data:
        return False
    return all(
        (isinstance(row, list | tuple) or getattr(row, "ndim", 0) == 1) and len(row) == len(data[0])
        for row in data
    )


def read_table(name: str, data: Any, n_jobs: int | None = None) -> dict[Hashable, Column]:
    """Every column of an in-memory table, by name."""
    raw = split_columns(name, data)
    if raw is None:
        shape = f" with shape {data.shape}" if hasattr(data, "shape") else ""
        raise TypeError(
            f"{name} is of type {type(data).__name__}{shape}; pass a frame, a mapping of columns "
            "or a 2-D array"
        )
    if not raw:
        raise ValueError(f"{name} has no columns; pass at least one")
    columns = read_columns({column_title(key): column for key, column in raw.items()}, n_jobs)
    return dict(zip(raw, columns.values(), strict=True))


def row_count(columns: Mapping[Any, Column]) -> int:
    return len(next(iter(columns.values())).values)


def column_title(key: Hashable) -> str:
    return f"column {key!r}"


def read_groups(
    variables: Mapping[str, Any], n_jobs: int | None = None
) -> tuple[dict[str, Column], list[list[int]]]:
    """Read arguments that are each one column or a group of them.

    Returns the columns, under the titles that messages use, and each argument's positions in them.
    """
    raw: dict[str, Any] = {}
    groups = []
    for name, values in variables.items():
        group = None
        if not is_short_column(values):
            group = split_series(values) or split_columns(name, values)
        if group is not None and not group:
            raise ValueError(f"{name} has no columns; pass at least one")
        start = len(raw)
        if group is None:
            raw[name] = values
        else:
            raw |= {f"{name}[{key!r}]": column for key, column in group.items()}
        groups.append(list(range(start, len(raw))))
    return read_columns(raw, n_jobs), groups


def is_short_column(values: Any) -> bool:
    """Whether `values` is plainly one column, and too short for threads to speed reading it."""
    if type(values) is np.ndarray:
        return values.ndim == 1 and values.dtype.names is None
    return reader_of(values.__class__) is not None and len(values) <= THREADED


def read_short_pair(titles: tuple[str, str], x: Any, y: Any) -> dict[str, Column]:
    """`read_columns` of two short columns in few steps, since loops may read thousands of pairs."""
    first_title, second_title = titles
    if type(x) is not np.ndarray and type(y) is not np.ndarray:
        check_indexes({first_title: x, second_title: y})
    first = read_column(first_title, x)
    second = read_column(second_title, y)
    columns = {first_title: first, second_title: second}
    if len(first.values) == len(second.values) > 0:
        return columns
    return read_columns(columns)  # which names the fault


def read_columns(raw: Mapping[str, Any], n_jobs: int | None = None) -> dict[str, Column]:
    """Read columns that must line up row by row."""
    check_indexes(raw)
    sample = next(iter(raw.values()))
    in_python = isinstance(sample, np.ndarray | list | tuple)  # threads would only wait in turn
    if not in_python and is_collection(sample) and len(sample) > THREADED:
        read = thread_map(lambda item: read_column(*item), list(raw.items()), n_jobs)
    else:
        read = [read_column(name, values) for name, values in raw.items()]
    columns = dict(zip(raw, read, strict=True))
    first = next(iter(raw))
    rows = len(read[0].values)
    for name, column in columns.items():
        check_lengths(first, rows, name, len(column.values))
    if not rows:
        raise ValueError(f"{first} has no samples; pass at least one row")
    return columns


def check_lengths(first: str, rows: int, second: str, others: int) -> None:
    if rows != others:
        raise ValueError(
            f"{first} and {second} have lengths {rows} and {others}, which differ; pass one value "
            "a row in each"
        )


def check_indexes(raw: Mapping[str, Any]) -> None:
    """Refuse pandas objects that pair their rows one way by index and another by position."""
    pandas = sys.modules.get("pandas")
    kinds = (pandas.Series, pandas.DataFrame) if pandas else ()
    indexed = [(name, values.index) for name, values in raw.items() if isinstance(values, kinds)]
    for name, index in indexed[1:]:
        first, expected = indexed[0]
        if not index.is_(expected) and not index.equals(expected):
            check_lengths(first, len(expected), name, len(index))
            raise ValueError(
                f"the indexes of {first} and {name} differ; use .align() to pair rows by index, "
                "or .to_numpy() to pair them by position"
            )


def check_not_value_counts(name: str, x: Any) -> None:
    """Refuse counts by label, as from pandas' `value_counts` or `size`, passed as samples."""
    if not is_a(x, "pandas", "Series") or x.name not in (None, "count", "size", x.index.name):
        return
    index = x.index
    is_named = any(level is not None for level in index.names)
    if not is_named and (x.name is None or is_a(index, "pandas", "RangeIndex")):
        return
    if x.dtype.kind not in "iuf" or not index.is_unique or not ((x >= 0) & (x % 1 == 0)).all():
        return
    # A column that is called "count" is indexed by row numbers or times, and its values repeat.
    if index.dtype.kind in "iuM":
        looks_counted = x.is_monotonic_decreasing or 2 * x.nunique() > len(x)
    else:
        looks_counted = x.name is not None or 2 * x.nunique() > len(x)
    if looks_counted:
        raise ValueError(
            f"{name} seems to come from value_counts() or size(). Pass "
            f"Distribution.from_counts({name}) for counts, or categorical=True if these are samples"
        )


def check_not_foreign_distribution(name: str, values: Any) -> None:
    """Refuse another library's distribution, whose outcomes would be read as one sample each."""
    kind = type(values)
    if hasattr(kind, "pmf") or hasattr(kind, "log_prob"):
        raise TypeError(
            f"{name} is a distribution of {kind.__module__.partition('.')[0]}; pass its outcomes "
            "and probabilities to Distribution.from_probabilities or "
            "JointDistribution.from_probabilities"
        )
