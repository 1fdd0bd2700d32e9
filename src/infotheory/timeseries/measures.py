"""Information in time series. Each measure is an entropy or an information of their windows."""

from typing import Any, Literal, TypeAlias, TypedDict, Unpack, overload

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import check_flag, unit
from infotheory.data.variables import SampleOptions, Variables
from infotheory.estimators.estimator import Estimator
from infotheory.estimators.registry import get_estimator
from infotheory.timeseries.embedding import (
    Embedding,
    History,
    Past,
    Times,
    on_clock,
    transfer_embedding,
)
from infotheory.timeseries.record import Arguments, Record, read_record

#: A measure, its term at each step, or those terms for each trial.
Result: TypeAlias = float | Array | list[Array]


class _Options(TypedDict, total=False):
    """The keywords that leave the type of the result alone, listed once for the overloads."""

    history: History
    delay: int
    base: float
    missing: str
    categorical: bool
    estimator: str
    k: int | None
    theiler: int | None
    n_jobs: int | None


class _TransferOptions(_Options, total=False):
    lag: History
    source_history: History
    source_delay: int
    given: Any
    given_history: History


@overload
def transfer_entropy(
    source: Any,
    target: Any,
    second: Any = ...,
    *,
    trials: bool = ...,
    local: Literal[False] = ...,
    **options: Unpack[_TransferOptions],
) -> float: ...
@overload
def transfer_entropy(
    source: Any,
    target: Any,
    second: Any = ...,
    *,
    trials: Literal[False] = ...,
    local: Literal[True],
    **options: Unpack[_TransferOptions],
) -> Array: ...
@overload
def transfer_entropy(
    source: Any,
    target: Any,
    second: Any = ...,
    *,
    trials: Literal[True],
    local: Literal[True],
    **options: Unpack[_TransferOptions],
) -> list[Array]: ...
@overload
def transfer_entropy(
    source: Any,
    target: Any,
    second: Any = ...,
    *,
    trials: bool = ...,
    local: bool,
    **options: Unpack[_TransferOptions],
) -> Result: ...
def transfer_entropy(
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
    local: bool = False,
    base: float = 2,
    missing: str = "raise",
    categorical: bool = False,
    estimator: str = "plugin",
    k: int | None = None,
    theiler: int | None = None,
    n_jobs: int | None = None,
) -> Result:
    """What a source's past tells of a target's next value, beyond the target's own past.

    It is I(source[t − lag]; target[t] | target[t − 1], ..., target[t − history]).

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
    local
        If True, return each step's term. The corrections for labels have none.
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
    float, array or list of arrays
        The measure. With `local`, an array as long as the series, with NaN where no window ends;
        with `trials` too, one such array for each trial.

    Raises
    ------
    ValueError
        If a series is too short for one window, has missing values or is indexed newest first;
        if an estimator that counts finds continuous values, or windows that are nearly all
        unique; or if an option does not apply to the estimator.

    References
    ----------
    Schreiber (2000), "Measuring information transfer".
    Lizier, Prokopenko and Zomaya (2008), "Local information transfer as a spatiotemporal filter
    for complex systems".

    Examples
    --------
    >>> x = [0, 0, 1, 1, 0, 0, 1, 1, 0]
    >>> transfer_entropy(x, [1, *x[:-1]])
    1.0
    """
    nats = unit(base)
    measure = "local_mutual_information" if check_flag("local", local) else "mutual_information"
    chosen = estimator_with_history(estimator, measure, k, theiler)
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
    chosen, times, windows = _read_windows(embedding, record, chosen)
    if local:
        return _by_step(record, times, chosen.local_mutual_information(windows) / nats, trials)
    return chosen.mutual_information(windows) / nats


@overload
def active_information(
    x: Any,
    *names: Any,
    trials: bool = ...,
    local: Literal[False] = ...,
    **options: Unpack[_Options],
) -> float: ...
@overload
def active_information(
    x: Any,
    *names: Any,
    trials: Literal[False] = ...,
    local: Literal[True],
    **options: Unpack[_Options],
) -> Array: ...
@overload
def active_information(
    x: Any, *names: Any, trials: Literal[True], local: Literal[True], **options: Unpack[_Options]
) -> list[Array]: ...
@overload
def active_information(
    x: Any, *names: Any, trials: bool = ..., local: bool, **options: Unpack[_Options]
) -> Result: ...
def active_information(
    x: Any,
    *names: Any,
    history: History = 1,
    delay: int = 1,
    trials: bool = False,
    local: bool = False,
    base: float = 2,
    missing: str = "raise",
    categorical: bool = False,
    estimator: str = "plugin",
    k: int | None = None,
    theiler: int | None = None,
    n_jobs: int | None = None,
) -> Result:
    """What a series stores of its own past: I(x[t]; x[t − 1], ..., x[t − history]).

    Parameters
    ----------
    x
        A series: 1-D, or 2-D with time down the rows as one grouped variable.
    *names
        The columns to take together, if `x` is a table. By default, all of them.
    history, delay
        The past: `history` values, `delay` steps apart, from the last step backwards. A list names
        their lags instead, as in ``history=[1, 2, 24]``.
    trials
        If True, each series is a list of trials, of any lengths. No window spans two.
    local
        If True, return each step's term. The corrections for labels have none.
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
    float, array or list of arrays
        The measure. With `local`, an array as long as the series, with NaN where no window ends;
        with `trials` too, one such array for each trial.

    Raises
    ------
    ValueError
        If a series is too short for one window, has missing values or is indexed newest first;
        if an estimator that counts finds continuous values, or windows that are nearly all
        unique; or if an option does not apply to the estimator.

    References
    ----------
    Lizier, Prokopenko and Zomaya (2012), "Local measures of information storage in complex
    distributed computation".

    Examples
    --------
    >>> active_information([0, 1, 0, 1, 0])
    1.0
    """
    nats = unit(base)
    measure = "local_mutual_information" if check_flag("local", local) else "mutual_information"
    chosen = estimator_with_history(estimator, measure, k, theiler)
    options = SampleOptions(missing=missing, categorical=categorical, n_jobs=n_jobs)
    record = read_record(Arguments.of_one(x, names), trials, chosen, options)
    embedding = Embedding([{"x": [0]}, {"x": Past(history, delay).lags()}], given={})
    chosen, times, windows = _read_windows(embedding, record, chosen)
    if local:
        return _by_step(record, times, chosen.local_mutual_information(windows) / nats, trials)
    return chosen.mutual_information(windows) / nats


