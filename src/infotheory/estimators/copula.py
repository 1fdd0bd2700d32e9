"""The Gaussian-copula estimator (Ince and others, 2017), in nats.

Information is the same under any increasing map of a column. So each column is replaced by the
normal quantiles of its ranks, and a normal distribution is fitted to those. Outliers and skew then
do no harm, though dependence that is not monotone goes unseen.
"""

from collections.abc import Sequence

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.threads import thread_map
from infotheory.estimators.gaussian import Gaussian
from infotheory.estimators.sample import Sample, class_rows, joined

#: Below this many rows, starting threads costs more than they save.
_THREADED_ROWS = 20_000
_ALL_BUT_SIGN = np.iinfo(np.int64).max


def copula_model(columns: Sequence[Array] | Array, n_jobs: int | None = None) -> Gaussian:
    """The bias-corrected normal distribution of the columns' normal scores."""
    return Gaussian(normal_scores(columns, n_jobs), corrected=True)


def scored_samples(samples: Sequence[Sample], n_jobs: int | None) -> list[Sample]:
    """Numbers become normal scores, within each class of the last sample, which is the given."""
    numbers = joined(samples).numbers
    if not len(numbers):
        return list(samples)
    if strata := samples[-1].labels:
        scores = np.empty((len(numbers), len(numbers[0])))
        for rows in class_rows(strata):
            scores[:, rows] = normal_scores([column[rows] for column in numbers], n_jobs)
    else:
        scores = normal_scores(numbers, n_jobs)
    ends = np.cumsum([len(sample.numbers) for sample in samples])
    parts = np.split(scores, ends[:-1])
    return [Sample(part, sample.labels) for part, sample in zip(parts, samples, strict=True)]


def normal_scores(columns: Sequence[Array] | Array, n_jobs: int | None = None) -> Array:
    """Φ⁻¹(rank / (n + 1)) for each column, as the rows of an array.

    Tied values share their mean rank, so that the order of the rows cannot pass for dependence.
    """
    from scipy.special import ndtri

    rows = len(columns[0])
    lower_half = ndtri(np.arange(1, rows // 2 + 1) / (rows + 1))
    quantiles = np.concatenate([lower_half, np.zeros(rows % 2), -lower_half[::-1]])
    scores = np.empty((len(columns), rows))

    def score(i: int) -> None:
        order, tied = _sort(columns[i])
        if not tied.any():
            scores[i][order] = quantiles
            return
        starts = np.flatnonzero(np.append(True, ~tied))
        lengths = np.diff(starts, append=rows)
        mean_ranks = starts + (lengths + 1) / 2
        scores[i][order] = np.repeat(ndtri(mean_ranks / (rows + 1)), lengths)

    thread_map(score, range(len(columns)), n_jobs if rows >= _THREADED_ROWS else 1)
    return scores


def _sort(values: Array) -> tuple[Array, Array]:
    """The order that sorts the values, and whether each but the last then equals the next.

    NumPy sorts integers several times faster than it finds an order. So each value's last bits
    make way for its row number, and the few values that then look alike are settled afterward.
    """
    row_mask = (1 << len(values).bit_length()) - 1
    keys = np.add(values, 0.0, dtype=np.float64).view(np.int64)  # adding 0 turns −0 into 0
    keys ^= (keys >> 63) & _ALL_BUT_SIGN  # as integers, negative floats run backward
    keys &= ~row_mask
    keys |= np.arange(len(values))
    keys.sort()
    order = keys & row_mask
    keys &= ~row_mask

    tied = keys[1:] == keys[:-1]
    alike = np.flatnonzero(tied)
    if (values[order[alike]] != values[order[alike + 1]]).any():
        unsettled = np.append(tied, False) | np.append(False, tied)
        rows = order[unsettled]
        order[unsettled] = rows[values[rows].argsort()]
        tied[alike] = values[order[alike]] == values[order[alike + 1]]
    return order, tied
