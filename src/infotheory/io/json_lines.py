"""JSON Lines: an object a row, whose values are read as the cells of a text table are."""

import json
import shutil
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence

from infotheory.io.options import NOTATION_OPTIONS
from infotheory.io.readers import (
    Batch,
    Reader,
    Scratch,
    UnreadableError,
    compression,
    open_text,
    signature,
)
from infotheory.io.sql import query

#: Rows in a batch while their size is still unknown.
_FEW_ROWS = 2048


class JsonLinesReader(Reader):
    """Objects on a line each or, with `is_array`, in one JSON array."""

    uses: tuple[str, ...] = ("encoding", *NOTATION_OPTIONS)

    def __init__(
        self, path: str, title: str, encoding: str | None, scratch: Scratch, is_array: bool
    ) -> None:
        super().__init__(path, title)
        if encoding or compression(path) or signature(path).startswith(BOM_UTF8):
            self.path = scratch.new_path()
            with (
                open_text(path, title, encoding) as text,
                open(self.path, "w", encoding="utf-8") as copy,
            ):
                shutil.copyfileobj(text, copy)
        layout = "array" if is_array else "newline_delimited"
        self._objects = (
            f"read_json_objects(getvariable('path'), format = '{layout}', "
            "compression = 'uncompressed', hive_partitioning = false)"
        )
        try:
            self.names = self._find_keys()
        except UnreadableError:
            with open_text(path, title, encoding) as text:  # DuckDB miscounts the lines
                for number, line in enumerate(text, 1):
                    if not is_array and line.strip() and not _is_json(line):
                        raise ValueError(f"{title}: line {number} is not JSON; mend it") from None
            raise

    def _find_keys(self) -> list[str]:
        """Every key, in order of first use. The same pass measures the rows."""
        names: dict[str, None] = {}
        sql = f"SELECT json_keys(json), strlen(json), json_type(json) FROM {self._objects}"
        for keys, sizes, kinds in query(self, sql, {}, _FEW_ROWS):
            if kinds.unique().to_pylist() != ["OBJECT"]:
                raise ValueError(f"{self.title} has a row that is not a JSON object; make each one")
            names |= dict.fromkeys(keys.flatten().unique().to_pylist())
            self.row_bytes = max(self.row_bytes, sizes.to_numpy().mean())
        return list(names)

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        pointers = ["/" + name.replace("~", "~0").replace("/", "~1") for name in names]
        columns = ", ".join(f"coalesce(cells[{i + 1}], '')" for i in range(len(names)))
        cells = "json_extract_string(json, getvariable('pointers')::VARCHAR[])"
        sql = f"SELECT {columns} FROM (SELECT {cells} AS cells FROM {self._objects})"
        return query(self, sql, {"pointers": pointers}, self.batch_rows(len(names)))


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
