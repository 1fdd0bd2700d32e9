"""Tests between time series, against surrogates that rotate one series in time.

Shuffling destroys a series' memory, and so finds links between any two that change slowly.
Rotation keeps the memory of both and breaks only their alignment. Every rotation is allowed,
however small: the p-value is valid because the observed alignment is one of them all.

That holds only if the series' end could be followed by its start. A slow one that ends far from
where it began gets a jump in every surrogate, and the test rejects too often. So it is run again
on a stretch whose ends match (after Schreiber and Schmitz, 2000), and the larger p-value stands.
"""

import contextlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_integer, check_jobs, generator, unit
from infotheory._base.threads import thread_map
from infotheory.counts.counting import join
from infotheory.data.columns import Column, as_ordered
from infotheory.data.encoding import Coded, encode
from infotheory.inference.pvalues import resampling_pvalue
from infotheory.inference.surrogates import SurrogateTest
from infotheory.timeseries.embedding import Lags, Record
from infotheory.timeseries.measures import (
    by_lag,
    information,
    pair_lags,
    read_series,
    transfer_lags,
)

if TYPE_CHECKING:
    import pandas as pd

#: Steps from which a surrogate spends enough time outside Python for threads to pay.
_THREADED = 50_000
#: About how many quantile bins decide whether a continuous series has returned to a value.
_LEVELS = 10


def transfer_entropy_test(
    source: Any,
    target: Any,
    *,
    history: int = 1,
    lag: int = 1,
    source_history: int = 1,
    given: Any = None,
    given_history: int = 1,
    trials: bool = False,
    resamples: int = 999,
    rng: Any = 0,
    base: float = 2,
    missing: str = "raise",
    estimator: str = "plugin",
    k: int = 3,
    n_jobs: int | None = None,
) -> SurrogateTest:
    """Test whether `transfer_entropy` exceeds that from a source rotated in time.

    The surrogates are those of Quian Quiroga, Kraskov, Kreuz and Grassberger (2002). The series
    must be stationary. Other arguments are as in `transfer_entropy`.

    Parameters
    ----------
    resamples
        Rotations to draw, each trial on its own. One series with fewer gets each of them once.
    rng
        A seed or a generator. None gives new draws on each call.

    Examples
    --------
    >>> x = np.random.default_rng(0).integers(2, size=200)
    >>> transfer_entropy_test(x, np.roll(x, 1), resamples=99).pvalue
    0.01
    """
    nats = unit(base)
    record = read_series({"source": source, "target": target}, given, trials, missing, estimator)
    lags = transfer_lags(record, history, lag, source_history, given_history)
    runs = _runs(record, "source", [lags], resamples, rng, estimator, k, n_jobs)
    pvalue = max(resampling_pvalue(run[0, 0], run[1:, 0]) for run in runs)
    observed, null = float(runs[0][0, 0]), runs[0][1:, 0]
    return SurrogateTest(observed / nats, pvalue, float(null.mean()) / nats, len(null))


