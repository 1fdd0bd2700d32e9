"""The test of independence between two discrete variables."""

import dataclasses
from typing import Any

from infotheory._base.checks import check_choice, check_integer, generator, unit
from infotheory.counts import formulas
from infotheory.estimators.chance import check_whole
from infotheory.inference.pvalues import RESAMPLES, automatic, resampling_pvalue
from infotheory.inference.shuffling import MOST_ROWS, Shuffler, rounding, strata_of
from infotheory.measures.arguments import pair_cells


@dataclasses.dataclass(frozen=True)
class IndependenceTest:
    """The result of `independence_test`."""

    #: The plug-in mutual information, in the unit of `base`.
    statistic: float
    pvalue: float
    #: What gave the p-value. It is never ``"auto"``.
    method: str
    #: (levels of x − 1) (levels of y − 1), summed over the strata, of the levels that occur there.
    df: int


def independence_test(
    x: Any,
    y: Any = None,
    *,
    given: Any = None,
    method: str = "auto",
    resamples: int = RESAMPLES,
    rng: Any = 0,
    base: float = 2,
    weights: Any = None,
    missing: str = "raise",
) -> IndependenceTest:
    """Test whether I(X; Y), or I(X; Y | Z), is above what shuffling independent rows would give.

    Parameters
    ----------
    method
        ``"permutation"`` shuffles y within each value of `given`. ``"g"`` refers G = 2n·I, in
        nats, to χ² (Wilks, 1935), which fails on sparse tables. ``"auto"`` chooses from the
        margins and reports its choice: ``"g-williams"`` (G with Williams' correction, if dense),
        ``"exact"`` (2 × 2), ``"gamma"`` (a fit to the shuffled distribution, if many cells vary),
        ``"permutation"``, or ``"bound"`` (a conservative tail beyond the reach of shuffling).
    resamples
        The number of shuffles. ``"auto"`` takes fewer where each is costly.
    rng
        A seed or a generator; None gives new shuffles on each call.
    x, y, given, base, weights, missing
        As in `mutual_information`. Counts and weights must be whole.

    Examples
    --------
    >>> result = independence_test([0, 0, 0, 0, 1, 1, 1, 1], list("aaaabbbb"))
    >>> result.statistic, round(result.pvalue, 4), result.method
    (1.0, 0.0286, 'exact')
    """
    check_choice("method", method, ["auto", "permutation", "g"])
    resamples, nats = check_integer("resamples", resamples), unit(base)
    shuffler = Shuffler(generator(rng))
    cells = pair_cells(x, y, given, weights, missing, "independence_test")
    check_whole(cells, "independence_test")
    information, strata = formulas.information(cells), strata_of(cells)
    statistic, df = cells.total * information, sum(stratum.df for stratum in strata)
    if method == "auto":
        pvalue, method = automatic(statistic, strata, shuffler, resamples, stop_early=False)
    elif not strata:
        pvalue = 1.0
    elif method == "g":
        from scipy.special import chdtrc

        pvalue = float(chdtrc(df, 2 * statistic))
    elif strata[-1].n < MOST_ROWS:
        null = shuffler.statistics(strata, 0, resamples)
        pvalue = resampling_pvalue(statistic - rounding(strata), null)
    else:
        raise ValueError(
            f'method="permutation" shuffles fewer than {MOST_ROWS:,} rows, and there are '
            f'{strata[-1].n:,}; pass method="auto"'
        )
    return IndependenceTest(information / nats, pvalue, method, df)
