"""The array type of the project, and the guard on how large one may get."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

#: Bytes that are less than NumPy itself takes, so that a small job need not look up its limits.
_ALWAYS_FITS = 2**24


def read_only(array: Array) -> Array:
    """A view that cannot be written to. Numba compiles once per flag, so kernels get these."""
    view = array.view()
    view.setflags(write=False)
    return view


def writable(array: Array) -> Array:
    """A C-ordered, writable array, copied if need be: the other way to compile only once."""
    return array if array.flags.carray else array.copy()


def check_fits(n_bytes: int, what: str, remedy: str) -> None:
    """Refuse a result that would take more than half of the memory that this process may use."""
    if n_bytes < _ALWAYS_FITS:
        return
    from infotheory._base.limits import usable_memory

    memory = usable_memory()
    if n_bytes > memory // 2:
        size = f"{n_bytes / 1e9:,.1f} GB" if n_bytes < 10**15 else "over a million GB"
        raise ValueError(
            f"{what} would take {size}, and the limit is half of this machine's memory "
            f"({memory / 2e9:,.1f} GB); {remedy}"
        )
