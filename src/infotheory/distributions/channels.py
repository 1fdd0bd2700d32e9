"""Channels: p(output | input) in any container, as a sparse table, and drawing through one."""

import itertools
import math
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory.counts.contingency import Contingency
from infotheory.data.columns import Tabulated, is_a, is_missing, is_sparse
from infotheory.data.encoding import Coded
from infotheory.data.frequencies import as_numbers
from infotheory.distributions.from_counts import checked_labels

if TYPE_CHECKING:
    import pandas as pd


def read_matrix(name: str, matrix: Any, inputs: int = 1) -> tuple[Contingency, int]:
    """The nonzero entries of a labeled matrix, and how many entries were stated, zeros included.

    With several `inputs`, rows are labeled by tuples, and an array has an axis for each.
    """
    if isinstance(matrix, Tabulated):
        raise TypeError(
            f"{name} is a distribution; pass a matrix with one row for each input, such as "
            "joint.conditional(y, given=x)"
        )
    if isinstance(matrix, Mapping):
        return _from_mapping(name, matrix)
    if is_sparse(matrix) and matrix.ndim == 2:
        entries = matrix.tocoo()
        labels: list[Sequence[Any]] = [range(size) for size in matrix.shape]
        table = _from_entries(name, entries.coords, as_numbers(name, entries.data), labels)
        return table, math.prod(matrix.shape)
    array = as_numbers(name, matrix)
    is_frame = is_a(matrix, "pandas", "DataFrame")
    if not array.size or not (is_frame or array.ndim == inputs + 1):
        wanted = "a matrix, one row for each input"
        if inputs > 1:
            wanted = f"an axis for each of the {inputs} variables given, and one for the output"
        raise ValueError(f"{name} has shape {array.shape}; pass {wanted}")
    if is_frame:
        labels = [checked_labels(name, axis.tolist()) for axis in matrix.axes]
    else:
        *rows, outputs = map(range, array.shape)
        labels = [rows[0] if inputs == 1 else list(itertools.product(*rows)), outputs]
    array = array.reshape(-1, array.shape[-1])
    where = array.nonzero()
    return _from_entries(name, where, array[where], labels), array.size


def _from_mapping(name: str, matrix: Mapping[Any, Any]) -> tuple[Contingency, int]:
    columns: dict[Any, int] = {}
    row_codes = []
    column_codes = []
    values = []
    for code, row in enumerate(matrix.values()):
        for label, value in _row_items(name, row):
            row_codes.append(code)
            column_codes.append(columns.setdefault(label, len(columns)))
            values.append(value)
    numbers = as_numbers(name, values)
    if numbers.ndim != 1 or not numbers.size:
        raise ValueError(f"{name} must map each input to one row; pass a number for each output")
    labels = [checked_labels(name, list(matrix)), checked_labels(name, list(columns))]
    where = np.array([row_codes, column_codes])
    return _from_entries(name, where, numbers, labels), len(values)


def _row_items(name: str, row: Any) -> list[tuple[Any, Any]]:
    if isinstance(row, Mapping) or is_a(row, "pandas", "Series"):
        return list(row.items())
    if isinstance(row, Tabulated):
        distribution: Any = row
        return list(zip(distribution.outcomes, distribution.probabilities, strict=True))
    return list(enumerate(as_numbers(f"a row of {name}", row)))


def _from_entries(
    name: str, where: Any, values: Array, labels: Sequence[Sequence[Any]]
) -> Contingency:
    """A table of the nonzero entries, whose float type is kept to tell how exact they are."""
    if values.dtype.kind != "f":
        values = values.astype(float)
    is_sound = (values >= 0) & (values < math.inf)
    if not is_sound.all():
        entry = int(is_sound.argmin())
        raise ValueError(
            f"row {labels[0][where[0][entry]]!r} of {name} has {values[entry]}; pass numbers "
            "that are finite and not negative"
        )
    order = np.lexsort((where[1], where[0]))
    order = order[values[order] > 0]
    codes = np.array([where[0][order], where[1][order]], np.int64)
    shape = (len(labels[0]), len(labels[1]))
    return Contingency(codes, values[order], shape, None).labeled(labels)


