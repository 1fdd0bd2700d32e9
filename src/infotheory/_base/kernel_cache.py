"""Compiled kernels on disk, kept so that a bad cache can cost only a recompile.

Numba's own cache watches one source file and pairs an index with numbered files, which two
processes can cross. Here a file's name says all that its code depends on, it appears whole or not
at all, and it starts with a checksum. Whether a kernel is cached is known without loading Numba.
"""

import contextlib
import hashlib
import os
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

#: Raise this when the layout of a file, or the options that kernels are compiled with, change.
_FORMAT = 1
_CHECKSUM_BYTES = hashlib.sha256().digest_size
#: Libraries whose functions Numba implements itself, so that its version stands for their code.
_BUILT_IN = {"builtins", "llvmlite", "math", "numba", "numpy"}


def dependencies(function: Any) -> list[Any]:
    """`function` and the functions that it calls, at any depth and in any file."""
    found = [function]
    for caller in found:
        for value in _outside_values(caller):
            callee = getattr(value, "__wrapped__", value)
            ours = isinstance(callee, FunctionType) and not _is_built_in(callee.__module__)
            if ours and callee not in found:
                found.append(callee)
    return found


def fingerprint(function: Any) -> str:
    """A digest of the code and the constants that compile into `function`, and of nothing else.

    It reads the loaded code and not the files, which may have changed since they were imported.
    """
    parts = [
        (used.__code__, used.__defaults__, tuple(_outside_values(used)))
        for used in dependencies(function)
    ]
    return _digest((_FORMAT, *parts))


def _is_built_in(module: str) -> bool:
    return module.partition(".")[0] in _BUILT_IN


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _outside_values(function: Any) -> list[Any]:
    """What `function` reads from its closure, its module, and the modules that it names."""
    names = list(_names(function.__code__))
    values = [cell.cell_contents for cell in function.__closure__ or ()]
    scopes = [function.__globals__]
    for scope in scopes:
        for value in (scope[name] for name in names if name in scope):
            values.append(value)
            if isinstance(value, ModuleType) and not _is_built_in(value.__name__):
                attributes = vars(value)
                if not any(attributes is known for known in scopes):
                    scopes.append(attributes)
    return values


def _describe(value: Any) -> str:
    """Text that differs whenever `value` would compile differently, the same in every process."""
    if isinstance(value, CodeType):
        arguments = value.co_varnames[: value.co_argcount]
        return _describe((value.co_code, value.co_consts, value.co_names, arguments))
    if isinstance(value, tuple):
        return f"{_describe(type(value))}({','.join(map(_describe, value))})"
    if isinstance(value, frozenset):
        return repr(sorted(map(_describe, value)))
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape, value.tobytes()))
    if isinstance(value, type):  # a named tuple's fields and an enum's members are compiled in
        members = [getattr(value, name, None) for name in ("_fields", "_field_defaults")]
        return f"{value!r}{members}{getattr(value, '__members__', '')}"
    if callable(value) or isinstance(value, ModuleType):
        return f"{getattr(value, '__module__', '')}.{getattr(value, '__name__', '')}"
    return repr(value)


def _digest(value: Any) -> str:
    return hashlib.sha256(_describe(value).encode()).hexdigest()[:20]


def _folders(source: Path) -> list[Path]:
    """Where the kernels of the folder `source` may be kept, the first choice first."""
    install = Path("infotheory", _digest(str(source)))
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [chosen / install]
    user = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return [source / "__pycache__", (user or os.path.expanduser("~/.cache")) / install]


class KernelCache:
    """The files of one kernel. It stands in for the cache of a Numba dispatcher."""

    def __init__(self, function: Any) -> None:
        source = Path(function.__code__.co_filename)
        self._folders = _folders(source.parent)
        self._kernel = f"{source.stem}.{function.__name__}.{sys.implementation.cache_tag}-"
        self._version = f"{self._kernel}{fingerprint(function)}-"
        self.cache_path = str(self._folders[0])

    def exists(self) -> bool:
        """Whether this version of the kernel has been compiled, for arguments of any types."""
        return any(_files(folder, self._version) for folder in self._folders)

    def read(self, signature: Any, context: Any) -> bytes | None:
        """The stored code for arguments of these types, if there is some and it is whole."""
        name = self._name(signature, context)
        for folder in self._folders:
            with contextlib.suppress(OSError):
                content = (folder / name).read_bytes()
                code = content[_CHECKSUM_BYTES:]
                if content[:_CHECKSUM_BYTES] == _checksum(name, code):
                    return code
        return None

    def load_overload(self, signature: Any, context: Any) -> Any:
        from numba.core.compiler import CompileResult

        context.refresh()
        code = self.read(signature, context)
        if code is None:
            return None
        try:
            return CompileResult._rebuild(context, *pickle.loads(code))
        except Exception:  # whatever is wrong with it, compiling again mends it
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        from numba.core.serialize import dumps

        if result.library.has_dynamic_globals:  # it holds addresses of this process
            return
        name = self._name(signature, result.target_context)
        code = dumps(result._reduce())
        for folder in self._folders:
            with contextlib.suppress(OSError):  # full or read-only: try the next, or do without
                _write_whole(folder / name, _checksum(name, code) + code)
                for path in _files(folder, self._kernel):
                    if not path.name.startswith(self._version):
                        path.unlink()
                return

    def _name(self, signature: Any, context: Any) -> str:
        import numba

        versions = (numba.__version__, np.__version__)
        processor = context.codegen().magic_tuple()
        options = (bool(numba.config.BOUNDSCHECK), int(numba.config.OPT))
        return f"{self._version}{_digest((str(signature), versions, processor, options))}.nbc"


def _checksum(name: str, code: bytes) -> bytes:
    """It covers the name too, so that one file's content is refused under another's name."""
    return hashlib.sha256(name.encode() + code).digest()


def _files(folder: Path, prefix: str) -> list[Path]:
    try:
        return [folder / name for name in os.listdir(folder) if name.startswith(prefix)]
    except OSError:
        return []


def _write_whole(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
