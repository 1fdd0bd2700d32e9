"""The reports of the commands that split rows: one gain, and a whole tree."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

import infotheory as it
from infotheory._base.arrays import Array
from infotheory._base.checks import plural, unit_name
from infotheory._base.display import printable
from infotheory.cli.figures import is_ordered
from infotheory.cli.output import Report, records, table_text
from infotheory.data.columns import read_column
from infotheory.data.plan import needs_threshold
from infotheory.io.files import File

_GAIN_FIELDS = [
    *("entropy_reduction", "mutual_information", "kl_divergence", "expected_kl"),
    *("max_difference", "holds", "parent_entropy", "conditional_entropy"),
]


def _labeled_rows(file: File, names: list[str] | None, target: str) -> tuple[pd.DataFrame, str]:
    """The rows that have a target, and a note on the others."""
    rows = file.read(names)
    absent = int(rows[target].isna().sum())
    if absent == len(rows):
        raise ValueError(f"no row has a value for the target {target!r}; pass rows that have one")
    note = f"Left out: {plural(absent, 'row')} without a target\n" if absent else ""
    return rows[rows[target].notna()], note


def gain(file: File, column: str, target: str, threshold: str | None, base: float) -> Report:
    column = file.resolve(column)
    target = file.resolve(target, "target")
    rows, note = _labeled_rows(file, [column, target], target)
    x = rows[column]
    y = rows[target]
    cut = None
    if threshold is not None:
        cut = _parse_threshold(threshold, x)
    elif needs_threshold(read_column(column, x)):
        cut = it.best_split(x.dropna(), y[x.notna()]).threshold
        note += "This threshold has the most gain\n"
    if cut is not None:
        sides = np.where((x <= cut).fillna(False), f"{column} <= {cut}", f"{column} > {cut}")
        x = pd.Series(sides, x.index, name=column).where(x.notna())

    split = x.astype("category")
    check = it.verify_gain(y, split, missing="category", base=base)
    figures = {name: getattr(check, name) for name in _GAIN_FIELDS}
    table = pd.DataFrame([{"column": column, "threshold": cut, **figures, "unit": unit_name(base)}])
    branches = pd.DataFrame(check.branches, columns=["branch", "share", "entropy", "kl_divergence"])
    title = printable(f"The gain on {target} of splitting on {column}")
    return Report(
        table,
        text=f"{title}\n{note}\n{check}",
        draw=lambda: it.plot.split(y, split, missing="category", base=base),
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


def tree(
    file: File,
    target: str,
    *,
    criterion: str,
    max_depth: int | None,
    categorical: Sequence[str] | None,
    test_size: float,
    seed: int,
) -> Report:
    if not 0 < test_size < 1:
        raise ValueError(f"--test-size is {test_size}; pass a share between 0 and 1, such as 0.25")
    target = file.resolve(target, "target")
    rows, note = _labeled_rows(file, None, target)
    X = rows.drop(columns=target)
    y = rows[target]
    if not X.shape[1] or len(X) < 2:
        raise ValueError("a tree needs two rows, and a column beside the target; pass more")
    X = X.astype({name: "category" for name in map(file.resolve, categorical or ()) if name in X})
    ignored = it.describe_columns(X).attrs["identifiers"]
    if ignored and len(ignored) < X.shape[1]:
        note += printable(f"Ignored as identifiers: {', '.join(ignored)}") + "\n"
        X = X.drop(columns=ignored)

    classes, labels = pd.factorize(y, sort=True)
    held = _held_out(classes, test_size, seed)
    model = it.TreeClassifier(
        criterion=criterion, max_depth=max_depth, ccp_alpha="cv", random_state=seed
    )
    model.fit(X[~held], y[~held])
    confusion = _confusion(classes[held], labels.get_indexer(model.predict(X[held])), labels)
    tested = int(held.sum())
    right = int(np.trace(confusion))

    shown = confusion.rename_axis("actual \\ predicted").reset_index(allow_duplicates=True)
    text = (
        f"{printable(f'A tree for {target}')}: {model.get_n_leaves():,} leaves from "
        f"{plural(len(y) - tested, 'row')}, pruned at alpha {model.ccp_alpha_:.4g}\n{note}\n"
        f"{model.rules()}\n\nHeld-out accuracy: {right / tested:.1%} ({right:,} of {tested:,})\n\n"
        f"{table_text(shown)}"
    )
    nodes = model.nodes_.reset_index()
    document = {
        "accuracy": right / tested,
        "held_out_rows": tested,
        "ccp_alpha": model.ccp_alpha_,
        "leaves": model.get_n_leaves(),
        "classes": confusion.index.tolist(),
        "confusion_matrix": confusion.to_numpy().tolist(),
        "nodes": records(nodes),
    }
    return Report(nodes, text, lambda: it.plot.tree(model), document)


def _held_out(classes: Array, share: float, seed: int) -> Array:
    """Evenly spaced rows, shuffled within classes: stratified even where a class has one row."""
    rows = len(classes)
    size = min(max(round(share * rows), 1), rows - 1)
    order = np.lexsort((np.random.default_rng(seed).permutation(rows), classes))
    midpoints = (2 * np.arange(size) + 1) * rows // (2 * size)
    held = np.zeros(rows, bool)
    held[order[midpoints]] = True
    return held


def _confusion(actual: Array, predicted: Array, labels: pd.Index) -> pd.DataFrame:
    """Counts of actual against predicted classes, over the classes that occur in either."""
    seen = np.union1d(actual, predicted)
    counts = np.zeros((len(seen), len(seen)), int)
    np.add.at(counts, (seen.searchsorted(actual), seen.searchsorted(predicted)), 1)
    names = labels[seen].tolist()
    return pd.DataFrame(counts, pd.Index(names, dtype=object), names)
