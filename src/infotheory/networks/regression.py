"""Tests of conditional independence between columns of numbers, by least squares.

With normal errors, I(x; y | z) is −½ ln of the share of y's residual variance that x leaves. That
share has a beta distribution under independence, so tiny p-values need no resampling.
"""

from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory.estimators.copula import normal_scores
from infotheory.estimators.gaussian import Gaussian
from infotheory.networks.significance import SEED, Evidence, surprise

#: The functions of a column that an additive model may combine.
CURVES = 6
#: A direction with less than this share of a feature's variance is only rounding error.
_NEGLIGIBLE = 1e-9


class Strata:
    """Groups of rows that each have a mean of their own. With no `codes`, all rows are one."""

    def __init__(self, rows: int, codes: Array | None = None) -> None:
        self._codes = None if codes is None else np.unique(codes, return_inverse=True)[1]
        self._sizes = np.array([rows]) if self._codes is None else np.bincount(self._codes)
        #: The degrees of freedom that the means leave.
        self.freedom = rows - len(self._sizes)

    def center(self, columns: Array) -> Array:
        """Subtract the means from each row of `columns`, in place."""
        if self._codes is None:
            columns -= columns.mean(axis=1, keepdims=True)
            return columns
        for column in columns:
            column -= (np.bincount(self._codes, column) / self._sizes)[self._codes]
        return columns


class LinearTests:
    """Tests of partial correlation. `columns` has a row for each column."""

    def __init__(self, columns: Array, strata: Strata) -> None:
        self._model = Gaussian(strata.center(columns))
        self._freedom = strata.freedom
        #: Every column's information for a target and a condition. All cost little more than one.
        self._known: dict[tuple[int, frozenset[int]], Array] = {}

    def surprises(self, target: int, given: Sequence[int], columns: Array) -> Array:
        if self._freedom <= len(given) + 1:
            return np.zeros(len(columns))
        question = (target, frozenset(given))
        if question not in self._known:
            every = range(len(self._model.correlation))
            [self._known[question]] = self._model.pairwise_information([target], every, given)
        return np.asarray(self._known[question][columns])

    def test(self, target: int, given: Sequence[int], column: int, level: float) -> Evidence:
        information = self.surprises(target, given, np.array([column]))
        return _best_of(information, np.ones(1), self._freedom - len(given))


