"""Tests between time series, against surrogates in which one series has lost its alignment."""

import contextlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, check_integer, generator, plural, unit
from infotheory._base.threads import thread_map
from infotheory.data.variables import SampleOptions
from infotheory.estimators.estimator import Estimator
from infotheory.estimators.registry import get_estimator
from infotheory.inference.pvalues import resampling_pvalue
from infotheory.inference.surrogates import SurrogateTest
from infotheory.timeseries.embedding import (
    Embedding,
    History,
    lagged_embeddings,
    transfer_embedding,
)
from infotheory.timeseries.lagged import frame_by_lag
from infotheory.timeseries.measures import estimator_with_history
from infotheory.timeseries.record import Arguments, Record, read_record
from infotheory.timeseries.resampling import (
    FEWEST_TRIALS,
    Surrogates,
    closed_loops,
    reordered_trials,
    rotations,
)

if TYPE_CHECKING:
    import pandas as pd

#: Steps from which counting a surrogate spends enough time outside Python for threads to pay.
_THREADED = 50_000


class _Comparison(NamedTuple):
    """The information of each embedding in nats: as observed, and a row for each surrogate."""

    observed: Array
    null: Array
    #: The mean where no link remains.
    chance: Array

    def pvalues(self) -> Array:
        return np.array(list(map(resampling_pvalue, self.observed, self.null.T)))

    def adjusted_pvalues(self) -> Array:
        """Against each surrogate's best embedding, which allows for a search among them."""
        return resampling_pvalue(self.observed, self.null.max(axis=1))


def transfer_entropy_test(
    source: Any,
    target: Any,
    second: Any = None,
    *,
    history: History = 1,
    delay: int = 1,
    lag: History = 1,
    source_history: History = 1,
    source_delay: int = 1,
    given: Any = None,
    given_history: History = 1,
    trials: bool = False,
    surrogates: str = "auto",
    resamples: int = 999,
    rng: Any = 0,
    base: float = 2,
    missing: str = "raise",
    categorical: bool = False,
    estimator: str = "plugin",
    k: int | None = None,
    theiler: int | None = None,
    n_jobs: int | None = None,
) -> SurrogateTest:
    """Test whether transfer entropy exceeds that from a source that has lost its alignment.

    The statistic is I(source[t − lag]; target[t] | target[t − 1], ..., target[t − history]). A
    surrogate rotates the source in time, which keeps its memory; such series must be stationary.
    With trials it reorders the source's trials, so a response to a shared stimulus is no link.

    Parameters
    ----------
    source, target, second
        Two series of one length, each 1-D, or 2-D with time down the rows as one grouped
        variable. Or a table and then the names of the source and the target in it.
    history, delay
        The target's past to condition on: `history` values, `delay` steps apart, from the last
        step backwards. A list names their lags instead, as in ``history=[1, 2, 24]``.
    lag, source_history, source_delay
        The source is read at `source_history` values, `source_delay` steps apart, from `lag` steps
        ago backwards. A list in place of either names all its lags, which are taken together.
    given, given_history
        Other series, or their names, whose past is conditioned on too: `given_history` values,
        `delay` steps apart, or a list of lags.
    trials
        If True, each series is a list of trials, of any lengths. No window spans two.
    surrogates
        ``"auto"`` reorders several trials, of which it needs four, and rotates a single series.
        ``"rotate"`` rotates each trial on its own, for trials that share no time course.
    resamples
        The number of surrogates. One series with fewer rotations gets each of them once.
    rng
        A seed or a generator. None gives new surrogates on each call.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    missing
        ``"raise"``, ``"drop"`` to leave out the windows that hold a gap, or ``"category"`` to
        count a missing value as a label.
    categorical
        If True, the values are labels, and no guess about them leads to a refusal.
    estimator
        ``"plugin"`` or a correction such as ``"miller-madow"`` for labels; ``"gaussian"``,
        ``"copula"`` or ``"knn"`` for amounts; ``"auto"`` for either.
    k
        The neighbors of ``"knn"``, 3 by default. It is not the length of the past.
    theiler
        For ``"knn"`` and ``"auto"``: windows of one trial that are at most this many steps apart
        are no neighbors. Set it to the time over which a smooth series resembles itself.
    n_jobs
        Threads to use; None uses every core.

    Returns
    -------
    SurrogateTest
        With `statistic`, `pvalue`, `chance` and `resamples`.

    Raises
    ------
    ValueError
        If a series is too short for one window, has missing values or is indexed newest first;
        if an estimator that counts finds continuous values, or windows that are nearly all
        unique; or if an option does not apply to the estimator.

    References
    ----------
    Quian Quiroga, Kraskov, Kreuz and Grassberger (2002), "Performance of different
    synchronization measures in real data".

    Examples
    --------
    >>> x = np.random.default_rng(0).integers(2, size=200)
    >>> transfer_entropy_test(x, np.roll(x, 1), resamples=99).pvalue
    0.01
    """
    nats = unit(base)
    chosen = estimator_with_history(estimator, "mutual_information", k, theiler)
    options = SampleOptions(missing=missing, categorical=categorical, n_jobs=n_jobs)
    arguments = Arguments.of_pair(("source", "target"), source, target, second, given)
    record = read_record(arguments, trials, chosen, options)
    embedding = transfer_embedding(
        record,
        history=history,
        delay=delay,
        lag=lag,
        source_history=source_history,
        source_delay=source_delay,
        given_history=given_history,
    )
    comparisons = _compare(record, "source", [embedding], chosen, surrogates, resamples, rng)
    (observed,) = _observed(record, [embedding], chosen)
    first = comparisons[0]
    return SurrogateTest(
        statistic=observed / nats,
        pvalue=max(comparison.pvalues().item() for comparison in comparisons),
        chance=first.chance.item() / nats,
        resamples=len(first.null),
    )


