"""The mutual information of every pair of columns."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array, check_fits
from infotheory._base.checks import check_choice, unit
from infotheory._base.threads import thread_map
from infotheory.counts.contingency import Contingency
from infotheory.counts.norms import NORMS, share
from infotheory.estimators.chance import expected_by_level
from infotheory.tables.description import column_sums
from infotheory.tables.engine.pairs import Counts, Tile
from infotheory.tables.engine.scores import Scorer, corrected
from infotheory.tables.engine.table import Table
from infotheory.tables.ranking import check_estimator, scorer_for
from infotheory.tables.reading import NO_TARGET, encode_table

if TYPE_CHECKING:
    import pandas as pd


def mutual_information_matrix(
    data: Any,
    *,
    given: Any = None,
    norm: str | None = None,
    estimator: str = "plugin",
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """A square frame of I(row; column), with each column's entropy on the diagonal.

    Identifiers count as constants, and ``attrs["identifiers"]`` lists them.

    Parameters
    ----------
    norm
        As in `normalized_mutual_information`; the diagonal is then 1. With
        ``estimator="chance"`` it gives `adjusted_mutual_information`.
    data, given, estimator, categorical, continuous, bins, base, n_jobs
        As in `rank_features`.

    Examples
    --------
    >>> mutual_information_matrix({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "c": list("xxyy")})
         a    b    c
    a  1.0  0.0  1.0
    b  0.0  1.0  0.0
    c  1.0  0.0  1.0
    """
    import pandas as pd

    check_estimator(estimator)
    nats = unit(base)
    if norm is not None:
        check_choice("norm", norm, NORMS)

    def check_width(features: int) -> None:
        check_fits(
            8 * features**2 * (3 if estimator == "chance" else 1),
            f"a matrix of {features:,} columns",
            "keep fewer, such as the best from rank_features",
        )

    table = encode_table(data, NO_TARGET, given, categorical, continuous, bins, n_jobs, check_width)
    scorer, size = scorer_for(table, estimator), len(table.names)
    singles, whole, margins = column_sums(table, scorer)
    entropies = scorer.nats(whole - singles)
    chance = _expected(margins, table, scorer) if scorer.chance else None
    matrix = np.empty((size, size))

    def fill(tile: Tile, counts: Counts | Contingency) -> None:
        a, b = tile.firsts[:, None], tile.seconds
        shared = scorer.nats((scorer.full_sums(counts) - singles[a]) + (whole - singles[b]))
        values = shared = np.minimum(shared, np.minimum(entropies[a], entropies[b]))
        expected: Any = 0.0
        if chance is not None:
            expected = scorer.nats(chance[a, b])
            values = corrected(np.array([shared, expected]))
        if norm is None:
            values = values / nats
        else:
            room = NORMS[norm](entropies[a], entropies[b], shared) - expected
            values = share(values, np.where(room > 1e-13, room, 0))
        matrix[a, b] = values
        matrix[b[:, None], a[:, 0]] = values.T

    table.scan(table.all_pairs(table.given), fill, "Counting pairs")
    np.fill_diagonal(matrix, entropies / nats if norm is None else entropies > 0)
    labels = table.index(table.features, None)
    frame = table.annotated(pd.DataFrame(matrix, labels, labels, copy=False), base)
    frame.attrs["unit"] = frame.attrs["unit"] if norm is None else "normalised"
    return frame


def _expected(margins: Array, table: Table, scorer: Scorer) -> Array:
    """n·E[I] of every pair, in fixed point.

    It is a sum of one term for each pair of level counts. With C the terms of the distinct counts,
    and M how often each column has each, that is M C Mᵀ in every stratum.
    """
    from scipy.sparse import csc_array

    size = len(table.names)
    total = np.zeros((size, size), np.int64)
    margins = margins[:, margins[1].argsort()]
    for columns, _, counts in np.split(margins, np.flatnonzero(np.diff(margins[1])) + 1, axis=1):
        distinct, which = np.unique(counts, return_inverse=True)
        times = csc_array((np.ones_like(which), (columns, which)), (size, len(distinct)))
        sizes = np.full(len(distinct), counts.sum() // size)

        def terms(b: int, distinct: Array = distinct, sizes: Array = sizes) -> Array:
            cells = expected_by_level(
                distinct[: b + 1], np.full(b + 1, b), distinct[:, None], sizes
            )
            return np.pad(
                np.rint(cells * scorer.scale).astype(np.int64), (0, len(distinct) - b - 1)
            )

        for start in range(0, len(distinct), 1024):  # the lower triangle of C, some rows at a time
            block = range(start, min(start + 1024, len(distinct)))
            lower = np.array(thread_map(terms, block, table.n_jobs if len(block) > 50 else 1))
            own, diagonal = times[:, start : block.stop], lower[:, start:].diagonal().copy()
            total += own @ (times @ lower.T).T
            lower[np.arange(len(block)), block] -= diagonal
            total += times @ (own @ lower).T
    return total
