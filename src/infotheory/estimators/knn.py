"""The nearest-neighbor estimator. Its arithmetic is in `neighbors`."""

import dataclasses
import functools
from typing import ClassVar

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_integer
from infotheory.data.variables import Variables
from infotheory.estimators import neighbors
from infotheory.estimators.estimator import Estimator
from infotheory.estimators.points import read_points

MOST_NEIGHBORS = 10_000


@dataclasses.dataclass(frozen=True)
class NearestNeighbors(Estimator):
    """From the distance of each sample to its `k`-th nearest neighbor."""

    k: int = 3
    is_discrete: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if check_integer("k", self.k) > MOST_NEIGHBORS:
            raise ValueError(
                f"k is {self.k:,} and the limit is {MOST_NEIGHBORS:,}; 3 to 10 is usual"
            )

    def entropy(self, variables: Variables) -> float:
        return _mean(self.local_entropy(variables))

    def mutual_information(self, variables: Variables) -> float:
        return _mean(self.local_mutual_information(variables))

    def local_entropy(self, variables: Variables) -> Array:
        cloud = read_points(variables, self.name, self.k, find_labels=False)
        joint = functools.reduce(neighbors.Points.beside, [*cloud.variables, cloud.given])
        search = (cloud.rows, self.k, variables.options.n_jobs)
        terms = neighbors.local_entropy(joint, *search)
        return cloud.by_row(terms - neighbors.local_entropy(cloud.given, *search))

    def local_mutual_information(self, variables: Variables) -> Array:
        cloud = read_points(variables, self.name, self.k, find_labels=True)
        x, y = cloud.variables
        n_jobs = variables.options.n_jobs
        return cloud.by_row(
            neighbors.local_information(x, y, cloud.given, cloud.rows, self.k, n_jobs)
        )


def _mean(terms: Array) -> float:
    # Sorted, so that the order of the rows leaves no trace in the last bits.
    return float(np.sort(terms[~np.isnan(terms)]).mean()) + 0.0
