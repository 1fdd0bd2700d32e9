"""How a target's classes follow continuous conditions.

This is sliced inverse regression (Li, 1991) on curves and steps in the conditions' ranks, with as
many terms as Schwarz's (1978) criterion allows.
"""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array

#: The most half turns that the trend can make along one coordinate.
_MOST_WAVES = 10
#: The most thresholds at which it can jump.
_MOST_STEPS = 6
#: Terms beyond the linear ones are tried only if each has so many rows, and all fit in 160 MB.
_ROWS_PER_TERM = 6
_MOST_NUMBERS = 20_000_000
#: A share of a variance that is only rounding error.
_NEGLIGIBLE = 1e-10


class Trend(NamedTuple):
    """A model in which ln P(class | row) is `scores[class] * heights[row]`, less normalizers."""

    heights: Array
    scores: Array


class _Fit(NamedTuple):
    trend: Trend
    terms: int
    #: Schwarz's criterion.
    cost: float
    residuals: Array


def fit_trend(target: Array, coordinates: Sequence[Array], groups: Array) -> Trend:
    """The function of the coordinates that parts the classes best within `groups`."""
    rows = len(target)
    most_terms = min(rows // _ROWS_PER_TERM, _MOST_NUMBERS // rows)
    terms: list[Array] = []
    sizes = []
    for family in _families(coordinates):
        if terms and len(terms) + len(family) > most_terms:
            break
        terms += [_centered(term, groups) for term in family]
        sizes.append(len(terms))
    fit = _fit(target, np.array(terms), sizes, groups)

    terms = terms[: fit.terms]
    orders = [np.argsort(coordinate) for coordinate in coordinates]
    for _ in range(min(_MOST_STEPS, most_terms - len(terms))):
        design = np.array(terms)
        steps = [
            _centered(_best_step(fit.residuals, coordinate, order), groups)
            for coordinate, order in zip(coordinates, orders, strict=True)
        ]
        fits = [_fit(target, np.vstack([design, step]), [len(terms) + 1], groups) for step in steps]
        best = int(np.argmin([stepped.cost for stepped in fits]))
        if fits[best].cost >= fit.cost:
            break
        fit = fits[best]
        terms.append(steps[best])
    return fit.trend


def _fit(target: Array, design: Array, sizes: Sequence[int], groups: Array) -> _Fit:
    """The best fit by the first so many terms of `design`, of those in `sizes`."""
    rows = len(target)
    gram = design @ design.T
    class_rows = np.maximum(np.bincount(target), 1)
    class_sums = np.array([np.bincount(target, term) for term in design]) / np.sqrt(class_rows)
    costs = {}
    directions = {}
    for size in sizes:
        unexplained, directions[size] = _best_direction(gram[:size, :size], class_sums[:size])
        costs[size] = rows * np.log(unexplained) + size * np.log(rows)
    size = min(sizes, key=costs.__getitem__)
    heights = directions[size] @ design[:size]

    # The classes' mean heights are regressed on the heights, as if their errors were normal.
    class_means = np.bincount(target, heights) / class_rows
    response = _centered(class_means[target], groups)
    slope = response @ heights / (heights @ heights + _NEGLIGIBLE)
    residuals = response - slope * heights
    variance = np.mean(residuals**2) + _NEGLIGIBLE / rows
    return _Fit(Trend(heights, class_means * slope / variance), size, costs[size], residuals)


def _best_step(residuals: Array, coordinate: Array, order: Array) -> Array:
    """The rows past the place where the residuals jump most, which smooth terms would blur."""
    span = max(math.isqrt(len(order)), 1)
    sums = np.pad(residuals[order].cumsum(), span, mode="edge")
    jumps = sums[2 * span :] - 2 * sums[span:-span] + sums[: -2 * span]
    return np.asarray(coordinate > coordinate[order[abs(jumps).argmax()]], np.float64)


def _families(coordinates: Sequence[Array]) -> Iterator[list[Array]]:
    """Terms from the smoothest on: normal scores, their products, and ever faster waves."""
    from scipy.special import ndtri

    shares = []
    for coordinate in coordinates:
        _, positions, counts = np.unique(coordinate, return_inverse=True, return_counts=True)
        shares.append(((counts.cumsum() - counts / 2) / len(coordinate))[positions])
    normal = [ndtri(share) for share in shares]
    yield normal
    yield [first * second for first, second in itertools.combinations_with_replacement(normal, 2)]
    for waves in range(1, _MOST_WAVES + 1):
        yield [np.cos(np.pi * waves * share) for share in shares]


def _centered(values: Array, groups: Array) -> Array:
    return np.asarray(values - (np.bincount(groups, values) / np.bincount(groups))[groups])


def _best_direction(gram: Array, class_sums: Array) -> tuple[float, Array]:
    """The share of the best direction's variance that lies within classes, and its weights."""
    strengths, axes = np.linalg.eigh(gram)
    is_real = strengths > _NEGLIGIBLE * max(strengths[-1], 1)  # equal terms add no direction
    whitening = axes * np.where(is_real, 1 / np.sqrt(np.maximum(strengths, _NEGLIGIBLE)), 0)
    whitened = whitening.T @ class_sums
    between, directions = np.linalg.eigh(whitened @ whitened.T)
    return max(1 - between[-1], _NEGLIGIBLE), whitening @ directions[:, -1]
