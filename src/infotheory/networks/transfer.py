"""Which series drives which, and at what lag, given all the others."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import (
    check_choice,
    check_flag,
    check_integer,
    check_jobs,
    is_collection,
    unit,
    unit_name,
)
from infotheory._base.threads import thread_map
from infotheory.data.coding import BINNED
from infotheory.data.encoding import encode
from infotheory.estimators.copula import normal_scores
from infotheory.networks.numbers import autocorrelation, read_numbers
from infotheory.networks.regression import (
    CURVES,
    AdditiveTests,
    LinearTests,
    Strata,
    curves,
    indicators,
)
from infotheory.networks.significance import CountTests, Evidence, check_alpha
from infotheory.networks.stepwise import Candidates, Tests, select_stepwise
from infotheory.networks.windows import Windows

if TYPE_CHECKING:
    import pandas as pd

_ESTIMATORS = ("auto", "chance", "gaussian", "copula")
_USE_AUTO = 'pass estimator="auto"'
#: The p-value at which a step of the target's own past is conditioned on. It is lenient, since one
#: too many costs only a little power, and one too few can make a false link.
_OWN_PAST_LEVEL = 0.05


def transfer_entropy_network(
    series: Any,
    *,
    lags: Any = 3,
    estimator: str = "auto",
    alpha: float = 0.05,
    trials: bool = False,
    time_locked: bool | None = None,
    missing: str = "raise",
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The links with I(source at t − lag; target at t | its own past and its other sources) > 0.

    For each target, steps of its own past and then of the other series are added while one is
    significant given those so far, and dropped when they cease to be. So a chain or a common driver
    among the series makes no link. A driver that was not recorded can make one. A series that
    wanders like a random walk is replaced by its changes from step to step.

    Parameters
    ----------
    series
        A pandas, Polars or Arrow table, a mapping of columns or a 2-D array, with one column a
        series and time running down the rows. With `trials`, a list of those.
    lags
        The lags to try: n for 1 to n, or a list. The target's own past goes back to the longest.
    estimator
        ``"chance"`` counts, and is for labels and numbers with few values. ``"gaussian"`` finds
        linear links, and ``"copula"`` does so on normal scores. ``"auto"`` counts if it can.
        Otherwise each source may move the target's mean, or its spread, along any smooth curve.
    alpha
        The chance of any false link in the whole network: each is tested at `alpha` over the number
        of possible links.
    trials
        True says that `series` is a list of recordings. No window crosses from one to the next.
    time_locked
        With `trials`, whether they share a clock, as they do after a stimulus. Every test is then
        conditional on the time within the trial, so that a shared response is no link. That is the
        default. Pass False for recordings that are merely separate.
    missing
        ``"raise"``, or ``"drop"`` to leave out each window that has a missing value.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        One row for each link and lag, strongest first: `source`, `target`, `lag`,
        `transfer_entropy` less its bias, and the `pvalue` of that one test. For measurements the
        transfer entropy is that of the fitted model, which may miss some.
        ``attrs["differenced"]`` lists the series that were replaced by their changes.

    Raises
    ------
    ValueError
        If values are missing, the series do not suit the estimator or are too short, an option is
        invalid, or the search is too large to finish.

    References
    ----------
    Schreiber (2000), Measuring information transfer. Novelli et al. (2019), Large-scale directed
    network inference with multivariate transfer entropy and hierarchical statistical testing.

    Examples
    --------
    >>> import numpy as np
    >>> a, b, c = np.random.default_rng(0).normal(size=(3, 1000))
    >>> b[2:] += a[:-2] ** 2
    >>> transfer_entropy_network({"a": a, "b": b, "c": c})[["source", "target", "lag"]]
      source target  lag
    0      a      b    2
    """
    nats = unit(base)
    check_alpha(alpha)
    check_jobs(n_jobs)
    check_choice("estimator", estimator, _ESTIMATORS)
    check_choice("missing", missing, ("raise", "drop"))
    lags = _read_lags(lags)
    if time_locked is not None and not check_flag("trials", trials):
        raise ValueError("time_locked applies only to trials; leave it out")
    is_locked = trials if time_locked is None else check_flag("time_locked", time_locked)
    windows = Windows.read(series, lags[-1], trials, is_locked, missing)
    tests = _tests_by_target(windows, estimator)
    count = len(windows.names)
    level = alpha / (count * (count - 1) * len(lags))

    def sources_of(target: int) -> dict[int, Evidence]:
        others = np.delete(np.arange(count), target)
        own_past = Candidates(windows.numbers([target], range(1, lags[-1] + 1)), _OWN_PAST_LEVEL)
        sources = Candidates(windows.numbers(others, lags), level)
        return select_stepwise(tests[target], target, [own_past, sources])

    threads = n_jobs if windows.is_large() else 1
    found = thread_map(sources_of, range(count), threads, "Finding sources")
    links = _link_frame(windows, found, nats)
    links.attrs = {
        "unit": unit_name(base),
        "rows": len(windows.times),
        "differenced": windows.differenced,
    }
    return links