def lagged_mutual_information_test(
    x: Any,
    y: Any,
    *,
    lags: int | Iterable[int] = 10,
    given: Any = None,
    trials: bool = False,
    resamples: int = 999,
    rng: Any = 0,
    base: float = 2,
    missing: str = "raise",
    estimator: str = "plugin",
    k: int = 3,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """Test `lagged_mutual_information` at each lag, as `transfer_entropy_test` does, rotating x.

    The result is indexed by lag. Beside `mutual_information` it has `chance`, the surrogates'
    mean; `pvalue`, for a lag chosen beforehand; and `adjusted_pvalue`, which allows for the search
    by comparing with each surrogate's best lag (Westfall and Young, 1993).

    Examples
    --------
    >>> x = np.random.default_rng(0).integers(2, size=5000)
    >>> result = lagged_mutual_information_test(x, np.roll(x, 2), lags=3, resamples=99)
    >>> int(result["mutual_information"].idxmax()), float(result["adjusted_pvalue"][2])
    (2, 0.01)
    """
    nats = unit(base)
    record = read_series({"x": x, "y": y}, given, trials, missing, estimator)
    pairs = pair_lags(record, lags)
    runs = _runs(record, "x", list(pairs.values()), resamples, rng, estimator, k, n_jobs)
    alone = [list(map(resampling_pvalue, run[0], run[1:].T)) for run in runs]
    adjusted = [resampling_pvalue(run[0], run[1:].max(axis=1)) for run in runs]
    columns = {
        "mutual_information": runs[0][0] / nats,
        "chance": runs[0][1:].mean(axis=0) / nats,
        "pvalue": np.max(alone, axis=0),
        "adjusted_pvalue": np.max(adjusted, axis=0),
    }
    return by_lag(list(pairs), columns, base)


def _runs(
    record: Record,
    name: str,
    measures: Sequence[Sequence[Lags]],
    resamples: int,
    rng: Any,
    estimator: str,
    k: int,
    n_jobs: int | None,
) -> list[Array]:
    """`_rotations` of the whole record, then of its closed loops if those are much shorter."""
    check_jobs(n_jobs)
    options = check_integer("resamples", resamples), generator(rng), estimator, k, n_jobs
    runs = [_rotations(record, name, measures, *options)]
    closed = _closed(record, name, binned=estimator == "knn")
    if closed is not None:
        with contextlib.suppress(ValueError):  # the loops hold too few windows to estimate from
            runs.append(_rotations(closed, name, measures, *options))
    return runs


def _present(record: Record, name: str) -> tuple[Array, Array]:
    """The steps at which the series has a value, and their number in each trial that has any."""
    present = np.flatnonzero(~record.gaps.get(name, np.zeros(record.lengths.sum(), bool)))
    sizes = np.diff(present.searchsorted(record.lengths.cumsum()), prepend=0)
    return present, sizes[sizes > 0]


def _closed(record: Record, name: str, binned: bool) -> Record | None:
    """The series cut, in each trial, to its longest stretch that returns to its first value.

    A trial stays whole if that would lose half of it. None if the cuts take under 1% of the steps.
    """
    present, sizes = _present(record, name)
    trial = np.repeat(np.arange(len(sizes)), sizes)
    columns = [column.take(present) for column in record.series[name].values()]
    levels = max(2, round(_LEVELS ** (1 / len(columns))))
    for i, numbers in enumerate(map(as_ordered, columns) if binned else ()):
        if numbers is not None:  # amounts never return exactly, so compare their quantiles
            ranks = np.sort(numbers.values).searchsorted(numbers.values)
            columns[i] = Column(ranks * levels // len(ranks))
    states = join([Coded(trial, 0, len(sizes)), *map(encode, columns)]).values
    first = np.unique(states, return_index=True)[1]
    last = len(states) - 1 - np.unique(states[::-1], return_index=True)[1]
    order = np.lexsort((first, first - last, trial[first]))
    best = order[np.unique(trial[first[order]], return_index=True)[1]]
    first, last = first[best], last[best]
    cut = 2 * (last - first) > sizes
    if (sizes - 1 - (last - first))[cut].sum() <= 0.01 * len(present):
        return None
    step, gaps = np.arange(len(present)), np.ones(record.lengths.sum(), bool)
    gaps[present] = cut[trial] & ((step < first[trial]) | (step >= last[trial]))
    return record._replace(gaps=record.gaps | {name: gaps})


def _rotations(
    record: Record,
    name: str,
    measures: Sequence[Sequence[Lags]],
    resamples: int,
    rng: "np.random.Generator",
    estimator: str,
    k: int,
    n_jobs: int | None,
) -> Array:
    """Each measure in nats: a row as observed, then one for each rotation of the named series."""
    # Gaps stay where they are and the values rotate past them, so the windows never change.
    present, sizes = _present(record, name)
    total, steps = int(record.lengths.sum()), list(map(record.steps, measures))

    def evaluate(shifts: Array) -> list[float]:
        # Each trial is two runs: its last `shift` values, then the others.
        rest = sizes - shifts
        moves = np.column_stack([rest, -shifts]).ravel()
        order = np.repeat(moves, np.column_stack([shifts, rest]).ravel())
        order += np.arange(len(order))
        if len(present) < total:
            order, moved = np.arange(total), present[order]
            order[present] = moved
        columns = {title: column.take(order) for title, column in record.series[name].items()}
        rotated = record._replace(series=record.series | {name: columns})
        return [
            information([rotated.read(v, times) for v in variables], estimator, k, n_jobs)
            for variables, times in zip(measures, steps, strict=True)
        ]

    shifts = _shifts(sizes, resamples, rng)
    observed = evaluate(0 * sizes)
    threads = n_jobs if total >= _THREADED or estimator == "knn" else 1
    return np.array([observed, *thread_map(evaluate, list(shifts), threads, "Surrogates")])


def _shifts(sizes: Array, resamples: int, rng: "np.random.Generator") -> Array:
    """A row for each surrogate, with the steps by which each trial turns."""
    if len(sizes) == 1 and sizes[0] > 1:
        others = int(sizes[0]) - 1
        return 1 + rng.choice(others, (min(resamples, others), 1), replace=False)
    check_fits(8 * resamples * (len(sizes) + 30), f"{resamples:,} rotations", "lower resamples")
    return rng.integers(sizes, size=(resamples, len(sizes)))
