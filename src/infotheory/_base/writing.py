"""Writing a file whole or not at all, without costing a stream its earlier lines."""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

_STANDARD_OUTPUT = 1
_STANDARD_ERROR = 2


def is_among(path: Path, files: Iterable[str | int]) -> bool:
    for file in files:
        with contextlib.suppress(OSError):  # either may not exist
            if os.path.samestat(path.stat(), os.stat(file)):
                return True
    return False


def check_writable(name: str, path: Path, inputs: Iterable[str | int]) -> None:
    """Refuse, before the work, a path that cannot be written or that is among the `inputs`."""
    if path.is_dir() or not path.parent.is_dir():
        raise ValueError(f"{name} is {path}; pass a file's name in a folder that exists")
    if path.is_file() and is_among(path, inputs):
        raise ValueError(f"{name} is the input file {path}; pass another name")


def _descriptor(path: Path) -> int | None:
    """The open stream that a path such as /dev/stdout or /dev/fd/3 stands for."""
    if path.parent.resolve() == Path("/dev/fd").resolve() and path.name.isdecimal():
        return int(path.name)
    return next((n for n in (_STANDARD_OUTPUT, _STANDARD_ERROR) if is_among(path, [n])), None)


@contextlib.contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """A stream, to go on from where it is; or a file that takes its name only once complete."""
    if (descriptor := _descriptor(path)) is not None:
        with open(descriptor, "wb", closefd=False) as file:
            yield file
    elif path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        with path.open("wb") as file:
            yield file
    else:
        path = path.resolve()
        if not path.parent.is_dir():  # the system's own error would name the draft
            raise FileNotFoundError(f"there is no folder {str(path.parent)!r}; make it first")
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            with draft.open("xb") as file:
                if path.exists():
                    draft.chmod(path.stat().st_mode)
                yield file
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
