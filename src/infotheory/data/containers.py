"""What a pandas, Polars or Arrow column holds, in NumPy arrays and lists.

All knowledge of those libraries' types is here. None is imported in order to recognize it.
"""

import datetime
import functools
import sys
from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.factorizing import factorize

#: Rows of Polars text up to which Python's dict is quicker than starting several Polars queries.
_FEW_ROWS = 2000
#: Rows sampled to learn the common labels of Polars text.
_SAMPLE_ROWS = 2000


class Masked(NamedTuple):
    """Integers or booleans, which cannot mark their own missing rows."""

    values: Array
    mask: Array


class Dictionary(NamedTuple):
    """Each row's position in `labels`, or -1. Labels may repeat, or be missing values."""

    codes: Array
    labels: Collection[Any]
    categorical: bool = False
    ordered: bool = False
    #: Whether the labels are known to be different texts, which saves comparing them.
    distinct_text: bool = False


Contents: TypeAlias = Array | list[Any] | Masked | Dictionary


def is_a(value: Any, module: str, *classes: str) -> bool:
    """`isinstance` against a library that may not be loaded, in which case the answer is no."""
    library = sys.modules.get(module)
    if library is not None:
        for name in classes:
            if isinstance(value, getattr(library, name, ())):
                return True
    return False


@functools.lru_cache(maxsize=256)
def reader_of(container: type) -> Callable[[Any], Contents] | None:
    """The function that opens a column of this class, or None if no library here has it."""

    def derives(module: str, *classes: str) -> bool:
        library = sys.modules.get(module)
        return any(issubclass(container, getattr(library, name, ())) for name in classes)

    if derives("pandas", "Series", "Index") and not derives("pandas", "MultiIndex"):
        return _from_pandas
    if derives("pandas.api.extensions", "ExtensionArray"):
        return _from_pandas_array
    if derives("polars", "Series"):
        return _from_polars
    if derives("pyarrow", "Array", "ChunkedArray"):
        return _from_arrow
    return None


def _from_pandas(series: Any) -> Contents:
    if isinstance(series.dtype, np.dtype):
        return series.values  # type: ignore[no-any-return]
    return _from_pandas_array(series.array)


def _from_pandas_array(array: Any) -> Contents:
    import pandas as pd

    dtype = array.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        categories = dtype.categories.array
        is_arrow_text = isinstance(categories, pd.arrays.ArrowStringArray)
        # pandas takes ten times as long as Arrow to list a few texts.
        labels = categories.__arrow_array__().to_pylist() if is_arrow_text else categories.tolist()
        return Dictionary(array.codes, labels, True, bool(dtype.ordered), is_arrow_text)
    if isinstance(array, pd.arrays.ArrowExtensionArray):
        return _from_arrow(array.__arrow_array__())
    if isinstance(dtype, pd.DatetimeTZDtype):
        return np.asarray(array.tz_convert(None))
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        mask = array.isna()
        values = array.to_numpy(dtype.numpy_dtype, na_value=dtype.numpy_dtype.type(0))
        return Masked(values, mask) if mask.any() else np.asarray(values)
    if isinstance(dtype, pd.PeriodDtype | pd.IntervalDtype):  # make one object a label, not a row
        codes, distinct = array.factorize()
        return Dictionary(codes, list(distinct))
    return np.asarray(array)


def _from_polars(series: Any) -> Contents:
    # Comparing dtypes runs much Python in Polars, so go by the name of the class.
    kind = series.dtype.base_type().__name__
    if kind.startswith(("Int", "UInt", "Boolean")) and not kind.endswith("128"):
        if not series.null_count():
            return np.asarray(series.to_numpy())
        return Masked(series.fill_null(strategy="zero").to_numpy(), series.is_null().to_numpy())
    if kind.startswith("Float") or kind in ("Date", "Datetime", "Duration"):
        return np.asarray(series.to_numpy())
    if kind == "String" and len(series) > _FEW_ROWS:
        return _from_polars_text(series)
    if kind == "Enum":
        labels = series.dtype.categories.to_list()
        return Dictionary(_polars_codes(series), labels, categorical=True, ordered=True)
    if kind == "Categorical":
        return _from_polars_categorical(series)
    if kind == "Time":
        nanoseconds = series.to_physical().fill_null(-1).to_numpy()
        codes, distinct = factorize(nanoseconds)
        return Dictionary(codes, _times_of_day([n if n >= 0 else None for n in distinct.tolist()]))
    return series.to_list()  # type: ignore[no-any-return]


def _polars_codes(series: Any) -> Array:
    """The integers under an Enum or a Categorical, with -1 for null, as a new array."""
    physical = series.to_physical()
    if physical.null_count():
        physical = physical.cast(int).fill_null(-1)
    return np.array(physical.to_numpy(), np.int32)


