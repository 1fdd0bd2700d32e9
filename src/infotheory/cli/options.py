"""The options that commands share, and the decorator that gives a command those for its files."""

import functools
import inspect
import math
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

if TYPE_CHECKING:
    from infotheory.cli.output import Report

_STANDARD_INPUT = 0

Target = Annotated[str, Option("--target", "-t", metavar="COLUMN", help="The column to explain.")]
Given = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Condition on this column. Repeatable.")
]
Categorical = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Keep this column's values. Repeatable.")
]
Continuous = Annotated[list[str] | None, Option(metavar="COLUMN", help="Bin it. Repeatable.")]
Bins = Annotated[int | None, Option(metavar="N", help="Bins for a column of many numbers.")]
Chance = Annotated[
    str, Option(metavar="NAME", help="chance (less what shuffling gives) or plugin.")
]
Estimator = Annotated[str, Option(metavar="NAME")]
Missing = Annotated[str, Option(metavar="HOW", help="For missing values: raise, drop or category.")]
Base = Annotated[
    float,
    Option(
        metavar="B",
        help="2 for bits, e for nats.",
        parser=lambda text: math.e if text == "e" else float(text),
    ),
]


def naming_estimators(measure: str) -> type[TyperCommand]:
    """A kind of command whose help lists the estimators of `measure`, loading them only then."""

    class Command(TyperCommand):
        def format_help(self, ctx: Any, formatter: Any) -> None:
            from infotheory.estimators.registry import estimator_names

            option: Any = next(option for option in self.params if option.name == "estimator")
            option.help = f"One of {', '.join(estimator_names(measure))}."
            super().format_help(ctx, formatter)

    return Command


def _files(
    file: Annotated[str, Argument(metavar="FILE", help="A table, a folder, a quoted glob, or -.")],
    *,
    format: Annotated[str | None, Option(metavar="table|csv|json", help="How to print.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write here instead.")] = None,
    plot: Annotated[Path | None, Option(help="Save the picture as .png, .svg or .pdf.")] = None,
    encoding: Annotated[str | None, Option(help="Of text that is not UTF-8.")] = None,
    delimiter: Annotated[str | None, Option(help="The character between cells, or tab.")] = None,
    decimal: Annotated[str | None, Option(metavar=".|,", help="The decimal mark.")] = None,
    header: Annotated[bool | None, Option("--header/--no-header", help="Is row 1 names?")] = None,
    missing_values: Annotated[
        list[str] | None, Option(metavar="TEXT", help="A missing cell. Repeatable.")
    ] = None,
    sheet: Annotated[str | None, Option(help="A workbook's sheet, by name or from 1.")] = None,
    date_order: Annotated[str | None, Option(metavar="dmy|mdy", help="For 01/02/2024.")] = None,
    skip_lines: Annotated[
        list[int] | None, Option(metavar="N", help="A line to skip. Repeatable.")
    ] = None,
    footer: Annotated[int | None, Option(help="Rows at the end to leave out.")] = None,
    keep_case: Annotated[bool, Option("--keep-case", help="Keep Male and MALE apart.")] = False,
    first_year: Annotated[
        int | None, Option(metavar="YEAR", help="The earliest year that two digits can mean.")
    ] = None,
) -> None:
    """Only its signature is used."""


def on_a_file(command: Callable[..., "Report"]) -> Callable[..., None]:
    """Make a command from a function of a `File` and its own options, which returns a report."""
    path, *shared = inspect.signature(_files).parameters.values()
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def run(file: str, format: Any, output: Any, plot: Any, **options: Any) -> None:
        from infotheory.cli.destination import Destination
        from infotheory.io.files import File

        reading = {p.name: options.pop(p.name) for p in shared if p.name in options}
        if file != "-":
            table = File(file, **reading)
            destination = Destination.checked(table.paths, format, output, plot)
        elif sys.stdin.isatty():
            raise ValueError("FILE is - and nothing is piped in; pipe a table, or pass a path")
        else:
            destination = Destination.checked([_STANDARD_INPUT], format, output, plot)
            table = File(sys.stdin.buffer, **reading)
        report = command(table, **options)
        destination.write(report, table.notes)

    parameters = [path, *own, *shared]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
