"""Entropy and information of a normal distribution fitted to the columns, in nats.

Every quantity is a sum of log-determinants of one covariance matrix, since
h(X) = ½ ln det(2πe Σ).
"""

import math
from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory.estimators.estimator import NoEstimateError

#: A column that others predict to within this share of its variance is collinear with them. The
#: correlations themselves carry rounding errors of up to about 1e-14.
_COLLINEAR = 1e-12
_STANDARD_NORMAL_ENTROPY = math.log(2 * math.pi * math.e) / 2


class CollinearError(NoEstimateError):
    """Some columns lie on a plane, so their differential entropy is minus infinity."""


class Gaussian:
    """A normal distribution fitted to columns of numbers, which its methods name by position.

    With `corrected`, each log-determinant loses the bias that it has in a normal sample of this
    size (Goodman, 1963; Ince and others, 2017). An information can then be a little below 0.
    """

    def __init__(self, columns: Sequence[Array] | Array, *, corrected: bool = False) -> None:
        deviations = np.array(columns, dtype=np.float64, order="C")
        self.rows = deviations.shape[1]
        self.corrected = corrected

        # Dividing by a power of two is exact, and keeps the squares from overflowing.
        lows = deviations.min(axis=1)
        highs = deviations.max(axis=1)
        _, exponents = np.frexp(np.maximum(-lows, highs))
        magnitudes = np.ldexp(1.0, exponents - 1)
        deviations /= magnitudes[:, np.newaxis]
        deviations -= deviations.mean(axis=1, keepdims=True)
        constant = lows == highs
        deviations[constant] = 0  # their mean may be off by a rounding error

        covariance = deviations @ deviations.T / max(self.rows - 1, 1)
        spreads = np.where(constant, 1, np.sqrt(covariance.diagonal()))
        #: A constant column has 0 on the diagonal, which makes it collinear with anything.
        self.correlation: Array = covariance / np.outer(spreads, spreads)
        self._log_spreads = np.log(spreads) + np.log(magnitudes)

    def entropy(self, columns: Sequence[int], given: Sequence[int] = ()) -> float:
        """h(columns | given). Raises `CollinearError` where that is minus infinity."""
        self._check_rows(len(columns) + len(given))
        given = self.basis(given)
        both = np.array([[*given, *columns]], dtype=np.intp)
        return float(self.entropies(both)[0] - self.entropies(both[:, : len(given)])[0])

    def entropies(self, subsets: Array) -> Array:
        """The joint entropy of the columns in each row of `subsets`, all in one call."""
        size = subsets.shape[1]
        self._check_rows(size)
        variances = _residual_variances(
            self.correlation[subsets[:, :, np.newaxis], subsets[:, np.newaxis, :]]
        )
        if variances is None:
            raise CollinearError(
                "a column is constant, or a linear function of the others, so their entropy is "
                "minus infinity; leave that column out"
            )
        log_volumes = (np.log(variances) / 2 + self._log_spreads[subsets]).sum(axis=1)
        return np.asarray(log_volumes + size * _STANDARD_NORMAL_ENTROPY - self._bias(size))

    def surprisals(self, columns: Array) -> Array:
        """Minus the log density at each of the rows that were fitted, to within 1 / rows."""
        scaled = columns / np.exp(self._log_spreads)[:, np.newaxis]
        scaled -= scaled.mean(axis=1, keepdims=True)
        whitened = np.linalg.solve(np.linalg.cholesky(self.correlation), scaled)
        squares = (whitened**2).sum(axis=0)
        return np.asarray(self.entropy(range(len(columns))) + (squares - squares.mean()) / 2)

    def information(self, x: Sequence[int], y: Sequence[int], given: Sequence[int] = ()) -> float:
        """I(x; y | given) = h(x, z) + h(y, z) − h(x, y, z) − h(z).

        A column that repeats others of its variable, or of `given`, adds nothing. If x and y
        share a direction exactly, the information is infinite.
        """
        self._check_rows(len(x) + len(y) + len(given))
        z = self.basis(given)
        x = self.basis(x, z)
        y = self.basis(y, z)
        if len(self.basis(y, z + x)) < len(y):
            return math.inf
        return self.entropy(y, z) - self.entropy(y, z + x)

    def pairwise_information(
        self, xs: Sequence[int], ys: Sequence[int], given: Sequence[int] = ()
    ) -> Array:
        """The matrix of I(x; y | given) = −½ ln(1 − r²), where r is a partial correlation.

        It has a row for each single column of `xs`, and a column for each of `ys`.
        """
        self._check_rows(len(given) + 2)
        z = self.basis(given)
        # The coordinates of every column on an orthonormal basis of the condition.
        root = np.linalg.cholesky(self.correlation[np.ix_(z, z)])
        explained = np.linalg.solve(root, self.correlation[z])
        variances = self.correlation.diagonal() - (explained**2).sum(axis=0)
        covariances = self.correlation[np.ix_(xs, ys)] - explained[:, xs].T @ explained[:, ys]

        varies = variances > _COLLINEAR
        variances = np.where(varies, variances, 1)
        x_variances = variances[list(xs), np.newaxis]
        y_variances = variances[np.newaxis, list(ys)]
        unexplained = 1 - covariances**2 / (x_variances * y_variances)
        finite = unexplained * np.minimum(x_variances, y_variances) > _COLLINEAR
        information = np.where(finite, -np.log(np.where(finite, unexplained, 1)) / 2, np.inf)

        size = len(z)
        information -= 2 * self._bias(size + 1) - self._bias(size + 2) - self._bias(size)
        return np.where(varies[list(xs), np.newaxis] & varies[list(ys)], information, 0.0)

    def basis(self, columns: Sequence[int], given: Sequence[int] = ()) -> list[int]:
        """The columns that are no linear function of `given` and of the columns before them."""
        ordered = [*given, *columns]
        residual = self.correlation[np.ix_(ordered, ordered)]
        if _residual_variances(residual) is not None:
            return list(columns)
        kept = []
        for i, column in enumerate(ordered):
            if residual[i, i] > _COLLINEAR:
                residual = residual - np.outer(residual[i], residual[i]) / residual[i, i]
                if i >= len(given):
                    kept.append(column)
        return kept

    def _bias(self, size: int) -> float:
        """The mean error of the entropy of `size` columns, from the Wishart distribution."""
        if not self.corrected:
            return 0.0
        from scipy.special import digamma

        degrees = self.rows - np.arange(1, size + 1)
        return float((digamma(degrees / 2) - math.log((self.rows - 1) / 2)).sum() / 2)

    def _check_rows(self, size: int) -> None:
        if self.rows <= size:
            raise NoEstimateError(
                f"a normal distribution of {plural(size, 'column')} needs at least {size + 1} "
                f"rows, not {self.rows}; pass more rows or fewer columns"
            )


def _residual_variances(correlations: Array) -> Array | None:
    """Each column's variance given those before it, or None if some column has none left."""
    try:
        variances = np.linalg.cholesky(correlations).diagonal(axis1=-2, axis2=-1) ** 2
    except np.linalg.LinAlgError:
        return None
    return variances if (variances > _COLLINEAR).all() else None
