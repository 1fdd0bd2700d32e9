"""Times one job beside its peers, and checks that their answers agree."""

import dataclasses
import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple

import numpy as np


@dataclasses.dataclass
class Peer:
    name: str
    run: Callable
    #: How many times faster than this peer we aim to be.
    target: float | None = None
    #: How far its answer may be from ours. None if it answers another question.
    tolerance: float | None = 1e-9


@dataclasses.dataclass
class Job:
    name: str
    run: Callable
    peers: list[Peer]
    #: Whether to report the peak of the memory that the call allocates.
    memory: bool = False


class Timed(NamedTuple):
    """An answer and its time. A job that runs in another process returns its own."""

    answer: object
    seconds: float
    #: The peak memory of that whole process, in bytes.
    peak: int | None = None


def measure(run, patience=np.inf):
    """The answer, and the best time of repeated runs, or of one that took over `patience`."""
    best, runs, calls, start = np.inf, 0, 1, time.perf_counter()
    while True:
        before = time.perf_counter()
        for _ in range(calls):
            answer = run()
        now = time.perf_counter()
        seconds = (now - before) / calls
        if isinstance(answer, Timed):
            return answer
        if seconds > patience:
            return Timed(answer, seconds)
        best, runs = min(best, seconds), runs + 1
        if runs == 1:  # this one may have compiled
            start = now
        elif now - start > (0.5 if runs > 3 else 2) and (runs > 50 or best > 0.01):
            return Timed(answer, best)
        calls = int(2e-3 / best) + 1


def peak_memory(run):
    tracemalloc.start()
    try:
        run()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{float(f'{seconds * scale:.3g}'):g} {unit}"


def report(job):
    """One row of a Markdown table."""
    answer, seconds, peak = measure(job.run)
    peak = peak_memory(job.run) if job.memory else peak
    ours = duration(seconds) + (f", {peak / 1e6:.{int(peak < 1e7)}f} MB" if peak else "")
    peers = []
    for peer in job.peers:
        theirs, their_seconds, _ = measure(peer.run, patience=10)
        if peer.tolerance is not None:
            message = f"{job.name}: {peer.name} disagrees"
            np.testing.assert_allclose(answer, theirs, 0, peer.tolerance, err_msg=message)
        ratio = their_seconds / seconds
        text = f"{ratio:.{0 if ratio >= 20 else 1}f}× {peer.name} ({duration(their_seconds)}"
        if peer.target:
            text += f"; target {peer.target:g}×{'' if ratio >= peer.target else ', **missed**'}"
        peers.append(text + ")")
    return f"| {job.name} | {ours} | {'<br>'.join(peers)} |"
