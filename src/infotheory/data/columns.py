"""One column of any container, in one form. No container's library is imported to recognise it."""

import datetime
import itertools
import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from numbers import Integral, Number
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.factorizing import repeats


class Column(NamedTuple):
    """Numbers, booleans or dates in `values`; or, with `labels`, positions in those labels."""

    #: One-dimensional. NaN and NaT are missing; so is position -1.
    values: Array
    labels: Array | None = None
    #: Missing rows, for a dtype that cannot mark them itself.
    mask: Array | None = None
    #: Whether the container declared these to be categories, so that even numbers are labels.
    categorical: bool = False

    def missing(self) -> Array | None:
        """Which rows are missing, or None if none is."""
        mask = self.mask
        if self.labels is not None:
            mask = self.values < 0
        elif self.values.dtype.kind in "fmM":
            mask = np.isnan(self.values) if mask is None else mask | np.isnan(self.values)
        return mask if mask is not None and mask.any() else None

    def take(self, rows: Array | slice) -> "Column":
        mask = None if self.mask is None else self.mask[rows]
        return Column(self.values[rows], self.labels, mask, self.categorical)


def is_a(value: Any, module: str, *classes: str) -> bool:
    """`isinstance` against a library that may not be loaded, in which case the answer is no."""
    library = sys.modules.get(module)
    for name in classes if library is not None else ():
        if isinstance(value, getattr(library, name, ())):
            return True
    return False


def is_sparse(value: Any) -> bool:
    return is_a(value, "scipy.sparse", "sparray", "spmatrix")


def check_in_memory(name: str, data: Any) -> None:
    if is_a(data, "dask.dataframe", "DataFrame", "Series") or is_a(data, "polars", "LazyFrame"):
        raise TypeError(
            f"{name} is a lazy frame, and this needs the rows in memory; call .compute() or "
            ".collect() on it first"
        )
    named = isinstance(data, str) and os.path.isfile(data)
    if named or isinstance(data, os.PathLike) or is_a(data, "infotheory.io.files", "File"):
        raise TypeError(
            f"{name} is a file, and this needs the rows in memory; pass File(path).read(), or "
            "columns of it"
        )


