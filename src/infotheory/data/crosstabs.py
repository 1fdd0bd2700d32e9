"""A pandas crosstab, which holds counts where any other frame holds samples."""

from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import is_a
from infotheory.data.frequencies import as_counts


def is_crosstab(data: Any) -> bool:
    """Whether a frame is labeled by one variable down and by another across, as crosstabs are."""
    return is_a(data, "pandas", "DataFrame") and None not in crosstab_names(data)


def crosstab_names(crosstab: Any) -> list[Any]:
    """The variables that label the rows, and then those that label the columns."""
    return [*crosstab.index.names, *crosstab.columns.names]


def check_not_crosstab(name: str, data: Any) -> None:
    """Refuse a frame that could be counts, where a pivot of samples would look the same."""
    if not is_crosstab(data) or any(dtype.kind not in "iuf" for dtype in data.dtypes):
        return
    cells = data.to_numpy(float, na_value=np.nan)
    if np.all(cells >= 0) and np.all(cells == np.floor(cells)):
        raise ValueError(
            f"{name} could be a crosstab of counts or a table of samples; for counts pass "
            f"JointDistribution.from_counts({name}), and for samples pass categorical=True"
        )


def check_no_totals(name: str, crosstab: Any, counts: Array) -> None:
    """Refuse the row and the column of totals that ``margins=True`` adds."""
    last_row = crosstab.index.get_level_values(0)[-1]
    last_column = crosstab.columns.get_level_values(0)[-1]
    if len(counts) < 2 or str(last_row) != str(last_column):
        return
    counts = counts.astype(float)
    ends_in_totals = [np.allclose(side[:-1].sum(axis=0), side[-1]) for side in (counts, counts.T)]
    # Two equal rows also end in the sum of the others, so there only pandas' own label tells.
    if all(ends_in_totals) and (len(counts) > 2 or last_row == "All"):
        raise ValueError(f"{name} includes its totals; build it with margins=False")


def crosstab_rows(name: str, crosstab: Any) -> tuple[dict[Any, Any], Array]:
    """One row for each cell: the columns of its labels, and its count."""
    counts = as_counts(name, crosstab.to_numpy())
    if counts.dtype.kind == "f":
        raise ValueError(
            f"{name} is a crosstab whose cells are not whole counts; build it with "
            "normalize=False, or pass JointDistribution.from_probabilities(table)"
        )
    check_no_totals(name, crosstab, counts)
    down, across = np.indices(counts.shape).reshape(2, -1)
    labels = [
        axis.get_level_values(level).array.take(cells)
        for axis, cells in ((crosstab.index, down), (crosstab.columns, across))
        for level in range(axis.nlevels)
    ]
    names = crosstab_names(crosstab)
    if len(set(names)) < len(names):  # as when a column is crossed with its own past
        names = list(range(len(names)))
    return dict(zip(names, labels, strict=True)), counts.ravel()
