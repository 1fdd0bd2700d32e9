"""The terms of a flexible regression. Arrays have one row a column or a term."""

import itertools
import math
from collections.abc import Iterator

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.copula import normal_scores

#: A fit has at most one term for this many rows, and at most `_MOST_TERMS` beyond the linear ones.
_ROWS_A_TERM = 3
_MOST_TERMS = 200
#: The numbers in all the terms together: 240 MB.
_MOST_NUMBERS = 30_000_000
#: A single column has this many knots times the cube root of the rows.
_KNOTS_FACTOR = 3
#: The directions that get splines of their own: one for x and one for y, if each is one column.
_MOST_INDEXES = 2
_INDEX_KNOTS = 4
#: The most steps that are added to the smooth terms.
_JUMPS = 2
#: A step with less squared length than this beside the other terms adds nothing to them.
_LEAST_FREE = 1e-3
#: A direction with less than this share of the greatest spread repeats others, but for rounding.
_COLLINEAR = 1e-10
#: Steps of this size spread any first few knots over the whole range.
_GOLDEN_RATIO = (math.sqrt(5) - 1) / 2


def orthonormal(vectors: Array) -> Array:
    """An orthonormal basis of the span of these rows."""
    lengths = np.linalg.norm(vectors, axis=1)
    units = vectors[lengths > 0] / lengths[lengths > 0, np.newaxis]
    directions, spreads, _ = np.linalg.svd(units.T, full_matrices=False)
    return np.asarray(directions.T[spreads > _COLLINEAR * spreads.max(initial=0)])


def standardized(numbers: Array) -> Array:
    """Each row of the array with mean 0 and variance 1, or all 0 if it is constant."""
    _, exponents = np.frexp(np.abs(numbers).max(axis=1, keepdims=True))
    deviations = np.ldexp(numbers, -exponents)  # which is exact, and keeps the squares in range
    deviations -= np.median(deviations, axis=1, keepdims=True)
    deviations -= deviations.mean(axis=1, keepdims=True)
    spreads = deviations.std(axis=1, keepdims=True)
    return np.asarray(deviations / np.where(spreads > 0, spreads, 1))


def linear_indexes(numbers: Array, outcomes: Array) -> Array:
    """The sums of several columns that best predict the outcomes. One column has none.

    They depend on the outcomes only through linear terms, which every fit takes out. So a fit on
    functions of them learns nothing of the noise that remains.
    """
    if len(numbers) == 1 or not len(outcomes):
        return numbers[:0]
    basis = orthonormal(standardized(numbers))
    if not len(basis):
        return basis
    _, _, directions = np.linalg.svd(standardized(outcomes) @ basis.T, full_matrices=False)
    return np.asarray(directions[:_MOST_INDEXES] @ basis)


def regression_terms(numbers: Array, outcomes: Array) -> Array:
    """Functions of the columns, the likeliest first, and as many as the rows can bear."""
    width, rows = numbers.shape
    most = min(rows // _ROWS_A_TERM, width + _MOST_TERMS, _MOST_NUMBERS // rows)
    terms = _smooth_functions(numbers, linear_indexes(numbers, outcomes))
    smooth = np.array(list(itertools.islice(terms, max(most, width))))
    if most <= width:
        return smooth
    return np.vstack([smooth, *_jumps(numbers, outcomes, smooth)])


def _jumps(numbers: Array, outcomes: Array, smooth: Array) -> Iterator[Array]:
    """The steps along any column that best fit what the `smooth` terms leave of the outcomes.

    A spline swings about a jump, and x and y would swing together.
    """
    rows = numbers.shape[1]
    basis = orthonormal(np.vstack([np.ones(rows), smooth]))
    left = outcomes - (outcomes @ basis.T) @ basis
    orders = numbers.argsort(axis=1)
    for _ in range(_JUMPS):
        gains = np.empty((len(numbers), rows - 1))
        for column, order in enumerate(orders):
            # A step is 1 up to a row, so its products with anything are running sums.
            free = np.arange(1, rows + 1) - (basis[:, order].cumsum(axis=1) ** 2).sum(axis=0)
            fitted = (left[:, order].cumsum(axis=1) ** 2).sum(axis=0)
            is_cut = np.diff(numbers[column, order]) > 0
            gains[column] = np.where(is_cut, (fitted / np.maximum(free, _LEAST_FREE))[:-1], 0)
        noise = (left**2).sum() / (rows - len(basis))
        if gains.max() <= math.log(gains.size) * noise:  # which the best step gains by chance
            return
        column, last = divmod(int(gains.argmax()), rows - 1)
        step = (numbers[column] <= numbers[column, orders[column, last]]).astype(float)
        yield step
        added = orthonormal((step - (basis @ step) @ basis)[np.newaxis])
        left = left - (left @ added.T) @ added
        basis = np.vstack([basis, added])


def _smooth_functions(numbers: Array, indexes: Array) -> Iterator[Array]:
    """A quadratic surface, cubic splines, and radial functions for what interactions remain."""
    width, rows = numbers.shape
    plain = standardized(numbers)
    yield from plain
    yield from _splines(indexes, _INDEX_KNOTS)
    yield from plain**2
    for first, second in itertools.combinations(plain, 2):
        yield first * second
    scores = normal_scores(numbers)
    yield from scores

    knots = max(3, round(_KNOTS_FACTOR * rows ** (1 / 3) / width))
    yield from _splines(numbers, knots)
    yield from scores**2
    if width == 1:
        return
    # Rows that are evenly spaced in the order of the blocks are spread over the condition.
    points = _tamed(numbers)
    centers = points[:, np.linspace(0, rows - 1, round(2 * math.sqrt(rows))).astype(int)]
    for center in np.random.default_rng(0).permutation(centers.T):
        yield np.sqrt(1 + ((points - center[:, np.newaxis]) ** 2).sum(axis=0))


def _splines(numbers: Array, count: int) -> Iterator[Array]:
    """|value − knot|³ for each column, at `count` knots."""
    if not len(numbers):
        return
    points = _tamed(numbers)
    ordered = np.sort(points)
    for step in range(count):
        # Knots follow the rows, but crowd toward the ends, where those are far apart.
        share = (1 - math.cos(math.pi * ((0.5 + step * _GOLDEN_RATIO) % 1))) / 2
        knots = ordered[:, round(share * (ordered.shape[1] - 1))]
        yield from np.abs(points - knots[:, np.newaxis]) ** 3


def _tamed(numbers: Array) -> Array:
    """The columns with their long tails drawn in. Ranks would do that too, but not smoothly."""
    values = standardized(numbers)
    low, median, high = np.quantile(values, [0.1, 0.5, 0.9], axis=1, keepdims=True)
    spread = np.where(high > low, high - low, 1)
    return standardized(np.arcsinh((values - median) / spread))
