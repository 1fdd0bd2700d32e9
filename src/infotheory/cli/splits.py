"""The reports of the commands that split rows: one gain, and a whole tree."""

from typing import Any

import numpy as np
import pandas as pd

import infotheory as it
from infotheory._base.checks import plural, unit_name
from infotheory._base.display import printable
from infotheory.cli.figures import is_ordered
from infotheory.cli.output import Report, records, table_text
from infotheory.counts.samples import FEW_FLOATS
from infotheory.io.files import File


def _labelled_rows(file: File, names: list[str] | None, target: str) -> tuple[pd.DataFrame, str]:
    """The rows that have a target, and a note on the others."""
    rows = file.read(names)
    absent = int(rows[target].isna().sum())
    if absent == len(rows):
        raise ValueError(f"no row has a value for the target {target!r}; pass rows that have one")
    note = f"Left out: {plural(absent, 'row')} without a target\n" if absent else ""
    return rows[rows[target].notna()], note


def gain(file: File, column: str, target: str, threshold: str | None, base: float) -> Report:
    column, target = file.resolve(column), file.resolve(target, "target")
    rows, note = _labelled_rows(file, [column, target], target)
    x, y, cut = rows[column], rows[target], None
    if threshold is not None:
        if not is_ordered(x):
            raise ValueError(f"{column!r} holds labels, which have no threshold; leave it out")
        try:
            cut = (pd.Timestamp if x.dtype.kind == "M" else pd.to_numeric)(threshold)
        except ValueError:
            cut = None
        if pd.isna(cut):
            raise ValueError(f"--threshold is {threshold!r}; pass a value like those in {column!r}")
    elif is_ordered(x) and x.nunique() > FEW_FLOATS:
        cut = it.best_split(x.dropna(), y[x.notna()]).threshold
        note += "This threshold has the most gain\n"
    if cut is not None:
        sides = np.where((x <= cut).fillna(False), f"{column} <= {cut}", f"{column} > {cut}")
        x = pd.Series(sides, x.index, name=column).where(x.notna())
    split = x.astype("category")
    check = it.verify_gain(y, split, missing="category", base=base)
    routes = ["entropy_reduction", "mutual_information", "kl_divergence", "expected_kl"]
    fields = [*routes, "max_difference", "holds", "parent_entropy", "conditional_entropy"]
    row = {"column": column, "threshold": cut} | {name: getattr(check, name) for name in fields}
    table = pd.DataFrame([row | {"unit": unit_name(base)}])
    branches = pd.DataFrame(check.branches, columns=["branch", "share", "entropy", "kl_divergence"])
    title = printable(f"The gain on {target} of splitting on {column}")
    return Report(
        table,
        f"{title}\n{note}\n{check}",
        lambda: it.plot.split(y, split, missing="category", base=base),
        records(table)[0] | {"branches": records(branches)},
    )


def tree(
    file: File, target: str, categorical: Any, test_size: float, seed: int, **options: Any
) -> Report:
    if not 0 < test_size < 1:
        raise ValueError(f"--test-size is {test_size}; pass a share between 0 and 1, such as 0.25")
    target = file.resolve(target, "target")
    rows, note = _labelled_rows(file, None, target)
    model = it.TreeClassifier(ccp_alpha="cv", random_state=seed, **options)
    from sklearn.metrics import confusion_matrix

    X, y = rows.drop(columns=target), rows[target]
    if not X.shape[1] or len(X) < 2:
        raise ValueError("a tree needs two rows, and a column beside the target; pass more")
    X = X.astype({name: "category" for name in map(file.resolve, categorical or ()) if name in X})
    ignored = it.describe_columns(X).attrs["identifiers"]
    if ignored and len(ignored) < X.shape[1]:
        note += printable(f"Ignored as identifiers: {', '.join(ignored)}") + "\n"
        X = X.drop(columns=ignored)
    # Evenly spaced rows, shuffled within classes: stratified even where a class has one row.
    classes, labels = pd.factorize(y, sort=True)
    order = np.lexsort((np.random.default_rng(seed).permutation(len(y)), classes))
    held, size = np.zeros(len(y), bool), min(max(round(test_size * len(y)), 1), len(y) - 1)
    held[order[(2 * np.arange(size) + 1) * len(y) // (2 * size)]] = True
    model.fit(X[~held], y[~held])
    predicted = labels.get_indexer(model.predict(X[held]))
    seen = np.union1d(classes[held], predicted)
    counts = confusion_matrix(classes[held], predicted, labels=seen) if len(seen) > 1 else [[size]]
    right, names = int(np.trace(counts)), labels[seen].tolist()
    confusion = pd.DataFrame(counts, pd.Index(names, dtype=object), names)
    confusion = confusion.rename_axis("actual \\ predicted").reset_index(allow_duplicates=True)
    text = (
        f"{printable(f'A tree for {target}')}: {model.get_n_leaves():,} leaves from "
        f"{plural(len(y) - size, 'row')}, pruned at alpha {model.ccp_alpha_:.4g}\n{note}\n"
        f"{model.rules()}\n\nHeld-out accuracy: {right / size:.1%} ({right:,} of {size:,})\n\n"
        f"{table_text(confusion)}"
    )
    nodes = model.nodes_.reset_index()
    document = {
        "accuracy": right / size,
        "held_out_rows": size,
        "ccp_alpha": model.ccp_alpha_,
        "leaves": model.get_n_leaves(),
        "classes": names,
        "confusion_matrix": np.asarray(counts).tolist(),
        "nodes": records(nodes),
    }
    return Report(nodes, text, lambda: it.plot.tree(model), document)
