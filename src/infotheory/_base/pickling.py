"""Pickles that outlive a change of layout: a public name, a format version and plain state.

Version 1 named each class by its module. Those pickles reach a class through `__setstate__`, so
a class that version 1 stored keeps its module, and migrates its old state in that method.
"""

import importlib
from typing import Any, Self

FORMAT_VERSION = 2


class Stored:
    """A public class whose pickles name no path but `infotheory.restore`."""

    def _state(self) -> dict[str, Any]:
        """What to store: built-in values, arrays, frames and other `Stored` objects only."""
        return dict(vars(self))

    @classmethod
    def _from_state(cls, state: dict[str, Any]) -> Self:
        restored = cls.__new__(cls)
        vars(restored).update(state)
        return restored

    def _stored_as(self) -> type["Stored"]:
        """The class whose `_from_state` rebuilds this object."""
        return type(self)

    def __reduce__(self) -> tuple[Any, ...]:
        kind = self._stored_as()
        is_ours = kind.__module__.partition(".")[0] == "infotheory"
        # A user's subclass has no public name of ours, so pickle refers to it in the usual way.
        return restore, (kind.__name__ if is_ours else kind, FORMAT_VERSION, self._state())


def restore(kind: str | type[Stored], version: int, state: dict[str, Any]) -> Stored:
    """Rebuild an object from its pickled state. `pickle.load` calls this; you need not.

    Parameters
    ----------
    kind
        The public name of the object's class, or a subclass of one.
    version
        The version of the format that the state was written in.
    state
        The object's contents.

    Returns
    -------
    object
        The distribution, result or estimator that was pickled.

    Raises
    ------
    ValueError
        If a later release wrote the state.
    """
    if version > FORMAT_VERSION:
        raise ValueError(
            f"this object was stored in format {version}, and this release reads up to format "
            f"{FORMAT_VERSION}; upgrade infotheory-toolkit"
        )
    package = importlib.import_module("infotheory")
    stored_class: type[Stored] = getattr(package, kind) if isinstance(kind, str) else kind
    return stored_class._from_state(state)


# Pickle finds a function by its module, and only the package's own path is promised to last.
restore.__module__ = "infotheory"