def read_channel(name: str, channel: Any, inputs: int = 1) -> Contingency:
    """The table of p(output | input), whose rows each sum to 1."""
    table, _ = read_matrix(name, channel, inputs)
    epsilon = max(np.finfo(table.counts.dtype).eps, np.finfo(float).eps)
    p = table.counts.astype(float)
    totals = np.bincount(table.codes[0], p, table.shape[0])
    # Rounding in the sum that normalized a row grows with the number of its terms.
    is_off = abs(totals - 1) > min(float(epsilon) * (4 + 2 * table.shape[1]), 0.01)
    if is_off.any():
        row = int(is_off.argmax())
        raise ValueError(
            f"the probabilities in row {table.alphabets[0].labels[row]!r} of {name} sum to "
            f"{totals[row]:.16g}, not 1; each row must be the distribution of the output for one "
            "input, so transpose the matrix or divide each row by its sum"
        )
    columns = [Coded(codes, 0, size) for codes, size in zip(table.codes, table.shape, strict=True)]
    normalized = Contingency.from_codes(columns, p / totals[table.codes[0]])
    return normalized._replace(alphabets=table.alphabets)


def rows_for(table: Contingency, axes: Sequence[int], channel: Contingency) -> Array:
    """For each cell of `table`, the channel's row that is labeled by its outcome on `axes`."""
    _, input_of_cell = np.unique(table.joined(axes).values, return_inverse=True)
    row_of = {_with_none(label): row for label, row in channel.alphabets[0].codes.items()}
    rows = []
    for outcome in table.marginal(axes).outcomes():
        label = outcome[0] if len(axes) == 1 else outcome
        if label not in row_of:
            raise ValueError(
                f"the outcome {label!r} is no row of channel, whose rows begin "
                f"{list(channel.alphabets[0].labels[:4])}; pass a frame or a mapping with a row "
                "for each outcome of what is given"
            )
        rows.append(row_of[label])
    return np.array(rows)[input_of_cell]


def _with_none(label: Any) -> Any:
    """A row's label with None for missing, where a MultiIndex has NaN."""
    if isinstance(label, tuple):
        return tuple(None if is_missing(part) else part for part in label)
    return label


def extended(table: Contingency, rows: Array, channel: Contingency) -> Contingency:
    """`table` with one more axis, drawn in each cell from that cell's row of the channel."""
    row_starts = np.searchsorted(channel.codes[0], np.arange(channel.shape[0] + 1))
    outputs = np.diff(row_starts)[rows]
    cells = int(outputs.sum())
    check_fits(
        24 * cells * (len(table.shape) + 2),
        f"a joint of {cells:,} outcomes",
        "take the marginal of the variables that are still needed first",
    )
    parent = np.repeat(np.arange(len(rows)), outputs)
    first_child = np.cumsum(outputs) - outputs
    entry = np.arange(cells) + (row_starts[rows] - first_child)[parent]
    p = table.probabilities()[parent] * channel.counts[entry]
    codes = np.vstack([table.codes[:, parent], channel.codes[1][entry]])
    alphabets = (*table.alphabets, channel.alphabets[1])
    return Contingency(codes, p, (*table.shape, channel.shape[1]), None, alphabets).where(p > 0)


def outcome_index(table: Contingency, names: Sequence[Hashable]) -> "pd.Index":
    """The labels of each occupied cell, with a level for each axis."""
    pairs = zip(table.alphabets, table.codes, strict=True)
    return labeled_index([alphabet.to_array()[codes] for alphabet, codes in pairs], names)


def labeled_index(levels: Sequence[Any], names: Sequence[Hashable]) -> "pd.Index":
    """An index of one or more levels, in which a label that is a tuple stays one label."""
    import pandas as pd

    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels, names=names)
    return pd.Index(levels[0], name=names[0], tupleize_cols=False)


def dense_pair(table: Contingency, rows: Sequence[int], columns: Sequence[int]) -> Array:
    """The probabilities of the outcomes that occur on some axes, against those on others."""
    pair, _ = table.grouped([rows, columns])._replace(alphabets=()).compact()
    return pair._replace(counts=pair.probabilities()).to_array()
