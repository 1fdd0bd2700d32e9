"""One column of any container, in one form."""

import itertools
import os
import sys
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.amounts import amounts_of
from infotheory.data.containers import Contents, Dictionary, Masked, is_a as is_a, reader_of
from infotheory.data.factorizing import repeats


class Column(NamedTuple):
    """Numbers, booleans or dates in `values`; or, with `labels`, positions in those labels.

    No two labels are equal, none is a missing value, and every position is below their number.
    Kernels index by these positions unchecked.
    """

    #: One-dimensional. NaN and NaT are missing; so is position -1.
    values: Array
    labels: Array | None = None
    #: Missing rows, for a dtype that cannot mark them itself.
    mask: Array | None = None
    #: Whether the container declared these to be categories, so that even numbers are labels.
    categorical: bool = False
    #: Whether it also declared their order, which `labels` are then in.
    ordered: bool = False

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
        return Column(self.values[rows], self.labels, mask, self.categorical, self.ordered)


class Tabulated:
    """Named variables whose rows are already counted. Every distribution object is one."""

    names: tuple[Hashable, ...]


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
    if isinstance(values, np.ndarray):
        return _from_numpy(name, values)
    if reader := reader_of(values.__class__):
        return _from_contents(name, reader(values))
    if isinstance(values, Column):
        return values
    if isinstance(values, list | tuple):
        return _from_numpy(name, _objects(values))
    check_in_memory(name, values)
    if isinstance(values, Tabulated):
        raise TypeError(
            f"{name} is a distribution, which has no rows; pass a column of samples. A measure "
            "also takes one JointDistribution, and then names in it"
        )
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


def _from_contents(name: str, contents: Contents) -> Column:
    if isinstance(contents, np.ndarray):
        return _from_numpy(name, contents)
    if isinstance(contents, Masked):
        return Column(contents.values, mask=contents.mask)
    if isinstance(contents, Dictionary):
        return _from_dictionary(name, contents)
    return _from_objects(name, contents)


def _from_numpy(name: str, values: Array) -> Column:
    if values.ndim != 1:
        raise ValueError(f"{name} has shape {values.shape}; pass one value a row")
    dtype = values.dtype
    subclass = type(values) is not np.ndarray
    if dtype.kind not in "biufmM":
        found = None if subclass else repeats(values)
        if found is None:
            return _from_objects(name, values.tolist())
        codes, short = found
        return _from_objects(name, short.tolist()).take(codes)
    if dtype.isnative and not subclass:
        return Column(values)
    mask = np.ma.getmaskarray(values) if is_a(values, "numpy.ma", "MaskedArray") else None
    return Column(np.asarray(values, dtype.newbyteorder("=")), mask=mask)


def _from_dictionary(name: str, dictionary: Dictionary) -> Column:
    """The one way in for codes that another library made, so `Column`'s promise is kept here."""
    codes = dictionary.codes
    size = len(dictionary.labels)
    if len(codes) and not -1 <= int(codes.min()) <= int(codes.max()) < size:
        raise ValueError(
            f"{name} has codes that point outside its {size:,} categories; build the column again "
            "from its values"
        )
    if dictionary.distinct_text:
        labels: Array | None = _objects(dictionary.labels)
    else:
        # Labels that the library tells apart may be equal in Python, as 0.0 and -0.0 are.
        distinct = _from_objects(name, dictionary.labels)
        labels = distinct.labels
        if not np.array_equal(distinct.values, np.arange(size)):
            codes = _renumbered(codes, distinct.values)
    return Column(codes, labels, None, dictionary.categorical, dictionary.ordered)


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
    labels = _objects(seen)
    if set(map(type, seen)) <= {str, int, bool}:  # none of these can be missing
        return Column(codes, labels)
    present = np.array([not is_missing(label) for label in seen], bool)
    if not present.all():
        codes = _renumbered(codes, np.where(present, present.cumsum() - 1, -1))
    return Column(codes, _objects([_python_scalar(label) for label in labels[present]]))


def _renumbered(codes: Array, new: Array) -> Array:
    """``new[codes]``, where -1 stays -1."""
    return np.asarray(np.append(new, -1)[codes])


def _objects(values: Collection[Any]) -> Array:
    """An array of these very objects. `np.array` would convert them, and unpack tuples."""
    if isinstance(values, np.ndarray):
        return values.astype(object, copy=False)
    return np.fromiter(values, object, len(values))


def _python_scalar(label: Any) -> Any:
    """NumPy's scalars as Python's, but for times, which would lose their nanoseconds."""
    if isinstance(label, np.generic) and label.dtype.kind not in "mM":
        return label.item()
    return label


def label_array(labels: Collection[Any]) -> Array:
    """Labels as an array: of numbers if that changes none of them, and else of objects."""
    if set(map(type, labels)) in ({int}, {float}, {bool}):
        native = np.array(labels)
        if native.tolist() == list(labels):
            return native
    return _objects(labels)


def is_missing(label: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return label is None or (pandas is not None and label is pandas.NA) or bool(label != label)


def as_ordered(column: Column) -> Column | None:
    """The column as an array of numbers or dates, or None if it holds categories or booleans."""
    if column.labels is None:
        return None if column.values.dtype.kind == "b" else column
    if column.categorical or not len(column.labels):
        return None
    levels = amounts_of(column.labels.tolist())
    if levels is None:
        return None
    return Column(levels[column.values], mask=column.missing())
