"""A pandas crosstab, which holds counts where any other frame holds samples."""

from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import is_a
from infotheory.data.frequencies import as_counts


def is_crosstab(data: Any) -> bool:
    """Whether a frame is labeled by one variable down and by another across, as crosstabs are."""
    return (
        is_a(data, "pandas", "DataFrame")
        and data.index.name is not None
        and data.columns.name is not None
    )


def check_no_totals(name: str, crosstab: Any, counts: Array) -> None:
    """Refuse the row and the column of totals that ``margins=True`` adds."""
    if len(counts) < 2 or str(crosstab.index[-1]) != str(crosstab.columns[-1]):
        return
    counts = counts.astype(float)
    ends_in_totals = [np.allclose(side[:-1].sum(axis=0), side[-1]) for side in (counts, counts.T)]
    # Two equal rows also end in the sum of the others, so there only pandas' own label tells.
    if all(ends_in_totals) and (len(counts) > 2 or crosstab.index[-1] == "All"):
        raise ValueError(f"{name} includes its totals; build it with margins=False")


def crosstab_rows(name: str, crosstab: Any) -> tuple[dict[Any, Any], Array]:
    """One row for each cell: the columns of its two labels, and its count."""
    counts = as_counts(name, crosstab.to_numpy())
    if counts.dtype.kind == "f":
        raise ValueError(
            f"{name} is a crosstab whose cells are not whole counts; build it with "
            "normalize=False, or pass JointDistribution.from_probabilities(table)"
        )
    check_no_totals(name, crosstab, counts)
    down, across = np.indices(counts.shape).reshape(2, -1)
    names = [crosstab.index.name, crosstab.columns.name]
    if names[0] == names[1]:
        names = ["x", "y"]
    labels = [crosstab.index.array.take(down), crosstab.columns.array.take(across)]
    return dict(zip(names, labels, strict=True)), counts.ravel()
