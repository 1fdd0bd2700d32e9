"""Loops that run as plain Python until compiling them with Numba repays its cost.

Loading Numba takes about half a second, which a small job never earns back. Rules for kernels:

- A kernel gives the same bits either way. Widen small integers with ``np.int64(...)`` before
  arithmetic, since they wrap in plain Python.
- It calls only kernels of its own file, since Numba's cache watches only that file.
- Each dtype, layout and read-only flag compiles anew, so callers normalise them.
"""

import functools
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")

#: Seconds that a kernel runs in Python before it is compiled.
BUDGET: float = 0.1
#: Seconds charged for each call, so that a loop of small calls is compiled early.
CALL_COST = 5e-4


class Kernel(Generic[P, R]):
    """A function with a Python and a compiled form. Build one with `kernel` or `inner`."""

    #: The share of the budget that applies. It falls once Numba is loaded and that cost is paid.
    _patience = 1.0

    def __init__(
        self,
        function: Callable[P, R],
        work: Callable[..., float] | None,
        plain: Callable[..., R] | None = None,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self.plain = plain or function
        self._work = work
        self._spent = 0.0

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._work is None:
            return self.function(*args, **kwargs)
        if self._spent < BUDGET * self._patience:
            self._spent += CALL_COST + self._work(*args, **kwargs)
            if self._spent < BUDGET * self._patience:
                with np.errstate(all="ignore"):  # compiled arithmetic is silent too
                    return self.plain(*args, **kwargs)
        return self.compiled(*args, **kwargs)

    def expect(self, seconds: float) -> None:
        """Announce a job that will come as many calls, so that it is compiled from the first."""
        if self._spent + seconds >= BUDGET * self._patience:
            self._spent += seconds

    @functools.cached_property
    def compiled(self) -> Callable[P, R]:
        import numba

        Kernel._patience = 0.1
        compiled = numba.njit(self.function, nogil=True, error_model="numpy")
        try:  # noqa: SIM105
            compiled.enable_caching()
        except RuntimeError:  # no folder is writable: compile in each process
            pass
        return compiled  # type: ignore[no-any-return]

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

    `python_seconds` takes the arguments and gives its time in Python. `plain` is a NumPy
    stand-in to run before compiling, for a loop that NumPy has ready-made.
    """
    return lambda function: Kernel(function, python_seconds, plain)


def inner(function: Callable[P, R]) -> Kernel[P, R]:
    """Mark a kernel that is compiled only as part of the kernels that call it."""
    return Kernel(function, None)
