"""Each column by itself: its entropy, and how the table functions treat it."""

from typing import TYPE_CHECKING, Any

from infotheory._base.checks import unit
from infotheory.tables.engine.margins import count_margins
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.options import TableOptions
from infotheory.tables.reading import encode_table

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
    """Each column's entropy, H = −Σ p log p, and how `mutual_information_matrix` treats it.

    Missing is a category, numbers and dates with many values are binned, and identifiers count as
    constants.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the cube root of the
        rows. Or a mapping from names to a number of bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Indexed by column: the plug-in `entropy` of its codes, how it was `treated_as`, its `levels`
        and its `missing` rows. ``attrs["identifiers"]`` lists the identifiers.

    Raises
    ------
    ValueError
        If a name is not found, a given column is an identifier, or an option is invalid.
    TypeError
        If `data` is no table, or is a file or a Dask frame and a column is passed as values.

    References
    ----------
    Shannon (1948), A mathematical theory of communication.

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
    options = TableOptions(
        given=given, categorical=categorical, continuous=continuous, bins=bins, n_jobs=n_jobs
    )
    table = encode_table(data, options)
    scorer = Scorer(table.rows, subtracts_chance=False)
    entropies = count_margins(table, scorer).entropies(scorer)
    columns = {"entropy": entropies / nats, **table.treatments()}
    return table.annotated(pd.DataFrame(columns, table.index(table.features)), base)
