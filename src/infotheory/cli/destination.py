"""Where a report goes. Writing it never costs the user an input or a stream's earlier lines."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, NamedTuple

from infotheory._base.checks import check_choice, require
from infotheory._base.display import printable
from infotheory.cli.output import Report, csv_text, json_text

_STANDARD_OUTPUT = 1
_STANDARD_ERROR = 2


class Destination(NamedTuple):
    format: str
    output: Path | None
    plot: Path | None

    @classmethod
    def checked(
        cls, inputs: Sequence[str | int], format: str | None, output: Path | None, plot: Path | None
    ) -> "Destination":
        """Refuse what must not be written, before the work. `inputs` are paths or descriptors."""
        if format is None:
            suffix = output.suffix.lower() if output else ""
            format = suffix[1:] if suffix in (".csv", ".json") else "table"
        check_choice("--format", format, ["table", "csv", "json"])
        for flag, path in (("--output", output), ("--plot", plot)):
            if path is None:
                continue
            if path.is_dir() or not path.parent.is_dir():
                raise ValueError(f"{flag} is {path}; pass a file's name in a folder that exists")
            if path.is_file() and _is_among(path, inputs):
                raise ValueError(f"{flag} is the input file {path}; pass another name")
        if plot is not None:
            if output is not None and output.resolve() == plot.resolve():
                raise ValueError("--output and --plot are the same file; pass two names")
            endings = [".png", ".svg", ".pdf", ".jpg"]
            check_choice("the ending of --plot", plot.suffix.lower(), endings)
            require("matplotlib", "matplotlib", "--plot").use("agg")
        return cls(format, output, plot)

    def write(self, report: Report, notes: Iterable[str]) -> None:
        """Notes on the input follow a table, and go to standard error beside CSV or JSON."""
        if self.plot is not None:
            if report.draw is None:
                raise ValueError("--plot has a picture only for two or three discrete columns here")
            figure = report.draw().figure
            with opened(self.plot) as file:
                figure.savefig(file, format=self.plot.suffix[1:].lower(), dpi=150)

        noted = "".join(f"{printable(note)}\n" for note in notes)
        if self.format == "table":
            text = f"{report.text}\n\n{noted}" if noted else f"{report.text}\n"
        else:
            sys.stderr.write(noted)
            on_terminal = self.output is None and sys.stdout.isatty()
            is_json = self.format == "json"
            text = json_text(report) if is_json else csv_text(report.table, on_terminal)

        if self.output is not None:
            with opened(self.output) as file:
                file.write(text.encode())
        else:
            _print(text, for_a_person=self.format == "table")


def _print(text: str, for_a_person: bool) -> None:
    """A table is in the console's encoding. Data is UTF-8 wherever it goes."""
    if for_a_person or not hasattr(sys.stdout, "buffer"):
        encoding = sys.stdout.encoding or "utf-8"
        sys.stdout.write(text.encode(encoding, "backslashreplace").decode(encoding))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(text.encode())


def _is_among(path: Path, files: Iterable[str | int]) -> bool:
    for file in files:
        with contextlib.suppress(OSError):  # either may not exist
            if os.path.samestat(path.stat(), os.stat(file)):
                return True
    return False


def _descriptor(path: Path) -> int | None:
    """The open stream that a path such as /dev/stdout or /dev/fd/3 stands for."""
    if path.parent.resolve() == Path("/dev/fd").resolve() and path.name.isdecimal():
        return int(path.name)
    return next((n for n in (_STANDARD_OUTPUT, _STANDARD_ERROR) if _is_among(path, [n])), None)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A stream, to go on from where it is; or a file that takes its name only once complete."""
    if (descriptor := _descriptor(path)) is not None:
        with open(descriptor, "wb", closefd=False) as file:
            yield file
    elif path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            yield file
    else:
        path = path.resolve()
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            with draft.open("xb") as file:
                if path.exists():
                    draft.chmod(path.stat().st_mode)
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
