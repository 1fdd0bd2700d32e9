"""Columns as features, and the few directions among them that carry information.

Arrays here hold one column or feature a row, as everywhere in the estimators.
"""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.copula import normal_scores
from infotheory.estimators.sample import Sample

#: A label's commonest levels get an indicator each. Rarer ones have too few rows to learn from.
_MOST_INDICATORS = 24
#: Levels lie this far apart, which is more than the whole range of normal scores.
LABEL_SPACING = 16.0
#: Where the piecewise linear function of a normal score may bend.
_KNOTS = (-1.0, 0.0, 1.0)
#: Directions with less than this share of the greatest variance are taken to be collinear.
_FLAT = 1e-6

Transform = Callable[["Scores"], Array]


class Scores(NamedTuple):
    """A variable's columns, on scales that do not depend on its units or its skew.

    A column of numbers holds its normal scores. A column of labels holds its levels, the
    commonest first, `LABEL_SPACING` apart.
    """

    values: Array
    #: Each column's number of levels, or 0 for numbers.
    levels: Array

    @classmethod
    def of(cls, sample: Sample, rows: int, n_jobs: int | None) -> "Scores":
        """The scores of the columns that are not constant."""
        numbers = [column for column in sample.numbers if column.min() != column.max()]
        columns = list(normal_scores(numbers, n_jobs)) if numbers else []
        levels = [0] * len(numbers)
        for codes in sample.labels:
            counts = np.bincount(codes)
            if np.count_nonzero(counts) > 1:
                places = (-counts).argsort(kind="stable").argsort()
                columns.append(LABEL_SPACING * places[codes])
                levels.append(int(np.count_nonzero(counts)))
        return cls(np.reshape(columns, (len(columns), rows)), np.array(levels, int))

    @property
    def width(self) -> int:
        return len(self.values)

    @property
    def rows(self) -> int:
        return int(self.values.shape[1])

    def take(self, rows: Array | slice) -> "Scores":
        return Scores(self.values[:, rows], self.levels)

    def select(self, columns: Array) -> "Scores":
        return Scores(self.values[columns], self.levels[columns])

    def beside(self, other: "Scores") -> "Scores":
        return Scores(np.vstack([self.values, other.values]), np.append(self.levels, other.levels))

    def linear(self) -> Array:
        """The numbers, and indicators of the labels' levels."""
        features = [self.values[self.levels == 0]]
        for column in np.flatnonzero(self.levels):
            indicated = np.arange(min(self.levels[column] - 1, _MOST_INDICATORS))
            features.append(self.values[column] == LABEL_SPACING * indicated[:, np.newaxis])
        return np.vstack(features)

    def additive(self) -> Array:
        """Features whose weighted sums are sums of one piecewise linear function a column."""
        numbers = self.values[self.levels == 0]
        return np.vstack([self.linear(), *(abs(numbers - knot) for knot in _KNOTS)])

    def radius(self) -> Array:
        """The numbers' root mean square, as one feature. It shows a scale that they share."""
        numbers = self.values[self.levels == 0]
        squares = (numbers**2).sum(axis=0, keepdims=True)
        return np.asarray(np.sqrt(squares / max(len(numbers), 1)))


@dataclasses.dataclass(frozen=True)
class Projection:
    """Weighted sums of a variable's features."""

    features: Transform
    center: Array
    weights: Array

    @classmethod
    def whitening(cls, features: Transform, values: Array) -> "Projection":
        """The sums that make these `values` of the features uncorrelated, with variance 1."""
        center = values.mean(axis=1, keepdims=True)
        deviations = values - center
        variances, directions = np.linalg.eigh(deviations @ deviations.T / values.shape[1])
        kept = variances > _FLAT * variances.max(initial=_FLAT)
        return cls(features, center, (directions[:, kept] / np.sqrt(variances[kept])).T)

    def __call__(self, scores: Scores) -> Array:
        return self.apply(self.features(scores))

    def apply(self, values: Array) -> Array:
        return np.asarray(self.weights @ (values - self.center))

    def first(self, count: int) -> "Projection":
        return dataclasses.replace(self, weights=self.weights[:count])


class Canonical(NamedTuple):
    """The most correlated pairs of directions in two sets of features (Hotelling, 1936)."""

    x: Projection
    y: Projection
    #: How many pairs are more correlated than chance would make them.
    rank: int

    @classmethod
    def fit(cls, x: Scores, y: Scores, of_x: Transform, of_y: Transform) -> "Canonical":
        x_values = of_x(x)
        y_values = of_y(y)
        first = Projection.whitening(of_x, x_values)
        second = Projection.whitening(of_y, y_values)
        cross = first.apply(x_values) @ second.apply(y_values).T / x.rows
        left, correlations, right = np.linalg.svd(cross, full_matrices=False)
        # The largest singular value of p × q noise is near √p + √q, and rarely 1.5 above it.
        chance = (np.sqrt(cross.shape).sum() + 1.5) / np.sqrt(x.rows)
        return cls(
            dataclasses.replace(first, weights=left.T @ first.weights),
            dataclasses.replace(second, weights=right @ second.weights),
            int(np.count_nonzero(correlations > chance)),
        )
