"""The options that commands share, and the decorator that gives a command those for its files."""

import functools
import inspect
import math
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option
from typer.core import TyperCommand

if TYPE_CHECKING:
    from infotheory.cli.output import Report
    from infotheory.io.files import File

_STANDARD_INPUT = 0
_FILE_HELP = "A table, a folder, a quoted glob, or -."
#: The parameters of `_files` that say where a report goes. The rest say how a file is read.
_PRINTING = ("format", "output", "plot")

Target = Annotated[str, Option("--target", "-t", metavar="COLUMN", help="The column to explain.")]
Given = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Condition on this column. Repeatable.")
]
Categorical = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Keep this column's values. Repeatable.")
]
Bins = Annotated[int | None, Option(metavar="N", help="Bins for a column of many numbers.")]
Exclude = Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave it out. Repeatable.")]
Weights = Annotated[str | None, Option(metavar="COLUMN", help="A column of row weights.")]
WeightKind = Annotated[
    str | None,
    Option(
        metavar="frequency|sampling", help="Whether a weight repeats its row, or is a survey's."
    ),
]
AreLabels = Annotated[
    bool, Option("--categorical", help="The values are labels, whatever they look like.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="For whatever is drawn at random.")]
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


def listing(**names: Callable[[], Iterable[str]]) -> type[TyperCommand]:
    """A kind of command whose help lists what the named options take, loading it only then."""

    class Command(TyperCommand):
        def format_help(self, ctx: Any, formatter: Any) -> None:
            options: list[Any] = [option for option in self.params if option.name in names]
            for option in options:
                option.help = f"One of {', '.join(names[option.name]())}."
            super().format_help(ctx, formatter)

    return Command


def _table(
    *,
    exclude: Exclude = None,
    weights: Weights = None,
    weight_kind: WeightKind = None,
    categorical: Categorical = None,
    continuous: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Bin it. Repeatable.")
    ] = None,
    bins: Bins = None,
) -> None:
    """The options of every table function, which a command takes as ``**table``."""


def _files(
    file: Annotated[str, Argument(metavar="FILE", help=_FILE_HELP)],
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
    """Make a command from a function of `File`s and its own options, which returns a report."""

    def run(files: dict[str, "File"], inputs: list[str | int], options: dict[str, Any]) -> None:
        from infotheory.cli.destination import Destination

        destination = Destination.checked(inputs, *(options.pop(name) for name in _PRINTING))
        report = command(**files, **options)
        notes = [
            note if len(files) == 1 else f"{name.upper()}: {note}"
            for name, file in files.items()
            for note in file.notes
        ]
        destination.write(report, notes)

    return _as_command(command, run, without=())


def writing_for_itself(command: Callable[..., None]) -> Callable[..., None]:
    """Make a command from a function of a `File`, its own options, and the `inputs` to spare."""

    def run(files: dict[str, "File"], inputs: list[str | int], options: dict[str, Any]) -> None:
        command(**files, inputs=inputs, **options)

    return _as_command(command, run, without=_PRINTING)


def _as_command(
    command: Callable[..., Any],
    run: Callable[[dict[str, "File"], list[str | int], dict[str, Any]], None],
    without: tuple[str, ...],
) -> Callable[..., None]:
    """A function for Typer, with the command's parameters and the shared ones, that opens files."""
    path, *shared = inspect.signature(_files).parameters.values()
    parameters = []
    file_names = []
    for own in inspect.signature(command).parameters.values():
        if own.annotation == "File":
            file_names.append(own.name)
            argument = Argument(metavar=own.name.upper(), help=_FILE_HELP)
            parameters.append(path.replace(name=own.name, annotation=Annotated[str, argument]))
        elif own.kind is own.VAR_KEYWORD:
            parameters += inspect.signature(_table).parameters.values()
        elif own.name != "inputs":
            parameters.append(own)
    parameters += [parameter for parameter in shared if parameter.name not in without]

    @functools.wraps(command)
    def opening_files(**options: Any) -> None:
        reading = {p.name: options.pop(p.name) for p in shared if p.name not in _PRINTING}
        paths = {name: options.pop(name) for name in file_names}
        files = _open(paths, reading)
        inputs: list[str | int] = []
        for name, file in files.items():
            inputs += [_STANDARD_INPUT] if paths[name] == "-" else file.paths
        run(files, inputs, options)

    opening_files.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    opening_files.__annotations__ = {p.name: p.annotation for p in parameters}
    return opening_files


def _open(paths: dict[str, str], reading: dict[str, Any]) -> dict[str, "File"]:
    from infotheory.io.files import File

    piped = [name.upper() for name, path in paths.items() if path == "-"]
    if len(piped) > 1:
        raise ValueError(f"{' and '.join(piped)} are both -; pass a path for one")
    if piped and sys.stdin.isatty():
        raise ValueError(f"{piped[0]} is - and nothing is piped in; pipe a table, or pass a path")
    return {
        name: File(sys.stdin.buffer if path == "-" else path, **reading)
        for name, path in paths.items()
    }
