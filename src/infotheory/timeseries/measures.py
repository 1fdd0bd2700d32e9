"""Information in time series. Each measure is an entropy or an information of their windows."""

from collections.abc import Iterable, Iterator, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import (
    check_flag,
    check_integer,
    check_text,
    check_unique,
    is_collection,
    unit,
    unit_name,
)
from infotheory._base.threads import thread_limit
from infotheory.counts import formulas
from infotheory.counts.contingency import Contingency
from infotheory.counts.counting import join
from infotheory.counts.samples import count_columns
from infotheory.data.encoding import encode
from infotheory.estimators.decomposition import estimate_conditional_entropy, estimate_information
from infotheory.measures import continuous
from infotheory.timeseries.embedding import Columns, Lags, Record, read_record

if TYPE_CHECKING:
    import pandas as pd


def transfer_entropy(
    source: Any,
    target: Any,
    *,
    history: int = 1,
    lag: int = 1,
    source_history: int = 1,
    given: Any = None,
    given_history: int = 1,
    trials: bool = False,
    local: bool = False,
    base: float = 2,
    missing: str = "raise",
    estimator: str = "plugin",
    k: int = 3,
    n_jobs: int | None = None,
) -> Any:
    """I(source[t − lag]; target[t] | target[t − 1], ..., target[t − history]) (Schreiber, 2000).

    Parameters
    ----------
    source, target
        Series of one length, each 1-D, or 2-D with time down the rows as one grouped variable.
    history
        Steps of the target's own past to condition on.
    lag, source_history
        The source is read at `source_history` steps, from `lag` steps ago backwards.
    given, given_history
        Other series, whose last `given_history` steps before t are conditioned on too.
    trials
        If True, each series is a list of trials, of any lengths. No window spans two.
    local
        If True, return each step's term (Lizier, Prokopenko and Zomaya, 2008): an array as long
        as the series, with NaN where no window ends, or a list with one for each trial.
    missing
        ``"raise"``, ``"category"``, or ``"drop"`` to leave out the windows that hold a gap.
    base, estimator, k, n_jobs
        As in `mutual_information`.

    Examples
    --------
    >>> x = [0, 0, 1, 1, 0, 0, 1, 1, 0]
    >>> transfer_entropy(x, [1, *x[:-1]])
    1.0
    """
    record = read_series({"source": source, "target": target}, given, trials, missing, estimator)
    lags = transfer_lags(record, history, lag, source_history, given_history)
    return _measure(record, lags, trials, local, base, estimator, k, n_jobs)


def active_information(
    x: Any,
    *,
    history: int = 1,
    trials: bool = False,
    local: bool = False,
    base: float = 2,
    missing: str = "raise",
    estimator: str = "plugin",
    k: int = 3,
    n_jobs: int | None = None,
) -> Any:
    """I(x[t]; x[t − 1], ..., x[t − history]): what a series stores of its own past.

    From Lizier, Prokopenko and Zomaya (2012). Options are as in `transfer_entropy`.

    Examples
    --------
    >>> active_information([0, 1, 0, 1, 0])
    1.0
    """
    record = read_series({"x": x}, None, trials, missing, estimator)
    lags: list[Lags] = [{"x": [0]}, {"x": _past("history", history)}]
    return _measure(record, lags, trials, local, base, estimator, k, n_jobs)


def entropy_rate(
    x: Any,
    *,
    history: int = 1,
    trials: bool = False,
    local: bool = False,
    base: float = 2,
    missing: str = "raise",
    estimator: str = "plugin",
    k: int = 3,
    n_jobs: int | None = None,
) -> Any:
    """H(x[t] | x[t − 1], ..., x[t − history]): what is new in each step (Shannon, 1948).

    Options are as in `transfer_entropy`, and estimators as in `entropy`.

    Examples
    --------
    >>> x = [0, 0, 1, 1, 0, 0, 1, 1, 0]
    >>> entropy_rate(x), entropy_rate(x, history=2)
    (1.0, 0.0)
    """
    record = read_series({"x": x}, None, trials, missing, estimator)
    lags: list[Lags] = [{"x": [0]}, {"x": _past("history", history)}]
    steps, nats = record.steps(lags), unit(base)
    now, past = (record.read(variable, steps) for variable in lags)
    knn = {"x": now}, past, k, None, "category", n_jobs
    if not check_flag("local", local):
        if estimator == "knn":
            return continuous.knn_entropy(*knn) / nats
        with thread_limit(n_jobs):
            return estimate_conditional_entropy(_cells([now, past], n_jobs), estimator) / nats
    if estimator == "knn":
        terms = continuous.local_knn_entropy(*knn)
    else:  # a variable's information on itself is its entropy
        terms = _local_information([now, now, past], estimator, k, n_jobs)
    return _by_step(record, terms / nats, steps, trials)


