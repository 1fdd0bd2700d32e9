"""The permutation test of any statistic, by shuffling rows that are alike in a condition."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.threads import thread_map
from infotheory.inference.conditioning import Condition
from infotheory.inference.pvalues import ENOUGH_EXCEEDANCES, resampling_pvalue

#: The shuffles that are drawn by default: the most that the statistic can afford.
_RESAMPLES = (199, 499, 999)
#: Numbers of draws after which shuffling may stop (Besag and Clifford, 1991).
_CHECKPOINTS = (99, 199, 499)
#: Numbers in the largest array of a batch of shuffles: 4 MB.
_BATCH = 2**19
#: Numbers that array arithmetic gets through in a few seconds.
_BUDGET = 10**8
#: Informations this close, in nats, are equal but for rounding.
_ROUNDING = 1e-12
#: Stands for the information of exact dependence, which has no rounding to allow for.
_INFINITE = 1e300


class Shuffled(NamedTuple):
    """A statistic, and its values once the rows are shuffled."""

    observed: float
    null: Array

    @property
    def pvalue(self) -> float:
        return resampling_pvalue(min(self.observed, _INFINITE) - _ROUNDING, self.null)


class Statistic(NamedTuple):
    observed: float
    #: From orders of the rows of one variable, one a row, to the statistic under each.
    evaluate: Callable[[Array], Array]
    #: How many orders to evaluate in one call.
    batch: int
    #: How many take a few seconds.
    affordable: int
    n_jobs: int | None = 1

    @classmethod
    def of_arrays(
        cls, observed: float, evaluate: Callable[[Array], Array], numbers: int
    ) -> "Statistic":
        """For one that works on all its orders at once, with this many `numbers` for each."""
        return cls(observed, evaluate, max(1, _BATCH // numbers), _BUDGET // numbers)


def permutation_test(
    statistic: Statistic, condition: Condition, resamples: int | None, rng: "np.random.Generator"
) -> Shuffled:
    """Without `resamples`, it stops once the p-value is plainly large."""
    observed = statistic.observed
    if resamples is None:
        affordable = [count for count in _RESAMPLES if count <= statistic.affordable]
        most = max(affordable, default=_RESAMPLES[0])
        stops = [*(stop for stop in _CHECKPOINTS if stop < most), most]
    else:
        check_fits(8 * resamples, f"{resamples:,} shuffles", "lower resamples")
        stops = [resamples]
    seed = int(rng.integers(2**63))

    def draw(numbers: range) -> Array:
        # Each batch has its own stream, so the threads leave no trace.
        stream = np.random.default_rng([seed, numbers.start])
        return statistic.evaluate(condition.shuffles(len(numbers), stream))

    null = np.empty(0)
    for stop in stops:
        starts = range(len(null), stop, statistic.batch)
        batches = [range(start, min(start + statistic.batch, stop)) for start in starts]
        null = np.concatenate([null, *thread_map(draw, batches, statistic.n_jobs, "Shuffling")])
        if np.count_nonzero(null >= observed) >= ENOUGH_EXCEEDANCES:
            break
    return Shuffled(observed, null)
