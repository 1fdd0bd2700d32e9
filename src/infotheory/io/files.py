"""A table in one or more local files."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from typing import IO, TYPE_CHECKING, Any, Self

import numpy as np

from infotheory._base.display import printable
from infotheory._base.pickling import Stored
from infotheory.data.columns import Column
from infotheory.data.encoding import concatenated
from infotheory.io.dataset import Dataset
from infotheory.io.options import Options
from infotheory.io.paths import Part, locate
from infotheory.io.readers import LeftOutLine, Scratch

if TYPE_CHECKING:
    import pandas as pd


class File(Stored):
    """A table in local files, read whole or in chunks.

    The formats are delimited text, JSON Lines, workbooks, Parquet, Feather, ARFF, Stata and SPSS.
    An option that is None is worked out from the file. Where the file could be read in two ways,
    reading it raises a ValueError that names the option to pass; so does an option that its format
    has no use for. A file that is rewritten is read afresh.

    Parameters
    ----------
    path : str, path or binary file object
        A local file, or a glob or a folder of files with the same columns. Subfolders such as
        ``year=2024`` add a column. Text may be gzip, zstd, bz2 or xz.
    encoding : str, optional
        The Python codec of text that is not UTF-8, such as "cp1252".
    delimiter : str, optional
        The character between cells, or "tab".
    decimal : {".", ","}, optional
        The decimal mark.
    header : bool, optional
        Whether the first row is names. Without, columns are column1, column2 and so on.
    missing_values : list of str, optional
        The cells that are missing, beside empty ones. Replaces the usual markers, such as NA.
    sheet : str or int, optional
        A workbook's sheet, by name or by number from 1.
    date_order : {"dmy", "mdy"}, optional
        How to read 01/02/2024.
    skip_lines : list of int, optional
        Lines to leave out, numbered from 1.
    footer : int, optional
        How many rows at the end to leave out. By default, those that are notes.
    keep_case : bool, default False
        Whether Male, MALE and male stay three labels. Codes such as AA, Aa and aa always do.
    first_year : int, optional
        The first of the hundred years that two digits stand for: with 1930, 29 is 2029.

    Raises
    ------
    FileNotFoundError
        If `path` matches nothing.
    ValueError
        If `path` is a URL, or an option is invalid.
    TypeError
        If `path` is neither a path nor a binary file object.

    Examples
    --------
    >>> import io
    >>> doses = File(io.BytesIO(b"Doses\\n\\ndrug;mg\\nA;0,5\\nB;?\\n"))
    >>> doses.read()
      drug   mg
    0    A  0.5
    1    B  NaN
    >>> doses.notes
    ['Left out of the input: line 1 (above the table)']
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | IO[bytes],
        *,
        encoding: str | None = None,
        delimiter: str | None = None,
        decimal: str | None = None,
        header: bool | None = None,
        missing_values: Iterable[str] | None = None,
        sheet: str | int | None = None,
        date_order: str | None = None,
        skip_lines: Iterable[int] | None = None,
        footer: int | None = None,
        keep_case: bool = False,
        first_year: int | None = None,
    ) -> None:
        markers = None if missing_values is None else [str(x) for x in _listed(missing_values)]
        self._options = Options(
            encoding=encoding,
            delimiter="\t" if delimiter in ("\\t", "tab") else delimiter,
            decimal=decimal,
            header=header,
            missing_values=markers,
            sheet=sheet,
            date_order=date_order,
            skip_lines=frozenset(() if skip_lines is None else _listed(skip_lines)),
            footer=footer,
            keep_case=keep_case,
            first_year=first_year,
        )
        self._scratch = Scratch()
        self._dataset: Dataset | None = None
        if isinstance(path, str | os.PathLike):
            self._title = printable(os.fspath(path))
            self._parts = [self._rereadable(part) for part in locate(os.fspath(path))]
        elif hasattr(path, "read") and isinstance(path.read(0), bytes):
            self._title = "the input"
            self._parts = [Part(self._scratch.copy_of(path), self._title, {})]
        else:
            raise TypeError(
                f"path is of type {type(path).__name__}; pass a path or a binary file object"
            )

    def __repr__(self) -> str:
        return f"<File {self._title}>"

    def _state(self) -> dict[str, Any]:
        """Where the files are and how to read them. A copy opens them for itself."""
        return {
            "title": self._title,
            "parts": [tuple(part) for part in self._parts],
            "options": dataclasses.asdict(self._options),
        }

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        file = cls.__new__(cls)
        file._title = state["title"]
        file._parts = [Part(*part) for part in state["parts"]]
        file._options = Options(**state["options"])
        file._scratch = Scratch()
        file._dataset = None
        return file

    def _rereadable(self, part: Part) -> Part:
        """The part under a path that outlasts a change of folder, and is not a pipe."""
        if os.path.isfile(part.path):
            # Unlike abspath, this leaves "link/.." for the system to follow.
            return part._replace(path=os.path.join(os.getcwd(), part.path))
        with open(part.path, "rb") as pipe:
            return part._replace(path=self._scratch.copy_of(pipe))

    def _current(self) -> Dataset:
        if self._dataset is None or self._dataset.is_stale():
            self._dataset = Dataset(self._parts, self._title, self._options, self._scratch)
        return self._dataset

    @property
    def paths(self) -> list[str]:
        """The absolute paths of the files that are read. For a stream, that of its copy."""
        return [part.path for part in self._parts]

    @property
    def names(self) -> list[str]:
        """The columns' names, in the order of the first file."""
        return list(self._current().names)

    @property
    def left_out(self) -> list[LeftOutLine]:
        """Each line that is neither a row, the header nor blank, as (file, line, reason)."""
        return self._current().left_out()

    @property
    def notes(self) -> list[str]:
        """Sentences on the lines that were left out and on the guesses that changed a value."""
        return self._current().notes()

    def resolve(self, name: Any, what: str = "column") -> str:
        """The column that a name means, whatever its letter case and padding.

        Parameters
        ----------
        name : str
            The name as someone typed it.
        what : str, default "column"
            What an error calls the name, such as "target".

        Returns
        -------
        str
            One of `names`.

        Raises
        ------
        ValueError
            If no column has that name, or several differ from it only in case.

        Examples
        --------
        >>> import io
        >>> File(io.BytesIO(b"Age,Sex\\n63,male\\n")).resolve("age")
        'Age'
        """
        return self._current().resolve(name, what)

    def chunks(self, names: Iterable[str] | None = None) -> Iterator[dict[str, Column]]:
        """The rows in order, about 32 MB at a time.

        Parameters
        ----------
        names : list of str, optional
            The columns to read. By default, all.

        Returns
        -------
        iterator of dict
            For each name, a `Column` whose `values` are numbers or dates or, if it has `labels`,
            positions in those. A column has one type throughout, but each chunk has its own labels.

        Raises
        ------
        ValueError
            If a name is not found, or the file is damaged, has no rows or could be read two ways.

        Examples
        --------
        >>> import io
        >>> [chunk["age"].values for chunk in File(io.BytesIO(b"age\\n63\\n41\\n")).chunks()]
        [array([63, 41])]
        """
        dataset = self._current()
        if names is None:
            return dataset.chunks(dataset.names)
        chosen = list(dict.fromkeys(map(dataset.resolve, _listed(names))))
        if not chosen:
            raise ValueError("names is empty; pass at least one column, or None for all")
        return dataset.chunks(chosen)

    def read(self, names: Iterable[str] | None = None) -> "pd.DataFrame":
        """The whole table, in memory.

        Parameters
        ----------
        names : list of str, optional
            The columns to read. By default, all.

        Returns
        -------
        pandas.DataFrame
            Integers and booleans with gaps have nullable dtypes. Categories that the file declares
            are a Categorical if they are ordered or are not text.

        Raises
        ------
        ValueError
            If a name is not found, or the file is damaged, has no rows or could be read two ways.

        Examples
        --------
        >>> import io
        >>> File(io.BytesIO(b"age,sex\\n63,male\\n?,female\\n")).read(["age"])
            age
        0    63
        1  <NA>
        """
        chunks = list(self.chunks(names))
        import pandas as pd

        whole = {name: concatenated(*(chunk[name] for chunk in chunks)) for name in chunks[0]}
        return pd.DataFrame({name: for_pandas(column) for name, column in whole.items()})


