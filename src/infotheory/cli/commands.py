"""The commands: their arguments and help."""

import importlib
from typing import Annotated, Any

from typer import Argument, Exit, Option, Typer

import infotheory as it
from infotheory.cli.options import (
    Base,
    Bins,
    Categorical,
    Chance,
    Continuous,
    Estimator,
    Given,
    Missing,
    Target,
    on_a_file,
)

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _report(module: str, name: str, arguments: dict[str, Any]) -> Any:
    """Load the library only now, so that help is instant."""
    return getattr(importlib.import_module(f"infotheory.cli.{module}"), name)(**arguments)


def _version(wanted: bool) -> None:
    if wanted:
        print(it.__version__)
        raise Exit


@app.callback()
def root(
    version: Annotated[bool, Option("--version", callback=_version, help="Print it.")] = False,
) -> None:
    """Information theory on CSV, TSV, Parquet, JSON Lines and .xlsx files.

    \b
    Examples:
      infotheory rank heart.csv --target disease
      infotheory gain heart.csv age --target disease --threshold 55
      infotheory tree heart.csv --target disease --plot tree.png
    """


@app.command()
@on_a_file
def rank(
    file: Any,
    target: Target,
    given: Given = None,
    top: Annotated[int | None, Option(metavar="N", min=1, help="Show only the best N.")] = None,
    estimator: Chance = "chance",
    categorical: Categorical = None,
    continuous: Continuous = None,
    bins: Bins = None,
    base: Base = 2,
) -> Any:
    """Rank columns by what they tell of a target.

    \b
    Examples:
      infotheory rank heart.csv --target disease
      infotheory rank 'logs/*.parquet' -t churn --given plan --format csv
    """
    return _report("listings", "rank", locals())


@app.command()
@on_a_file
def entropy(
    file: Any,
    columns: Annotated[list[str] | None, Argument(help="Taken together.")] = None,
    given: Given = None,
    estimator: Estimator = "plugin",
    missing: Missing = "raise",
    bins: Bins = None,
    base: Base = 2,
) -> Any:
    """The entropy of some columns together, or of each.

    \b
    Examples:
      infotheory entropy heart.csv
      infotheory entropy heart.csv disease --given chest_pain
    """
    return _report("figures", "entropy", locals())


@app.command()
@on_a_file
def mi(
    file: Any,
    columns: Annotated[list[str], Argument(metavar="X Y", help="Two columns.")],
    target: Annotated[
        str | None,
        Option("--target", "-t", metavar="COLUMN", help="Y; the others together are then X."),
    ] = None,
    given: Given = None,
    estimator: Estimator = "plugin",
    missing: Missing = "raise",
    bins: Bins = None,
    base: Base = 2,
) -> Any:
    """The mutual information of two columns, with a test.

    \b
    Examples:
      infotheory mi heart.csv thal disease --given sex --missing drop
      infotheory mi heart.csv age max_heart_rate --estimator knn
    """
    return _report("figures", "mi", locals())


@app.command()
@on_a_file
def gain(
    file: Any,
    column: Annotated[str, Argument(help="The column to split on.")],
    target: Target,
    threshold: Annotated[
        str | None,
        Option(metavar="T", help="Split at <= T. Many numbers get the best T by default."),
    ] = None,
    base: Base = 2,
) -> Any:
    """A split's gain, worked out by four routes.

    \b
    Examples:
      infotheory gain heart.csv chest_pain --target disease
      infotheory gain heart.csv age --target disease --threshold 55
    """
    return _report("splits", "gain", locals())


@app.command()
@on_a_file
def select(
    file: Any,
    target: Target,
    k: Annotated[int | None, Option("--k", "-k", metavar="N", help="How many; else 10.")] = None,
    method: Annotated[str, Option(help="mim, mrmr, jmi, jmim, cmim or disr.")] = "jmi",
    pair: Annotated[bool, Option("--pair", help="Start from the best pair.")] = False,
    estimator: Chance = "chance",
    categorical: Categorical = None,
    continuous: Continuous = None,
    bins: Bins = None,
    base: Base = 2,
) -> Any:
    """Choose columns that are informative together.

    \b
    Example:
      infotheory select heart.csv --target disease -k 5 --method cmim
    """
    return _report("listings", "select", locals())


@app.command()
@on_a_file
def interactions(
    file: Any,
    target: Target,
    top: Annotated[int, Option(metavar="N", help="How many pairs.")] = 10,
    estimator: Chance = "chance",
    categorical: Categorical = None,
    continuous: Continuous = None,
    bins: Bins = None,
    base: Base = 2,
) -> Any:
    """Find pairs that tell more together than apart.

    \b
    Example:
      infotheory interactions heart.csv --target disease --top 5
    """
    return _report("listings", "interactions", locals())


@app.command()
@on_a_file
def matrix(
    file: Any,
    given: Given = None,
    norm: Annotated[str | None, Option(help="arithmetic, geometric, min, max or joint.")] = None,
    estimator: Chance = "plugin",
    categorical: Categorical = None,
    continuous: Continuous = None,
    bins: Bins = None,
    base: Base = 2,
) -> Any:
    """The mutual information of every pair of columns.

    \b
    Example:
      infotheory matrix heart.csv --norm min --estimator chance --plot map.png
    """
    return _report("listings", "matrix", locals())


@app.command()
@on_a_file
def tree(
    file: Any,
    target: Target,
    criterion: Annotated[str, Option(help="entropy, gini or gain_ratio.")] = "entropy",
    max_depth: Annotated[int | None, Option(metavar="N", help="The most splits in a row.")] = None,
    categorical: Categorical = None,
    test_size: Annotated[float, Option(metavar="SHARE", help="Rows to hold out.")] = 0.25,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For those rows and the folds.")] = 0,
) -> Any:
    """Grow a tree, prune it by cross-validation, test it.

    The table is read into memory.

    \b
    Example:
      infotheory tree heart.csv --target disease --plot tree.png
    """
    return _report("splits", "tree", locals())
