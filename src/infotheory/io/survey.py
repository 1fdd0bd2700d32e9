"""The types of columns of text, found in one pass and then used to convert them.

A column starts with every notation that its first value allows, and loses each one that a later
value rules out. An Arrow call costs as much as thousands of cells do, so columns in the same state
share their calls: the time follows the cells, however many columns they are in.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.data.columns import Column, read_column
from infotheory.io import labels
from infotheory.io.notations import (
    NUMERAL,
    Notation,
    first_year,
    matches,
    number_notations,
    other_notations,
    unit_of,
)
from infotheory.io.options import Options
from infotheory.io.readers import Batch

#: Numbers may have this many different words among them, such as <10, and still be numbers.
MOST_STRAYS = 20
#: With no more different numbers than this, words and numbers alike are labels, as 2, 4 and more.
FEW_NUMBERS = 10
#: Labels that are kept to compare spellings. A column with more is nearly an identifier.
_MOST_WORDS = 10_000
#: Cells that are converted together: enough to repay a call, and few enough to stay in cache.
_POOL_CELLS = 2**16
_FULL_WIDTH = re.compile("[０-９]")


@dataclass
class Evidence:
    """What the cells so far say about one column."""

    name: str
    #: Those that every value fits: none for labels, and None until there has been a value.
    notations: tuple[Notation, ...] | None = None
    #: A currency sign or a unit that every number has.
    unit: str = ""
    #: A cell that the two decimal marks, or the two orders of dates, would read differently.
    example: str = ""
    #: The cells that are not values. In a column of labels, the counts tell the usual spelling.
    words: Counter[str] = field(default_factory=Counter)
    #: The most different values in one batch.
    values: int = 0
    short_years: set[int] = field(default_factory=set)

    def styles(self) -> dict[str, Notation]:
        """The narrowest notation for each decimal mark or format of dates; none for labels."""
        if not self.notations:
            return {}
        mostly_numbers = self.notations[0].is_number and self.values > FEW_NUMBERS
        if self.words and not (mostly_numbers and len(self.words) < self.values):
            return {}
        return {notation.style: notation for notation in reversed(self.notations)}


class TypeSurvey:
    """Is shown every batch of a table of text, and then converts any of them."""

    def __init__(self, names: Sequence[str], title: str, options: Options) -> None:
        self._columns = {name: Evidence(name) for name in names}
        for name in self._columns.keys() & options.precedents.keys():
            if "labels" in options.precedents[name]:
                self._columns[name].notations = ()
        self._title = title
        self._options = options
        given = options.missing_values
        self._blanks = labels.BLANKS if given is None else {"", *given}
        self._missing = labels.MISSING if given is None else self._blanks
        #: For each column of labels, those that stand for another, or for None.
        self._respelled: dict[str, dict[str, str | None]] = {}
        self._chosen: dict[str, Notation] = {}
        self._doubts: dict[str, str] = {}
        #: The guesses that changed a value, as sentences for the user.
        self.notes: list[str] = []

    def see(self, batch: Batch) -> None:
        """Learn from a batch of all the columns."""
        alike = defaultdict(list)
        for column, cells in zip(self._columns.values(), batch, strict=True):
            if column.notations == () and len(column.words) >= _MOST_WORDS:
                continue
            distinct, counts = cells.value_counts().flatten()
            if column.notations is None:
                self._start(column, distinct)
            if column.notations:
                alike[column.notations, column.unit].append((column, distinct))
            else:
                self._add_words(column, distinct, counts[:_MOST_WORDS].to_pylist())
        for group in alike.values():
            self._narrow(*zip(*group, strict=True))

    def _start(self, column: Evidence, distinct: Any) -> None:
        """Take the notations from the first number or, failing that, the first other value."""
        decimal = self._options.decimal
        head = []
        for scalar in distinct:
            cell = _half_width(scalar.as_py().strip())
            if cell in self._blanks:
                continue
            if found := number_notations(cell, decimal):
                column.notations = found
                return
            head.append(cell)
            if len(head) > MOST_STRAYS:
                column.notations = ()
                break
        for cell in head:
            unit = unit_of(cell)
            if unit:
                found = number_notations(cell.replace(unit, "").strip(), decimal)
            else:
                found = other_notations(cell, self._options.date_order)
            if found:
                column.notations = found
                column.unit = unit
                return

    def _add_words(self, column: Evidence, distinct: Any, counts: Sequence[int]) -> None:
        words = map(labels.clean, distinct[:_MOST_WORDS].to_pylist())
        for word, count in zip(words, counts, strict=False):
            if word not in self._blanks:
                column.words[word] += count
        if len(column.words) > MOST_STRAYS:
            column.notations = ()

    def _narrow(self, columns: Sequence[Evidence], distinct: Sequence[Any]) -> None:
        """Test the notations that some columns share on the distinct cells of each."""
        import pyarrow as pa

        notations = columns[0].notations or ()
        written = pa.concat_arrays(distinct)
        cells = self._bare(written, columns[0].unit)
        owners = np.repeat(np.arange(len(columns)), [len(part) for part in distinct])
        present = cells.is_valid().to_numpy(zero_copy_only=False)
        fits = {notation: matches(cells, notation.pattern) for notation in notations}

        # A word rules out no notation of numbers, but another kind of numeral does.
        is_word = ~np.any(list(fits.values()), axis=0)
        if is_word.any():
            is_word[is_word] = ~matches(cells.filter(is_word), NUMERAL)
        is_value = present & ~is_word

        kept: list[list[Notation]] = [[] for _ in columns]
        for notation, fit in fits.items():
            holds = np.ones(len(columns), bool)
            holds[owners[is_value & ~fit]] = False
            tested = is_value & holds[owners]
            if not notation.in_range(cells.filter(tested)):
                for i, own in _by_column(cells, owners, tested):
                    holds[i] = notation.in_range(own)
            if "%y" in notation.style:
                for i, own in _by_column(cells, owners, is_value & holds[owners]):
                    years = notation.convert(own).to_numpy().astype("M8[Y]").astype(int) + 1970
                    columns[i].short_years.update(np.unique(years % 100).tolist())
            for i in np.flatnonzero(holds).tolist():
                kept[i].append(notation)

        counts = np.bincount(owners[is_value], minlength=len(columns)).tolist()
        for column, left, count in zip(columns, kept, counts, strict=True):
            column.notations = tuple(left)
            column.values = max(column.values, count)
        for i, own in _by_column(written, owners, is_word):
            self._add_words(columns[i], own, [1] * len(own))
        needs_example = np.array([len(c.notations or ()) > 1 and not c.example for c in columns])
        if needs_example.any():
            marked = matches(cells, r".*([.,]|\d[/-]\d).*") & is_value & needs_example[owners]
            for i, own in _by_column(cells, owners, marked):
                columns[i].example = own[0].as_py()

    def _bare(self, cells: Any, unit: str) -> Any:
        """Cells without padding or unit, and null where missing."""
        import pyarrow as pa
        import pyarrow.compute as pc

        cells = pc.utf8_trim_whitespace(cells)
        cells = pc.if_else(pc.is_in(cells, pa.array(list(self._blanks))), None, cells)
        if unit:  # a cell without it must not pass for the same number
            bare = pc.utf8_trim_whitespace(pc.replace_substring(cells, unit, ""))
            cells = pc.if_else(pc.equal(pc.count_substring(cells, unit), 1), bare, "no unit")
        if pc.string_is_ascii(cells).false_count and not matches(cells, "[^０-９]*").all():
            cells = pc.utf8_normalize(cells, "NFKC")
        return cells

    def conclude(self, semicolons: bool) -> None:
        """Settle each column. `semicolons` between cells make a decimal comma likely."""
        styles = {name: column.styles() for name, column in self._columns.items()}
        only = {next(iter(found)) for found in styles.values() if len(found) == 1}
        proven_marks = only & {".", ","}
        for name, column in self._columns.items():
            if styles[name]:
                self._chosen[name] = self._choose(column, proven_marks, semicolons)
            else:
                self._respelled[name] = self._spellings(column)

    def _choose(self, column: Evidence, proven_marks: set[str], semicolons: bool) -> Notation:
        styles = column.styles()
        notation = (column.notations or ())[0]
        where = f"{self._title}: {column.example!r} in column {column.name!r}"
        precedent = self._options.precedents.get(column.name, {})
        if column.unit and precedent.get("unit") not in (None, "", column.unit):
            self._doubts[column.name] = (
                f"{self._title}: column {column.name!r} is in {column.unit.strip()!r} and was in "
                f"{precedent['unit'].strip()!r}; convert it"
            )
        if precedent.get("style") in styles:
            notation = styles[precedent["style"]]
        elif styles.keys() == {".", ","} and column.example:
            comma_likely = semicolons or "," in column.example
            if proven_marks == {"."}:
                notation = styles["."]
            elif proven_marks == {","} and comma_likely:
                notation = styles[","]
            elif proven_marks == {","} or comma_likely:
                self._doubts[column.name] = (
                    f'{where} could have decimals or thousands; pass decimal="." or "," (--decimal)'
                )
        elif {"%d", "%m"} <= {style[:2] for style in styles}:
            self._doubts[column.name] = (
                f'{where} could have the day or the month first; pass date_order="dmy" or "mdy" '
                "(--date-order)"
            )
        if column.short_years:
            stated = self._options.first_year or precedent.get("first_year")
            year = stated or first_year(column.short_years)
            notation = notation._replace(first_year=year)
            if stated is None:
                self.notes.append(
                    f"In {column.name!r}, years of two digits were taken to start in {year}; "
                    "first_year= (--first-year) changes that"
                )
        return notation

    def _spellings(self, column: Evidence) -> dict[str, str | None]:
        respelled: dict[str, str | None] = dict.fromkeys(self._missing)
        if "labels" in (precedent := self._options.precedents.get(column.name, {})):
            return dict.fromkeys(respelled.keys() - map(labels.clean, precedent["labels"]))
        if self._options.missing_values is None and labels.na_is_a_place(column.words):
            del respelled["NA"]
        variants = [] if self._options.keep_case else labels.case_variants(column.words)
        if not variants:
            return respelled
        named = " and ".join(map(repr, variants[0]))
        if len(variants) > 1:
            named += ", among others,"
        if labels.are_typed_words(variants):
            for group in variants:
                respelled |= dict.fromkeys(group, max(group, key=column.words.__getitem__))
            outcome = "were read as one label; keep_case=True (--keep-case) keeps them apart"
        else:
            outcome = "differ only in letter case, and were kept apart"
        self.notes.append(f"In {column.name!r}, {named} {outcome}")
        return respelled

    def precedents(self) -> dict[str, dict[str, Any]]:
        """How each column of numbers or dates is written, as `Options.precedents` takes it."""
        return {
            name: {
                "style": notation.style,
                "first_year": notation.first_year,
                "unit": self._columns[name].unit,
            }
            for name, notation in self._chosen.items()
        }

    def check(self, names: Sequence[str]) -> None:
        """Refuse any of these columns that could be read in two ways."""
        for name in names:
            if name in self._doubts:
                raise ValueError(self._doubts[name])

    def convert(self, names: Sequence[str], batch: Batch) -> dict[str, Column]:
        """A batch of the columns `names`, each as its type."""
        import pyarrow as pa

        converted = {}
        alike = defaultdict(list)
        for name, cells in zip(names, batch, strict=True):
            column = self._columns[name]
            if name in self._respelled:
                converted[name] = self._labels(name, cells)
            elif column.words:
                converted[name] = self._numbers_and_words(column, cells)
            else:
                alike[self._chosen[name], column.unit].append((name, cells))
        rows = len(batch[0])
        step = max(1, _POOL_CELLS // rows)
        for (notation, unit), group in alike.items():
            for start in range(0, len(group), step):
                pool = dict(group[start : start + step])
                coded = pa.concat_arrays(pool.values()).dictionary_encode()
                values = notation.convert(self._bare(coded.dictionary, unit))
                pooled = read_column("a column", values.take(coded.indices))
                for i, name in enumerate(pool):
                    part = pooled.take(slice(i * rows, (i + 1) * rows))
                    if part.mask is not None and not part.mask.any():
                        part = part._replace(mask=None)
                    converted[name] = part
        return {name: converted[name] for name in names}

    def _labels(self, name: str, cells: Any) -> Column:
        respelled = self._respelled[name]
        coded = cells.dictionary_encode()
        cleaned = map(labels.clean, coded.dictionary.to_pylist())
        return _labeled(name, [respelled.get(label, label) for label in cleaned], coded.indices)

    def _numbers_and_words(self, column: Evidence, cells: Any) -> Column:
        """Labels that are Python numbers beside strings, as in a pandas column of objects."""
        import pyarrow.compute as pc

        notation = self._chosen[column.name]
        coded = cells.dictionary_encode()
        bare = self._bare(coded.dictionary, column.unit)
        is_number = matches(bare, notation.pattern)
        found = notation.convert(pc.if_else(is_number, bare, None)).to_pylist()
        for i in np.flatnonzero(~is_number).tolist():
            found[i] = labels.clean(coded.dictionary[i].as_py())
        return _labeled(column.name, found, coded.indices)


def _labeled(name: str, values: list[Any], positions: Any) -> Column:
    """The column of `values` at some Arrow `positions`. Values may repeat, or be None."""
    distinct = read_column(name, values)
    return Column(distinct.values.astype(np.int32)[positions.to_numpy()], distinct.labels)


def _by_column(cells: Any, owners: Array, wanted: Array) -> Iterator[tuple[int, Any]]:
    """The wanted cells of each column that has some. `owners` gives their columns, in order."""
    if wanted.any():
        chosen = cells.filter(wanted)
        columns, starts, sizes = np.unique(owners[wanted], return_index=True, return_counts=True)
        for column, start, size in zip(columns.tolist(), starts, sizes, strict=True):
            yield column, chosen.slice(start, size)


def _half_width(cell: str) -> str:
    """With ordinary digits for the full-width ones of East Asian keyboards."""
    return unicodedata.normalize("NFKC", cell) if _FULL_WIDTH.search(cell) else cell
