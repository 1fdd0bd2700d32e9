"""The "knn" estimator. Its arithmetic is in `neighbors`."""

import dataclasses
import functools
from typing import ClassVar

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer, plural
from infotheory.counts.counting import join
from infotheory.data.encoding import Coded
from infotheory.data.plan import are_classes, class_candidates
from infotheory.data.variables import Variables
from infotheory.estimators import neighbors
from infotheory.estimators.chain_rule import by_chain_rule
from infotheory.estimators.estimator import Estimate, Formula, NoEstimateError
from infotheory.estimators.neighbors import Points
from infotheory.estimators.reading import Reading, read_amounts
from infotheory.estimators.theiler import Windowed

MOST_NEIGHBORS = 10_000
#: The atoms of a column that are named. The rest are only counted.
_NAMED_ATOMS = 5


@dataclasses.dataclass(frozen=True)
class NearestNeighbors(Windowed):
    """From the distance of each sample to its `k`-th nearest neighbor."""

    k: int = 3
    is_discrete: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if check_integer("k", self.k) > MOST_NEIGHBORS:
            raise ValueError(
                f"k is {self.k:,} and the limit is {MOST_NEIGHBORS:,}; 3 to 10 is usual"
            )

    def entropy(self, variables: Variables) -> float:
        return _mean(self.local_entropy(variables))

    def mutual_information(self, variables: Variables) -> float:
        return self.explained_information(variables).value

    def explained_information(self, variables: Variables) -> Estimate:
        reading = self._read(variables, find_labels=True)
        method = f"KSG with {plural(self.k, 'neighbor')}"
        return Estimate(_mean(self._terms(reading)), method, reading.rows, reading.guesses)

    def entropy_sum(self, variables: Variables, formula: Formula) -> float:
        return by_chain_rule(self, variables, formula)

    def local_entropy(self, variables: Variables) -> Array:
        reading = self._read(variables, find_labels=False)
        *points, given = self._points(reading)
        joint = functools.reduce(Points.beside, [*points, given])
        search = (reading.rows, self.k, variables.options.n_jobs)
        terms = neighbors.local_entropy(joint, *search)
        return reading.by_row(terms - neighbors.local_entropy(given, *search))

    def local_mutual_information(self, variables: Variables) -> Array:
        reading = self._read(variables, find_labels=True)
        return reading.by_row(self._terms(reading))

    def _terms(self, reading: Reading) -> Array:
        x, y, given = self._points(reading)
        n_jobs = reading.variables.options.n_jobs
        return neighbors.local_information(x, y, given, reading.rows, self.k, n_jobs)

    def _points(self, reading: Reading) -> list[Points]:
        return [Points.of(sample, self.window(reading.used)) for sample in reading.samples()]

    def _read(self, variables: Variables, find_labels: bool) -> Reading:
        """With `find_labels`, class codes and values that repeat often become labels."""
        reading = read_amounts(variables, self.name)
        if reading.rows <= self.k:
            raise NoEstimateError(
                f"there are {plural(reading.rows, 'sample')}, and k={self.k} needs at least "
                f"{self.k + 1}; pass more rows or a smaller k"
            )
        if find_labels:
            candidates = class_candidates(reading.amounts)
            if candidates and are_classes(len(reading.class_sizes(candidates)), reading.rows):
                reading = reading.with_classes(candidates)
            reading = _with_atoms(reading)
        return _with_neighbors(reading) if reading.labels else reading


def _with_atoms(reading: Reading) -> Reading:
    """The reading in which each value that repeats far more than those around it is a label."""
    labels = dict(reading.labels)
    guesses = dict(reading.guesses)
    for title, column in reading.amounts.items():
        found = neighbors.atoms(column.values[reading.used])
        if not len(found):
            continue
        nearest = np.searchsorted(found[:-1], column.values)
        codes = np.where(found[nearest] == column.values, nearest + 1, 0)
        labels[title] = Coded(codes, 0, len(found) + 1)
        named = ", ".join(map(str, found[:_NAMED_ATOMS]))
        if len(found) > _NAMED_ATOMS:
            named += f" and {len(found) - _NAMED_ATOMS:,} more"
        guesses[title] = f"the often repeated {named}"
    return reading._replace(labels=labels, guesses=guesses)


def _with_neighbors(reading: Reading) -> Reading:
    """Only the rows that share their labels with another, since the rest have no neighbor."""
    classes = join(list(reading.labels.values())).values
    used = reading.used & (np.bincount(classes, reading.used)[classes] > 1)
    if not used.any():
        raise NoEstimateError(
            f"every class of {' and '.join(reading.labels)} has one sample, so none has a "
            "neighbor; if these are amounts and not labels, pass them as floats"
        )
    return reading._replace(used=used)


def _mean(terms: Array) -> float:
    # Sorted, so that the order of the rows leaves no trace in the last bits.
    return float(np.sort(terms[~np.isnan(terms)]).mean()) + 0.0
