"""Loops that run as plain Python until compiling them with Numba repays its cost.

A kernel is compiled once the time that it has taken, with the call in hand, reaches the price of
compiling it. So a job takes at most about twice as long as if its size had been known in advance.

Rules for kernels:

- A kernel gives the same answer either way. Widen small integers with ``np.int64(...)`` before
  arithmetic, since they wrap in plain Python.
- It may call kernels and read constants of any file. Its cache follows them all.
- Each dtype, layout and read-only flag compiles anew, so callers normalize them.
- Ctrl-C takes effect when it returns, so callers cut long jobs into short calls.
"""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

import numpy as np

from infotheory._base.checks import check_choice

if TYPE_CHECKING:
    from infotheory._base.kernel_cache import KernelCache

P = ParamSpec("P")
R = TypeVar("R")

#: Seconds to import Numba and set it up, which the first compiled kernel of a process pays.
NUMBA_SECONDS = 0.45
#: Seconds to load one kernel from the cache.
LOAD_SECONDS = 0.03

_MODES = ("auto", "always", "never")
_mode = os.environ.get("INFOTHEORY_COMPILE") or "auto"
check_choice("INFOTHEORY_COMPILE", _mode, _MODES)


@contextlib.contextmanager
def compiling(mode: str) -> Iterator[None]:
    """Inside, on every thread, kernels are compiled "always", "never", or as it repays ("auto").

    The environment variable INFOTHEORY_COMPILE sets the same for a whole process.
    """
    global _mode
    check_choice("mode", mode, _MODES)
    outer = _mode
    _mode = mode
    try:
        yield
    finally:
        _mode = outer


class _Process:
    """What all kernels share, since they pay for loading Numba together."""

    uncompiled_seconds = 0.0
    numba_is_loaded = False


class Kernel(Generic[P, R]):
    """A function with a Python and a compiled form. Build one with `kernel`."""

    def __init__(
        self,
        function: Callable[P, R],
        python_seconds: Callable[..., float],
        compile_seconds: float,
        plain: Callable[..., R] | None = None,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.plain = plain or function
        self._python_seconds = python_seconds
        self._compile_seconds = compile_seconds
        self._uncompiled_seconds = 0.0
        self._repaid = False

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if _mode == "never":
            return self._uncompiled(*args, **kwargs)
        is_undecided = _mode == "auto" and not self._repaid
        if is_undecided and not self.expect(self._python_seconds(*args, **kwargs)):
            return self._uncompiled(*args, **kwargs)
        try:
            return self.compiled(*args, **kwargs)
        except SystemError as error:
            # Numba runs Python code to hand back arrays, and does not expect Ctrl-C there.
            cause: BaseException | None = error
            while isinstance(cause, SystemError):
                cause = cause.__cause__ or cause.__context__
            if isinstance(cause, KeyboardInterrupt):
                raise cause from None
            raise

    def expect(self, seconds: float) -> bool:
        """Announce a job of `seconds` in Python, and learn whether it will run compiled.

        A job that comes as many calls is thus compiled from the first.
        """
        if _mode != "auto":
            return _mode == "always"
        # Looking in the cache takes time too, so first try the lowest price that there can be.
        if not self._repaid and self._repays(seconds, LOAD_SECONDS):
            self._repaid = self._repays(seconds, self._price)
        return self._repaid

    def _repays(self, seconds: float, price: float) -> bool:
        if self._uncompiled_seconds + seconds < price:
            return False
        if _Process.numba_is_loaded:
            return True
        return _Process.uncompiled_seconds + seconds >= price + NUMBA_SECONDS

    def _uncompiled(self, *args: P.args, **kwargs: P.kwargs) -> R:
        start = perf_counter()
        with np.errstate(all="ignore"):  # compiled arithmetic is silent too
            result = self.plain(*args, **kwargs)
        seconds = perf_counter() - start
        self._uncompiled_seconds += seconds
        _Process.uncompiled_seconds += seconds
        return result

    @functools.cached_property
    def _cache(self) -> "KernelCache":
        from infotheory._base.kernel_cache import KernelCache

        return KernelCache(self.function)

    @functools.cached_property
    def _price(self) -> float:
        return LOAD_SECONDS if self._cache.exists() else self._compile_seconds

    @functools.cached_property
    def compiled(self) -> Callable[P, R]:
        """The compiled form, or the plain one if NUMBA_DISABLE_JIT is set."""
        from infotheory._base.compiler import dispatcher_of

        dispatcher: Callable[P, R] | None = dispatcher_of(self.function, self._cache)
        _Process.numba_is_loaded = True
        # Threads that get here together must share one dispatcher, or each would compile.
        shared: Callable[P, R] = vars(self).setdefault("compiled", dispatcher or self._uncompiled)
        return shared

    @property
    def _numba_type_(self) -> Any:
        """Numba reads this when another kernel calls this one."""
        return self.compiled._numba_type_  # type: ignore[attr-defined]


def kernel(
    *,
    python_seconds: Callable[..., float],
    compile_seconds: float,
    plain: Callable[..., Any] | None = None,
) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Mark a kernel that Python calls.

    `python_seconds` takes the kernel's arguments and gives the seconds of that call uncompiled.
    `compile_seconds` is the time to compile it with all that it calls. `plain` is a NumPy stand-in
    to run before compiling, for a loop that NumPy has ready-made.
    """
    return lambda function: Kernel(function, python_seconds, compile_seconds, plain)


def inner(function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that is compiled as part of the kernels that call it.

    It stays an ordinary function, so Python can call it, with arrays too, at no extra cost.
    """
    vars(function)["is_inner"] = True
    return function
