"""The list of commands, and those that give one figure. Imports wait, so that help is instant."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

import infotheory as it
from infotheory.cli import choices, study_commands, table_commands, tree_commands
from infotheory.cli.options import (
    AreLabels,
    Base,
    Bins,
    Estimator,
    Exclude,
    Given,
    Missing,
    Target,
    WeightKind,
    Weights,
    listing,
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
      infotheory report heart.csv --target disease -o heart.html
      infotheory tree heart.csv --target disease --plot tree.png
    """


@app.command(cls=listing(estimator=choices.entropy_estimators))
@on_a_file
def entropy(
    file: "File",
    columns: Annotated[list[str] | None, Argument(help="Taken together.")] = None,
    given: Given = None,
    estimator: Estimator = "plugin",
    missing: Missing = "raise",
    bins: Bins = None,
    categorical: AreLabels = False,
    exclude: Exclude = None,
    weights: Weights = None,
    weight_kind: WeightKind = None,
    base: Base = 2,
) -> "Report":
    """The entropy of some columns together, or of each.

    \b
    Examples:
      infotheory entropy heart.csv
      infotheory entropy heart.csv disease --given chest_pain
    """
    from infotheory.cli import figures, listings

    if columns and exclude:
        raise ValueError("--exclude applies where no column is named; leave it out")
    if columns:
        request = figures.Request(estimator, missing, bins, categorical, weights, weight_kind, base)
        return figures.entropy(file, columns, given or [], request)
    if estimator != "plugin" or missing == "drop" or categorical:
        raise ValueError(
            "--estimator, --missing and --categorical apply to named columns; name at least one"
        )
    frame = it.describe_columns(
        file,
        given=given,
        exclude=exclude,
        weights=weights,
        weight_kind=weight_kind,
        bins=bins,
        base=base,
    )
    return listings.entropies(frame, f"Entropy{listings.given_text(given)}")


@app.command(cls=listing(estimator=choices.information_estimators))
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
    categorical: AreLabels = False,
    weights: Weights = None,
    weight_kind: WeightKind = None,
    base: Base = 2,
) -> "Report":
    """The mutual information of two columns, with a test.

    \b
    Examples:
      infotheory mi heart.csv thal disease --given sex --missing drop
      infotheory mi heart.csv age max_heart_rate --estimator auto
    """
    from infotheory.cli import figures

    if target is not None:
        columns = [*columns, target]
    elif len(columns) != 2:
        raise ValueError("mi takes a pair of columns; name two, or some and a --target")
    *x, y = columns
    request = figures.Request(estimator, missing, bins, categorical, weights, weight_kind, base)
    return figures.mutual_information(file, x, y, given or [], request)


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
    weights: Weights = None,
    base: Base = 2,
) -> "Report":
    """A split's gain, worked out by four routes.

    \b
    Examples:
      infotheory gain heart.csv chest_pain --target disease
      infotheory gain heart.csv age --target disease --threshold 55
    """
    from infotheory.cli import splits

    return splits.gain(file, column, target, threshold, weights, base)


_scored = listing(estimator=choices.table_estimators, method=choices.criteria)
_ranked = listing(estimator=choices.ranking_estimators, norm=choices.norms)
app.command()(table_commands.describe)
app.command(cls=_ranked)(table_commands.rank)
app.command(cls=_scored)(table_commands.select)
app.command(cls=_scored)(table_commands.interactions)
app.command(cls=_ranked)(table_commands.matrix)
app.command()(tree_commands.tree)
app.command()(tree_commands.predict)
app.command()(study_commands.evidence)
app.command()(study_commands.compare)
app.command()(study_commands.network)
app.command()(study_commands.report)


@app.command("compile")
def compile_kernels() -> None:
    """Compile the fast routes now, so that no later job waits.

    They are kept on disk. This is worth doing once, as when building a container image.

    \b
    Example:
      infotheory compile
    """
    it.compile_kernels()
