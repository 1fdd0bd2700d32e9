"""Saving an object to a file, and loading it."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from infotheory._base.display import printable
from infotheory._base.pickling import FORMAT_VERSION, Stored, check_version
from infotheory._base.writing import opened
from infotheory.storage.values import from_json, to_json

_FORMAT = "infotheory"


def save(obj: Stored, path: str | os.PathLike[str]) -> None:
    """Write a distribution, a fitted estimator or a result as JSON that later releases can read.

    Unlike a pickle, the file runs no code when it is loaded. It is written whole or not at all,
    so a failure leaves any earlier file of that name as it was.

    Parameters
    ----------
    obj
        A distribution, an estimator of this package, or a result such as a test's.
    path
        The file to write.

    Returns
    -------
    None
        `load` reads the file back.

    Raises
    ------
    TypeError
        If the object is of another kind, or holds a label or an option that is code.

    Examples
    --------
    >>> import tempfile
    >>> from infotheory import Distribution
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(Distribution.from_counts({"heads": 3, "tails": 1}), f"{folder}/coin.json")
    ...     load(f"{folder}/coin.json")["heads"]
    0.75
    """
    if not isinstance(obj, Stored):
        raise TypeError(
            f"obj is of type {type(obj).__name__}; pass a distribution, an estimator or a result "
            "of this package first, and then the path"
        )
    content = to_json(obj)
    document = {
        "format": _FORMAT,
        "version": FORMAT_VERSION,
        "sha256": _checksum(content),
        "content": content,
    }
    text = json.dumps(document, allow_nan=False)
    with opened(_as_path(path)) as file:
        file.write(f"{text}\n".encode())


def load(path: str | os.PathLike[str]) -> Stored:
    """Read an object that `save` wrote, in this release or an earlier one. It runs no code.

    Parameters
    ----------
    path
        The file to read.

    Returns
    -------
    object
        The distribution, estimator or result.

    Raises
    ------
    ValueError
        If the file is damaged, was not written by `save`, or comes from a later release.

    Examples
    --------
    >>> import tempfile
    >>> from infotheory import JointDistribution
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(JointDistribution.from_counts([[1, 0], [0, 1]]), f"{folder}/joint.json")
    ...     load(f"{folder}/joint.json").mutual_information()
    1.0
    """
    file = _as_path(path)
    title = printable(file)
    damaged = ValueError(f"{title} is damaged, or was not written by save; save the object again")
    try:
        document = json.loads(file.read_bytes())
        is_ours = document["format"] == _FORMAT and type(document["version"]) is int
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged from error
    if not is_ours:
        raise damaged
    check_version(title, document["version"])
    if document.get("sha256") != _checksum(document.get("content")):
        raise damaged
    try:
        loaded = from_json(document["content"])
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise damaged from error
    if not isinstance(loaded, Stored):
        raise damaged
    return loaded


def _as_path(path: Any) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path is of type {type(path).__name__}; pass a file's name")
    return Path(path).expanduser()


def _checksum(content: Any) -> str:
    """Of the content as it is parsed, so that indenting the file does no harm."""
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()
