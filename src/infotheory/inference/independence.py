"""The test of independence between two discrete variables."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from infotheory._base.checks import check_choice, check_integer, generator, unit
from infotheory._base.pickling import Stored
from infotheory.counts import formulas
from infotheory.counts.sample_size import tabulate_sample
from infotheory.data.variables import SampleOptions, read_pair
from infotheory.inference.pvalues import RESAMPLES, automatic, resampling_pvalue
from infotheory.inference.shuffling import MOST_ROWS, Shuffler, Stratum, rounding, strata_of
from infotheory.inference.stratified import Strata


@dataclasses.dataclass(frozen=True)
class IndependenceTest(Stored):
    """The result of `independence_test`.

    Attributes
    ----------
    statistic
        The plug-in mutual information, in the unit of `base`.
    pvalue
        The chance of a statistic at least this large if the variables are independent.
    method
        What gave the p-value. It is never ``"auto"``.
    df
        (levels of x − 1) (levels of y − 1), summed over the strata, of the levels that occur there.
    """

    statistic: float
    pvalue: float
    method: str
    df: int


def independence_test(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    method: str = "auto",
    resamples: int = RESAMPLES,
    rng: Any = 0,
    base: float = 2,
    weights: Any = None,
    weight_kind: str | None = None,
    missing: str = "raise",
    categorical: bool = False,
    n_jobs: int | None = None,
) -> IndependenceTest:
    """Test whether I(X; Y), or I(X; Y | Z), is above what shuffling independent rows would give.

    The p-value is the chance that shuffling y, within each value of `given`, gives at least the
    observed plug-in information. For series, use `transfer_entropy_test`.

    Parameters
    ----------
    x, y, second
        Two columns of labels, as in ``independence_test(x, y)``; a table or a joint of counts and
        two names in it, as in ``independence_test(frame, "a", "b")``; or a crosstab or a joint of
        two variables alone. Several columns or a list of names act as one variable.
    given
        What to condition on: columns of labels, or names in the table.
    method
        ``"permutation"`` shuffles. ``"g"`` refers G = 2n·I, in nats, to χ² (Wilks, 1935), which
        fails on sparse tables. ``"auto"`` chooses from the margins and reports its choice:
        ``"g-williams"`` (G with Williams' correction, if dense), ``"exact"`` (2 × 2), ``"gamma"``
        (a fit to the shuffled distribution, if many cells vary), ``"permutation"``, or
        ``"bound"`` (a conservative tail beyond the reach of shuffling).
    resamples
        The number of shuffles. ``"auto"`` takes fewer where each is costly.
    rng
        A seed or a generator; None gives new shuffles on each call.
    base
        The base of the logarithm in the statistic: 2 for bits, ``math.e`` for nats.
    weights
        One weight a row, or the name of a column of them.
    weight_kind
        ``"frequency"`` if a weight says how often its row was seen. ``"sampling"`` for survey
        weights: the test then uses the effective number of rows.
    missing
        ``"raise"``, ``"drop"`` to leave out incomplete rows, or ``"category"`` to count a missing
        value as a label.
    categorical
        If True, the values are labels, however much they look like measurements.
    n_jobs
        Threads for counting; None uses every core.

    Returns
    -------
    IndependenceTest
        With `statistic`, `pvalue`, `method` and `df`.

    Raises
    ------
    ValueError
        If a column looks continuous or has missing values, or if the number of rows is unknown,
        as in a distribution of probabilities.

    References
    ----------
    Wilks (1935), "The likelihood test of independence in contingency tables".
    Williams (1976), "Improved likelihood ratio tests for complete contingency tables".

    Examples
    --------
    >>> result = independence_test([0, 0, 0, 0, 1, 1, 1, 1], list("aaaabbbb"))
    >>> result.statistic, round(result.pvalue, 4), result.method
    (1.0, 0.0286, 'exact')
    """
    check_choice("method", method, ["auto", "permutation", "g"])
    resamples = check_integer("resamples", resamples)
    if method == "g" and resamples != RESAMPLES:
        raise ValueError(
            "resamples does not apply to the G-test, which draws nothing; leave it out"
        )
    nats = unit(base)
    shuffler = Shuffler(generator(rng))
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    sample = tabulate_sample(read_pair(x, y, second, given, options), "independence_test")

    information = formulas.information(sample.table)
    statistic = sample.effective.total * information
    strata = Strata.of(sample.effective)
    if method == "auto":
        stop_early = len(strata.sizes) > 1
        found = automatic(statistic, strata, sample.effective, shuffler, resamples, stop_early)
        pvalue, method = float(found.values[0]), found.method
    elif not strata.df:  # no shuffle changes the table
        pvalue = 1.0
    elif method == "g":
        pvalue = _g_pvalue(statistic, strata.df)
    else:
        pvalue = _permutation_pvalue(statistic, strata_of(sample.effective), shuffler, resamples)
    return IndependenceTest(information / nats, pvalue, method, strata.df)


def _g_pvalue(statistic: float, df: int) -> float:
    from scipy.special import chdtrc

    return float(chdtrc(df, 2 * statistic))


def _permutation_pvalue(
    statistic: float, strata: Sequence[Stratum], shuffler: Shuffler, resamples: int
) -> float:
    largest = max(stratum.n for stratum in strata)
    if largest >= MOST_ROWS:
        raise ValueError(
            f'method="permutation" shuffles fewer than {MOST_ROWS:,} rows, and there are '
            f'{largest:,}; pass method="auto"'
        )
    null = shuffler.statistics(strata, 0, resamples)
    return resampling_pvalue(statistic - rounding(strata), null)
