"""Gaussian information between features of x and y, for many shuffles by matrix products.

For orthonormal features with cross products C it is −½ ln det(1 − C Cᵀ), in nats: half the
logarithm of Wilks' Λ. It sees any dependence that makes some features of x and y correlate.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.copula import normal_scores
from infotheory.inference.conditioning import EXPLAINED, Condition
from infotheory.inference.regression import orthonormal, standardized

#: The least share of variance that counts as unexplained, which keeps the logarithm finite.
_LEAST_UNEXPLAINED = 1e-12
#: The richer views of a variable add waves of its ranks up to these numbers of half periods.
_HALF_PERIODS = (2, 4, 8)
#: The views that are paired, by position: plain or with the first waves on either side, both
#: richer, and one plain against the other's richest, as when y oscillates with x.
_VIEW_PAIRS = ((0, 0), (0, 1), (1, 0), (1, 1), (2, 2), (0, 3), (3, 0))
#: A richer view is left out unless each of its features has this many spare rows.
_ROWS_A_FEATURE = 10
_MOST_FEATURES = 64
#: Views are compared at the value that chance gives each of them this often.
_COMPARED_TAIL = 0.01


class Features(NamedTuple):
    """Orthonormal functions of one variable, free of the condition, with one row each."""

    values: Array
    #: Each view takes this many of the first features.
    widths: list[int]

    @classmethod
    def of(cls, views: Sequence[Array], condition: Condition) -> "Features":
        """From the features that each view adds to the one before it."""
        values = np.empty((0, len(condition.order)))
        widths = []
        for view in views:
            added = condition.free_part(view)
            added -= (added @ values.T) @ values
            is_new = added.std(axis=1) > EXPLAINED
            values = np.vstack([values, orthonormal(added[is_new])])
            widths.append(len(values))
        return cls(values, widths)

    @classmethod
    def with_waves(cls, numbers: Array, indicators: Array, condition: Condition) -> "Features":
        """Normal scores, and richer views that show dependence which is not monotone."""
        from scipy.special import ndtr

        if not len(numbers):
            return cls.of([indicators], condition)
        scores = normal_scores(numbers)
        views = [np.vstack([scores, indicators])]
        # Waves of the values themselves would be wild functions of the condition, past fitting.
        if not condition.is_nothing:
            scores = normal_scores(condition.free_part(scores))
        angles = np.pi * ndtr(scores)
        room = min(condition.spare_rows // _ROWS_A_FEATURE, _MOST_FEATURES) - len(views[0])
        for low, high in itertools.pairwise((1, *_HALF_PERIODS)):
            room -= len(numbers) * (high - low)
            if room < 0:
                break
            views.append(np.vstack([np.cos(k * angles) for k in range(low + 1, high + 1)]))
            if low == 1 and 0 < (products := _product_count(views[0], numbers)) <= room:
                room -= products
                views[-1] = np.vstack([views[-1], *_products(np.cos(angles), indicators)])
        return cls.of(views, condition)


def _product_count(plain: Array, numbers: Array) -> int:
    width = len(numbers)
    return width * (width - 1) // 2 + width * (len(plain) - width)


def _products(numbers: Array, indicators: Array) -> list[Array]:
    """For what several columns tell only together."""
    pairs = itertools.chain(
        itertools.combinations(numbers, 2), itertools.product(numbers, standardized(indicators))
    )
    return [first * second for first, second in pairs]


class FeatureInformation:
    """The information of x and y in their best pair of views, as x is shuffled."""

    def __init__(self, x: Features, y: Features, condition: Condition, corrected: bool) -> None:
        """If `corrected`, it is less its mean under independence."""
        if x.widths[0] + y.widths[0] >= condition.spare_rows and x.widths[0] and y.widths[0]:
            raise ValueError(
                f"x and y have {x.widths[0] + y.widths[0]:,} columns and labels between them, and "
                f"only {max(condition.spare_rows, 0):,} rows are left once given is allowed for; "
                "pass more rows, or fewer columns and labels"
            )
        # Shuffling either gives the same test, and the work follows the features that move.
        self._moved, self._fixed = (x, y) if len(x.values) <= len(y.values) else (y, x)
        self._condition = condition
        # Each shuffle is regressed again, so it must start with the noise that the fit took.
        self._restored = self._moved.values
        if not condition.is_nothing:
            self._restored = self._restored / condition.shrinkage()
        views = self._moved.widths, self._fixed.widths
        pairs = {
            (views[0][i], views[1][j])
            for i, j in _VIEW_PAIRS
            if i < len(views[0]) and j < len(views[1])
        }
        self._pairs = sorted(pair for pair in pairs if all(pair))
        self._handicaps = _handicaps(self._pairs, condition.spare_rows, corrected)

    @property
    def width(self) -> int:
        """The numbers that one shuffled row takes."""
        return max(len(self._moved.values), 1)

    def observed(self) -> float:
        return float(self._information(self._moved.values[:, np.newaxis])[0])

    def shuffled(self, orders: Array) -> Array:
        return self._information(self._restored.take(orders, axis=1))

    def _information(self, moved: Array) -> Array:
        """`moved` is features × shuffles × rows."""
        if not self._pairs:  # one side is a constant, or a function of the condition
            return np.zeros(moved.shape[1])
        width, count, rows = moved.shape
        if self._condition.is_nothing:
            own = np.broadcast_to(np.eye(width), (count, width, width))
        else:
            # A shuffle puts back a little of the condition (Freedman and Lane, 1983).
            moved = self._condition.residuals(moved)
            own = moved.transpose(1, 0, 2) @ moved.transpose(1, 2, 0)
        cross = moved.reshape(-1, rows) @ self._fixed.values.T
        cross = cross.reshape(width, count, -1).transpose(1, 0, 2)

        by_view = []
        for first, second in self._pairs:
            total = own[:, :first, :first]
            shared = cross[:, :first, :second]
            unexplained = total - shared @ shared.transpose(0, 2, 1)
            by_view.append((_log_determinants(total) - _log_determinants(unexplained)) / 2)
        return np.asarray((np.transpose(by_view) - self._handicaps).max(axis=1))


def _log_determinants(matrices: Array) -> Array:
    variances = np.maximum(np.linalg.eigvalsh(matrices), _LEAST_UNEXPLAINED)
    return np.asarray(np.log(variances).sum(axis=1))


def _handicaps(pairs: list[tuple[int, int]], spare_rows: int, corrected: bool) -> Array:
    """What each pair of views pays, so that chance favors none of them over the first."""
    from scipy.special import chdtri, digamma

    if not (pairs and corrected):
        return np.zeros(len(pairs))
    means = np.empty(len(pairs))
    for i, (first, second) in enumerate(pairs):
        degrees = spare_rows - np.arange(first)
        means[i] = (digamma(degrees / 2) - digamma((degrees - second) / 2)).sum() / 2
    df = np.prod(pairs, axis=1)
    critical = means * chdtri(df, _COMPARED_TAIL) / df
    return np.asarray(means[0] + critical - critical[0])
