"""The files of statistics packages: Weka's ARFF, Stata and SPSS. Each is loaded whole."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from infotheory._base.checks import check_unique, require
from infotheory._base.display import printable
from infotheory.data.columns import Column, read_column
from infotheory.io.readers import Batch, Reader, open_text, reading

#: The two types that liac-arff gets wrong: it refuses dates, and cuts an "integer" 1.5 to 1.
_ARFF_TYPE = re.compile(
    r"""\s*(@attribute\s+(?:'[^']*'|"[^"]*"|\S+))\s+(?:integer|(date)\s*(.*?))\s*""", re.IGNORECASE
)
#: The fields of Java's date formats, longest first, and what strptime calls them.
_DATE_FIELDS = {"yyyy": "%Y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H"}
_DATE_FIELDS |= {"mm": "%M", "ss": "%S", "SSS": "%f", "'": "", '"': ""}


class LoadedReader(Reader):
    """Columns that are in memory already."""

    typed = True
    uses = ("encoding",)

    def __init__(self, path: str, title: str, columns: Mapping[str, Column]) -> None:
        super().__init__(path, title)
        self._columns = columns
        self.names = list(columns)

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        rows = self.batch_rows(len(names))
        for start in range(0, len(self._columns[names[0]].values), rows):
            yield [self._columns[name].take(slice(start, start + rows)) for name in names]


def read_arff(path: str, title: str, encoding: str | None) -> Reader:
    """Nominal attributes are categories, even where their values are numerals."""
    arff = require("arff", "liac-arff", "Reading an ARFF file")
    date_formats: dict[int, str] = {}
    with open_text(path, title, encoding) as text:
        try:
            document = arff.load(_with_plain_types(text, date_formats))
        except arff.ArffException as error:
            raise ValueError(
                f"{title} cannot be read as ARFF with numeric, nominal, string and date attributes "
                f"({printable(str(error))}); mend it, or save it as CSV"
            ) from None
    check_unique(f"{title}, among its column names,", [name for name, _ in document["attributes"]])
    columns = {}
    for i, (name, kind) in enumerate(document["attributes"]):
        values = [row[i] for row in document["data"]]
        if i in date_formats:
            columns[name] = _dates(f"{title}: column {name!r}", values, date_formats[i])
        elif kind in ("NUMERIC", "REAL"):
            columns[name] = Column(np.array(values, float))
        else:
            columns[name] = read_column(name, values)._replace(categorical=kind != "STRING")
    return LoadedReader(path, title, columns)


def _with_plain_types(lines: Iterable[str], date_formats: dict[int, str]) -> Iterator[str]:
    """The lines with integers declared numeric, and dates as strings whose formats are noted."""
    position = -1
    for line in lines:
        if line.lstrip()[:10].lower() == "@attribute":
            position += 1
            if found := _ARFF_TYPE.fullmatch(line):
                declaration, is_date, date_format = found.groups()
                line = f"{declaration} {'string' if is_date else 'numeric'}"
                if is_date:
                    date_formats[position] = date_format
        yield line


def _dates(where: str, values: Sequence[str | None], java_format: str) -> Column:
    import pandas as pd

    style = re.sub("|".join(_DATE_FIELDS), lambda field: _DATE_FIELDS[field[0]], java_format)
    try:
        dates = pd.to_datetime(list(values), format=style or "ISO8601", utc=True)
    except ValueError:
        raise ValueError(
            f"{where} cannot be read as dates in the format that it declares; mend it, or "
            "declare it a string"
        ) from None
    return Column(dates.tz_convert(None).to_numpy())


def read_stata_or_spss(path: str, title: str, encoding: str | None, is_stata: bool) -> Reader:
    """Values that the file declares to be missing are missing."""
    pyreadstat = require("pyreadstat", "pyreadstat", "Reading a Stata or SPSS file")
    read = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    with reading(title, pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        frame, metadata = read(path, encoding=encoding)
    value_labels = metadata.variable_value_labels
    columns = {}
    for name in frame:
        column = _with_labels(name, frame[name], value_labels.get(name, {}))
        # Stata does not say which categories are ordered, and taking none to be loses little.
        is_ordinal = metadata.variable_measure.get(name) == "ordinal"
        columns[name] = column._replace(ordered=column.categorical and is_ordinal)
    return LoadedReader(path, title, columns)


def _with_labels(name: str, values: Any, value_labels: Mapping[Any, str]) -> Column:
    """Labels in place of the values that have one. The rest stay, as ages beside "refused" do."""
    if not value_labels and values.dtype.kind != "O":
        return read_column(name, values)
    codes, distinct = values.factorize(sort=bool(value_labels))
    labels = [value_labels.get(value, value) for value in distinct]
    # Both programs write missing text as an empty string. The last label is for code -1.
    labels = [None if label == "" else label for label in labels] + [None]
    all_labeled = all(value in value_labels for value in distinct)
    return read_column(name, labels).take(codes)._replace(categorical=all_labeled)
