"""Lines on standard error that say what a long wait is for. Only people are shown them."""

import contextlib
import sys
import time
from collections.abc import Iterator
from typing import Any

#: Seconds before a progress line first shows, and between its updates.
DELAY = 1.0
INTERVAL = 0.2


def _is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, and not a log."""
    if "ipykernel" in sys.modules:
        return True
    try:
        return sys.stderr.isatty()
    except (AttributeError, ValueError):  # there is none, or it is closed
        return False


def _line(**options: Any) -> Any:
    from tqdm import tqdm

    class Line(tqdm):  # type: ignore[misc]
        monitor_interval = 0  # tqdm's monitor is a thread that would outlive the job

    return Line(leave=False, file=sys.stderr, **options)


@contextlib.contextmanager
def notice(message: str | None) -> Iterator[None]:
    """Show `message`, if there is one, during a wait that has no steps to count."""
    if message is None or not _is_watched():
        yield
        return
    with _line(desc=message, bar_format="{desc}"):
        yield


class Progress:
    """Shows `label` with the share done of `total` steps, once a job has turned out to be long."""

    def __init__(self, label: str | None, total: int | None) -> None:
        self._label = label
        self._total = total
        self._due = time.monotonic() + DELAY
        self._bar: Any = None

    def show(self, done: int) -> None:
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
        elif self._label is not None and time.monotonic() >= self._due and _is_watched():
            share = "{desc}: {percentage:.0f}% |{bar:20}| {remaining} left"
            self._bar = _line(
                desc=self._label,
                total=self._total,
                initial=done,
                mininterval=INTERVAL,
                miniters=1,
                bar_format=share if self._total else "{desc}: {n:,}",
            )

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
