"""The local files that a path, a glob or a folder stands for."""

import glob
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from infotheory._base.display import printable

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class Part(NamedTuple):
    """One file of a table."""

    path: str
    #: What messages call it.
    title: str
    #: The values that its folders give to all its rows, as year=2024 does.
    partition: dict[str, str]


def locate(path: str) -> list[Part]:
    """The files, in order of name."""
    title = printable(path)
    if re.match(r"[A-Za-z][\w+.-]+://", path):
        raise ValueError(f"{title} is a URL, and only local files are read; download it first")
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        if parts := _in_folder(Path(path)):
            return parts
        raise ValueError(f"{title} is a folder without files; pass a file, or a folder of them")
    if os.path.exists(path):
        return [Part(path, printable(path), {})]
    folder, pattern = os.path.split(path)
    if os.path.isdir(folder):  # its brackets are part of its name
        path = os.path.join(glob.escape(folder), pattern)
    if found := sorted(filter(os.path.isfile, glob.glob(path, recursive=True))):
        # Folders that the pattern spells out are the same for every file, and add no column.
        fixed = len(list(itertools.takewhile(_is_literal, Path(path).parts)))
        return [_part(match, Path(match).parts[fixed:-1]) for match in found]
    raise FileNotFoundError(f"{title} is not found; check the path")


def _is_literal(step: str) -> bool:
    return glob.escape(step) == step


def _part(path: str, folders: Sequence[str]) -> Part:
    pairs = [folder.split("=", 1) for folder in folders if "=" in folder]
    partition = {unquote(key): unquote(value).replace(_HIVE_NULL, "") for key, value in pairs}
    return Part(path, printable(path), partition)


def _in_folder(folder: Path) -> list[Part]:
    parts = []
    for path in sorted(filter(Path.is_file, folder.rglob("*"))):
        steps = path.relative_to(folder).parts
        # Spark and Hive keep their own records under such names as _SUCCESS and .part-0.crc.
        if any(step.startswith(("_", ".")) and "=" not in step for step in steps):
            if steps[0] == "_delta_log":
                raise ValueError(
                    f"{printable(str(folder))} is a Delta table, whose files may hold deleted "
                    "rows; export it as Parquet"
                )
            continue
        parts.append(_part(str(path), steps[:-1]))
    return parts
