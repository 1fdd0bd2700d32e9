"""The result of a test against surrogate series."""

import dataclasses


@dataclasses.dataclass(frozen=True)
class SurrogateTest:
    """The result of `transfer_entropy_test`."""

    #: The transfer entropy, in the unit of `base`.
    statistic: float
    pvalue: float
    #: The surrogates' mean: what the estimator reports where nothing is transferred.
    chance: float
    #: The number of surrogates. The p-value is at least 1 / (resamples + 1).
    resamples: int
