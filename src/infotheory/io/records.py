"""JSON Lines: an object a row, whose values are read as the cells of a text table are."""

import json
import shutil
from collections.abc import Callable, Sequence
from typing import Any

from infotheory.io.scans import Scan, UnreadableError, compression, open_text, signature


class Records(Scan):
    def __init__(
        self, path: str, title: str, encoding: str | None, scratch: Callable[[], str], array: bool
    ) -> None:
        super().__init__(path, title)
        if encoding or compression(path) or signature(path).startswith(b"\xef\xbb\xbf"):
            self.path = scratch()
            with open_text(path, title, encoding) as text, open(self.path, "w", -1, "utf-8") as out:
                shutil.copyfileobj(text, out)
        self.source = (
            f"read_json_objects($1, format = '{'array' if array else 'newline_delimited'}', "
            "compression = 'uncompressed', hive_partitioning = false)"
        )
        keys: dict[str, None] = {}
        listing = f"SELECT json_keys(json), strlen(json), json_type(json) FROM {self.source}"
        try:
            for found, sizes, kinds in (batch.columns for batch in self.run(listing)):
                if kinds.unique().to_pylist() != ["OBJECT"]:
                    raise ValueError(f"{title} has a row that is not a JSON object; make each one")
                keys |= dict.fromkeys(found.flatten().unique().to_pylist())
                self.row_bytes = max(self.row_bytes, sizes.to_numpy().mean())
        except UnreadableError:
            with open_text(path, title, encoding) as text:  # DuckDB miscounts the lines
                for number, line in enumerate(text, 1):
                    if not array and line.strip() and not _is_json(line):
                        raise ValueError(f"{title}: line {number} is not JSON; mend it") from None
            raise
        self.names = list(keys)

    def query(self, names: Sequence[str]) -> tuple[str, list[Any]]:
        pointers = ["/" + name.replace("~", "~0").replace("/", "~1") for name in names]
        columns = ", ".join(f"coalesce(cells[{i + 1}], '')" for i in range(len(names)))
        rows = f"SELECT json_extract_string(json, $2::VARCHAR[]) AS cells FROM {self.source}"
        return f"SELECT {columns} FROM ({rows})", [pointers]


def _is_json(line: str) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True
