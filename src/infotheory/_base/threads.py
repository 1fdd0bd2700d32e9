"""The one thread map. It keeps no pool between calls, so a forked child inherits none."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from infotheory._base.checks import check_jobs
from infotheory._base.progress import Progress

T = TypeVar("T")
R = TypeVar("R")

_local = threading.local()


def thread_count(n_jobs: int | None) -> int:
    """Threads to use. None is every allowed core, within the limits that joblib and Dask set."""
    check_jobs(n_jobs)
    if n_jobs is None or n_jobs < 0:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        limits = [os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS")]
        allowed = min([cores or 1, *(int(limit) for limit in limits if limit.isdecimal())])
        n_jobs = max(1, allowed + 1 + (n_jobs or -1))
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
    from concurrent.futures import ThreadPoolExecutor

    if thread_count(None) == 1:
        yield from items
        return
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
    results: dict[int, R] = {}
    errors: list[BaseException] = []
    queue: Iterator[int] = iter(range(len(items)))

    def work(progress: Progress | None) -> None:
        try:
            with thread_limit(1 if extra else n_jobs):
                for index in queue:
                    if errors:
                        return
                    results[index] = function(items[index])
                    if progress:
                        progress.show(len(results))
        except BaseException as error:
            errors.append(error)

    if len(items) == 1:
        with thread_limit(n_jobs):
            return [function(items[0])]
    extra = min(thread_count(n_jobs), len(items)) - 1
    threads = [threading.Thread(target=work, args=(None,)) for _ in range(extra)]
    for thread in threads:
        thread.start()
    with Progress(label, len(items)) as progress:
        work(progress)
    for thread in threads:
        thread.join()
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(items))]
