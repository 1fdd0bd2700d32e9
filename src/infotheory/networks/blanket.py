"""The columns that make all others redundant for a target."""

from typing import TYPE_CHECKING, Any

import numpy as np

from infotheory._base.checks import unit
from infotheory.networks.refining import RefinedTests
from infotheory.networks.significance import check_alpha
from infotheory.networks.stepwise import Candidates, select_stepwise
from infotheory.tables.options import TableOptions
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd

#: Bins are chosen as for a table of this many columns: the target and two members.
_DIMENSIONS = 3


def markov_blanket(
    data: Any,
    target: Any,
    *,
    alpha: float = 0.05,
    given: Any = None,
    exclude: Any = None,
    weights: Any = None,
    weight_kind: str | None = None,
    categorical: Any = None,
    continuous: Any = None,
    bins: Any = None,
    base: float = 2,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """The columns B that leave no other column X anything to tell: I(X; target | B) = 0.

    In a Bayesian network they are the target's parents, its children and their other parents.
    Columns are added while one is significant given those so far, and dropped when they cease to
    be. Of columns that are copies, one is kept. Missing is a category, numbers and dates with many
    values are binned, and identifiers count as constants. Unless `bins` is passed, each test is
    repeated with narrower bins in its condition, lest what is left within a bin admit a column.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    target
        A column's name, or one value a row. Rows without a target are left out.
    alpha
        The chance of any column that does not belong: each is tested at `alpha` over the number of
        columns.
    given
        A column's name, a list of names, or one value a row. Every test is then conditional on
        these too. An empty list is no condition.
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights. Whole weights need
        their kind wherever chance is subtracted or tested, which then uses the effective sample.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fifth root of the
        rows. Or a mapping from names to a number of bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Indexed by column, strongest first: `information`, which is I(column; target | the rest of
        the blanket) less chance, and the `pvalue` of that one test. A p-value far below the level
        is an upper bound.

    Raises
    ------
    ValueError
        If a name is not found, the target or a given column is an identifier, or an option is
        invalid.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    Tsamardinos, Aliferis and Statnikov (2003), Algorithms for large scale Markov blanket discovery.

    Examples
    --------
    >>> lawn = {"rain": [0, 0, 1, 1] * 50, "hose": [0, 1, 0, 1] * 50, "wet": [0, 1, 1, 1] * 50}
    >>> list(markov_blanket(lawn, "rain").index)
    ['wet', 'hose']
    """
    import pandas as pd

    nats = unit(base)
    check_alpha(alpha)
    options = TableOptions(
        target=target,
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=_DIMENSIONS,
    )
    table = encode_table(data, options)
    # Names settle ties, so that the order of the columns cannot.
    columns = sorted(np.flatnonzero(table.varies()), key=lambda j: repr(table.names[j]))
    candidates = Candidates(np.array(columns, np.int64), alpha / max(len(columns), 1))
    found = select_stepwise(RefinedTests(data, options, table), table.target, [candidates])

    members = sorted(found, key=lambda j: -found[j].information)
    frame = {
        "information": np.array([found[j].information for j in members]) / nats,
        "pvalue": np.array([found[j].pvalue for j in members]),
    }
    return table.annotated(pd.DataFrame(frame, table.index(np.array(members))), base)