def lagged_mutual_information(
    x: Any,
    y: Any = None,
    *,
    lags: int | Iterable[int] = 10,
    given: Any = None,
    trials: bool = False,
    base: float = 2,
    missing: str = "raise",
    estimator: str = "plugin",
    k: int = 3,
    n_jobs: int | None = None,
) -> "pd.Series":
    """I(x[t − lag]; y[t] | given[t]), as a Series indexed by lag (Fraser and Swinney, 1986).

    Parameters
    ----------
    x, y
        Series, as in `transfer_entropy`. Without `y`, x is compared with itself.
    lags
        The lags, or a number n for 0 to n. At a positive lag x leads; at a negative one y does.
    given, trials, base, missing, estimator, k, n_jobs
        As in `transfer_entropy`.

    Examples
    --------
    >>> lagged_mutual_information([0, 0, 1, 1, 0], [1, 0, 0, 1, 1], lags=[1]).to_dict()
    {1: 1.0}
    """
    nats = unit(base)
    record = read_series({"x": x, "y": x if y is None else y}, given, trials, missing, estimator)
    values = {}
    for lag, variables in pair_lags(record, lags).items():
        steps = record.steps(variables)
        columns = [record.read(variable, steps) for variable in variables]
        values[lag] = information(columns, estimator, k, n_jobs) / nats
    return by_lag(list(values), {"mutual_information": list(values.values())}, base).iloc[:, 0]


def read_series(
    series: dict[str, Any], given: Any, trials: bool, missing: str, estimator: str
) -> Record:
    series = series if given is None else series | {"given": given}
    return read_record(
        series, trials, missing, discrete=check_text("estimator", estimator) != "knn"
    )


def transfer_lags(
    record: Record, history: int, lag: int, source_history: int, given_history: int
) -> list[Lags]:
    """The three variables whose conditional information is transfer entropy."""
    past = {"target": _past("history", history), "given": _past("given_history", given_history)}
    source = _past("source_history", source_history, check_integer("lag", lag))
    return [{"source": source}, {"target": [0]}, {n: past[n] for n in past if n in record.series}]


def pair_lags(record: Record, lags: Any) -> dict[int, list[Lags]]:
    """For each lag, the variables of the lagged mutual information."""
    if not (is_collection(lags) or isinstance(lags, Iterator)):
        lags = range(check_integer("lags", lags, 0) + 1)
    lags = lags if isinstance(lags, range) else list(lags)
    ends = [*lags[:1], *lags[-1:]] if isinstance(lags, range) else lags
    if not lags or any(isinstance(lag, bool) or not isinstance(lag, Integral) for lag in ends):
        raise ValueError("lags must be whole numbers; pass a list of them, or n for 0 to n")
    record.steps([{"x": [max(abs(int(lag)) for lag in ends)]}])  # refuse a long one at once
    check_unique("lags", lags)
    given: list[Lags] = [{"given": [0]}] if "given" in record.series else []
    return {lag: [{"x": [lag]}, {"y": [0]}, *given] for lag in map(int, lags)}


def by_lag(lags: Sequence[int], columns: dict[str, Any], base: float) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(columns, pd.Index(lags, name="lag"))
    frame.attrs["unit"] = unit_name(base)
    return frame


def information(variables: Sequence[Columns], estimator: str, k: int, n_jobs: int | None) -> float:
    """I(first; second | any third) in nats."""
    if estimator == "knn":
        x, y, given = [*variables, None][:3]
        return continuous.knn_information(x, y, given, k, None, "category", n_jobs)
    with thread_limit(n_jobs):
        return estimate_information(_cells(variables, n_jobs), estimator)


def _local_information(
    variables: Sequence[Columns], estimator: str, k: int, n_jobs: int | None
) -> Array:
    if estimator == "knn":
        x, y, given = [*variables, None][:3]
        return continuous.local_knn_information(x, y, given, k, None, "category", n_jobs)
    if estimator != "plugin":
        raise ValueError(
            f'estimator={estimator!r} has no value for each step; with local=True pass "plugin" '
            'or "knn"'
        )
    coded = [join([encode(column) for column in v.values()]) for v in variables]
    codes, shape = np.array([c.values for c in coded]), tuple(c.size for c in coded)
    rows = codes.shape[1]
    return formulas.pointwise_information(Contingency(codes, np.ones(rows, np.int64), shape, rows))


def _cells(variables: Sequence[Columns], n_jobs: int | None) -> Contingency:
    """The counts of the windows, with an axis for each variable."""
    columns = {title: column for variable in variables for title, column in variable.items()}
    axes = {title: axis for axis, title in enumerate(columns)}
    groups = [[axes[title] for title in variable] for variable in variables]
    return count_columns(columns, n_jobs=n_jobs).cells.grouped(groups)


def _past(name: str, steps: int, nearest: int = 1) -> range:
    return range(nearest, nearest + check_integer(name, steps))


def _by_step(record: Record, terms: Array, steps: Array | slice, trials: bool) -> Any:
    spread = record.spread(terms, steps)
    return spread if trials else spread[0]


def _measure(
    record: Record,
    lags: Sequence[Lags],
    trials: bool,
    local: bool,
    base: float,
    estimator: str,
    k: int,
    n_jobs: int | None,
) -> Any:
    steps, nats = record.steps(lags), unit(base)
    variables = [record.read(variable, steps) for variable in lags]
    if not check_flag("local", local):
        return information(variables, estimator, k, n_jobs) / nats
    terms = _local_information(variables, estimator, k, n_jobs)
    return _by_step(record, terms / nats, steps, trials)
