"""What a tree predicts: classes, or amounts."""

import math
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory.data.coding import BINNED, IDENTIFIER
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import sorted_codes
from infotheory.data.plan import (
    FEW_VALUES,
    Overrides,
    candidate_plans,
    check_classes,
)

#: The most numbers, for each class that occurs, that a numbering of classes is taken to span.
_SPARSEST_NUMBERING = 1.2
#: Counts rise and fall smoothly: the logarithms of their frequencies have at least this standard
#: deviation, which balanced classes lack, and this correlation between neighbors, which 21 classes
#: in an arbitrary order reach about once in 500 times.
_LEAST_SPREAD = 0.5
_LEAST_CORRELATION = 0.6
#: People round amounts to multiples of this, which then stand out by this many standard errors.
_ROUND = 5
_LEAST_HEAPING = 3.5


def read_classes(name: str, y: Column) -> tuple[Array, list[Any]]:
    """Each row's position in the sorted classes, and the classes."""
    _check_complete(name, y, "a class")
    check_classes(name, y)
    codes, classes = sorted_codes(y)
    if len(classes) > FEW_VALUES and _holds_amounts(name, y, np.bincount(codes)):
        raise ValueError(
            f"{name} looks continuous ({len(classes):,} distinct amounts in {len(codes):,} rows) "
            "and classes are needed; bin it with discretize, or if these are labels, convert them "
            "to text or categories"
        )
    return codes, classes


def looks_like_amounts(name: str, y: Column) -> bool:
    """Whether a target without missing values is one that `read_classes` refuses as amounts."""
    if as_ordered(y) is None:
        return False
    try:
        read_classes(name, y)
    except ValueError:
        return True
    return False


def read_amounts(name: str, y: Column) -> Array:
    """The finite floats of a target of numbers or booleans."""
    _check_complete(name, y, "an amount")
    if y.labels is not None and set(map(type, y.labels)) == {bool}:
        y = Column(y.labels.astype(bool)[y.values])
    amounts = y if y.values.dtype == bool else as_ordered(y._replace(categorical=False))
    if amounts is None:
        raise ValueError(
            f"{name} holds labels and numbers are needed; convert it to numbers, or grow a tree "
            "of classes"
        )
    if amounts.values.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or durations; convert it to numbers, such as days")
    values = amounts.values.astype(float)
    if np.isinf(values).any():
        raise ValueError(f"{name} has an infinite value, which has no mean; leave those rows out")
    return values


def scale_of(amounts: Array) -> float:
    """A power of 2 near the largest amount. In that unit, squares neither overflow nor vanish."""
    _, exponent = math.frexp(float(np.abs(amounts).max()))
    return math.ldexp(1.0, exponent - 1)


def _check_complete(name: str, y: Column, needed: str) -> None:
    if (absent := y.missing()) is not None:
        raise ValueError(
            f"{name} has {plural(int(absent.sum()), 'missing value')} (NaN or None); every row "
            f"needs {needed}, so leave those rows out"
        )


def _holds_amounts(name: str, y: Column, frequencies: Array) -> bool:
    """`frequencies` has the rows of each distinct value, in the order of the values."""
    amounts = as_ordered(y)
    if amounts is None:
        return False
    values = amounts.values
    distinct = len(frequencies)
    if values.dtype.kind in "iuf" and 2 * distinct <= len(values):
        # Classes are often numbered from 0 or 1, and a fold may lack some of the rare ones.
        starts_low = 0 <= values.min() <= 2
        if starts_low and values.max() < _SPARSEST_NUMBERING * distinct:
            numbers = np.unique(values)
            return _varies_smoothly(frequencies) or _favors_round_numbers(numbers, frequencies)
    return candidate_plans(name, y, Overrides())[0].treated_as in (BINNED, IDENTIFIER)


def _varies_smoothly(frequencies: Array) -> bool:
    logs = np.log(frequencies)
    steps = np.diff(logs)
    # Classes that are numbered in order of size lack the ups and downs that chance gives counts.
    if logs.std() < _LEAST_SPREAD or (steps <= 0).all() or (steps >= 0).all():
        return False
    # Von Neumann's ratio: steps between neighbors have twice the variance times 1 - correlation.
    correlation = 1 - np.mean(steps**2) / (2 * logs.var())
    return bool(correlation > _LEAST_CORRELATION)


def _favors_round_numbers(numbers: Array, frequencies: Array) -> bool:
    """Whether the `numbers` heap on round ones, as reported hours do and classes do not."""
    logs = np.log(frequencies)
    is_round = numbers % _ROUND == 0
    if logs.std() < _LEAST_SPREAD or is_round.all() or not is_round.any():
        return False
    return bool(np.corrcoef(is_round, logs)[0, 1] * math.sqrt(len(logs)) > _LEAST_HEAPING)
