"""The cores and the memory that this process may use, which in a container are not the host's.

joblib reads the quota of cores too, but importing it takes longer than most jobs that ask.
"""

import functools
import math
import os
import sys
from collections.abc import Iterator

_CGROUPS = "/sys/fs/cgroup"
_MEMBERSHIP = "/proc/self/cgroup"
#: Bytes of memory assumed where the system does not say.
_ASSUMED_MEMORY = 2**35


def usable_cores() -> int:
    """The cores that the system, a container's quota and the usual variables all allow."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    settings = (_openmp_threads(), os.environ.get("NUMBA_NUM_THREADS", ""))
    asked = [int(setting) for setting in settings if setting.isdecimal()]
    return min([cores or 1, *_core_quotas(), *asked])


@functools.cache
def usable_memory() -> int:
    """Bytes: the machine's memory, or a container's limit if that is lower."""
    if not hasattr(os, "sysconf"):
        return _ASSUMED_MEMORY
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for group in _control_groups("memory"):
        limits += _numbers(f"{group}/memory.max")
        limits += _numbers(f"{group}/memory.limit_in_bytes")  # its name in version 1
    return min(limits)


@functools.cache
def _core_quotas() -> list[int]:
    quotas = []
    for group in _control_groups("cpu"):
        version_1 = _numbers(f"{group}/cpu.cfs_quota_us")
        version_1 += _numbers(f"{group}/cpu.cfs_period_us")
        match version_1 or _numbers(f"{group}/cpu.max"):
            case [quota, period]:  # without a limit, the quota is "max" or -1
                quotas.append(math.ceil(quota / period))
    return quotas


def _control_groups(controller: str) -> Iterator[str]:
    """The folders of this process's Linux control groups and their parents, whose limits bind."""
    for line in _text(_MEMBERSHIP).splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers:  # version 2 has one tree for all controllers
            root = _CGROUPS
        elif controller in controllers.split(","):
            root = f"{_CGROUPS}/{controller}"
        else:
            continue
        names = path.rstrip("/").split("/")
        for depth in range(len(names)):
            yield root + "/".join(names[: depth + 1])


def _numbers(path: str) -> list[int]:
    return [int(word) for word in _text(path).split() if word.isdecimal()]


def _text(path: str) -> str:
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _openmp_threads() -> str:
    """OMP_NUM_THREADS, unless a local Dask cluster set it here only for its workers to inherit."""
    setting = os.environ.get("OMP_NUM_THREADS", "")
    # Dask sets this second variable at the same moment, and unsets neither.
    set_by_dask = "distributed.nanny" in sys.modules and "MALLOC_TRIM_THRESHOLD_" in os.environ
    if setting == "1" and set_by_dask:
        at_start = sys.modules["psutil"].Process().environ()  # Dask has imported it
        return str(at_start.get("OMP_NUM_THREADS", ""))
    return setting
