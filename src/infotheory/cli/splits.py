"""The report on the gain of one split."""

from typing import Any

import numpy as np
import pandas as pd

import infotheory as it
from infotheory._base.checks import plural, unit_name
from infotheory._base.display import printable
from infotheory.cli.figures import is_ordered
from infotheory.cli.output import Report, records
from infotheory.data.columns import read_column
from infotheory.data.plan import needs_threshold
from infotheory.io.files import File

_GAIN_FIELDS = [
    *("entropy_reduction", "mutual_information", "kl_divergence", "expected_kl"),
    *("max_difference", "holds", "parent_entropy", "conditional_entropy"),
]


def _labeled_rows(file: File, names: list[str], target: str) -> tuple[pd.DataFrame, str]:
    """The rows that have a target, and a note on the others."""
    rows = file.read(names)
    absent = int(rows[target].isna().sum())
    if absent == len(rows):
        raise ValueError(f"no row has a value for the target {target!r}; pass rows that have one")
    note = f"Left out: {plural(absent, 'row')} without a target\n" if absent else ""
    return rows[rows[target].notna()], note


def gain(
    file: File, column: str, target: str, threshold: str | None, weights: str | None, base: float
) -> Report:
    column = file.resolve(column)
    target = file.resolve(target, "target")
    names = [column, target]
    if weights is not None:
        weights = file.resolve(weights, "weights")
        names.append(weights)
    rows, note = _labeled_rows(file, names, target)
    x = rows[column]
    y = rows[target]
    row_weights = None if weights is None else rows[weights]
    cut = None
    if threshold is not None:
        cut = _parse_threshold(threshold, x)
    elif needs_threshold(read_column(column, x)):
        known = x.notna()
        known_weights = None if row_weights is None else row_weights[known]
        cut = it.best_split(x[known], y[known], weights=known_weights).threshold
        note += "This threshold has the most gain\n"
    if cut is not None:
        sides = np.where((x <= cut).fillna(False), f"{column} <= {cut}", f"{column} > {cut}")
        x = pd.Series(sides, x.index, name=column).where(x.notna())

    split = x.astype("category")
    check = it.verify_gain(y, split, weights=row_weights, missing="category", base=base)
    figures = {name: getattr(check, name) for name in _GAIN_FIELDS}
    table = pd.DataFrame([{"column": column, "threshold": cut, **figures, "unit": unit_name(base)}])
    branches = pd.DataFrame(check.branches, columns=["branch", "share", "entropy", "kl_divergence"])
    title = printable(f"The gain on {target} of splitting on {column}")
    return Report(
        table,
        text=f"{title}\n{note}\n{check}",
        draw=lambda: it.plot.split(y, split, weights=row_weights, missing="category", base=base),
        document=records(table)[0] | {"branches": records(branches)},
    )


def _parse_threshold(text: str, x: pd.Series) -> Any:
    if not is_ordered(x):
        raise ValueError(f"{x.name!r} holds labels, which have no threshold; leave it out")
    parsers: dict[str, Any] = {"M": pd.Timestamp, "m": pd.Timedelta}
    try:
        cut = parsers.get(x.dtype.kind, pd.to_numeric)(text)
    except ValueError:
        cut = None
    if pd.isna(cut):
        raise ValueError(f"--threshold is {text!r}; pass a value like those in {x.name!r}")
    return cut
