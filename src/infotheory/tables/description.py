"""Each column by itself: its entropy, and how the table functions treat it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.checks import unit
from infotheory.counts.contingency import Contingency
from infotheory.tables.engine.pairs import Counts, Tile
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.engine.table import Table
from infotheory.tables.reading import NO_TARGET, encode_table

if TYPE_CHECKING:
    import pandas as pd


def describe_columns(
    data: Any,
    *,
    given: Any = None,
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """Each column's `entropy`, `treated_as`, `levels` and `missing`, as the matrix sees them.

    An identifier counts as a constant. Arguments are as in `rank_features`.

    Examples
    --------
    >>> describe_columns({"id": list("abcd"), "sky": ["sun", "sun", None, "fog"]})
             entropy   treated_as  levels  missing
    feature
    id           0.0   identifier       4        0
    sky          1.5  categorical       3        1
    """
    import pandas as pd

    nats = unit(base)
    table = encode_table(data, NO_TARGET, given, categorical, continuous, bins, n_jobs)
    scorer = Scorer(table.rows, chance=False)
    singles, whole, _ = column_sums(table, scorer)
    columns = {"entropy": scorer.nats(whole - singles) / nats, **table.treatments()}
    return table.annotated(pd.DataFrame(columns, table.index(table.features)), base)


def column_sums(table: Table, scorer: Scorer) -> tuple[Array, int, Array]:
    """Σ c ln c of each column within strata, that of the strata, and the counts themselves.

    The counts have three rows: column, stratum and count.
    """
    margins: list[Array] = []

    def survey(tile: Tile, counts: Counts | Contingency) -> Array:
        if isinstance(counts, Contingency):
            found = [tile.seconds[0] + 0 * counts.counts, counts.codes[1], counts.counts]
            strata = counts.margin([1])
        else:
            stratum, level = counts.table[0].nonzero()
            column = tile.seconds[counts.second_starts.searchsorted(level, "right") - 1]
            found = [column, stratum, counts.table[0, stratum, level]]
            strata = counts.table[0, :, : counts.second_starts[1]].sum(axis=1)
        margins.append(np.array(found))
        sums = scorer.full_sums(counts)
        return np.vstack([sums, np.full_like(sums, scorer.terms.total(strata))])

    singles, (whole, *_) = table.against(table.nothing, table.given, survey)
    return singles, whole, np.hstack(margins)
