"""Numbers beside labels, as one normal distribution for each class of the labels. In nats."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import plural
from infotheory.estimators.entropy_sums import unconditional
from infotheory.estimators.estimator import NoEstimateError, Terms
from infotheory.estimators.gaussian import CollinearError, Gaussian
from infotheory.estimators.sample import NOTHING, Sample, class_rows


def gaussian_entropy(x: Sample, given: Sample = NOTHING, *, corrected: bool = False) -> float:
    """h(x | given), to which labels of `x` add their own entropy."""
    mixture = _Mixture([x, given], corrected)
    own, z = mixture.parts
    z = mixture.basis(z)
    return mixture.entropy(z, own) - mixture.entropy(z)


def local_entropy(x: Sample, given: Sample = NOTHING) -> Array:
    """Each row's term of `gaussian_entropy`."""
    mixture = _Mixture([x, given], corrected=False)
    own, z = mixture.parts
    z = mixture.basis(z)
    return mixture.local_entropy(z, own) - mixture.local_entropy(z)


def gaussian_information(
    x: Sample, y: Sample, given: Sample = NOTHING, *, corrected: bool = False
) -> float:
    """I(x; y | given). For numbers against labels, that is h(x) − Σ p(y) h(x | y)."""
    information = _Mixture([x, y, given], corrected).information()
    # Rounding, or the classes' n − 1, can take the plain estimate just below 0.
    return information if corrected else max(information, 0.0)


def local_information(
    x: Sample, y: Sample, given: Sample = NOTHING, *, corrected: bool = False
) -> Array:
    """Each row's term of `gaussian_information`."""
    information = gaussian_information(x, y, given, corrected=corrected)
    mixture = _Mixture([x, y, given], corrected)
    if math.isinf(information):
        return np.full(mixture.rows, information)
    first, second, z = mixture.independent_parts()
    terms = (
        mixture.local_entropy(z, first)
        + mixture.local_entropy(z, second)
        - mixture.local_entropy(z, first, second)
        - mixture.local_entropy(z)
    )
    # Where the estimate was brought into its range, every row shares in that.
    return np.asarray(terms - terms.mean() + information)


def entropy_sum(
    samples: Sequence[Sample], given: Sample, terms: Terms, *, corrected: bool
) -> float:
    """A signed sum of the joint entropies of `samples`, each conditional on `given`."""
    mixture = _Mixture([*samples, given], corrected)
    parts = mixture.independent_parts()
    return math.fsum(
        factor * mixture.entropy(*(parts[i] for i in sorted(subset)))
        for factor, subset in unconditional(terms, frozenset({len(samples)}))
        if factor
    )


class _Part(NamedTuple):
    """One variable of a mixture: the positions of its numbers, and its labels."""

    columns: list[int]
    labels: Sequence[Array]


def _together(parts: Sequence[_Part]) -> _Part:
    return _Part(
        [column for part in parts for column in part.columns],
        [labels for part in parts for labels in part.labels],
    )


class _Mixture:
    """Several variables, of which the last is the condition."""

    def __init__(self, variables: Sequence[Sample], corrected: bool) -> None:
        self.rows = len(variables[0].columns[0])
        self.parts: list[_Part] = []
        self._corrected = corrected
        self._numbers: list[Array] = []
        for variable in variables:
            start = len(self._numbers)
            self._numbers.extend(variable.numbers)
            self.parts.append(_Part(list(range(start, len(self._numbers))), variable.labels))
        self._pooled = Gaussian(self._numbers, corrected=corrected) if self._numbers else None

    def basis(self, part: _Part, given: Sequence[int] = ()) -> _Part:
        if self._pooled is None:
            return part
        return part._replace(columns=self._pooled.basis(part.columns, given))

    def independent_parts(self) -> list[_Part]:
        """The parts, without the columns that repeat others of their own or of the condition."""
        *variables, z = self.parts
        z = self.basis(z)
        return [*(self.basis(part, z.columns) for part in variables), z]

    def information(self) -> float:
        """Of the first two variables, given the third."""
        if self._pooled is not None:
            pooled = self._pooled.information(*(part.columns for part in self.parts))
            if not _together(self.parts).labels or math.isinf(pooled):
                return pooled
        x, y, z = self.independent_parts()
        information = (
            self.entropy(z, x) + self.entropy(z, y) - self.entropy(z, x, y) - self.entropy(z)
        )
        # One normal overstates the entropy of classes that lie far apart, but labels cannot tell
        # more than their own entropy.
        z_labels = _Part([], z.labels)
        for side in x, y:
            if not side.columns:
                most = self.entropy(z_labels, side) - self.entropy(z_labels)
                information = min(information, most)
        return information

    def entropy(self, *parts: _Part) -> float:
        """H(labels) + Σ p(class) h(columns | class)."""
        columns, labels = _together(parts)
        if not labels:
            return 0.0 if self._pooled is None else self._pooled.entropy(columns)
        classes = class_rows(labels)
        shares = np.array([len(rows) for rows in classes]) / self.rows
        entropy = -shares @ np.log(shares)
        if self._corrected:
            entropy += (len(classes) - 1) / (2 * self.rows)  # Miller and Madow
        if columns:
            entropy += shares @ [self._class_entropy(columns, rows) for rows in classes]
        return float(entropy)

    def local_entropy(self, *parts: _Part) -> Array:
        """Minus the log density at each row, shifted so that the mean is `entropy`."""
        entropy = self.entropy(*parts)
        columns, labels = _together(parts)
        terms = np.zeros(self.rows)
        for rows in class_rows(labels) if labels else [np.arange(self.rows)]:
            terms[rows] = -math.log(len(rows) / self.rows)
            if columns:
                values = np.array([self._numbers[i][rows] for i in columns])
                terms[rows] += Gaussian(values).surprisals(values)
        return np.asarray(terms - terms.mean() + entropy)

    def _class_entropy(self, columns: list[int], rows: Array) -> float:
        if len(rows) <= len(columns):
            raise NoEstimateError(
                f"a class has {plural(len(rows), 'row')}, and a normal distribution of "
                f"{plural(len(columns), 'column')} needs at least {len(columns) + 1}; merge or "
                'drop the rare classes, or pass estimator="auto"'
            )
        model = Gaussian([self._numbers[i][rows] for i in columns], corrected=self._corrected)
        try:
            return model.entropy(range(len(columns)))
        except CollinearError:
            raise CollinearError(
                "within one class, a column is constant or a linear function of the others, so no "
                'normal distribution fits it; leave out that column, or pass estimator="auto"'
            ) from None
