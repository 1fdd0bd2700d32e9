"""The one thread map. It keeps no pool between calls, so a forked child inherits none."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from infotheory._base.checks import check_jobs
from infotheory._base.limits import usable_cores
from infotheory._base.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

#: Seconds that Ctrl-C waits for other threads. One that is still busy ends with its item.
_STOP_SECONDS = 0.5

_local = threading.local()


def thread_count(n_jobs: int | None) -> int:
    """Threads to use. None is every allowed core, within any `thread_limit`."""
    check_jobs(n_jobs)
    if n_jobs is None:
        n_jobs = -1
    if n_jobs < 0:  # as in scikit-learn, -1 is every core and -2 all but one
        n_jobs = max(1, usable_cores() + 1 + n_jobs)
    return min(n_jobs, getattr(_local, "limit", None) or n_jobs)


@contextlib.contextmanager
def thread_limit(n_jobs: int | None) -> Iterator[None]:
    """Inside, `n_jobs` caps every `thread_map`, also in code that takes no such option."""
    outer = getattr(_local, "limit", None)
    _local.limit = outer if n_jobs is None else thread_count(n_jobs)
    try:
        yield
    finally:
        _local.limit = outer


def read_ahead(items: Iterator[T]) -> Iterator[T]:
    """`items`, with the next one made on another thread while the caller works on this one."""
    if thread_count(None) == 1:
        yield from items
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = pool.submit(next, items, None)
            yield item


def thread_map(
    function: Callable[[T], R],
    items: Sequence[T],
    n_jobs: int | None = None,
    label: str | None = None,
) -> list[R]:
    """`function` of each item, in order, with a progress line if there is a `label`.

    The calling thread works too. An error or Ctrl-C stops the others after their current item,
    so keep items short.
    """
    threads = min(thread_count(n_jobs), len(items)) if len(items) > 1 else 1
    results: dict[int, R] = {}
    # Threads draw from one queue, since a future for each item would cost more than a short item.
    queue = iter(range(len(items)))

    def work(progress: Progress | None) -> None:
        try:
            with thread_limit(1 if threads > 1 else n_jobs):
                for index in queue:
                    results[index] = function(items[index])
                    if progress:
                        progress.show(len(results))
        finally:
            for _ in queue:  # after an error, leave the others nothing to start
                pass

    with Progress(label, len(items)) as progress:
        if threads > 1:
            _share(work, threads - 1, progress)
        else:
            work(progress)
    return [results[index] for index in range(len(items))]


def _share(work: Callable[[Progress | None], None], helpers: int, progress: Progress) -> None:
    """Run `work` here and on `helpers` more threads, and raise any error that it meets."""
    from concurrent import futures

    running = []
    with contextlib.suppress(RuntimeError):  # Python is exiting, or has no threads to spare
        pool = futures.ThreadPoolExecutor(helpers)
        for _ in range(helpers):
            running.append(pool.submit(work, None))
    if not running:
        work(progress)
        return
    patience = None
    try:
        work(progress)
        for helper in running:
            helper.result()
    except KeyboardInterrupt:
        patience = _STOP_SECONDS
        raise
    finally:
        busy = futures.wait(running, patience).not_done
        pool.shutdown(wait=not busy)
