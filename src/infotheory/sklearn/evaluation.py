"""A pruned tree for one column of a frame, scored on held-out rows beside a baseline."""

import math
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from infotheory._base.arrays import Array
from infotheory._base.checks import check_choice, plural
from infotheory.data import plan
from infotheory.data.columns import read_column
from infotheory.data.plan import FEW_VALUES
from infotheory.data.weights import read_weights
from infotheory.sklearn.regressor import TreeRegressor
from infotheory.sklearn.tree import TreeClassifier
from infotheory.tables.description import describe_columns
from infotheory.trees.folds import size_strata
from infotheory.trees.targets import looks_like_amounts, read_amounts, scale_of
from infotheory.trees.validation import PRIOR_ROWS

TASKS = ("auto", "classification", "regression")


class Evaluation(NamedTuple):
    """A tree, and how it does on rows that it did not see."""

    model: TreeClassifier | TreeRegressor
    #: The `tree` beside the `baseline`, which predicts from the training target alone. Classes have
    #: `accuracy`, `log_loss` in bits and `auc`; amounts have `r2`, `rmse` and `mae`.
    scores: pd.DataFrame
    #: For classes: held-out rows, by actual class down and predicted class across.
    confusion: pd.DataFrame | None
    training_rows: int
    held_out_rows: int
    #: Sentences on what was left out or guessed.
    notes: list[str]
    #: The text that was taken for missing in each column of amounts, such as "<10".
    strays: dict[Hashable, list[str]]


def evaluate_tree(
    frame: pd.DataFrame,
    target: str,
    *,
    weights: str | None = None,
    categorical: Sequence[str] = (),
    task: str = "auto",
    criterion: str | None = None,
    max_depth: int | None = None,
    max_leaf_nodes: int | None = None,
    class_weight: Any = None,
    test_size: float = 0.25,
    seed: int = 0,
) -> Evaluation:
    """Grow a tree on some rows, prune it by cross-validation, and score it on the others.

    `weights` names a column, which weighs the scores too. Class weights shape only the tree.
    """
    check_choice("task", task, TASKS)
    X, y, shares, notes = _usable_rows(frame, target, weights)
    X = X.astype({name: "category" for name in categorical if name in X})
    X, strays = _without_stray_text(X)
    for name, words in strays.items():
        notes.append(
            f"Taken for missing among the amounts in {name!r}: {', '.join(map(repr, words))}"
        )
    ignored = describe_columns(X).attrs["identifiers"]
    if ignored and len(ignored) < X.shape[1]:
        notes.append(f"Ignored as identifiers: {', '.join(map(str, ignored))}")
        X = X.drop(columns=ignored)

    column = read_column(target, y)
    is_regression = task == "regression"
    if task == "auto" and target not in categorical:
        is_regression = looks_like_amounts(target, column)
    options: dict[str, Any] = {"max_depth": max_depth, "max_leaf_nodes": max_leaf_nodes}
    options |= {"ccp_alpha": "cv", "random_state": seed}
    if criterion is not None:
        options["criterion"] = criterion
    model: TreeClassifier | TreeRegressor
    if is_regression:
        if class_weight is not None:
            raise ValueError(f"{target!r} holds amounts, not classes; leave out the class weights")
        y = pd.Series(read_amounts(target, column), y.index)
        model = TreeRegressor(**options)
    else:
        y = y.astype("category")
        classes = y.nunique()
        if classes > max(FEW_VALUES, len(y) / 2):
            raise ValueError(
                f"{target!r} has {classes:,} classes in {len(y):,} rows, too many to learn; if it "
                "holds amounts, mend any cell that is no number and grow a regression tree"
            )
        model = TreeClassifier(class_weight=class_weight, **options)

    strata = size_strata(y.to_numpy()) if is_regression else y.cat.codes.to_numpy()
    held = _held_out(strata, test_size, seed)
    model.fit(X[~held], y[~held], shares[~held])
    # Rows of one frame cannot have been recoded, so a rare spelling among them is only unseen.
    leaves = model.model_.tree.apply(
        [read_column(name, X[name][held]) for name in X], check_labels=False
    )
    if is_regression:
        scores = _score_amounts(model, leaves, y.to_numpy(), shares, held)
        confusion = None
    else:
        scores, confusion = _score_classes(model, leaves, y, shares, held)
    return Evaluation(model, scores, confusion, int((~held).sum()), int(held.sum()), notes, strays)


def _without_stray_text(X: pd.DataFrame) -> tuple[pd.DataFrame, dict[Hashable, list[str]]]:
    """`X` with gaps for the few words among amounts, which would make every amount a category."""
    mended = X.copy(deep=False)
    strays: dict[Hashable, list[str]] = {}
    for name in X:
        if X[name].dtype.kind != "O":
            continue
        amounts = plan.read_amounts(read_column(str(name), X[name]), FEW_VALUES)
        if amounts is not None and amounts.strays:
            mended[name] = pd.Series(amounts.values, X.index).mask(amounts.absent)
            strays[name] = list(amounts.strays)
    return mended, strays