def read_column(name: str, values: Any) -> Column:
    """Read a list, or a NumPy, pandas, Polars or Arrow column. Numbers are not copied."""
    if isinstance(values, Column):
        return values
    if isinstance(values, np.ndarray):
        return _from_numpy(name, values)
    if isinstance(values, list | tuple):
        return _from_numpy(name, np.fromiter(values, object, len(values)))
    if is_a(values, "pandas", "Series", "Index") and not is_a(values, "pandas", "MultiIndex"):
        return _from_pandas(name, values.array)
    if is_a(values, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas(name, values)
    if is_a(values, "polars", "Series"):
        return _from_polars(name, values)
    if is_a(values, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(name, values)
    check_in_memory(name, values)
    if isinstance(values, range):
        if max(abs(values.start), abs(values.stop)) < 2**53:
            return Column(np.arange(values.start, values.stop, values.step))
    elif hasattr(values, "__array__") and not np.isscalar(values):
        return _from_numpy(name, np.asarray(values))
    if (
        isinstance(values, str | bytes | Mapping | Set)
        or is_sparse(values)
        or not isinstance(values, Iterable)
    ):
        hint = "; list(text) gives its characters" if isinstance(values, str) else ""
        raise TypeError(
            f"{name} is of type {type(values).__name__}; pass a list, an array or a column of "
            f"samples{hint}"
        )
    return _from_objects(name, list(values))


def _from_numpy(name: str, values: Array) -> Column:
    if values.ndim != 1:
        raise ValueError(f"{name} has shape {values.shape}; pass one value a row")
    if values.dtype.kind not in "biufmM":
        found = repeats(values) if type(values) is np.ndarray else None
        if found is None:
            return _from_objects(name, values.tolist())
        short = _from_objects(name, found[1].tolist())
        return short.take(found[0])
    mask = None
    if type(values) is not np.ndarray and is_a(values, "numpy.ma", "MaskedArray"):
        mask = np.ma.getmaskarray(values)
    return Column(np.asarray(values, values.dtype.newbyteorder("=")), mask=mask)


def _from_objects(name: str, values: Collection[Any]) -> Column:
    """Number the labels by Python's equality, before NumPy can merge 1 and "1" or round 2**63."""
    seen: dict[Any, int] = defaultdict(itertools.count().__next__)
    try:
        try:  # bytes are the quickest to build, and most alphabets fit
            codes = np.frombuffer(bytes(map(seen.__getitem__, values)), np.uint8)
        except ValueError:
            codes = np.fromiter(map(seen.__getitem__, values), np.int64, len(values))
    except TypeError as error:
        raise TypeError(
            f"{name} holds values that cannot be labels ({error}); each argument must be a string, "
            "a number, a date or another hashable value"
        ) from None
    return _labelled(codes, seen)


def _labelled(codes: Array, labels: Collection[Any], categorical: bool = False) -> Column:
    """A column from positions in `labels`, among which there may be missing values."""
    objects = np.fromiter(labels, object, len(labels))
    if set(map(type, labels)) <= {str, int, bool}:
        return Column(codes, objects, categorical=categorical)
    present = np.array([not is_missing(label) for label in labels], bool)
    if not present.all():
        codes = np.append(np.where(present, present.cumsum() - 1, -1), -1)[codes]
    plain = [
        x.item() if isinstance(x, np.generic) and x.dtype.kind not in "mM" else x
        for x in objects[present]
    ]
    return Column(codes, np.fromiter(plain, object, len(plain)), categorical=categorical)


def label_array(labels: Collection[Any]) -> Array:
    """Labels as an array: of numbers if that changes none of them, and else of objects."""
    if set(map(type, labels)) in ({int}, {float}, {bool}):
        native = np.array(labels)
        if native.tolist() == list(labels):
            return native
    return np.fromiter(labels, object, len(labels))


def is_missing(label: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return label is None or (pandas is not None and label is pandas.NA) or bool(label != label)


def _from_pandas(name: str, array: Any) -> Column:
    import pandas as pd

    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return _labelled(array.codes, dtype.categories.tolist(), categorical=True)
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return _from_arrow(name, array.__arrow_array__())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return Column(array.tz_convert(None).to_numpy())
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        mask = array.isna()
        values = array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Column(values, mask=mask if mask.any() else None)
    return _from_numpy(name, np.asarray(array))


def _from_polars(name: str, series: Any) -> Column:
    import polars as pl

    dtype = series.dtype
    if dtype in (pl.String, pl.Categorical, pl.Enum):
        if dtype != pl.Enum:
            series = series.cast(pl.Enum(series.unique().drop_nulls().cast(pl.String)))
        codes = series.to_physical().cast(pl.Int32).fill_null(-1).to_numpy()
        return _labelled(codes, series.dtype.categories.to_list(), dtype != pl.String)
    if dtype.is_float() or dtype in (pl.Date, pl.Datetime, pl.Duration):
        return Column(series.to_numpy())
    if dtype == pl.Boolean or (dtype.is_integer() and "128" not in str(dtype)):
        if not series.null_count():
            return Column(series.to_numpy())
        return Column(
            series.fill_null(strategy="zero").to_numpy(), None, series.is_null().to_numpy()
        )
    return _from_objects(name, series.to_list())


def _from_arrow(name: str, array: Any) -> Column:
    import pyarrow as pa

    kind, types = array.type, pa.types
    if types.is_floating(kind) or (types.is_temporal(kind) and not types.is_time(kind)):
        return _from_numpy(name, array.to_numpy(zero_copy_only=False))
    if types.is_integer(kind) or types.is_boolean(kind):
        if not array.null_count:
            return Column(array.to_numpy(zero_copy_only=False))
        filled = array.fill_null(pa.scalar(0).cast(kind)).to_numpy(zero_copy_only=False)
        return Column(filled, mask=array.is_null().to_numpy(zero_copy_only=False))
    if types.is_nested(kind) or types.is_null(kind):
        return _from_objects(name, array.to_pylist())
    coded = array.dictionary_encode()
    if isinstance(coded, pa.ChunkedArray):
        coded = coded.chunk(0) if coded.num_chunks == 1 else coded.combine_chunks()
    codes = coded.indices.cast(pa.int32()).fill_null(-1) if coded.null_count else coded.indices
    codes, labels = codes.to_numpy(), coded.dictionary
    if "string" in str(kind) and not types.is_dictionary(kind):  # distinct, and none is missing
        return Column(codes, labels.to_numpy(zero_copy_only=False))
    labels = labels.to_pylist()
    if types.is_dictionary(kind):  # a dictionary that came with the data may repeat a label
        distinct = _from_objects(name, labels)
        if not np.array_equal(distinct.values, np.arange(len(labels))):
            codes = np.append(distinct.values, -1)[codes]
        return Column(codes, distinct.labels, categorical=True)
    return _labelled(codes, labels)


def as_ordered(column: Column) -> Column | None:
    """The column as an array of numbers or dates, or None if it holds categories or booleans."""
    if column.labels is None:
        return None if column.values.dtype.kind == "b" else column
    if column.categorical or not len(column.labels):
        return None
    labels, types = column.labels.tolist(), set(map(type, column.labels))
    if not types & {bool, complex, np.timedelta64} and all(issubclass(t, Number) for t in types):
        whole = all(issubclass(t, Integral) for t in types)
        if whole and min(labels) >= -(2**63) and max(labels) < 2**63:
            levels = np.array(labels, np.int64)
        elif whole and min(labels) >= 0 and max(labels) < 2**64:
            levels = np.array(labels, np.uint64)
        elif whole:
            return None  # too wide for any dtype, so these are hashes, not amounts
        else:
            levels = np.array(labels, np.float64)
    elif all(issubclass(t, datetime.date | np.datetime64) for t in types):
        import pandas as pd

        levels = pd.to_datetime(labels, utc=True).tz_convert(None).to_numpy()
    elif all(issubclass(t, datetime.timedelta | np.timedelta64) for t in types):
        levels = np.array(labels, "m8[us]")
    else:
        return None
    return Column(levels[column.values], mask=column.missing())
