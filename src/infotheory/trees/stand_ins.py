"""Parts of a kernel that have a quicker form in NumPy, for when the kernel runs uncompiled."""

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from infotheory._base.kernels import inner

P = ParamSpec("P")
R = TypeVar("R")


class _TwoForms:
    """Python calls the plain form, and Numba compiles the wrapped one."""

    __wrapped__: Any

    def __init__(self, function: Callable[..., Any], plain: Callable[..., Any]) -> None:
        functools.update_wrapper(self, inner(function), updated=())
        self._plain = plain

    def __call__(self, *args: Any) -> Any:
        return self._plain(*args)

    @property
    def _numba_type_(self) -> Any:
        return self.__wrapped__._numba_type_


def inner_or(plain: Callable[..., Any]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Mark an `inner` function for which `plain` stands in outside compiled code."""

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        return cast(Callable[P, R], _TwoForms(function, plain))

    return decorate