def _from_polars_text(series: Any) -> Dictionary:
    """A sample shows the common labels, so that most rows are hashed once and not twice."""
    import polars as pl

    sample = series.gather_every(len(series) // _SAMPLE_ROWS + 1)
    common = sample.drop_nulls().unique(maintain_order=True)
    coded = series.cast(pl.Enum(common), strict=False)
    codes = _polars_codes(coded)
    labels = common.to_list()
    if coded.null_count() > series.null_count():
        missed = coded.is_null() & series.is_not_null()
        rest = series.filter(missed)
        rare = rest.unique(maintain_order=True)
        codes[missed.to_numpy()] = len(labels) + _polars_codes(rest.cast(pl.Enum(rare)))
        labels += rare.to_list()
    return Dictionary(codes, labels, distinct_text=True)


def _from_polars_categorical(series: Any) -> Dictionary:
    """Its integers may index the categories of every column in the process: keep those in use."""
    codes = _polars_codes(series)
    used = series.unique().drop_nulls()
    used = used.gather(used.cast(str).arg_sort())
    physical = _polars_codes(used)
    # The last entry is one more than is needed, so that -1 stays -1.
    positions = np.full(physical.max(initial=-1) + 2, -1, np.int32)
    positions[physical] = np.arange(len(used))
    return Dictionary(positions[codes], used.to_list(), categorical=True, distinct_text=True)


def _from_arrow(array: Any) -> Contents:
    import pyarrow as pa

    kind = array.type
    types = pa.types
    if types.is_integer(kind) or types.is_boolean(kind):
        if not array.null_count:
            return _arrow_values(array)
        filled = array.fill_null(pa.scalar(0).cast(kind))
        return Masked(_arrow_values(filled), _arrow_values(array.is_null()))
    dated = types.is_date(kind) or types.is_timestamp(kind) or types.is_duration(kind)
    if dated or types.is_floating(kind):
        return _arrow_values(array)
    if types.is_dictionary(kind):
        return _from_arrow_dictionary(array)
    if types.is_run_end_encoded(kind):
        import pyarrow.compute as pc

        return _from_arrow(pc.run_end_decode(array))
    if getattr(kind, "extension_name", "").startswith("pandas."):  # periods and intervals
        # pandas cannot hold a missing interval of integers, so it is given only the other rows.
        present, distinct = kind.to_pandas_dtype().__from_arrow__(array.drop_null()).factorize()
        codes = np.full(len(array), -1)
        codes[_arrow_values(array.is_valid())] = present
        return Dictionary(codes, list(distinct))
    if types.is_decimal(kind) and kind.bit_width < 128:  # Arrow does not hash the narrow ones
        array = array.cast(pa.decimal128(kind.precision, kind.scale))
    return _arrow_encoded(array)


def _arrow_values(array: Any) -> Array:
    return np.asarray(array.to_numpy(zero_copy_only=False))


def _arrow_encoded(array: Any) -> Dictionary:
    """Any Arrow column as codes and labels."""
    import pyarrow as pa

    kind = array.type
    extension = isinstance(kind, pa.BaseExtensionType)
    try:
        coded = (array.cast(kind.storage_type) if extension else array).dictionary_encode()
    except pa.ArrowNotImplementedError:  # Arrow cannot hash this type, but Python may
        return Dictionary(np.arange(len(array)), array.to_pylist())
    coded = _one_chunk(coded)
    distinct = kind.wrap_array(coded.dictionary) if extension else coded.dictionary
    text = pa.types.is_string(kind) or pa.types.is_large_string(kind)
    return Dictionary(_arrow_codes(coded), _arrow_labels(distinct), distinct_text=text)


def _from_arrow_dictionary(array: Any) -> Dictionary:
    import pyarrow as pa

    try:
        coded = _one_chunk(array)
    except pa.ArrowException:  # the chunks' dictionaries hold nulls, or overflow the index type
        decoded = pa.chunked_array([chunk.dictionary_decode() for chunk in array.chunks])
        return _arrow_encoded(decoded)._replace(categorical=True)
    labels = _arrow_labels(coded.dictionary)
    return Dictionary(_arrow_codes(coded), labels, categorical=True, ordered=array.type.ordered)


def _one_chunk(array: Any) -> Any:
    if not is_a(array, "pyarrow", "ChunkedArray"):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _arrow_codes(coded: Any) -> Array:
    indices = coded.indices
    if indices.null_count or str(indices.type).startswith("u"):
        indices = indices.cast("int32").fill_null(-1)
    return _arrow_values(indices)


def _arrow_labels(distinct: Any) -> Collection[Any]:
    import pyarrow as pa

    kind = distinct.type
    if pa.types.is_time(kind):
        return _times_of_day(distinct.cast(pa.time64("ns")).cast("int64").to_pylist())
    if pa.types.is_string(kind) or pa.types.is_large_string(kind):
        return _arrow_values(distinct)  # many times quicker than to_pylist
    return list(distinct.to_pylist())


def _times_of_day(nanoseconds: list[int | None]) -> list[Any]:
    """Python's times stop at microseconds, so a finer one is kept as the time since midnight."""

    def label(since_midnight: int) -> Any:
        microseconds, finer = divmod(since_midnight, 1000)
        elapsed = datetime.timedelta(microseconds=microseconds)
        if finer or elapsed.days:
            return np.timedelta64(since_midnight, "ns")
        return (datetime.datetime.min + elapsed).time()

    return [None if value is None else label(value) for value in nanoseconds]
