"""The result of a test against surrogate series."""

import dataclasses

from infotheory._base.pickling import Stored


@dataclasses.dataclass(frozen=True)
class SurrogateTest(Stored):
    """The result of `transfer_entropy_test`.

    Attributes
    ----------
    statistic
        The transfer entropy, in the unit of `base`.
    pvalue
        The chance of a statistic at least this large if the source is independent of the rest.
    chance
        The surrogates' mean: what the estimator reports where nothing is transferred.
    resamples
        The number of surrogates. The p-value is at least 1 / (resamples + 1).
    """

    statistic: float
    pvalue: float
    chance: float
    resamples: int
