"""Counts, weights and probabilities as checked arrays.

Whole counts are int64, or Python integers in an object array once their total would overflow.
Anything else is float64.
"""

import math
from numbers import Integral, Real
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.containers import is_a


def as_numbers(name: str, values: Any) -> Array:
    """An array of real numbers of any shape, with Python integers kept exact."""
    try:
        array = np.asarray(values)
        # NumPy rounds a list to floats if it holds an integer too large for int64.
        large = array.dtype.kind == "f" and isinstance(values, list | tuple)
        if large and array.size and array.max() >= 2**53:
            array = np.array(values, object)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths; pass a full table") from None
    if is_a(values, "numpy.ma", "MaskedArray") and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; fill them or leave them out")
    if array.dtype.kind == "O" and all(isinstance(v, Real) for v in array.flat):
        whole = all(isinstance(v, Integral) for v in array.flat)
        array = np.vectorize(int, [object])(array) if whole else array.astype(float)
    elif array.dtype.kind not in "biuf":
        raise TypeError(f"{name} holds something other than numbers; pass numbers, none missing")
    if not array.ndim:
        raise TypeError(f"{name} is a single number; pass a sequence of them")
    return array


def check_masses(name: str, array: Array, noun: str) -> None:
    if not array.size:
        raise ValueError(f"{name} is empty; pass at least one {noun}")
    high = array.max()
    if not (array.min() >= 0 and high < math.inf):
        where = np.argwhere(~((array >= 0) & (array < math.inf)).astype(bool))[0].tolist()
        value = array[tuple(where)]
        if value != value:
            fault = "NaN"
        elif value < 0:
            fault = f"a negative {noun}"
        else:
            fault = "infinity"
        raise ValueError(
            f"{name} has {fault} at position {where[0] if len(where) == 1 else tuple(where)}; "
            f"each {noun} must be finite and at least 0"
        )
    if high == 0:
        raise ValueError(f"the total mass of {name} is 0; at least one {noun} must be above zero")


def as_counts(name: str, values: Any, noun: str = "count") -> Array:
    """Counts or weights of any shape. Floats that are all whole become integers."""
    array = as_numbers(name, values)
    check_masses(name, array, noun)
    if array.dtype.kind == "f":
        array = array.astype(np.float64, copy=False)
        # The first value settles most arrays of fractions without a pass over them.
        whole = array.flat[0] % 1 == 0 and array.max() < 2**53 and (array == np.floor(array)).all()
        if not whole:
            if float(array.max()) * array.size == math.inf:
                raise ValueError(f"the total of {name} overflows; divide it by a constant")
            return array
        array = array.astype(np.int64)
    if int(array.max()) * array.size < 2**63:
        return array.astype(np.int64, copy=False)
    exact = array.astype(object)
    return exact if exact.sum() >= 2**63 else exact.astype(np.int64)


def as_probabilities(name: str, values: Any) -> Array:
    """Probabilities of any shape, which must sum to 1 within the precision of their dtype."""
    array = as_numbers(name, values)
    check_masses(name, array, "probability")
    epsilon = float(np.finfo(array.dtype if array.dtype in ("f2", "f4") else float).eps)
    array = array.astype(np.float64, copy=False)
    total = float(array.sum())
    # Rounding in the sum that normalized them grows with the number of terms.
    if abs(total - 1) > min(epsilon * (4 + 2 * math.sqrt(array.size)), 0.01):
        raise ValueError(
            f"the probabilities in {name} sum to {total:.16g}, not 1; use from_counts to "
            "normalize counts or weights, or from_samples if these are samples"
        )
    return array


def total_of(counts: Array) -> Any:
    """The sum, as a Python integer or float."""
    total = counts.sum()
    return total.item() if isinstance(total, np.generic) else total


def as_integers(counts: Array) -> Array:
    """Python integers in exactly the proportions of `counts`."""
    if counts.dtype.kind != "f":
        return counts.astype(object)
    mantissas, exponents = np.frexp(counts)
    whole = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
    return np.asarray(whole << (exponents - exponents.min()).astype(object))