def lagged_mutual_information_test(
    x: Any,
    y: Any,
    second: Any = None,
    *,
    lags: int | Iterable[int] = 10,
    given: Any = None,
    trials: bool = False,
    surrogates: str = "auto",
    resamples: int = 999,
    rng: Any = 0,
    base: float = 2,
    missing: str = "raise",
    categorical: bool = False,
    estimator: str = "plugin",
    k: int | None = None,
    theiler: int | None = None,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """Test I(x[t − lag]; y[t] | given[t]) at each lag, against an x that has lost its alignment.

    A surrogate rotates x in time, which keeps its memory; such series must be stationary. With
    trials it reorders the trials of x, so a response to a shared stimulus is no link.

    Parameters
    ----------
    x, y, second
        Two series of one length, each 1-D, or 2-D with time down the rows as one grouped
        variable. Or a table and then two names in it.
    lags
        The lags, or a number n for 0 to n. At a positive lag x leads; at a negative one y does.
    given
        Other series, or their names, whose value at t is conditioned on.
    trials
        If True, each series is a list of trials, of any lengths. No window spans two.
    surrogates
        ``"auto"`` reorders several trials, of which it needs four, and rotates a single series.
        ``"rotate"`` rotates each trial on its own, for trials that share no time course.
    resamples
        The number of surrogates. One series with fewer rotations gets each of them once.
    rng
        A seed or a generator. None gives new surrogates on each call.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    missing
        ``"raise"``, ``"drop"`` to leave out the windows that hold a gap, or ``"category"`` to
        count a missing value as a label.
    categorical
        If True, the values are labels, and no guess about them leads to a refusal.
    estimator
        ``"plugin"`` or a correction such as ``"miller-madow"`` for labels; ``"gaussian"``,
        ``"copula"`` or ``"knn"`` for amounts; ``"auto"`` for either.
    k
        The neighbors of ``"knn"``, 3 by default. It is not the length of the past.
    theiler
        For ``"knn"`` and ``"auto"``: windows of one trial that are at most this many steps apart
        are no neighbors. Set it to the time over which a smooth series resembles itself.
    n_jobs
        Threads to use; None uses every core.

    Returns
    -------
    pandas.DataFrame
        Indexed by lag. Beside `mutual_information` it has `chance`, the surrogates' mean;
        `pvalue`, for a lag chosen beforehand; and `adjusted_pvalue`, which allows for the search
        by comparing with each surrogate's best lag.

    Raises
    ------
    ValueError
        If a series is too short for one window, has missing values or is indexed newest first;
        if an estimator that counts finds continuous values, or windows that are nearly all
        unique; or if an option does not apply to the estimator.

    References
    ----------
    Westfall and Young (1993), "Resampling-based multiple testing".

    Examples
    --------
    >>> x = np.random.default_rng(0).integers(2, size=5000)
    >>> result = lagged_mutual_information_test(x, np.roll(x, 2), lags=3, resamples=99)
    >>> int(result["mutual_information"].idxmax()), float(result["adjusted_pvalue"][2])
    (2, 0.01)
    """
    nats = unit(base)
    chosen = get_estimator(estimator, k=k, theiler=theiler)
    options = SampleOptions(missing=missing, categorical=categorical, n_jobs=n_jobs)
    record = read_record(
        Arguments.of_pair(("x", "y"), x, y, second, given), trials, chosen, options
    )
    embeddings = lagged_embeddings(record, lags)
    comparisons = _compare(
        record, "x", list(embeddings.values()), chosen, surrogates, resamples, rng
    )
    observed = _observed(record, list(embeddings.values()), chosen)
    columns = {
        "mutual_information": np.array(observed) / nats,
        "chance": comparisons[0].chance / nats,
        "pvalue": np.max([each.pvalues() for each in comparisons], axis=0),
        "adjusted_pvalue": np.max([each.adjusted_pvalues() for each in comparisons], axis=0),
    }
    return frame_by_lag(embeddings, columns, base)


def _compare(
    record: Record,
    role: str,
    embeddings: Sequence[Embedding],
    estimator: Estimator,
    surrogates: str,
    resamples: int,
    rng: Any,
) -> list[_Comparison]:
    """Against reordered trials; or against rotations of the record, then of any closed loops."""
    check_choice("surrogates", surrogates, ["auto", "rotate"])
    resamples = check_integer("resamples", resamples)
    rng = generator(rng)
    for embedding in embeddings:
        embedding.check_repeats(record, embedding.times(record))

    if surrogates == "auto" and len(record.lengths) > 1:
        _check_enough_trials(record, embeddings)
        return [_evaluate(reordered_trials(record, role, resamples, rng), embeddings, estimator)]

    comparisons = [_evaluate(rotations(record, role, resamples, rng), embeddings, estimator)]
    loops = closed_loops(record, role, binned=not estimator.is_discrete)
    if loops is not None:
        rotated_loops = rotations(loops, role, resamples, rng)
        with contextlib.suppress(ValueError):  # the loops hold too few windows to estimate from
            comparisons.append(_evaluate(rotated_loops, embeddings, estimator))
    return comparisons


def _check_enough_trials(record: Record, embeddings: Sequence[Embedding]) -> None:
    reach = max(sum(embedding.reach()) for embedding in embeddings)
    usable = int(np.count_nonzero(record.lengths > reach))
    if usable < FEWEST_TRIALS:
        raise ValueError(
            f"only {plural(usable, 'trial')} can hold a window, which gives too few orders to "
            f"tell a link from a shared time course; pass at least {FEWEST_TRIALS} trials, or "
            'surrogates="rotate" if each is stationary'
        )


def _observed(record: Record, embeddings: Sequence[Embedding], estimator: Estimator) -> list[float]:
    """The information of each embedding in nats."""
    return [
        embedding.information(estimator, record, embedding.times(record))
        for embedding in embeddings
    ]


def _evaluate(
    surrogates: Surrogates, embeddings: Sequence[Embedding], estimator: Estimator
) -> _Comparison:
    original = surrogates.original
    original_times = [embedding.times(original) for embedding in embeddings]

    def information(draw: Array) -> list[float]:
        surrogate = surrogates.build(draw)
        if surrogate.gaps is not original.gaps:  # they moved with their trials
            return _observed(surrogate, embeddings, estimator)
        return [
            embedding.information(estimator, surrogate, times)
            for embedding, times in zip(embeddings, original_times, strict=True)
        ]

    observed = _observed(original, embeddings, estimator)
    is_quick = estimator.is_discrete and original.total < _THREADED
    threads = 1 if is_quick else original.options.n_jobs
    null = np.array(thread_map(information, list(surrogates.draws), threads, "Surrogates"))
    return _Comparison(np.array(observed), null, null[surrogates.unlinked].mean(axis=0))
