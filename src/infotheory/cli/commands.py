"""The commands: their arguments and help. Each imports what it needs, so help is instant."""

from typing import TYPE_CHECKING, Annotated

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
    naming_estimators,
    on_a_file,
)

if TYPE_CHECKING:
    from infotheory.cli.output import Report
    from infotheory.io.files import File

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _version(wanted: bool) -> None:
    if wanted:
        print(it.__version__)
        raise Exit


@app.callback()
def root(
    version: Annotated[bool, Option("--version", callback=_version, help="Print it.")] = False,
) -> None:
    """Information theory on CSV, Parquet, Excel, JSON Lines, ARFF, Stata and SPSS files.

    \b
    Examples:
      infotheory rank heart.csv --target disease
      infotheory gain heart.csv age --target disease --threshold 55
      infotheory tree heart.csv --target disease --plot tree.png
    """


@app.command()
@on_a_file
def rank(
    file: "File",
    target: Target,
    given: Given = None,
    top: Annotated[int | None, Option(metavar="N", min=1, help="Show only the best N.")] = None,
    estimator: Chance = "chance",
    categorical: Categorical = None,
    continuous: Continuous = None,
    bins: Bins = None,
    base: Base = 2,
) -> "Report":
    """Rank columns by what they tell of a target.

    \b
    Examples:
      infotheory rank heart.csv --target disease
      infotheory rank 'logs/*.parquet' -t churn --given plan --format csv
    """
    from infotheory.cli import listings

    frame = it.rank_features(
        file,
        target,
        given=given,
        estimator=estimator,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        base=base,
    )
    title = f"Information on {file.resolve(target)}{listings.given_text(given)}"
    if estimator == "chance":
        title += ", less chance"
    return listings.ranking(frame[:top], title)


@app.command(cls=naming_estimators("entropy"))
@on_a_file
def entropy(
    file: "File",
    columns: Annotated[list[str] | None, Argument(help="Taken together.")] = None,
    given: Given = None,
    estimator: Estimator = "plugin",
    missing: Missing = "raise",
    bins: Bins = None,
    base: Base = 2,
) -> "Report":
    """The entropy of some columns together, or of each.

    \b
    Examples:
      infotheory entropy heart.csv
      infotheory entropy heart.csv disease --given chest_pain
    """
    from infotheory.cli import figures, listings

    if columns:
        return figures.entropy(
            file, columns, given or [], estimator=estimator, missing=missing, bins=bins, base=base
        )
    if estimator != "plugin" or missing == "drop":
        raise ValueError("--estimator and --missing apply to named columns; name at least one")
    frame = it.describe_columns(file, given=given, bins=bins, base=base)
    return listings.entropies(frame, f"Entropy{listings.given_text(given)}")


@app.command(cls=naming_estimators("mutual_information"))
@on_a_file
def mi(
    file: "File",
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
) -> "Report":
    """The mutual information of two columns, with a test.

    \b
    Examples:
      infotheory mi heart.csv thal disease --given sex --missing drop
      infotheory mi heart.csv age max_heart_rate --estimator knn
    """
    from infotheory.cli import figures

    if target is not None:
        columns = [*columns, target]
    elif len(columns) != 2:
        raise ValueError("mi takes a pair of columns; name two, or some and a --target")
    *x, y = columns
    return figures.mutual_information(
        file, x, y, given or [], estimator=estimator, missing=missing, bins=bins, base=base
    )


@app.command()
@on_a_file
def gain(
    file: "File",
    column: Annotated[str, Argument(help="The column to split on.")],
    target: Target,
    threshold: Annotated[
        str | None,
        Option(metavar="T", help="Split at <= T. Many numbers get the best T by default."),
    ] = None,
    base: Base = 2,
) -> "Report":
    """A split's gain, worked out by four routes.

    \b
    Examples:
      infotheory gain heart.csv chest_pain --target disease
      infotheory gain heart.csv age --target disease --threshold 55
    """
    from infotheory.cli import splits

    return splits.gain(file, column, target, threshold, base)


@app.command()
@on_a_file
def select(
    file: "File",
    target: Target,
    k: Annotated[int | None, Option("--k", "-k", metavar="N", help="How many; else 10.")] = None,
    method: Annotated[str, Option(help="mim, mrmr, jmi, jmim, cmim or disr.")] = "jmi",
    pair: Annotated[bool, Option("--pair", help="Start from the best pair.")] = False,
    estimator: Chance = "chance",
    categorical: Categorical = None,
    continuous: Continuous = None,
    bins: Bins = None,
    base: Base = 2,
) -> "Report":
    """Choose columns that are informative together.

    \b
    Example:
      infotheory select heart.csv --target disease -k 5 --method cmim
    """
    from infotheory.cli import listings

    start = "pair" if pair else None
    frame = it.select_features(
        file,
        target,
        k=k,
        method=method,
        start=start,
        estimator=estimator,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        base=base,
    )
    return listings.selection(frame, f"Chosen for {file.resolve(target)} by {method}, in order")


@app.command()
@on_a_file
def interactions(
    file: "File",
    target: Target,
    top: Annotated[int, Option(metavar="N", help="How many pairs.")] = 10,
    estimator: Chance = "chance",
    categorical: Categorical = None,
    continuous: Continuous = None,
    bins: Bins = None,
    base: Base = 2,
) -> "Report":
    """Find pairs that tell more together than apart.

    \b
    Example:
      infotheory interactions heart.csv --target disease --top 5
    """
    from infotheory.cli import listings

    frame = it.find_interactions(
        file,
        target,
        top=top,
        estimator=estimator,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        base=base,
    )
    return listings.interactions(frame, f"Synergy about {file.resolve(target)}")


@app.command()
@on_a_file
def matrix(
    file: "File",
    given: Given = None,
    norm: Annotated[str | None, Option(help="arithmetic, geometric, min, max or joint.")] = None,
    estimator: Chance = "plugin",
    categorical: Categorical = None,
    continuous: Continuous = None,
    bins: Bins = None,
    base: Base = 2,
) -> "Report":
    """The mutual information of every pair of columns.

    \b
    Example:
      infotheory matrix heart.csv --norm min --estimator chance --plot map.png
    """
    from infotheory.cli import listings

    frame = it.mutual_information_matrix(
        file,
        given=given,
        norm=norm,
        estimator=estimator,
        categorical=categorical,
        continuous=continuous,
        bins=bins,
        base=base,
    )
    return listings.matrix(frame, f"Mutual information{listings.given_text(given)}")


@app.command()
@on_a_file
def tree(
    file: "File",
    target: Target,
    criterion: Annotated[str, Option(help="entropy, gini or gain_ratio.")] = "entropy",
    max_depth: Annotated[int | None, Option(metavar="N", help="The most splits in a row.")] = None,
    categorical: Categorical = None,
    test_size: Annotated[float, Option(metavar="SHARE", help="Rows to hold out.")] = 0.25,
    seed: Annotated[int, Option(min=0, max=2**32 - 1, help="For those rows and the folds.")] = 0,
) -> "Report":
    """Grow a tree, prune it by cross-validation, test it.

    The table is read into memory.

    \b
    Example:
      infotheory tree heart.csv --target disease --plot tree.png
    """
    from infotheory.cli import splits

    return splits.tree(
        file,
        target,
        criterion=criterion,
        max_depth=max_depth,
        categorical=categorical,
        test_size=test_size,
        seed=seed,
    )
