"""Checks of options, each with the message that names the cause and the remedy."""

import importlib
import math
from collections import Counter
from collections.abc import Collection, Hashable, Sequence
from numbers import Integral, Real
from types import ModuleType
from typing import Any

import numpy as np

_NATS_IN_A_BIT = math.log(2)


def unit(base: float) -> float:
    """Nats in one unit of `base`. Divide by it, once, at the public edge."""
    if type(base) is int and base == 2:
        return _NATS_IN_A_BIT
    if not isinstance(base, Real) or not 1 < float(base) < math.inf:
        raise ValueError(f"base is {base!r}; pass a number above 1: 2 for bits, math.e for nats")
    return math.log(base)


def unit_name(base: float) -> str:
    return {2: "bits", math.e: "nats", 10: "bans"}.get(base, f"base-{base:g} units")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(f'"{choice}"' for choice in choices)
        raise ValueError(f"{name} is {value!r}; pass one of {listed}")


def check_text(name: str, value: Any) -> str | None:
    """For an option that is compared with a name before its choices are known."""
    if not isinstance(value, str | None):
        raise TypeError(f"{name} is of type {type(value).__name__}; pass its name as text")
    return value


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} is of type {type(value).__name__}; pass True or False")
    return bool(value)


def is_collection(value: Any) -> bool:
    """Whether `value` holds several values, and is not one value such as a name or a number."""
    sized = (
        isinstance(value, Collection)
        and getattr(value, "ndim", 1) > 0
        and not hasattr(value, "nnz")
    )
    return sized and not isinstance(value, str | bytes)


def check_integer(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} is {value!r}; pass a whole number of at least {least}")
    return int(value)


def check_number(name: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    """`value` as a float from `low` to `high`, both included."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low <= float(value) <= high:
        bounds = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} is {value!r}; pass a number {bounds}")
    return float(value)


def check_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or int(n_jobs) == 0):
        raise ValueError(f"n_jobs is {n_jobs!r}; pass a number of threads, or None or -1 for all")


def generator(rng: Any) -> "np.random.Generator":
    """The generator that `rng=` stands for."""
    if isinstance(rng, np.random.RandomState):  # NumPy does this itself only from version 2.2
        return np.random.Generator(rng._bit_generator)
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise ValueError(
            f"rng is {rng!r}; pass a seed of 0 or more, a numpy.random.Generator, or None"
        ) from None


def check_unique(what: str, names: Sequence[Hashable]) -> None:
    try:
        distinct = len(set(names))
    except TypeError:
        raise TypeError(f"{what} has a list or an array in it; pass text or numbers") from None
    if distinct < len(names):
        name, times = Counter(names).most_common(1)[0]
        raise ValueError(f"{what} has {name!r} {times} times; make each one different")


def position(what: str, name: Any, names: Sequence[Hashable]) -> int:
    """Where `name` stands in `names`. The error suggests the nearest one."""
    # An expression, such as a Polars one, compares to something other than true or false.
    if not isinstance(name, Hashable) or not isinstance(name == "", bool | np.bool_):
        raise TypeError(f"{what} is a {type(name).__name__}; pass a name")
    if name in names:
        return names.index(name)
    import difflib

    folded = {str(known).casefold(): known for known in names}
    near = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    listed = ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
    hint = f"did you mean {folded[near[0]]!r}?" if near else f"choose from {listed}"
    raise ValueError(f"{what} {name!r} is not found; {hint}")


def require(module: str, package: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which package to install."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ImportError(f"{purpose} needs {package}; run: pip install {package}") from error


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
