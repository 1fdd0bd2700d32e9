"""The commands that score every column of a table, or every pair."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

import infotheory as it
from infotheory.cli.options import Base, Estimator, Given, Seed, Target, on_a_file

if TYPE_CHECKING:
    from infotheory.cli.output import Report
    from infotheory.io.files import File


@on_a_file
def describe(
    file: "File",
    target: Annotated[
        str | None, Option("--target", "-t", metavar="COLUMN", help="Read this one as a target.")
    ] = None,
    given: Given = None,
    base: Base = 2,
    **table: Any,
) -> "Report":
    """How each column is read, and why.

    To overrule a reading, pass --categorical, --continuous, --bins or --exclude to any command.

    \b
    Example:
      infotheory describe heart.csv --target disease --given age
    """
    from infotheory.cli import listings

    return listings.descriptions(it.describe_columns(file, target, given=given, base=base, **table))


@on_a_file
def rank(
    file: "File",
    target: Target,
    given: Given = None,
    top: Annotated[int | None, Option(metavar="N", min=1, help="Show only the best N.")] = None,
    estimator: Estimator = "chance",
    base: Base = 2,
    seed: Seed = 0,
    **table: Any,
) -> "Report":
    """Rank columns by what they tell of a target.

    By default each score is less what shuffling the target would give.

    \b
    Examples:
      infotheory rank heart.csv --target disease
      infotheory rank 'logs/*.parquet' -t churn --given plan --format csv
      infotheory rank survey.sav -t vote --weights wt --weight-kind sampling
    """
    from infotheory.cli import listings

    frame = it.rank_features(
        file, target, given=given, estimator=estimator, base=base, rng=seed, **table
    )
    title = f"Information on {file.resolve(target)}{listings.given_text(given)}"
    if estimator == "chance":
        title += ", less chance"
    return listings.ranking(frame[:top], title)


@on_a_file
def select(
    file: "File",
    target: Target,
    k: Annotated[
        str | None,
        Option("--k", "-k", metavar="N|auto", help="How many; else 10. auto stops by a test."),
    ] = None,
    method: Annotated[str, Option(metavar="NAME")] = "jmi",
    pair: Annotated[bool, Option("--pair", help="Start from the best pair.")] = False,
    given: Given = None,
    estimator: Estimator = "chance",
    base: Base = 2,
    seed: Seed = 0,
    **table: Any,
) -> "Report":
    """Choose columns that are informative together.

    \b
    Examples:
      infotheory select heart.csv --target disease -k auto
      infotheory select heart.csv --target disease -k 5 --method cmim
    """
    from infotheory.cli import listings

    if k is not None and k != "auto" and not k.isdecimal():
        raise ValueError(f"-k is {k!r}; pass a whole number, or auto")
    count: Any = int(k) if k is not None and k.isdecimal() else k
    frame = it.select_features(
        file,
        target,
        k=count,
        method=method,
        start="pair" if pair else None,
        given=given,
        estimator=estimator,
        base=base,
        rng=seed,
        **table,
    )
    title = f"Chosen for {file.resolve(target)}{listings.given_text(given)} by {method}, in order"
    return listings.selection(frame, title)


@on_a_file
def interactions(
    file: "File",
    target: Target,
    top: Annotated[int, Option(metavar="N", help="How many to show.")] = 10,
    order: Annotated[int, Option(metavar="2|3", help="Pairs or triples.")] = 2,
    sort_by: Annotated[
        str,
        Option(
            metavar="synergy|interaction",
            help="Interaction is what no sum of the columns' own effects explains.",
        ),
    ] = "synergy",
    given: Given = None,
    estimator: Estimator = "chance",
    base: Base = 2,
    seed: Seed = 0,
    **table: Any,
) -> "Report":
    """Find columns that tell more together than apart.

    \b
    Examples:
      infotheory interactions heart.csv --target disease --top 5
      infotheory interactions genes.parquet -t trait --order 3
    """
    from infotheory.cli import listings

    frame = it.find_interactions(
        file,
        target,
        top=top,
        order=order,
        sort_by=sort_by,
        given=given,
        estimator=estimator,
        base=base,
        rng=seed,
        **table,
    )
    title = f"{sort_by.capitalize()} about {file.resolve(target)}{listings.given_text(given)}"
    return listings.interactions(frame, title, sort_by)


@on_a_file
def matrix(
    file: "File",
    given: Given = None,
    values: Annotated[
        str, Option(metavar="information|pvalue|qvalue", help="What each cell holds.")
    ] = "information",
    norm: Annotated[str | None, Option(metavar="NAME")] = None,
    estimator: Estimator = "plugin",
    base: Base = 2,
    seed: Seed = 0,
    **table: Any,
) -> "Report":
    """The mutual information of every pair of columns.

    \b
    Examples:
      infotheory matrix heart.csv --norm min --estimator chance --plot map.png
      infotheory matrix heart.csv --values qvalue
    """
    from infotheory.cli import listings

    frame = it.mutual_information_matrix(
        file,
        given=given,
        values=values,
        norm=norm,
        estimator=estimator,
        base=base,
        rng=seed,
        **table,
    )
    return listings.matrix(frame, f"Mutual information{listings.given_text(given)}")
