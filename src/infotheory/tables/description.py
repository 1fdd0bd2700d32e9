"""Each column by itself: its entropy, and how the table functions treat it."""

from typing import TYPE_CHECKING, Any

from infotheory._base.checks import unit
from infotheory.tables.engine.margins import count_margins
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.options import NO_TARGET, TableOptions
from infotheory.tables.reading import encode_table

if TYPE_CHECKING:
    import pandas as pd


def describe_columns(
    data: Any,
    target: Any = None,
    *,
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
    """Each column's entropy, H = −Σ p log p, how the table functions read it, and why.

    A column is labels, or ordered amounts with special labels among them. Amounts with many values
    are binned, here as `mutual_information_matrix` bins them. Identifiers count as constants.

    Parameters
    ----------
    data
        A pandas, Polars or Arrow table, a mapping of columns, a 2-D or sparse array, a path, a
        `File` or a Dask frame.
    target
        A column's name, or one value a row. Rows without one are left out, and whole numbers are
        read as category codes if their bins would lose what they tell of it.
    given
        A column's name, a list of names, or one value a row. Every quantity is then conditional on
        these. An empty list is no condition.
    exclude
        A name or a list of names of columns to leave out.
    weights, weight_kind
        One weight a row, or a column's name; and whether each is a ``"frequency"``, which repeats
        its row, or a ``"sampling"`` weight. Fractions are sampling weights.
    categorical, continuous
        The names of columns to keep as they are, and of columns to bin, whatever they look like.
    bins
        How many bins a column of many numbers or dates gets, by default about the fourth root of
        the rows, so that the cells of a pair fill. Or a mapping from names to bins or to edges.
    base
        The base of the logarithm: 2 for bits, ``math.e`` for nats.
    n_jobs
        The most threads to use. None is every allowed core. Results do not depend on it.

    Returns
    -------
    pandas.DataFrame
        Indexed by column: the plug-in `entropy` of its codes, how it was `treated_as`, its `levels`
        and its `missing` rows, the `special` values and text that have a code to themselves, and
        the `reason`. ``attrs["roles"]`` says how the target and each given column were read, and
        ``attrs["identifiers"]`` lists the identifiers.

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
             entropy   treated_as  levels  missing special                 reason
    feature
    id           0.0   identifier       4        0      ()  no label occurs twice
    sky          1.5  categorical       3        1      ()        it holds labels
    """
    import pandas as pd

    nats = unit(base)
    options = TableOptions(
        target=NO_TARGET if target is None else target,
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        n_jobs=n_jobs,
        dimensions=2,
        needs_size=False,
    )
    table = encode_table(data, options)
    scorer = Scorer(table.rows, subtracts_chance=False)
    entropies = count_margins(table, scorer).entropies(scorer)
    features = table.features.tolist()
    columns = {
        "entropy": entropies / nats,
        **table.treatments(),
        "special": [table.special.get(j, ()) for j in features],
        "reason": [table.reason(j) for j in features],
    }
    return table.annotated(pd.DataFrame(columns, table.index(table.features)), base)