def _usable_rows(
    frame: pd.DataFrame, target: str, weights: str | None
) -> tuple[pd.DataFrame, pd.Series, Array, list[str]]:
    """The features, target and weights of the rows that have a target and some weight."""
    if weights == target:
        raise ValueError(f"{target!r} is both the target and the weights; pass two columns")
    notes = []
    rows = frame[frame[target].notna()]
    if not len(rows):
        raise ValueError(f"no row has a value for the target {target!r}; pass rows that have one")
    if len(rows) < len(frame):
        notes.append(f"Left out: {plural(len(frame) - len(rows), 'row')} without a target")
    shares = None
    if weights is not None:
        shares = read_weights(rows[weights], {"rows": rows}, len(rows), f"column {weights!r}")
        rows = rows.drop(columns=weights)
    if shares is None:
        shares = np.ones(len(rows))
    elif weightless := int(np.count_nonzero(shares == 0)):
        notes.append(f"Left out: {plural(weightless, 'row')} of weight 0")
        rows = rows[shares > 0]
        shares = shares[shares > 0]
    if rows.shape[1] < 2 or len(rows) < 2:
        raise ValueError("a tree needs two rows, and a column beside the target; pass more")
    return rows.drop(columns=target), rows[target], shares.astype(float), notes


def _held_out(strata: Array, share: float, seed: int) -> Array:
    """Evenly spaced rows, shuffled within strata, which works even where a class has one row."""
    rows = len(strata)
    size = min(max(round(share * rows), 1), rows - 1)
    order = np.lexsort((np.random.default_rng(seed).permutation(rows), strata))
    midpoints = (2 * np.arange(size) + 1) * rows // (2 * size)
    held = np.zeros(rows, bool)
    held[order[midpoints]] = True
    return held


def _score_amounts(
    model: Any, leaves: Array, y: Array, weights: Array, held: Array
) -> pd.DataFrame:
    scale = scale_of(y)
    actual = y[held] / scale
    shares = weights[held] / weights[held].sum()
    variance = shares @ (actual - shares @ actual) ** 2

    def scores(predicted: Array) -> dict[str, float]:
        errors = actual - predicted / scale
        squared = shares @ errors**2
        return {
            "r2": 1 - squared / variance if np.ptp(actual) else math.nan,
            "rmse": math.sqrt(squared) * scale,
            "mae": shares @ np.abs(errors) * scale,
        }

    means = model.model_.tree.nodes["prediction"]
    return pd.DataFrame({"tree": scores(means[leaves]), "baseline": scores(means[0])})


def _score_classes(
    model: Any, leaves: Array, y: pd.Series, weights: Array, held: Array
) -> tuple[pd.DataFrame, pd.DataFrame]:
    from sklearn.metrics import roc_auc_score

    labels = y.cat.categories
    codes = y.cat.codes.to_numpy()
    actual = codes[held]
    shares = weights[held] / weights[held].sum()
    fitted = model.model_
    trained = labels.get_indexer(fitted.classes)
    counts = np.zeros((len(fitted.counts), len(labels)))
    counts[:, trained] = fitted.counts

    # Half a row of each class keeps the loss finite for one that only the held-out rows have.
    row_weight = weights[~held].mean()
    totals = np.bincount(codes[~held], weights[~held], len(labels))
    prior = np.where(totals > 0, totals, row_weight / 2)
    prior /= prior.sum()
    # As in pruning, each leaf also has a few rows of the table at large.
    smoothed = counts + PRIOR_ROWS * row_weight * prior
    smoothed /= smoothed.sum(axis=1, keepdims=True)
    predicted = trained[fitted.tree.nodes["prediction"][leaves]]

    present = np.unique(actual)
    auc = math.nan
    if len(present) > 1:  # each class against the rest
        areas = [
            roc_auc_score(actual == c, smoothed[leaves, c], sample_weight=shares) for c in present
        ]
        auc = float(np.mean(areas))
    tree = {
        "accuracy": np.average(predicted == actual, weights=weights[held]),
        "log_loss": -shares @ np.log2(smoothed[leaves, actual]),
        "auc": auc,
    }
    baseline = {
        "accuracy": np.average(actual == totals.argmax(), weights=weights[held]),
        "log_loss": -shares @ np.log2(prior[actual]),
        "auc": math.nan if math.isnan(auc) else 0.5,
    }
    return pd.DataFrame({"tree": tree, "baseline": baseline}), _confusion(actual, predicted, labels)


def _confusion(actual: Array, predicted: Array, labels: pd.Index) -> pd.DataFrame:
    """Counts of actual against predicted classes, over the classes that occur in either."""
    seen = np.union1d(actual, predicted)
    counts = np.zeros((len(seen), len(seen)), int)
    np.add.at(counts, (seen.searchsorted(actual), seen.searchsorted(predicted)), 1)
    names = labels[seen].tolist()
    return pd.DataFrame(counts, pd.Index(names, dtype=object), names)
