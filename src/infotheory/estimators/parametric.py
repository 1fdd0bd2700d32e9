"""The "gaussian" and "copula" estimators. Their arithmetic is in `gaussian` and `mixture`."""

import dataclasses
from typing import ClassVar

from infotheory._base.arrays import Array
from infotheory.data.plan import FEW_VALUES, class_candidates
from infotheory.data.variables import Variables
from infotheory.estimators import mixture
from infotheory.estimators.copula import scored_samples
from infotheory.estimators.estimator import Estimate, Estimator, Formula
from infotheory.estimators.reading import Reading, read_amounts
from infotheory.estimators.sample import Sample, joined

#: Integers are taken for classes only if each has this many rows more than it has columns to fit.
_SPARE_ROWS = 3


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
        return scored_samples(reading.samples(), reading.variables.options.n_jobs)
