"""What the user has said about a file. None means that it is to be worked out."""

import io
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from infotheory._base.checks import check_choice, check_integer

#: The options that say how text writes values, and those that say where the table is in it.
NOTATION_OPTIONS = ("decimal", "date_order", "first_year")
LAYOUT_OPTIONS = ("header", "skip_lines", "footer")


@dataclass(frozen=True)
class Options:
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    header: bool | None
    missing_values: Collection[str] | None
    sheet: str | int | None
    date_order: str | None
    skip_lines: Collection[int]
    footer: int | None
    keep_case: bool
    first_year: int | None
    #: How an earlier file wrote some columns: each one's "labels", or its "style", "first_year" and
    #: "unit". Where this file could be read in two ways, it is read as that one was.
    precedents: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def check_unused(self, title: str, used: Collection[str]) -> None:
        """Refuse any option that is set and is not among those `used` to read a file."""
        for name in ("encoding", "delimiter", "sheet", *NOTATION_OPTIONS, *LAYOUT_OPTIONS):
            if name not in used and getattr(self, name) not in (None, frozenset()):
                flag = name.replace("_", "-")
                raise ValueError(
                    f"{name} (--{flag}) does not apply to the format of {title}; leave it out"
                )

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except (LookupError, TypeError):
            raise ValueError(
                f'encoding is {self.encoding!r}; pass the name of one, such as "cp1252"'
            ) from None
        mark = self.delimiter
        if mark is not None and (not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n'):
            raise ValueError(f'delimiter is {mark!r}; pass one character, such as ";"')
        if self.decimal is not None:
            check_choice("decimal", self.decimal, (".", ","))
        if self.header is not None and not isinstance(self.header, bool):
            raise ValueError(f"header is {self.header!r}; pass True or False")
        if self.date_order is not None:
            check_choice("date_order", self.date_order, ("dmy", "mdy"))
        for line in self.skip_lines:
            check_integer("a line in skip_lines", line)
        if self.footer is not None:
            check_integer("footer", self.footer, 0)
        if not isinstance(self.keep_case, bool):
            raise ValueError(f"keep_case is {self.keep_case!r}; pass True or False")
        if self.first_year is not None and not (
            1800 <= check_integer("first_year", self.first_year) <= 2100
        ):
            raise ValueError(f"first_year is {self.first_year}; pass a year from 1800 to 2100")
