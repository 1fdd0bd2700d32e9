"""The arguments of a batch measure: their library, their axes, and the row that is at fault."""

import math
import sys
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Tabulated
from infotheory.data.containers import is_a
from infotheory.data.frequencies import as_numbers

#: An array of any library. The standard has no type for one, so its operations go unchecked.
Tensor: TypeAlias = Any

_FLOAT32_EPSILON = 2.0**-23


class Values(Protocol):
    """A result: an array of the library that the arguments came from."""

    def __getattr__(self, name: str) -> Any: ...
    def __getitem__(self, key: Any) -> Self: ...
    def __array__(self) -> Array: ...
    def __float__(self) -> float: ...
    def __neg__(self) -> Self: ...
    def __add__(self, other: Any) -> Self: ...
    def __sub__(self, other: Any) -> Self: ...
    def __mul__(self, other: Any) -> Self: ...
    def __truediv__(self, other: Any) -> Self: ...
    def __lt__(self, other: Any) -> Self: ...
    def __gt__(self, other: Any) -> Self: ...


class Operand(NamedTuple):
    """One argument, with its outcomes along the last axes."""

    name: str
    values: Tensor
    #: ``"probabilities"``, ``"logits"`` or ``"labels"``. Labels have a last axis of length 1.
    kind: str


def read_arrays(arguments: Mapping[str, Any]) -> tuple[Any, list[Tensor]]:
    """The array library to work in, and each argument as one of its arrays."""
    _check_same_labels(arguments)
    foreign = [values for values in arguments.values() if _is_foreign(values)]
    if not foreign:
        return np, [_as_numpy(name, values) for name, values in arguments.items()]
    import array_api_compat

    xp = array_api_compat.array_namespace(*foreign)
    arrays = []
    for name, values in arguments.items():
        if not _is_foreign(values):
            values = _beside(xp, _as_numpy(name, values), foreign[0])
        if xp.isdtype(values.dtype, "complex floating"):
            raise TypeError(f"{name} holds complex numbers; pass real ones")
        arrays.append(values)
    return xp, arrays


def _check_same_labels(arguments: Mapping[str, Any]) -> None:
    """Refuse pandas objects that pair their values one way by label and another by position."""
    labeled = [v for v in arguments.values() if is_a(v, "pandas", "Series", "DataFrame")]
    if len(labeled) < 2:
        return
    fewer, more = sorted((values.axes for values in labeled), key=len)
    if len(fewer) == len(more):
        are_alike = all(a.equals(b) for a, b in zip(fewer, more, strict=True))
    else:  # a Series stands for the outcomes of a frame, or for its rows
        are_alike = any(fewer[0].equals(axis) for axis in more)
    if not are_alike:
        raise ValueError(
            "the labels of p and q differ; use .align() to pair values by label, or .to_numpy() "
            "to pair them by position"
        )


def _is_foreign(values: Any) -> bool:
    if isinstance(values, np.ndarray | np.generic):
        return False
    return hasattr(values, "__array_namespace__") or is_a(values, "torch", "Tensor")


def _as_numpy(name: str, values: Any) -> Tensor:
    is_listed = isinstance(values, list | tuple) and len(values) > 0
    if isinstance(values[0] if is_listed else values, Tabulated):
        raise TypeError(
            f"{name} is a distribution or a list of them, whose labels an array cannot match; pass "
            "to_array(), or use the function of this name in infotheory itself"
        )
    if isinstance(values, Integral) or (isinstance(values, np.ndarray) and not values.ndim):
        return _as_numpy(name, [values]).reshape(())  # one label
    array = as_numbers(name, values)
    return array.astype(float) if array.dtype == object else array


def _beside(xp: Any, array: Tensor, other: Tensor) -> Tensor:
    """A NumPy array in the library of `other` and on its device, which may have no float64."""
    is_float = array.dtype.kind == "f" and xp.isdtype(other.dtype, "real floating")
    dtype = xp.result_type(other.dtype, xp.float32) if is_float else None
    return xp.asarray(array.copy(), dtype=dtype, device=device_of(other))


def device_of(array: Tensor) -> Any:
    """None for an array that is being traced, which has no device yet."""
    return getattr(array, "device", None)


def outcomes_last(xp: Any, name: str, array: Tensor, axes: Sequence[Any]) -> Tensor:
    """`array` with `axes` moved to the end."""
    shape = tuple(array.shape)
    for axis in axes:
        if isinstance(axis, bool) or not isinstance(axis, Integral):
            raise TypeError(f"axis has {axis!r}; pass the number of the axis of the outcomes")
        if not -len(shape) <= int(axis) < len(shape):
            raise ValueError(
                f"{name} has shape {shape}, with no axis {axis}; pass an array with an axis for "
                "the outcomes of each variable"
            )
        if not shape[int(axis)]:
            raise ValueError(f"{name} has shape {shape}, with no outcomes; pass at least one")
    last = [int(axis) % len(shape) for axis in axes]
    if len(set(last)) < len(last):
        raise ValueError(f"axis is {tuple(axes)}; pass two different axes")
    first = [axis for axis in range(len(shape)) if axis not in last]
    return xp.permute_dims(array, (*first, *last))


