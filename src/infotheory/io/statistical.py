"""The files of statistics packages: Weka's ARFF, Stata and SPSS. Each is loaded whole."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from infotheory._base.checks import check_unique, require
from infotheory._base.display import printable
from infotheory.data.columns import Column, read_column
from infotheory.io.readers import Batch, Reader, open_text, reading


class LoadedReader(Reader):
    """Columns that are in memory already."""

    typed = True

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
    with open_text(path, title, encoding) as text:
        try:
            document = arff.load(text)
        except arff.ArffException as error:
            raise ValueError(
                f"{title} cannot be read as ARFF with numeric, nominal and string attributes "
                f"({printable(str(error))}); mend it, or save it as CSV"
            ) from None
    check_unique(f"{title}, among its column names,", [name for name, _ in document["attributes"]])
    columns = {}
    for i, (name, kind) in enumerate(document["attributes"]):
        values = [row[i] for row in document["data"]]
        if kind in ("NUMERIC", "REAL", "INTEGER"):
            columns[name] = Column(np.array(values, float))
        else:
            columns[name] = read_column(name, values)._replace(categorical=kind != "STRING")
    return LoadedReader(path, title, columns)


def read_stata_or_spss(path: str, title: str, encoding: str | None, is_stata: bool) -> Reader:
    """Values that the file declares to be missing are missing."""
    pyreadstat = require("pyreadstat", "pyreadstat", "Reading a Stata or SPSS file")
    read = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    with reading(title, pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        frame, metadata = read(path, encoding=encoding)
    value_labels = metadata.variable_value_labels
    columns = {name: _with_labels(name, frame[name], value_labels.get(name, {})) for name in frame}
    return LoadedReader(path, title, columns)


def _with_labels(name: str, values: Any, value_labels: Mapping[Any, str]) -> Column:
    """Labels in place of the values that have one. The rest stay, as ages beside "refused" do."""
    if not value_labels and values.dtype.kind != "O":
        return read_column(name, values)
    codes, distinct = values.factorize()
    labels = [value_labels.get(value, value) for value in distinct]
    # Both programs write missing text as an empty string. The last label is for code -1.
    labels = [None if label == "" else label for label in labels] + [None]
    all_labeled = all(value in value_labels for value in distinct)
    return read_column(name, labels).take(codes)._replace(categorical=all_labeled)
