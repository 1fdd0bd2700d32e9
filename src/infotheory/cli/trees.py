"""The report on a tree that is grown from a file and scored on held-out rows."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import infotheory as it
from infotheory._base.checks import check_choice, plural
from infotheory._base.display import percent, printable
from infotheory._base.writing import check_writable
from infotheory.cli.output import Report, records, table_text
from infotheory.io.files import File, conventions_of
from infotheory.sklearn.evaluation import TASKS, Evaluation, evaluate_tree

_STANDARD_INPUT = 0
#: A wider confusion matrix cannot be read in a terminal.
_MOST_CLASSES_SHOWN = 26
_TITLES = {
    "accuracy": "Accuracy",
    "log_loss": "Log loss (bits)",
    "auc": "AUC",
    "r2": "R squared",
    "rmse": "Root mean squared error",
    "mae": "Mean absolute error",
}


def check_model_path(path: Path, file: File, other_outputs: Sequence[Any]) -> None:
    check_writable("--save", path, [*file.paths, _STANDARD_INPUT])
    if path.resolve() in [Path(other).resolve() for other in other_outputs if other is not None]:
        raise ValueError("--save is the same file as --output or --plot; pass another name")


def report(
    file: File,
    target: str,
    *,
    task: str,
    criterion: str | None,
    max_depth: int | None,
    max_leaf_nodes: int | None,
    class_weight: Sequence[str],
    weights: str | None,
    categorical: Sequence[str],
    exclude: Sequence[str],
    test_size: float,
    seed: int,
    save: Path | None,
) -> Report:
    if not 0 < test_size < 1:
        raise ValueError(f"--test-size is {test_size}; pass a share between 0 and 1, such as 0.25")
    check_choice("--task", task, TASKS)
    target = file.resolve(target, "target")
    weights = None if weights is None else file.resolve(weights, "--weights")
    excluded = set(map(file.resolve, exclude)) - {target, weights}
    frame = file.read([name for name in file.names if name not in excluded])
    found = evaluate_tree(
        frame,
        target,
        weights=weights,
        categorical=list(map(file.resolve, categorical)),
        task=task,
        criterion=criterion,
        max_depth=max_depth,
        max_leaf_nodes=max_leaf_nodes,
        class_weight=_class_weights(class_weight, frame[target]),
        test_size=test_size,
        seed=seed,
    )
    model = found.model
    if save is not None:
        model.file_conventions_ = conventions_of(file) | {"strays": found.strays}
        it.save(model, save)
    nodes = model.nodes_.reset_index()
    text = _text(found, target, is_weighted=weights is not None)
    return Report(nodes, text, lambda: it.plot.tree(model), _document(found, nodes))


def _class_weights(given: Sequence[str], target: pd.Series) -> Any:
    if not given:
        return None
    if list(given) == ["balanced"]:
        return "balanced"
    classes = target.dropna().unique().tolist()
    weights = {}
    for item in given:
        name, _, number = item.rpartition("=")  # a class may have the sign, as <=50K does
        try:
            weight = float(number)
        except ValueError:
            weight = math.nan
        if not name or not 0 <= weight < math.inf:
            raise ValueError(f"--class-weight is {item!r}; pass CLASS=WEIGHT, or balanced alone")
        named = [label for label in classes if str(label) == name]
        named = named or [label for label in classes if _is_called(label, name)]
        if len(named) != 1:
            shown = ", ".join(map(str, classes[:10]))
            raise ValueError(f"--class-weight names {name!r}; pass one of the classes: {shown}")
        weights[named[0]] = weight
    return weights


def _is_called(label: Any, name: str) -> bool:
    return str(label).casefold().removesuffix(".0") == name.casefold()


def _text(found: Evaluation, target: str, is_weighted: bool) -> str:
    model = found.model
    leaves = model.get_n_leaves()
    kind = "regression tree" if found.confusion is None else "tree"
    heading = (
        f"A {kind} for {target}: {'1 leaf' if leaves == 1 else f'{leaves:,} leaves'} from "
        f"{plural(found.training_rows, 'row')}, pruned at alpha {model.ccp_alpha_:.4g}"
    )
    lines = [
        [_TITLES[name], *(_figure(name, value) for value in values)]
        for name, *values in found.scores.itertuples()
    ]
    held = f"On {plural(found.held_out_rows, 'held-out row')}{', weighted' if is_weighted else ''}"
    guess = "mean" if found.confusion is None else "class shares"
    parts = [
        "\n".join(map(printable, [heading, *found.notes])),
        model.rules(),
        table_text(pd.DataFrame(lines, columns=[held, "tree", "baseline"]))
        + f"\nThe baseline gives every row the {guess} of the training rows.",
    ]
    if found.confusion is not None and len(found.confusion) > _MOST_CLASSES_SHOWN:
        parts.append(f"--format json has the confusion matrix of {len(found.confusion):,} classes.")
    elif found.confusion is not None:
        shown = found.confusion.rename_axis("actual \\ predicted")
        parts.append(table_text(shown.reset_index(allow_duplicates=True)))
    return "\n\n".join(parts)


def _figure(name: str, value: float) -> str:
    if math.isnan(value):
        return "undefined"
    if name == "accuracy":
        return percent(value, 1)
    return f"{value:,.6g}" if name in ("rmse", "mae") else f"{value:z.3f}"


def _document(found: Evaluation, nodes: pd.DataFrame) -> dict[str, Any]:
    scores, baseline = records(found.scores.T)
    document = scores | {
        "baseline": baseline,
        "held_out_rows": found.held_out_rows,
        "ccp_alpha": found.model.ccp_alpha_,
        "leaves": found.model.get_n_leaves(),
        "notes": found.notes,
    }
    if found.confusion is not None:
        document["classes"] = found.confusion.index.tolist()
        document["confusion_matrix"] = found.confusion.to_numpy().tolist()
    return document | {"nodes": records(nodes)}
