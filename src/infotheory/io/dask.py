"""Dask frames as chunks: partitions are summarized where they are, and merged in a tree."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

import dask

from infotheory._base.checks import check_unique, position
from infotheory._base.threads import thread_limit
from infotheory.data.columns import Column
from infotheory.data.frames import read_table

T = TypeVar("T")
_FAN_IN = 4


class DaskSource:
    def __init__(self, frame: Any) -> None:
        self._frame = frame
        self.names: list[Hashable] = list(frame.columns)
        check_unique("data, among its column names,", self.names)

    def resolve(self, name: Any, what: str) -> Hashable:
        return self.names[position(what, name, self.names)]

    def whole(self) -> None:
        """Its size is unknown until it is computed."""

    def reduce(
        self,
        names: Sequence[Hashable],
        summarize: Callable[[dict[Hashable, Column]], T | None],
        merge: Callable[[T, T], T],
        label: str,
    ) -> T | None:
        """Runs on Dask's current scheduler, which reruns the tasks of a worker that is lost."""
        # Inside a partial, Dask leaves the functions' own arguments alone.
        first = dask.delayed(functools.partial(_summarize, summarize))
        then = dask.delayed(functools.partial(_merge, merge))
        parts = [first(part) for part in self._frame[list(names)].to_delayed()]
        while len(parts) > 1:
            parts = [then(*parts[i : i + _FAN_IN]) for i in range(0, len(parts), _FAN_IN)]
        result: T | None = parts[0].compute()
        return result


def _summarize(summarize: Callable[[Any], T | None], partition: Any) -> T | None:
    with thread_limit(1):  # Dask already runs a task on each core
        return summarize(read_table("data", partition)) if len(partition) else None


def _merge(merge: Callable[[T, T], T], *parts: T | None) -> T | None:
    present = [part for part in parts if part is not None]
    with thread_limit(1):
        return functools.reduce(merge, present) if present else None