def batch_shape(operands: Sequence[Operand], outcome_axes: int) -> tuple[int, ...]:
    """The shape of the result, to which the operands' other axes broadcast."""
    shapes = [tuple(operand.values.shape) for operand in operands]
    sizes = [shape[-1] for o, shape in zip(operands, shapes, strict=True) if o.kind != "labels"]
    if len(set(sizes)) > 1:
        raise ValueError(
            f"p has {sizes[0]} outcomes and q has {sizes[1]}; pass as many of each. Labels, in "
            "cross_entropy, are integers with fewer axes than q"
        )
    batches = [shape[:-outcome_axes] for shape in shapes]
    try:
        return np.broadcast_shapes(*batches)
    except ValueError:
        raise ValueError(
            f"beside their outcomes, p has shape {batches[0]} and q has {batches[1]}, which do not "
            "broadcast; for every pair of rows pass p[:, None] and q"
        ) from None


def sum_tolerance(xp: Any, dtype: Any, outcomes: int) -> float:
    """How far from 1 a row may sum. Float64 gets float32's room, as it is often a copy of one."""
    tolerance = 8 * _FLOAT32_EPSILON * (2 + math.sqrt(outcomes))
    if xp.isdtype(dtype, "real floating") and xp.finfo(dtype).bits < 32:
        # Each probability is rounded, and the smallest are rounded to 0.
        limits = xp.finfo(dtype)
        tolerance += float(limits.eps) * (2 + outcomes * float(limits.smallest_normal))
    return tolerance


def check_rows(xp: Any, result: Tensor, operands: Sequence[Operand], outcome_axes: int) -> None:
    """Name the first row whose result is NaN, and say why it is no distribution."""
    is_invalid = xp.isnan(result)
    if not _is_known_true(xp.any(is_invalid)):
        return
    first = int(xp.nonzero(xp.reshape(is_invalid, (-1,)))[0][0])
    index = np.unravel_index(first, tuple(result.shape))
    outcomes = operands[-1].values.shape[-1]
    for name, values, kind in operands:
        sizes = values.shape[:-outcome_axes]
        aligned = index[len(index) - len(sizes) :]
        # An axis of length 1 was broadcast.
        own = tuple(int(i) % size for i, size in zip(aligned, sizes, strict=True))
        fault = _fault(xp, _without_gradient(values[(*own, ...)]), kind, outcomes)
        if fault:
            row = own[0] if len(own) == 1 else own
            raise ValueError(f"row {row} of {name} {fault}" if own else f"{name} {fault}")


def check_not_probabilities(xp: Any, operand: Operand) -> None:
    """Refuse one-hot or soft targets that are said to be logits, whose softmax would pass."""
    values = operand.values
    if not math.prod(values.shape):
        return
    tolerance = sum_tolerance(xp, values.dtype, values.shape[-1])
    first_row = values[(*[0] * (values.ndim - 1), ...)]
    for rows in (first_row, values):  # real logits are cleared by their first row
        if not _is_known_true(xp.all((rows >= 0) & (rows <= 1))):
            return
        totals = xp.sum(rows, axis=-1, dtype=xp.float32)
        if not _is_known_true(xp.all(xp.abs(totals - 1) <= tolerance)):
            return
    raise ValueError(
        f"{operand.name} holds probabilities, and logits=True takes it for logits; pass "
        'logits="q" if only q is logits'
    )


def _is_known_true(condition: Tensor) -> bool:
    try:
        return bool(condition)
    except (TypeError, RuntimeError):
        return False  # under jit or vmap there are no values to look at, so a NaN has to tell


def _without_gradient(row: Tensor) -> Tensor:
    """The standard has no word for this, and a number that is being differentiated has no value."""
    if is_a(row, "torch", "Tensor"):
        return row.detach()
    if is_a(row, "jax", "Array"):
        return sys.modules["jax"].lax.stop_gradient(row)
    return row


def _fault(xp: Any, row: Tensor, kind: str, outcomes: int) -> str | None:
    if kind == "labels":
        label = int(row[0])
        if 0 <= label < outcomes:
            return None
        return f"is the label {label}; pass labels from 0 to {outcomes - 1}, and mask any padding"
    if xp.any(row != row):
        return "has NaN; pass a number for each outcome"
    largest = float(xp.max(row))
    if kind == "logits":
        if math.isfinite(largest):
            return None
        if largest > 0:
            return "has a logit of +inf; pass finite logits, or -inf to mask an outcome"
        return "has every logit masked; leave at least one above -inf"
    if float(xp.min(row)) < 0:
        return "has a negative probability; for logits or log-probabilities pass logits=True"
    total = float(xp.sum(xp.astype(row, xp.float32)))
    # Half the tolerance, since this sum is rounded otherwise than the formula's.
    if abs(total - 1) <= sum_tolerance(xp, row.dtype, math.prod(row.shape)) / 2:
        return None
    return f"sums to {total:.7g}, not 1; divide counts by their sum, or for logits pass logits=True"
