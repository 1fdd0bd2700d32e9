"""The information between two series at each of several lags."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from infotheory._base.checks import unit, unit_name
from infotheory.data.variables import SampleOptions
from infotheory.estimators.registry import get_estimator
from infotheory.timeseries.embedding import lagged_embeddings
from infotheory.timeseries.record import Arguments, read_record

if TYPE_CHECKING:
    import pandas as pd


def lagged_mutual_information(
    x: Any,
    y: Any = None,
    second: Any = None,
    *,
    lags: int | Iterable[int] = 10,
    given: Any = None,
    trials: bool = False,
    base: float = 2,
    missing: str = "raise",
    categorical: bool = False,
    estimator: str = "plugin",
    k: int | None = None,
    theiler: int | None = None,
    n_jobs: int | None = None,
) -> "pd.Series":
    """I(x[t − lag]; y[t] | given[t]) at each lag: the counterpart of a cross-correlation.

    Parameters
    ----------
    x, y, second
        Two series of one length, each 1-D, or 2-D with time down the rows as one grouped
        variable. Or a table and then two names in it. One series, or a table and one name, is
        compared with itself.
    lags
        The lags, or a number n for 0 to n. At a positive lag x leads; at a negative one y does.
    given
        Other series, or their names, whose value at t is conditioned on.
    trials
        If True, each series is a list of trials, of any lengths. No window spans two.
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
    pandas.Series
        The information, indexed by lag.

    Raises
    ------
    ValueError
        If a series is too short for one window, has missing values or is indexed newest first;
        if an estimator that counts finds continuous values, or windows that are nearly all
        unique; or if an option does not apply to the estimator.

    References
    ----------
    Fraser and Swinney (1986), "Independent coordinates for strange attractors from mutual
    information".

    Examples
    --------
    >>> lagged_mutual_information([0, 0, 1, 1, 0], [1, 0, 0, 1, 1], lags=[1]).to_dict()
    {1: 1.0}
    """
    nats = unit(base)
    chosen = get_estimator(estimator, k=k, theiler=theiler)
    options = SampleOptions(missing=missing, categorical=categorical, n_jobs=n_jobs)
    if y is None:
        y = x
    elif second is None and isinstance(y, str):
        second = y
    record = read_record(
        Arguments.of_pair(("x", "y"), x, y, second, given), trials, chosen, options
    )
    embeddings = lagged_embeddings(record, lags)
    values = []
    for embedding in embeddings.values():
        times = embedding.times(record)
        embedding.check_repeats(record, times)
        values.append(embedding.information(chosen, record, times) / nats)
    return frame_by_lag(embeddings, {"mutual_information": values}, base)["mutual_information"]


def frame_by_lag(lags: Iterable[int], columns: Mapping[str, Any], base: float) -> "pd.DataFrame":
    import pandas as pd

    frame = pd.DataFrame(columns, pd.Index(list(lags), name="lag"))
    frame.attrs["unit"] = unit_name(base)
    return frame
