"""Where a report goes. Writing it never costs the user an input or a stream's earlier lines."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from infotheory._base.checks import check_choice, require
from infotheory._base.display import printable
from infotheory._base.writing import check_writable, opened
from infotheory.cli.output import Report, csv_text, json_text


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
            if path is not None:
                check_writable(flag, path, inputs)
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
                raise ValueError("--plot has no picture for this result; leave it out")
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
