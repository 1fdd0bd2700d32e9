"""Pickles that outlive a change of layout: a public name, a format version and plain state.

Version 1 named each class by its module. Those pickles reach a class through `__setstate__`, so
a class that version 1 stored keeps its module, and migrates its old state in that method.
"""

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
    check_version("this object", version)
    stored_class = _public_class(kind) if isinstance(kind, str) else kind
    return stored_class._from_state(state)


def check_version(what: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{what} was stored in format version {version}, by a newer release, and this one "
            f"reads up to version {FORMAT_VERSION}; upgrade infotheory-toolkit"
        )


def to_record(stored: Stored) -> dict[str, Any]:
    """What a pickle would hold, for a format that can refer to no class but by a public name."""
    kind, _, state = stored.__reduce__()[1]
    if not isinstance(kind, str):
        raise TypeError(f"{kind.__name__} is your own subclass, which is code; pickle it instead")
    return {"class": kind, "state": state}


def from_record(record: dict[str, Any]) -> Stored:
    return _public_class(record["class"])._from_state(record["state"])


def _public_class(name: str) -> type[Stored]:
    if not name[:1].isupper():  # any other name could be a module, which importing would run
        raise ValueError(f"{name} is no class that can be stored")
    # As `from infotheory import name`, which says what to install if an extra is missing.
    found = getattr(__import__("infotheory", fromlist=[name]), name)
    if not (isinstance(found, type) and issubclass(found, Stored)):
        raise ValueError(f"{name} is no class that can be stored")
    return found


# Pickle finds a function by its module, and only the package's own path is promised to last.
restore.__module__ = "infotheory"
