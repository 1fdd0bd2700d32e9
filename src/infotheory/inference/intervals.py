"""Confidence intervals that hold near independence and near a uniform distribution too.

There the first-order variance vanishes and the bias is all that is left, so neither the delta
method nor the bootstrap covers. Sums here are in nats times rows.
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_number, unit
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.norms import share
from infotheory.estimators.chance import above_chance, check_whole, expected_information
from infotheory.estimators.corrections import Profile
from infotheory.estimators.decomposition import (
    Terms,
    as_one_axis,
    entropy_terms,
    information_terms,
    profiles,
    with_alphabets,
)
from infotheory.measures.arguments import pair_cells, single_cells

#: If every outcome was seen this often, those seen are taken to be the whole alphabet.
_WELL_SEEN = 5
# Two allowances, set by simulation (benchmarks/calibration.py).
#: The share of the χ² noise that is taken off the jackknife's variance.
_RECOUNTED = 0.75
#: Rows, in multiples of z², that the most telling cell is lent, as in a Wilson interval.
_RARE_ROWS = 0.65


@dataclasses.dataclass(frozen=True)
class Interval:
    """A bias-corrected estimate, and limits that hold the true value with chance `level`."""

    value: float
    low: float
    high: float
    level: float


def entropy_interval(
    x: Any,
    *,
    level: float = 0.95,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    alphabet_size: int | None = None,
) -> Interval:
    """A confidence interval for H(X), from independent rows.

    The estimate is Σ p [ψ(n) − ψ(c)] plus a term for unseen outcomes (after Chao, Wang and Jost,
    2013). The limits allow for its variance, for rare outcomes and for the bias that may remain.

    Parameters
    ----------
    level
        The chance that the interval holds the true value.
    alphabet_size
        The number of possible outcomes, whose logarithm caps the interval.
    x, base, weights, missing
        As in `entropy`. Counts and weights must be whole.

    Examples
    --------
    >>> found = entropy_interval(["a"] * 80 + ["b"] * 20)
    >>> round(found.low, 2), round(found.value, 2), round(found.high, 2)
    (0.54, 0.73, 0.9)
    """
    cells = as_one_axis(single_cells(x, weights, missing, "entropy_interval"), alphabet_size)
    check_whole(cells, "entropy_interval")
    terms = entropy_terms(cells)
    most, closed = _alphabet_bounds(cells, [terms[0][1]], alphabet_size is not None)
    return _interval(cells, terms, most, level, base, closed)


def mutual_information_interval(
    x: Any,
    y: Any = None,
    *,
    given: Any = None,
    level: float = 0.95,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
    alphabet_size: Sequence[int] | None = None,
) -> Interval:
    """A confidence interval for I(X; Y), or I(X; Y | Z), from independent rows.

    It is built as in `entropy_interval`, and starts at 0 where the data allow independence. The
    other arguments are as in `mutual_information`.

    Examples
    --------
    >>> found = mutual_information_interval([0, 0, 1, 1], [0, 1, 0, 1], weights=[98, 34, 20, 70])
    >>> round(found.low, 2), round(found.value, 2), round(found.high, 2)
    (0.1, 0.19, 0.3)
    """
    cells = pair_cells(x, y, given, weights, missing, "mutual_information_interval")
    check_whole(cells, "mutual_information_interval")
    cells = with_alphabets(cells, alphabet_size, ["x", "y", "given"])
    variables = [[axis] for axis in range(len(cells.shape))]
    most, closed = _alphabet_bounds(cells, variables, alphabet_size is not None)
    return _interval(
        cells, information_terms(cells), most, level, base, closed, _less_chance(cells)
    )


def _alphabet_bounds(
    cells: Contingency, variables: list[list[int]], declared: bool
) -> tuple[float, bool]:
    """ln of the smaller known alphabet of X and Y, and whether every variable's is known.

    `variables` holds the axes of X, then of any Y and Z. A constant sets no cap unless declared.
    """
    known = [declared or cells.margin(axes).min() >= _WELL_SEEN for axes in variables]
    most = math.inf
    for axes, is_known in zip(variables[:2], known, strict=False):
        size = math.prod(cells.shape[axis] for axis in axes)
        if declared or (is_known and size > 1):
            most = min(most, math.log(size))
    return most, all(known)


def _shortfall(once: int, mean: float) -> float:
    """The bias that ψ leaves, Σ λ E₁(λ), if the rare outcomes share the mean count λ = `mean`."""
    from scipy.special import hyperu

    return float(once * hyperu(1, 1, mean))


def _unseen(once: int, twice: int) -> float:
    """The shortfall, with λ judged from the outcomes seen once and twice."""
    return _shortfall(once, 2 * max(twice + 1, 1) / once) if once > 0 else 0.0


def _most_unseen(once: int, empty: int) -> float:
    """The most the shortfall can be: by Jensen's inequality, if the empty cells are all alike."""
    return _shortfall(once, max(once / empty, 1e-300)) if once and empty else 0.0


