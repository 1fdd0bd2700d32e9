"""The commands that grow a tree and predict with it: their arguments and help."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option

from infotheory.cli.options import (
    Categorical,
    Exclude,
    Target,
    Weights,
    on_a_file,
    writing_for_itself,
)

if TYPE_CHECKING:
    from infotheory.cli.output import Report
    from infotheory.io.files import File


@on_a_file
def tree(
    file: "File",
    context: Context,
    target: Target,
    task: Annotated[
        str, Option(metavar="KIND", help="classification, regression, or auto: by the target.")
    ] = "auto",
    criterion: Annotated[
        str | None, Option(metavar="NAME", help="For classes: entropy, gini or gain_ratio.")
    ] = None,
    max_depth: Annotated[
        int | None, Option(metavar="N", min=1, help="The most splits in a row.")
    ] = None,
    max_leaf_nodes: Annotated[
        int | None, Option(metavar="N", min=2, help="The most leaves.")
    ] = None,
    class_weight: Annotated[
        list[str] | None, Option(metavar="CLASS=WEIGHT", help="Repeatable; or once, balanced.")
    ] = None,
    weights: Weights = None,
    categorical: Categorical = None,
    exclude: Exclude = None,
    test_size: Annotated[float, Option(metavar="SHARE", help="Rows to hold out.")] = 0.25,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For those rows and the folds.")] = 0,
    save: Annotated[Path | None, Option(help="Save the tree as JSON, for predict.")] = None,
) -> "Report":
    """Grow a tree, prune it by cross-validation, test it.

    A target of amounts gets a regression tree. The table is read into memory.

    \b
    Example:
      infotheory tree heart.csv --target disease --plot tree.png --save model.json
    """
    from infotheory.cli import trees

    if save is not None:
        trees.check_model_path(save, file, [context.params[name] for name in ("output", "plot")])
    return trees.report(
        file,
        target,
        task=task,
        criterion=criterion,
        max_depth=max_depth,
        max_leaf_nodes=max_leaf_nodes,
        class_weight=class_weight or [],
        weights=weights,
        categorical=categorical or [],
        exclude=exclude or [],
        test_size=test_size,
        seed=seed,
        save=save,
    )


@writing_for_itself
def predict(
    model: Annotated[Path, Argument(metavar="MODEL", help="From tree --save, or infotheory.save.")],
    file: "File",
    inputs: list[str | int],
    keep: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Copy it to the output. Repeatable.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write here instead.")] = None,
) -> None:
    """Predict each row of a file with a saved tree, as CSV.

    Columns are matched by name, and the file is read a part at a time. Labels that the tree never
    saw are counted on standard error.

    \b
    Example:
      infotheory predict model.json patients.csv --keep id --output scores.csv
    """
    from infotheory.cli import predictions

    predictions.write(model, file, inputs, keep or [], output)