def _read_lags(lags: Any) -> Sequence[int]:
    if not is_collection(lags):
        return range(1, check_integer("lags", lags) + 1)
    if not len(lags):
        raise ValueError("lags is empty; pass a list of lags, or n for 1 to n")
    if isinstance(lags, range) and lags.step > 0:  # it may be vast, and is not listed
        check_integer("a lag", lags[0])
        return lags
    return sorted({check_integer("a lag", lag) for lag in lags})


class _Confirmed(NamedTuple):
    """For a target of labels among measurements, a link must pass both kinds of test.

    Least squares is misled by rare labels, and counting by what is left within a bin.
    """

    fitted: AdditiveTests
    counted: CountTests

    def surprises(self, target: int, given: Sequence[int], columns: Array) -> Array:
        return self.fitted.surprises(target, given, columns)

    def test(self, target: int, given: Sequence[int], column: int, level: float) -> Evidence:
        fitted = self.fitted.test(target, given, column, level)
        counted = self.counted.test(target, given, column, level)
        return Evidence(counted.information, max(fitted.pvalue, counted.pvalue))


def _tests_by_target(windows: Windows, estimator: str) -> Sequence[Tests]:
    windows.check_size(1)
    count = len(windows.names)
    strata = Strata(len(windows.times), windows.clock)
    if estimator in ("gaussian", "copula"):
        numbers = np.array([_numbers(windows, series) for series in range(count)])
        values = normal_scores(numbers) if estimator == "copula" else numbers
        return [LinearTests(windows.stacked(values), strata)] * count

    table = windows.table()
    counted = CountTests(table)
    are_labels = table.treated_as[:count] != BINNED
    if are_labels.all():
        return [counted] * count
    if estimator == "chance":
        raise ValueError(
            f"{windows.names[are_labels.argmin()]!r} looks continuous, and what is left within its "
            f"bins would pass for links; {_USE_AUTO}"
        )

    windows.check_size(CURVES)
    features = [_features(windows, j, is_labels) for j, is_labels in enumerate(are_labels)]
    fitted = AdditiveTests(windows.stacked(np.array(features)), are_labels, strata)
    return [_Confirmed(fitted, counted) if is_labels else fitted for is_labels in are_labels]


def _features(windows: Windows, series: int, is_labels: bool) -> Array:
    column = windows.columns[series]
    if is_labels:
        return indicators(np.unique(encode(column).values, return_inverse=True)[1])
    values = _numbers(windows, series)
    values = values / abs(values).max()  # so that squares neither overflow nor vanish
    [scores] = normal_scores([values])
    # A series is modeled on the scale where its memory is straighter. Skewed values would have
    # errors that grow with their level, and the ranks of a sum are no sum.
    if autocorrelation(scores, windows.times) > autocorrelation(values, windows.times):
        return np.vstack([scores, values, curves(scores)])
    return np.vstack([values, scores, curves(scores)])


def _numbers(windows: Windows, series: int) -> Array:
    """No window reads a missing value. The median in its place keeps ranks about as they are."""
    values = read_numbers(windows.names[series], windows.columns[series], _USE_AUTO)
    is_missing = np.isnan(values)
    return np.where(is_missing, np.nanmedian(values), values) if is_missing.any() else values


def _link_frame(
    windows: Windows, found: Sequence[dict[int, Evidence]], nats: float
) -> "pd.DataFrame":
    import pandas as pd

    fields = [(name, np.int64) for name in ("source", "target", "lag")]
    rows = []
    for target, chosen in enumerate(found):
        for number, evidence in chosen.items():
            lag, source = divmod(number, len(windows.names))
            if source != target:
                rows.append((source, target, lag, evidence.information / nats, evidence.pvalue))
    links = np.array(rows, [*fields, ("transfer_entropy", float), ("pvalue", float)])
    links = links[np.argsort(-links["transfer_entropy"], kind="stable")]
    names = pd.Index(windows.names, tupleize_cols=False)
    return pd.DataFrame(links).assign(source=names[links["source"]], target=names[links["target"]])
