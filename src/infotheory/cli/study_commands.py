"""The commands that finish a study: evidence, drift, networks and the report."""

import itertools
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import infotheory as it
from infotheory.cli.options import (
    AreLabels,
    Base,
    Bins,
    Given,
    Seed,
    Target,
    WeightKind,
    Weights,
    on_a_file,
    writing_for_itself,
)

if TYPE_CHECKING:
    from infotheory.cli.output import Report
    from infotheory.io.files import File


@on_a_file
def evidence(
    file: "File",
    column: Annotated[str, Argument(help="The column to bin.")],
    target: Target,
    event: Annotated[
        str | None, Option(metavar="VALUE", help="The outcome to explain; else the later of two.")
    ] = None,
    bins: Bins = None,
    categorical: AreLabels = False,
    weights: Weights = None,
    weight_kind: WeightKind = None,
    base: Base = 2,
) -> "Report":
    """A column's bins, with rates and weight of evidence.

    \b
    Example:
      infotheory evidence heart.csv age --target disease --plot age.png
    """
    from infotheory.cli import listings

    frame = it.evidence_table(
        file,
        column,
        target,
        event=event,
        bins=bins,
        categorical=categorical,
        weights=weights,
        weight_kind=weight_kind,
        base=base,
    )
    return listings.evidence(frame, file.resolve(target))


@on_a_file
def compare(
    before: "File", after: "File", given: Given = None, base: Base = 2, seed: Seed = 0, **table: Any
) -> "Report":
    """Find the columns that drifted between two tables.

    \b
    Examples:
      infotheory compare train.csv today.csv --exclude date
      infotheory compare '2023/*.parquet' '2024/*.parquet' --given region
    """
    from infotheory.cli import listings

    frame = it.compare_tables(before, after, given=given, base=base, rng=seed, **table)
    return listings.drift(frame, f"Drift{listings.given_text(given)}")


@on_a_file
def network(
    file: "File",
    kind: Annotated[
        str | None,
        Option(
            "--kind",
            "--method",
            metavar="NAME",
            help="bayesian (the default), aracne, chow-liu, blanket (with --target) or transfer.",
        ),
    ] = None,
    target: Annotated[
        str | None, Option("--target", "-t", metavar="COLUMN", help="Whose Markov blanket to find.")
    ] = None,
    alpha: Annotated[float | None, Option(help="The level of the tests; else 0.05.")] = None,
    max_parents: Annotated[int | None, Option(metavar="N", help="For bayesian.")] = None,
    lags: Annotated[int | None, Option(metavar="N", help="For transfer; else 3.")] = None,
    estimator: Annotated[
        str | None, Option(metavar="NAME", help="For aracne, chow-liu and transfer.")
    ] = None,
    missing: Annotated[str | None, Option(metavar="HOW", help="For transfer.")] = None,
    given: Given = None,
    base: Base = 2,
    **table: Any,
) -> "Report":
    """Learn which columns depend directly on which.

    For transfer, each column is a series and the rows are in order of time.

    \b
    Examples:
      infotheory network heart.csv --plot network.png
      infotheory network heart.csv --target disease
      infotheory network sensors.csv --kind transfer --lags 5 --exclude time
    """
    from infotheory.cli import networks

    options = {
        "target": target,
        "alpha": alpha,
        "max_parents": max_parents,
        "lags": lags,
        "estimator": estimator,
        "missing": missing,
        "given": given,
        "base": base,
        **table,
    }
    usual_kind = "bayesian" if target is None else "blanket"
    return networks.learn(file, kind or usual_kind, options)


@writing_for_itself
def report(
    file: "File",
    inputs: list[str | int],
    target: Target,
    given: Given = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Where to write; else a new report.html.")
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help="The page's heading.")] = None,
    top: Annotated[int, Option(metavar="N", help="Columns to set against the target.")] = 8,
    seed: Seed = 0,
    **table: Any,
) -> None:
    """Write a study of a target as one HTML page.

    The page needs no other file and no network. The table is read into memory.

    \b
    Example:
      infotheory report heart.csv --target disease -o heart.html
    """
    from infotheory._base.display import printable
    from infotheory._base.writing import check_writable

    path = output or _unused_name()
    check_writable("--output", path, inputs)
    it.html_report(file, target, path, given=given, title=title, top=top, rng=seed, **table)
    for note in file.notes:
        print(printable(note), file=sys.stderr)
    if output is None:
        print(f"Wrote {path}")


def _unused_name() -> Path:
    """A name that the user did not choose never replaces a file."""
    numbered = (f"report-{number}.html" for number in itertools.count(2))
    paths = map(Path, itertools.chain(["report.html"], numbered))
    return next(path for path in paths if not path.exists())
