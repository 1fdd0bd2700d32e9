"""The "gaussian" and "copula" estimators. Their arithmetic is in `gaussian` and `mixture`."""

import dataclasses
from typing import ClassVar

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.plan import FEW_VALUES, class_candidates
from infotheory.data.variables import Variables
from infotheory.estimators import mixture
from infotheory.estimators.copula import scored_samples
from infotheory.estimators.estimator import Estimate, Estimator, Formula, NoEstimateError
from infotheory.estimators.reading import Reading, read_amounts
from infotheory.estimators.sample import Sample, joined

#: Integers are taken for classes only if each has this many rows more than it has columns to fit.
_SPARE_ROWS = 3
#: About this many evenly spaced rows show whether most of a column is one value.
_PROBED_ROWS = 500


@dataclasses.dataclass(frozen=True)
class _Normal(Estimator):
    """The information of a normal distribution, or of one for each class of the labels."""

    is_discrete: ClassVar[bool] = False
    method: ClassVar[str]
    is_corrected: ClassVar[bool]

    def mutual_information(self, variables: Variables) -> float:
        return self.explained_information(variables).value

    def explained_information(self, variables: Variables) -> Estimate:
        reading = self._read(variables)
        value = mixture.gaussian_information(*self._samples(reading), corrected=self.is_corrected)
        return Estimate(value, self.method, reading.rows, reading.guesses)

    def local_mutual_information(self, variables: Variables) -> Array:
        reading = self._read(variables)
        terms = mixture.local_information(*self._samples(reading), corrected=self.is_corrected)
        return reading.by_row(terms)

    def entropy_sum(self, variables: Variables, formula: Formula) -> float:
        *samples, given = self._samples(self._read(variables))
        terms = formula(len(samples))
        return mixture.entropy_sum(samples, given, terms, corrected=self.is_corrected)

    def _samples(self, reading: Reading) -> list[Sample]:
        return reading.samples()

    def _read(self, variables: Variables) -> Reading:
        """Integers beside floats are labels, if a normal can be fitted to each of their classes."""
        reading = read_amounts(variables, self.name)
        candidates = [
            title
            for title in class_candidates(reading.amounts)
            if len(reading.class_sizes([title])) <= FEW_VALUES
        ]
        if not candidates:
            return reading
        smallest = reading.class_sizes([*candidates, *reading.labels]).min()
        numbers = len(reading.amounts) - len(candidates)
        return reading.with_classes(candidates) if smallest >= numbers + _SPARE_ROWS else reading


@dataclasses.dataclass(frozen=True)
class GaussianEstimator(_Normal):
    """From the sample covariance."""

    method: ClassVar[str] = "a normal distribution"
    is_corrected: ClassVar[bool] = False

    def entropy(self, variables: Variables) -> float:
        *samples, given = read_amounts(variables, self.name).samples()
        return mixture.gaussian_entropy(joined(samples), given)

    def local_entropy(self, variables: Variables) -> Array:
        reading = read_amounts(variables, self.name)
        *samples, given = reading.samples()
        return reading.by_row(mixture.local_entropy(joined(samples), given))


@dataclasses.dataclass(frozen=True)
class CopulaEstimator(_Normal):
    """From the covariance of normal scores, less its bias. Ranks have no entropy to offer."""

    method: ClassVar[str] = "Gaussian copula"
    is_corrected: ClassVar[bool] = True

    def _samples(self, reading: Reading) -> list[Sample]:
        _check_no_spike(reading)
        return scored_samples(reading.samples(), reading.variables.options.n_jobs)


def _check_no_spike(reading: Reading) -> None:
    """Refuse a measurement that is mostly one value, as gains or claims are, against labels.

    Its spread in a class then only says how often it leaves that value, and a normal distribution
    for each class takes that for far more information than there is.
    """
    titles = reading.titles(axis for group in reading.variables.groups for axis in group)
    if not any(title in reading.labels for title in titles):
        return
    probed = slice(None, None, max(1, len(reading.used) // _PROBED_ROWS))
    for title in titles:
        if title not in reading.amounts:
            continue
        values = reading.amounts[title].values
        _, counts = np.unique(values[probed][reading.used[probed]], return_counts=True)
        if 2 * counts.max(initial=0) <= counts.sum():
            continue
        levels, counts = np.unique(values[reading.used], return_counts=True)
        if len(levels) > FEW_VALUES and 2 * counts.max() > reading.rows:
            raise NoEstimateError(
                f"{title} has one value in {counts.max():,} of {reading.rows:,} rows, so its "
                'scores are far from normal within a class; pass estimator="auto"'
            )
