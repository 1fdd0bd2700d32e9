"""A kernel handed to Numba: its options, its cache, and Ctrl-C while it compiles."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from typing import Any

from infotheory._base.kernel_cache import KernelCache, dependencies
from infotheory._base.progress import notice

#: Kernels release the GIL and divide as NumPy does. None is called from C, so that wrapper is
#: not built. If these change, raise the format in `kernel_cache`.
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def dispatcher_of(function: Callable[..., Any], cache: KernelCache) -> Any:
    """Numba's form of `function`, which compiles at its first call; None if Numba is turned off."""
    with _interruptible(at_once=False):  # a library that is half imported stays broken
        import numba

    if numba.config.DISABLE_JIT:
        return None
    for used in dependencies(function):
        if getattr(used, "is_inner", False):
            # Python never calls this form, and the wrapper for that is much of a small compile.
            callee = numba.njit(used, no_cpython_wrapper=True, **_OPTIONS)
            callee = vars(used).setdefault("dispatcher", callee)
            used._numba_type_ = callee._numba_type_
    dispatcher = numba.njit(function, **_OPTIONS)
    dispatcher._cache = cache
    load_or_compile = dispatcher.compile

    def compile_with_notice(signature: Any) -> Any:
        known = signature in dispatcher.overloads
        quick = known or cache.read(signature, dispatcher.targetctx) is not None
        message = f"Compiling {function.__name__.strip('_')}, once, to make later runs quick"
        with _interruptible(at_once=not quick), notice(None if quick else message):
            return load_or_compile(signature)

    dispatcher.compile = compile_with_notice
    return dispatcher


@contextlib.contextmanager
def _interruptible(at_once: bool) -> Iterator[None]:
    """Ctrl-C inside ends as `KeyboardInterrupt`, even if LLVM's callbacks swallow or replace it.

    Unless `at_once`, the block finishes first.
    """
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    interrupted = False

    def remember(*_: object) -> None:
        nonlocal interrupted
        interrupted = True
        if at_once:
            raise KeyboardInterrupt

    signal.signal(signal.SIGINT, remember)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        if interrupted:
            raise KeyboardInterrupt from None
