"""What trials tell of a stimulus in each time bin, with p-values that allow for the many bins."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import (
    check_choice,
    check_integer,
    check_number,
    generator,
    plural,
    unit,
    unit_name,
)
from infotheory._base.threads import thread_map
from infotheory.data.columns import Column, as_ordered, is_a
from infotheory.data.encoding import encode
from infotheory.data.plan import FEW_VALUES
from infotheory.data.variables import SampleOptions, read_variables
from infotheory.estimators.copula import normal_scores
from infotheory.estimators.reading import complete_rows
from infotheory.inference.pvalues import resampling_pvalue
from infotheory.inference.regression import standardized
from infotheory.timeseries import by_bin
from infotheory.timeseries.resampling import FEWEST_TRIALS

if TYPE_CHECKING:
    import pandas as pd

#: Shuffles times bins in one batch, whose arrays then stay near the processor's cache.
_BATCH = 2**16
#: With fewer shuffles, a product would spend its time reading the responses.
_FEWEST_IN_BATCH = 16
#: Information is rounded to this many decimals, so that equal tables tie whatever their order.
_DECIMALS = 11
#: The default of `cluster_level`.
_CLUSTER_LEVEL = 0.05


def information_over_time(
    responses: Any,
    stimulus: Any,
    *,
    correction: str = "cluster",
    cluster_level: float = _CLUSTER_LEVEL,
    estimator: str = "auto",
    resamples: int = 999,
    rng: Any = 0,
    base: float = 2,
    missing: str = "raise",
    categorical: bool = False,
) -> "pd.DataFrame":
    """I(response in a bin; stimulus) for each time bin, tested by shuffling the trials' stimuli.

    Every bin sees the same shuffles, so the tests allow for the likeness of neighboring bins.

    Parameters
    ----------
    responses
        An array or a frame with one row a trial and one column a time bin, in order of time.
    stimulus
        One label or number a trial.
    correction
        ``"cluster"`` tests each run of neighboring bins by its summed information above chance.
        It finds weak, lasting effects, but does not say where in the run they begin or end.
        ``"max"`` compares each bin with the best bin of each shuffle, and so vouches for each.
    cluster_level
        A bin joins a cluster if it is among this share of the highest values under shuffling.
    estimator
        ``"plugin"`` counts labels. ``"copula"`` fits normal distributions to the ranks of numeric
        responses, and takes off the bias; ``"gaussian"`` fits them to the values. ``"auto"`` counts
        responses that are text or have at most 20 values, such as spike counts, and otherwise
        uses the copula. A stimulus with at most 20 values, which repeat, is always labels.
    resamples
        The number of shuffles.
    rng
        A seed or a generator. None gives new shuffles on each call.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    missing
        ``"raise"``, ``"drop"`` to leave out incomplete trials, or ``"category"`` to count a
        missing label as one more.
    categorical
        If True, responses and stimulus are labels, however many values they have.

    Returns
    -------
    pandas.DataFrame
        One row a bin, indexed by the columns of `responses`. Beside `mutual_information` it has
        `chance`, its mean under shuffling; `pvalue`, for a bin chosen beforehand; and
        `adjusted_pvalue`, which allows for all the bins, and is 1 outside any cluster.

    Raises
    ------
    ValueError
        If the stimulus is not one value a trial, or never varies; if values are missing; or if
        the estimator does not suit the columns.

    References
    ----------
    Maris and Oostenveld (2007), "Nonparametric statistical testing of EEG- and MEG-data".
    Ince and others (2017), "A statistical framework for neuroimaging data analysis based on mutual
    information estimated via a Gaussian copula".

    Examples
    --------
    >>> stimulus = np.arange(100) % 2
    >>> responses = np.random.default_rng(0).normal(size=(100, 8))
    >>> responses[:, 3:6] += 2 * stimulus[:, np.newaxis]
    >>> result = information_over_time(responses, stimulus, correction="max")
    >>> result.query("adjusted_pvalue <= 0.01").index.tolist()
    [3, 4, 5]
    """
    import pandas as pd

    check_choice("correction", correction, ["cluster", "max"])
    check_choice("estimator", estimator, ["auto", "plugin", "copula", "gaussian"])
    if check_number("cluster_level", cluster_level, 0, 1) in (0, 1):
        raise ValueError(f"cluster_level is {cluster_level}; pass a share between 0 and 1")
    if correction == "max" and cluster_level != _CLUSTER_LEVEL:
        raise ValueError('cluster_level does not apply to correction="max"; leave it out')
    resamples = check_integer("resamples", resamples)
    nats = unit(base)
    rng = generator(rng)

    options = SampleOptions(missing=missing, categorical=categorical)
    bins, cause = _read(responses, stimulus, options)
    information = _information(bins, cause, estimator, categorical)
    values = _under_shuffling(information, len(cause.values), len(bins), resamples, rng)

    # The observed order is treated as one more shuffle throughout, which keeps the tests exact.
    excess = values - values.mean(axis=0)
    if correction == "max":
        adjusted = resampling_pvalue(excess[0], excess[1:].max(axis=1))
    else:
        thresholds = np.quantile(values, 1 - cluster_level, axis=0, method="inverted_cdf")
        adjusted = _cluster_pvalues(excess, values > thresholds)
    columns = {
        "mutual_information": np.maximum(values[0], 0) / nats,
        "chance": np.maximum(values[1:].mean(axis=0), 0) / nats,
        "pvalue": (values >= values[0]).mean(axis=0),
        "adjusted_pvalue": adjusted,
    }
    names = getattr(responses, "column_names", getattr(responses, "columns", range(len(bins))))
    frame = pd.DataFrame(columns, pd.Index(names))
    if not is_a(frame.index, "pandas", "MultiIndex") and frame.index.name is None:
        frame = frame.rename_axis("bin")
    frame.attrs["unit"] = unit_name(base)
    return frame


def _read(responses: Any, stimulus: Any, options: SampleOptions) -> tuple[list[Column], Column]:
    """The bins and the stimulus, on the trials that are kept."""
    variables = read_variables({"responses": responses, "stimulus": stimulus}, None, options)
    if len(variables.groups[1]) != 1:
        raise ValueError("stimulus has several columns; pass one label or number a trial")
    amounts = {}
    if not options.categorical:
        amounts = {t: c for t, c in variables.columns.items() if c.values.dtype.kind in "fmM"}
    kept = np.flatnonzero(complete_rows(variables, amounts))
    if len(kept) < FEWEST_TRIALS:
        raise ValueError(
            f"{plural(len(kept), 'trial')} can be put in too few orders for a test; pass at least "
            f"{FEWEST_TRIALS}, with one row a trial"
        )
    *bins, cause = (column.take(kept) for column in variables.columns.values())
    if not _codes(cause).any():
        raise ValueError("stimulus is the same in every trial; pass trials of two or more stimuli")
    return bins, cause


def _information(
    bins: list[Column], stimulus: Column, estimator: str, categorical: bool
) -> by_bin.ByBin:
    """The way to the information that suits these columns."""
    is_numeric = estimator in ("copula", "gaussian")
    responses = None if categorical else _amounts("responses", bins)
    if is_numeric and responses is None:
        raise ValueError(
            f"the {estimator!r} estimator needs responses that are numbers, and these are labels; "
            'pass estimator="auto"'
        )
    if not is_numeric and responses is not None and _has_few_values(responses):
        responses = None
    cause = None if categorical else _amounts("stimulus", [stimulus])
    if cause is not None and _has_few_values(cause):
        cause = None
    if estimator == "plugin" and not (responses is None and cause is None):
        raise ValueError(
            f"the values of {'stimulus' if responses is None else 'responses'} look like "
            'measurements; pass estimator="auto", or categorical=True if they are labels'
        )

    corrected = estimator != "gaussian"

    def scaled(numbers: Array) -> Array:
        return standardized(normal_scores(numbers) if corrected else numbers)

    if responses is None:
        labels = [_codes(column) for column in bins]
        if cause is None:
            return by_bin.labels_with_labels(labels, _codes(stimulus))
        return by_bin.labels_with_numbers(labels, scaled(cause)[0], corrected)
    if cause is None:
        return by_bin.numbers_with_labels(scaled(responses), _codes(stimulus), corrected)
    return by_bin.numbers_with_numbers(scaled(responses), scaled(cause)[0], corrected)


def _amounts(title: str, columns: Sequence[Column]) -> Array | None:
    """The columns as the rows of an array of floats, or None if any holds labels."""
    ordered = [as_ordered(column) for column in columns]
    arrays = [c.values for c in ordered if c is not None and c.missing() is None]
    if len(arrays) < len(columns):
        return None
    numbers = np.array([values.astype(float) for values in arrays])
    if np.isinf(numbers).any():
        raise ValueError(f"{title} has infinite values; replace them, or leave out those trials")
    return numbers


def _has_few_values(numbers: Array) -> bool:
    distinct = len(np.unique(numbers))
    return distinct <= FEW_VALUES and 2 * distinct <= numbers.size


def _codes(column: Column) -> Array:
    """Codes from 0 up, all of which occur."""
    return np.asarray(np.unique(encode(column).values, return_inverse=True)[1])


def _under_shuffling(
    information: by_bin.ByBin, trials: int, bins: int, resamples: int, rng: "np.random.Generator"
) -> Array:
    """The information of each bin: as observed in the first row, then a row for each shuffle."""
    # The corrections make a few more arrays of this size.
    check_fits(32 * resamples * bins, f"{resamples:,} shuffles of each bin", "lower resamples")
    values = np.empty((resamples + 1, bins))
    values[0] = information(np.arange(trials)[np.newaxis])
    batch = max(_FEWEST_IN_BATCH, _BATCH // max(bins, trials))

    def shuffle(start: int) -> None:
        part = values[start : start + batch]
        part[:] = information(rng.permuted(np.tile(np.arange(trials), (len(part), 1)), axis=1))

    # One thread draws, since the products have threads of their own.
    thread_map(shuffle, range(1, len(values), batch), 1, "Shuffling")
    return values.round(_DECIMALS)


def _cluster_pvalues(excess: Array, is_high: Array) -> Array:
    """For each bin of the first row, how often another row has a cluster as heavy as its own."""
    totals = np.where(is_high, np.maximum(excess, 0), 0).cumsum(axis=1)
    # The totals never fall, so the greatest at a low bin so far is that at the cluster's start.
    masses = totals - np.maximum.accumulate(np.where(is_high, 0, totals), axis=1)
    cluster_of = (~is_high[0]).cumsum()
    observed = np.zeros(cluster_of[-1] + 1)
    np.maximum.at(observed, cluster_of, masses[0])
    pvalues = resampling_pvalue(observed[cluster_of], masses[1:].max(axis=1))
    return np.where(is_high[0], pvalues, 1.0)
