"""When kernels compile, and what happens when their cache is stale, damaged or full."""

import errno
import importlib
import io
import os
import signal
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from infotheory._base import kernels

CALLER = """
from infotheory._base.kernels import kernel
import callee
from callee import OFFSET

@kernel(python_seconds=lambda x: 0.0, compile_seconds=2)
def answer(x):
    return callee.scaled(x) + OFFSET
"""
CALLEE = """
from infotheory._base.kernels import inner
FACTOR = 2
OFFSET = 1
UNUSED = 5

@inner
def scaled(x):
    return x * FACTOR
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Gives the kernel of those two files as a new process would see it."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def load(callee=CALLEE):
        (tmp_path / "caller.py").write_text(CALLER)
        (tmp_path / "callee.py").write_text(callee)
        importlib.invalidate_caches()
        for name in ("caller", "callee"):
            monkeypatch.delitem(sys.modules, name, raising=False)
        return importlib.import_module("caller").answer

    with kernels.compiling("always"):
        yield load


def was_cached(kernel):
    return not kernel.compiled.stats.cache_misses


@pytest.mark.parametrize(
    ("old", "new", "expected", "cached"),
    [
        ("x * FACTOR", "x + FACTOR", 13, False),
        ("FACTOR = 2", "FACTOR = 3", 31, False),
        ("OFFSET = 1", "OFFSET = 4", 24, False),
        ("UNUSED = 5", "UNUSED = 6\n# More lines.\n", 21, True),
    ],
)
def test_the_cache_follows_what_a_kernel_uses(load, tmp_path, old, new, expected, cached):
    assert load()(10) == 21
    edited = load(CALLEE.replace(old, new))
    assert edited(10) == expected
    assert was_cached(edited) == cached
    assert len(list(tmp_path.rglob("*.nbc"))) == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda own, other: b"",
        lambda own, other: own[: len(own) // 2],
        lambda own, other: own[:500] + bytes([own[500] ^ 1]) + own[501:],
        lambda own, other: other,
    ],
    ids=["empty", "cut", "flipped", "crossed"],
)
def test_damage_costs_one_recompile(load, tmp_path, damage):
    first = load()
    assert (first(1), first(0.25)) == (3, 1.5)
    paths = list(tmp_path.rglob("*.nbc"))
    contents = [path.read_bytes() for path in paths]
    for path, own, other in zip(paths, contents, contents[::-1], strict=True):
        path.write_bytes(damage(own, other))
    for cached in (False, True):
        again = load()
        assert (again(1), again(0.25)) == (3, 1.5)
        assert was_cached(again) == cached


def test_a_full_disk_leaves_nothing_behind(load, tmp_path, monkeypatch):
    def full(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert load()(1) == 3
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_bounds_checked_code_is_kept_apart(load, monkeypatch):
    load()(1)
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", not numba.config.BOUNDSCHECK)
    checked = load()
    assert checked(1) == 3
    assert not was_cached(checked)


def test_numba_turned_off(load, tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "DISABLE_JIT", True)
    assert load()(1) == 3
    assert not list(tmp_path.rglob("*.nbc"))


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize("loaded", [False, True])
def test_a_job_is_compiled_from_its_real_price(load, monkeypatch, cached, loaded):
    if cached:
        load()(1)
    monkeypatch.setattr(kernels._Process, "numba_is_loaded", loaded)
    monkeypatch.setattr(kernels._Process, "uncompiled_seconds", 0.0)
    price = (0.03 if cached else 2) + (0 if loaded else 0.45)
    answer = load()
    with kernels.compiling("auto"):
        assert not answer.expect(0.9 * price)
        assert answer.expect(1.1 * price)
    with kernels.compiling("never"):
        assert not answer.expect(1000)


def test_small_calls_add_up_by_their_measured_time(load, monkeypatch):
    clock = iter(np.arange(0, 100, 0.3))
    monkeypatch.setattr(kernels, "perf_counter", lambda: next(clock))
    monkeypatch.setattr(kernels._Process, "numba_is_loaded", True)
    answer = load()
    with kernels.compiling("auto"):
        for _ in range(7):
            assert not answer.expect(0)
            assert answer(1) == 3
        assert answer.expect(0)


@pytest.fixture
def ctrl_c():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a runner may ignore it
    yield lambda: signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGINT, previous)


def test_ctrl_c_that_the_compiler_replaces(load, monkeypatch, ctrl_c):
    def interrupted(*_):
        try:
            ctrl_c()
        except KeyboardInterrupt:
            raise RuntimeError("no compiled object yet") from None

    answer = load()
    with monkeypatch.context() as patch:
        patch.setattr(answer.compiled._compiler, "compile", interrupted)
        with pytest.raises(KeyboardInterrupt):
            answer(1)
    assert answer(1) == 3


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
def test_ctrl_c_while_a_kernel_runs(load, request):
    @kernels.kernel(python_seconds=lambda steps: 0.0, compile_seconds=1)
    def spin(steps):
        totals = np.zeros(1)
        for step in range(steps):
            totals[0] += np.sin(step)
        return totals, totals

    spin(1)
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGVTALRM, previous))
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
    with pytest.raises(KeyboardInterrupt):
        for _ in range(1000):
            spin(5_000_000)


@pytest.mark.parametrize("terminal", [False, True])
def test_a_terminal_is_told_of_a_compile_but_not_of_a_load(load, monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    load()(1)
    load()(1)
    assert stream.getvalue().count("Compiling answer") == terminal


def test_every_kernel_has_the_same_fingerprint_in_every_process():
    """One that read an address or the order of a set would be compiled again on every run."""
    code = """
import importlib, pathlib, infotheory
from infotheory._base.kernel_cache import fingerprint
from infotheory._base.kernels import Kernel
root = pathlib.Path(infotheory.__file__).parent
for path in sorted(root.rglob("*.py")):
    if "@kernel(" in path.read_text("utf-8"):
        name = ".".join(path.relative_to(root.parent).with_suffix("").parts)
        for key, value in vars(importlib.import_module(name)).items():
            if isinstance(value, Kernel):
                print(name, key, fingerprint(value.function))
"""
    command = [sys.executable, "-c", code]
    first, second = (
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}).splitlines()
        for seed in "12"
    )
    assert len(first) > 10
    assert first == second
