"""A progress line on standard error, for jobs that turn out to be long."""

import sys
import time

#: Seconds before the line first shows, and between updates.
DELAY, INTERVAL = 1.0, 0.2


class Progress:
    """Shows `label` with the share done of `total` steps, on a terminal or in a notebook only."""

    def __init__(self, label: str | None, total: int | None) -> None:
        self._label, self._total = label, total
        self._next = time.monotonic() + DELAY
        self._width = 0

    def show(self, done: int) -> None:
        if self._label is None or time.monotonic() < self._next:
            return
        self._next = time.monotonic() + INTERVAL
        if sys.stderr and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            amount = f"{done / self._total:.0%}" if self._total else f"{done:,}"
            line = f"{self._label}: {amount}"
            self._width = max(self._width, len(line))
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print("\r" + " " * self._width + "\r", end="", file=sys.stderr, flush=True)