class AdditiveTests:
    """Tests in which each column may move the target's mean, or its spread, along any smooth curve.

    `features` has `CURVES` rows for each column: a number and then its curves, or the indicators
    of labels. A column is tested in several ways, and its p-value pays for the choice.
    """

    def __init__(self, features: Array, are_labels: Array, strata: Strata) -> None:
        flat = strata.center(features.reshape(-1, features.shape[-1]))
        norms = np.linalg.norm(flat, axis=1, keepdims=True)
        flat /= np.where(norms > _NEGLIGIBLE, norms, np.inf)
        self._features = flat.reshape(features.shape)
        self._products = (flat @ flat.T).reshape(len(features), CURVES, len(features), CURVES)
        self._are_labels = are_labels
        self._strata = strata
        self._rows = flat.shape[1]
        rng = np.random.default_rng(SEED)
        self._jitter = _NEGLIGIBLE * rng.random((2, self._rows))

    def surprises(self, target: int, given: Sequence[int], columns: Array) -> Array:
        information, df, freedom = self._information(target, given, columns)
        g = 2 * np.maximum(freedom - df / 2, 0) * information
        return np.asarray(surprise(g, np.maximum(df, 1)).max(axis=1))

    def test(self, target: int, given: Sequence[int], column: int, level: float) -> Evidence:
        information, df, freedom = self._information(target, given, np.array([column]))
        return _best_of(information.ravel(), df.ravel(), freedom)

    def _information(
        self, target: int, given: Sequence[int], columns: Array
    ) -> tuple[Array, Array, int]:
        """Each column's information and terms in each test, and the freedom that `given` leaves."""
        given = list(given)
        width = len(given) * CURVES
        of_given = self._products[given].reshape(width, len(self._features), CURVES)
        whitening = _inverse_roots(of_given[:, given].reshape(width, width))
        basis = whitening.T @ self._features[given].reshape(width, self._rows)
        freedom = self._strata.freedom - np.count_nonzero(whitening.any(axis=0))

        # The products of each column's features with each other, once `given` is regressed out.
        explained = whitening.T @ of_given[:, columns].swapaxes(0, 1)
        own = self._products[columns, :, columns] - explained.swapaxes(1, 2) @ explained
        residuals = self._residuals(target, basis)
        if len(columns) == 1:
            overlaps = self._features[columns] @ residuals.T
        else:  # picking many columns would copy them
            overlaps = self._features.reshape(-1, self._rows) @ residuals.T
            overlaps = overlaps.reshape(len(self._features), CURVES, -1)[columns]

        roots = _inverse_roots(own)
        shares = ((roots.swapaxes(1, 2) @ overlaps) ** 2).sum(axis=1)
        df = np.count_nonzero(roots.any(axis=1), axis=1)[:, None].repeat(len(residuals), axis=1)
        # A straight line has far more power than a curve where the link is straight.
        line = (_inverse_roots(own[:, :1, :1]) * overlaps[:, :1, :1])[:, 0] ** 2
        shares = np.column_stack([line, shares])
        df = np.column_stack([np.ones(len(columns)), df])
        return -np.log(np.maximum(1 - shares, _NEGLIGIBLE)) / 2, df, int(freedom)

    def _residuals(self, target: int, basis: Array) -> Array:
        """What the `basis` leaves of each label's indicator, or of a number and of its spread."""
        if self._are_labels[target]:
            features = self._features[target]
            return _regress_out(features[: max(1, features.any(axis=1).sum())], basis)
        # As normal scores, residuals meet the F test's assumption whatever their tails. Tied ones
        # would not, so a trace of noise parts them.
        [residual] = _regress_out(self._features[target, :1], basis)
        if not residual.any():
            return np.zeros((1, len(residual)))
        scores = normal_scores(np.array([residual, abs(residual)]) + self._jitter)
        return _regress_out(self._strata.center(scores), basis)


def curves(scores: Array) -> Array:
    """The features of a number that follow its values and its normal `scores`.

    They are the square of the scores, and cosines of the rank from one whole wave up.
    """
    from scipy.special import ndtr

    half_waves = np.arange(2, CURVES - 1)[:, None]
    return np.vstack([scores**2, np.cos(np.pi * half_waves * ndtr(scores))])


def indicators(codes: Array) -> Array:
    """Whether each row has each of the commonest labels but the first, and zeros for the rest."""
    commonest = np.argsort(-np.bincount(codes, minlength=CURVES + 1), kind="stable")
    return np.asarray(codes == commonest[1 : CURVES + 1, None], np.float64)


def _inverse_roots(products: Array) -> Array:
    """W with Wᵀ P W = I for each matrix P, but with a zero column for each direction P lacks."""
    variances, directions = np.linalg.eigh(products)
    spreads = np.sqrt(np.where(variances > _NEGLIGIBLE, variances, np.inf))
    return np.asarray(directions / spreads[..., None, :])


def _regress_out(responses: Array, basis: Array) -> Array:
    """Residuals on an orthonormal basis, scaled to length 1, or 0 where nothing is left."""
    residuals = responses - (responses @ basis.T) @ basis
    squares = (residuals**2).sum(axis=1, keepdims=True)
    return np.asarray(residuals / np.sqrt(np.where(squares > _NEGLIGIBLE, squares, np.inf)))


def _best_of(information: Array, df: Array, freedom: int) -> Evidence:
    """The most information among some F tests, and their least p-value times their number."""
    from scipy.special import betainc, digamma

    tests = len(df)
    is_testable = (df > 0) & (df < freedom)
    if not is_testable.any():
        return Evidence(0.0, 1.0)
    information = information[is_testable]
    df = df[is_testable]
    pvalues = betainc((freedom - df) / 2, df / 2, np.exp(-2 * information).clip(max=1))
    bias = (digamma(freedom / 2) - digamma((freedom - df) / 2)) / 2
    return Evidence(float((information - bias).max()), min(tests * float(pvalues.min()), 1.0))