def conventions_of(file: File) -> dict[str, Any]:
    """What it takes to read a later file's cells as this one's are, in built-in values."""
    return {
        "missing_values": file._options.missing_values,
        "keep_case": file._options.keep_case,
        "precedents": file._current().precedents(),
    }


def follow_conventions(file: File, conventions: dict[str, Any]) -> None:
    """Have `file` read its cells as an earlier one did, where its own options leave that open."""
    own = file._options
    markers = conventions["missing_values"] if own.missing_values is None else own.missing_values
    file._options = dataclasses.replace(
        own, missing_values=markers, precedents=conventions["precedents"]
    )
    file._dataset = None


def _listed(values: Any) -> list[Any]:
    return [values] if np.isscalar(values) else list(values)


def for_pandas(column: Column) -> Any:
    import pandas as pd

    if column.labels is not None:
        # Plain values would lose a declared order, or turn numbered categories into amounts.
        if column.ordered or (
            column.categorical and not all(type(x) is str for x in column.labels)
        ):
            return pd.Categorical.from_codes(column.values, list(column.labels), column.ordered)
        return np.append(column.labels, [None])[column.values]
    if column.mask is None:
        return column.values
    if column.values.dtype == bool:
        return pd.arrays.BooleanArray(column.values, column.mask)
    return pd.arrays.IntegerArray(column.values, column.mask)