def _row_effects(counts: Array, profile: Profile) -> Array:
    """What one row of an outcome with each count adds to n·H, up to a constant."""
    from scipy.special import digamma

    once, twice = profile.having(1), profile.having(2)
    without = [(once - 1, twice), (once + 1, twice - 1), (once, twice + 1), (once, twice)]
    unseen = _unseen(once, twice) - np.array([_unseen(*rare) for rare in without])
    seen = digamma(np.maximum(counts - 1, 1)) + (counts > 1)
    return np.asarray(unseen[np.minimum(counts, 4) - 1] - seen)


def _less_chance(cells: Contingency) -> float:
    """I less its mean under shuffling, which is all taken at independence and none at the top."""
    z = list(range(2, len(cells.shape)))
    top = min(formulas.conditional_entropy(cells.grouped([[axis], z])) for axis in (0, 1))
    chance = expected_information(cells)
    excess = above_chance(formulas.information(cells), chance)
    return excess + chance * float(share(max(excess, 0), top - chance))


def _interval(
    cells: Contingency,
    terms: Terms,
    most: float,
    level: float,
    base: float,
    closed: bool,
    rival: float = math.inf,
) -> Interval:
    """The interval for a sum of entropies that lies from 0 to `most`.

    The table is `closed` if no outcome can lie outside its shape. `rival` is another estimate. It
    is preferred if lower, as it is near independence in a sparse table, where more bias remains
    than the counts can show.
    """
    from scipy.special import digamma, ndtri

    if check_number("level", level, 0, 1) in (0, 1):
        raise ValueError(f"level is {level!r}; pass a number between 0 and 1, such as 0.95")
    n, z, nats = cells.total, float(-ndtri((1 - level) / 2)), unit(base)
    parts = profiles(cells, terms)
    seen = unseen = df = new_cell = 0.0
    effects, alone = np.zeros(len(cells.counts)), np.zeros(len(cells.counts), bool)
    for index, ((sign, axes), part) in enumerate(zip(terms, parts, strict=True)):
        seen += sign * part.times @ (part.counts * (digamma(n) - digamma(part.counts)))
        unseen += sign * _unseen(part.having(1), part.having(2))
        df += sign * (part.seen - 1)
        counts = cells.margin_by_cell(axes)
        effects += sign * _row_effects(counts, part)
        alone |= (counts == 1) & (index > 0)
        # An empty cell matters most where it lies in the commonest outcome of every margin.
        new_cell -= sign * digamma(counts.max() if index else 1)
    estimate = min(max(0.0, seen + unseen), n * most)

    # The cells' χ² noise, df/2, is the least variance. The jackknife counts it up to twice.
    mean, noise = cells.probabilities() @ effects, abs(df) / 2
    variance = max(float(cells.counts @ (effects - mean) ** 2) - _RECOUNTED * noise, noise)
    full = 1 < len(effects) == math.prod(cells.shape)
    jumps = (effects if full else np.append(effects, new_cell)) - mean
    down, up = (
        z * math.sqrt(variance + _RARE_ROWS * (z * jump) ** 2)
        + (side != terms[0][0]) * z * z / 2  # variance grows away from independence or uniformity
        for side, jump in ((-1, jumps.min()), (1, jumps.max()))
    )

    # The fewer rare cells repeat, the more the term for unseen ones may fall short. A level seen
    # once fixes the other variable whatever the truth, so it may be worth nothing.
    once, twice = parts[0].having(1), parts[0].having(2)
    bias = unseen * once / (once + 2 * twice + 2)
    if closed and bias * terms[0][0] > 0:
        empty = math.prod(cells.shape) - len(effects)
        room = max(_most_unseen(once, empty) - _unseen(once, twice), 0)
        bias = math.copysign(min(abs(bias), room), bias)
    unproven = np.maximum(effects[alone], 0).sum()
    value = min(estimate, n * rival)
    low = min(value, estimate + min(bias, 0) - unproven) - down
    high = estimate + max(bias, 0) + up
    value, low, high = (
        min(max(0.0, float(total) / n), most) / nats for total in (value, low, high)
    )
    return Interval(value, low, high, float(level))
