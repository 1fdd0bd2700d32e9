"""The test of independence between two variables."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, generator, unit
from infotheory._base.pickling import Stored
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.sample_size import tabulate_sample
from infotheory.data.variables import SampleOptions, Variables, read_pair
from infotheory.estimators.chance import expected_information
from infotheory.estimators.registry import get_estimator
from infotheory.inference.continuous import read_samples, shuffled_information
from infotheory.inference.null_distributions import ChiSquared, without_dispersion
from infotheory.inference.pvalues import RESAMPLES, PValues, automatic, resampling_pvalue
from infotheory.inference.shuffling import MOST_ROWS, Shuffler, Stratum, rounding, strata_of
from infotheory.inference.stratified import Strata
from infotheory.inference.weighted import shuffled_with_weights

#: Shuffling allows for the plug-in value's bias, so the corrections have nothing to add.
_ESTIMATORS = ("plugin", "auto", "gaussian", "copula", "knn")
#: Below this χ² tail, the effective sample gives a sharper p-value than a thousand shuffles could.
_BEYOND_SHUFFLES = 1e-8


@dataclasses.dataclass(frozen=True)
class IndependenceTest(Stored):
    """The result of `independence_test`.

    Attributes
    ----------
    statistic
        The information that was tested, in the unit of `base`. For labels it is the plug-in
        value. For numbers it can be a little below 0, and is built to detect a link, not to
        measure one: under ``"auto"`` it is the penalized Gaussian information of the best
        smooth features, and with numbers in `given` it is the information between what a
        regression on them leaves of x and y. Compare it with `null`, and use
        `mutual_information` for the strength of the link.
    pvalue
        The chance of a statistic at least this large if the variables are independent.
    method
        What gave the p-value. It is never ``"auto"``.
    df
        (levels of x − 1) (levels of y − 1), summed over the strata, of the levels that occur there.
        None for numbers.
    null
        The statistic after each shuffle, if `method` is ``"permutation"``; otherwise None.
    """

    statistic: float
    pvalue: float
    method: str
    df: int | None
    null: Array | None = dataclasses.field(default=None, repr=False, compare=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Load a pickle of format version 1, which had no `null`."""
        vars(self).update({"null": None} | state)