@overload
def entropy_rate(
    x: Any,
    *names: Any,
    trials: bool = ...,
    local: Literal[False] = ...,
    **options: Unpack[_Options],
) -> float: ...
@overload
def entropy_rate(
    x: Any,
    *names: Any,
    trials: Literal[False] = ...,
    local: Literal[True],
    **options: Unpack[_Options],
) -> Array: ...
@overload
def entropy_rate(
    x: Any, *names: Any, trials: Literal[True], local: Literal[True], **options: Unpack[_Options]
) -> list[Array]: ...
@overload
def entropy_rate(
    x: Any, *names: Any, trials: bool = ..., local: bool, **options: Unpack[_Options]
) -> Result: ...
def entropy_rate(
    x: Any,
    *names: Any,
    history: History = 1,
    delay: int = 1,
    trials: bool = False,
    local: bool = False,
    base: float = 2,
    missing: str = "raise",
    categorical: bool = False,
    estimator: str = "plugin",
    k: int | None = None,
    theiler: int | None = None,
    n_jobs: int | None = None,
) -> Result:
    """What is new in each step of a series: H(x[t] | x[t − 1], ..., x[t − history]).

    Parameters
    ----------
    x
        A series: 1-D, or 2-D with time down the rows as one grouped variable.
    *names
        The columns to take together, if `x` is a table. By default, all of them.
    history, delay
        The past: `history` values, `delay` steps apart, from the last step backwards. A list names
        their lags instead, as in ``history=[1, 2, 24]``.
    trials
        If True, each series is a list of trials, of any lengths. No window spans two.
    local
        If True, return each step's term. The corrections for labels have none.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    missing
        ``"raise"``, ``"drop"`` to leave out the windows that hold a gap, or ``"category"`` to
        count a missing value as a label.
    categorical
        If True, the values are labels, and no guess about them leads to a refusal.
    estimator
        ``"plugin"`` or a correction such as ``"miller-madow"`` for labels; ``"gaussian"`` or
        ``"knn"`` for amounts; ``"auto"`` for either.
    k
        The neighbors of ``"knn"``, 3 by default. It is not the length of the past.
    theiler
        For ``"knn"`` and ``"auto"``: windows of one trial that are at most this many steps apart
        are no neighbors. Set it to the time over which a smooth series resembles itself.
    n_jobs
        Threads to use; None uses every core.

    Returns
    -------
    float, array or list of arrays
        The measure. With `local`, an array as long as the series, with NaN where no window ends;
        with `trials` too, one such array for each trial.

    Raises
    ------
    ValueError
        If a series is too short for one window, has missing values or is indexed newest first;
        if an estimator that counts finds continuous values, or windows that are nearly all
        unique; or if an option does not apply to the estimator.

    References
    ----------
    Shannon (1948), "A mathematical theory of communication".

    Examples
    --------
    >>> x = [0, 0, 1, 1, 0, 0, 1, 1, 0]
    >>> entropy_rate(x), entropy_rate(x, history=2)
    (1.0, 0.0)
    """
    nats = unit(base)
    measure = "local_entropy" if check_flag("local", local) else "entropy"
    chosen = estimator_with_history(estimator, measure, k, theiler)
    options = SampleOptions(missing=missing, categorical=categorical, n_jobs=n_jobs)
    record = read_record(Arguments.of_one(x, names), trials, chosen, options)
    embedding = Embedding([{"x": [0]}], given={"x": Past(history, delay).lags()})
    chosen, times, windows = _read_windows(embedding, record, chosen)
    if local:
        return _by_step(record, times, chosen.local_entropy(windows) / nats, trials)
    return chosen.entropy(windows) / nats


def estimator_with_history(
    name: str, measure: str, k: int | None, theiler: int | None
) -> Estimator:
    """`get_estimator` for a function with `history`, which other libraries call k."""
    if k is not None and "k" not in get_estimator(name, measure).options:
        raise ValueError(
            f"k is a number of neighbors, which the {name!r} estimator does not use; leave it "
            f"out, and pass history={k!r} if you meant the length of the past"
        )
    return get_estimator(name, measure, k=k, theiler=theiler)


def _read_windows(
    embedding: Embedding, record: Record, estimator: Estimator
) -> tuple[Estimator, Times, Variables]:
    """The estimator on the windows' clock, their times, and the windows, if they repeat enough."""
    times = embedding.times(record)
    embedding.check_repeats(record, times)
    windows = embedding.windows(record, times)
    return on_clock(estimator, record, times), times, windows


def _by_step(record: Record, times: Times, terms: Array, trials: bool) -> Array | list[Array]:
    """The terms at their times and NaN at the other steps, cut into trials if there are any."""
    by_step = np.full(record.total, np.nan)
    by_step[times] = terms
    return np.split(by_step, record.starts[1:]) if trials else by_step