def independence_test(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    given: Any = None,
    estimator: str = "plugin",
    k: int | None = None,
    method: str = "auto",
    resamples: int | None = None,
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
    observed information. Where `given` holds numbers, what they predict of x and y is taken out
    first, by a spline regression, and rows are shuffled only among their neighbors in `given`. For
    series, use `transfer_entropy_test`.

    Parameters
    ----------
    x, y, second
        Two columns of samples, as in ``independence_test(x, y)``; a table or a joint of counts and
        two names in it, as in ``independence_test(frame, "a", "b")``; or a crosstab or a joint of
        two variables alone. Several columns or a list of names act as one variable.
    given
        What to condition on: samples, or names in the table.
    estimator
        ``"plugin"`` for labels. The rest take numbers, alone or beside labels. ``"auto"`` finds
        dependence of most shapes: its statistic is the Gaussian information between the best of a
        few sets of smooth features, less a penalty for their number. ``"gaussian"`` finds linear
        and ``"copula"`` monotone dependence. ``"knn"`` finds any, but needs more rows and time.
    k
        The number of neighbors for ``"knn"``, 3 by default.
    method
        Numbers are always shuffled. For labels,
        ``"permutation"`` shuffles. ``"g"`` refers G = 2n·I, in nats, to χ² (Wilks, 1935), which
        fails on sparse tables. ``"auto"`` chooses from the margins and reports its choice:
        ``"g-williams"`` (G with Williams' correction, if dense), ``"exact"`` (2 × 2), ``"gamma"``
        (a fit to the shuffled distribution, if many cells vary), ``"permutation"``, or
        ``"bound"`` (a conservative tail beyond the reach of shuffling).
    resamples
        The number of shuffles. By default it is up to 9,999 for labels and 999 for numbers: fewer
        where each is costly, or where the first few show that the p-value is large.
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
        Threads to use; None uses every core.

    Returns
    -------
    IndependenceTest
        With `statistic`, `pvalue`, `method`, `df` and `null`. For labels, `statistic` is the
        plug-in information. For numbers under ``"auto"`` it is that of the smooth features, and
        with numbers in `given` that of the regression's residuals, so it then differs from
        `mutual_information`, which is the one to report as the strength of the link.

    Raises
    ------
    ValueError
        If a column looks continuous to ``"plugin"`` or has missing values, or if the number of
        rows is unknown, as in a distribution of probabilities.

    References
    ----------
    Wilks (1935), "The likelihood test of independence in contingency tables".
    Williams (1976), "Improved likelihood ratio tests for complete contingency tables".
    Runge (2018), "Conditional independence testing based on a nearest-neighbor estimator of
    conditional mutual information".

    Examples
    --------
    >>> result = independence_test([0, 0, 0, 0, 1, 1, 1, 1], list("aaaabbbb"))
    >>> result.statistic, round(result.pvalue, 4), result.method
    (1.0, 0.0286, 'exact')
    >>> x = np.linspace(-1, 1, 100)
    >>> independence_test(x, x**2, estimator="auto").pvalue
    0.001
    """
    check_choice("method", method, ["auto", "permutation", "g"])
    if resamples is not None:
        resamples = check_integer("resamples", resamples)
        if method == "g":
            raise ValueError(
                "resamples does not apply to the G-test, which draws nothing; leave it out"
            )
    check_choice("estimator", estimator, _ESTIMATORS)
    chosen = get_estimator(estimator, k=k)
    nats = unit(base)
    rng = generator(rng)
    options = SampleOptions(weights, weight_kind, missing, categorical, n_jobs)
    variables = read_pair(x, y, second, given, options)

    samples = None if chosen.is_discrete else read_samples(variables, estimator)
    if samples is None:
        found = _test_labels(variables, estimator, method, resamples, rng)
    elif method == "g":
        raise ValueError(
            f"the G-test is for labels, and the {estimator!r} estimator finds numbers; pass "
            'method="permutation"'
        )
    else:
        shuffled = shuffled_information(samples, chosen, resamples, rng, n_jobs)
        found = IndependenceTest(
            shuffled.observed, shuffled.pvalue, "permutation", None, shuffled.null
        )
    null = None if found.null is None else found.null / nats
    return dataclasses.replace(found, statistic=found.statistic / nats, null=null)


def _test_labels(
    variables: Variables,
    estimator: str,
    method: str,
    resamples: int | None,
    rng: "np.random.Generator",
) -> IndependenceTest:
    """The test of a contingency table, in nats."""
    takes_numbers = estimator != "auto" and method != "g" and variables.weights is None
    remedy = 'pass estimator="auto"' if takes_numbers else ""
    sample = tabulate_sample(variables, "independence_test", remedy, use="test")
    information = formulas.information(sample.table)
    cells = sample.effective
    strata = Strata.of(cells)
    statistic = cells.total * information
    if sample.dispersion > 1 and strata.df:
        chance = cells.total * expected_information(cells)
        statistic = without_dispersion(statistic, chance, sample.dispersion)

    if sample.is_weighted and _needs_weighted_shuffles(method, statistic, strata):
        shuffled = shuffled_with_weights(variables, resamples, rng)
        if shuffled is not None:
            df = Strata.of(sample.table).df
            return IndependenceTest(information, shuffled.pvalue, "permutation", df, shuffled.null)

    found = _table_pvalue(statistic, strata, cells, method, resamples, Shuffler(rng))
    null = None if found.null is None else np.maximum(found.null, 0) / cells.total
    return IndependenceTest(information, float(found.values[0]), found.method, strata.df, null)


def _needs_weighted_shuffles(method: str, statistic: float, strata: Strata) -> bool:
    """Whether to shuffle the weighted rows, and not to rely on the effective sample."""
    if method != "auto":
        return method == "permutation"
    if not strata.df:  # rounding the effective sample may have left nothing to vary
        return True
    chi_squared = ChiSquared.of_strata(strata)
    return not chi_squared.is_accurate() and bool(chi_squared.tail(statistic) > _BEYOND_SHUFFLES)


def _table_pvalue(
    statistic: float,
    strata: Strata,
    cells: Contingency,
    method: str,
    resamples: int | None,
    shuffler: Shuffler,
) -> PValues:
    if method == "auto":
        # Conditional tests are run by the thousand, and most are settled by a few shuffles.
        stop_early = resamples is None and len(strata.sizes) > 1
        return automatic(statistic, strata, cells, shuffler, resamples or RESAMPLES, stop_early)
    if not strata.df:  # no shuffle changes the table
        return PValues(np.ones(1), method)
    if method == "g":
        return PValues(_g_tail(statistic, strata.df), method)
    return _shuffled(statistic, strata_of(cells), shuffler, resamples or RESAMPLES)


def _g_tail(statistic: float, df: int) -> Array:
    from scipy.special import chdtrc

    return np.array([chdtrc(df, 2 * statistic)])


def _shuffled(
    statistic: float, strata: Sequence[Stratum], shuffler: Shuffler, resamples: int
) -> PValues:
    largest = max(stratum.n for stratum in strata)
    if largest >= MOST_ROWS:
        raise ValueError(
            f'method="permutation" shuffles fewer than {MOST_ROWS:,} rows, and there are '
            f'{largest:,}; pass method="auto"'
        )
    null = shuffler.statistics(strata, 0, resamples)
    pvalues = resampling_pvalue(np.array([statistic - rounding(strata)]), null)
    return PValues(pvalues, "permutation", null)
