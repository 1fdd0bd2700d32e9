"""Fresh installs, pools, threads and Ctrl-C."""

import contextlib
import io
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from joblib import Parallel, delayed

import infotheory as it
from infotheory._base import limits, progress, threads
from infotheory._base.arrays import check_fits
from infotheory._base.checks import generator

#: Large enough to be compiled, and to be counted on several threads.
JOB = """
import os, sys, numpy as np
os.environ["INFOTHEORY_COMPILE"] = "always"
import infotheory as it
x = np.arange(2**22) % 4
assert it.mutual_information(x, x // 2) == 1 and "numba" in sys.modules
"""


def python(code, **env):
    return subprocess.Popen([sys.executable, "-c", code], env=os.environ | env)


def test_a_small_job_loads_only_numpy():
    code = (
        "import sys; from infotheory import *; assert mutual_information([0, 1], ['a', 'b']) == 1;"
        "assert verify_gain(children=[[1, 2], [3, 4]]).holds;"
        "assert not {'numba', 'pandas', 'scipy', 'sklearn', 'matplotlib'} & set(sys.modules)"
    )
    assert python(code).wait() == 0


def test_an_install_with_nowhere_to_write(tmp_path):
    """A file stands where each cache folder would be, which stops even the superuser."""
    package = tmp_path / "infotheory"
    shutil.copytree(Path(it.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder in {path.parent for path in package.rglob("*.py")}:
        (folder / "__pycache__").touch()
    blocked = str(package / "py.typed")
    env = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], blocked)
    code = f"{JOB}assert it.__file__.startswith({str(tmp_path)!r})"
    assert python(code, PYTHONPATH=str(tmp_path), **env).wait() == 0
    assert not list(tmp_path.rglob("*.nbc"))


def test_processes_that_compile_at_once(tmp_path):
    for count in (3, 1):  # the last reads what the others wrote
        running = [python(JOB, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(count)]
        assert [process.wait() for process in running] == [0] * count
    assert list(tmp_path.rglob("*.nbc"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    "method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods()))
)
def test_pools_after_threads_have_run(method):
    x = np.arange(2**21) % 4
    assert it.mutual_information(x, x) == 2
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.starmap_async(it.mutual_information, [(x, x), (x, x // 2)]).get(120) == [2, 1]


def test_calls_from_many_threads():
    X = np.random.default_rng(0).integers(4, size=(20_000, 40))

    def job(j):
        y = X[:, j % 2]
        tree = it.TreeClassifier(max_depth=3).fit(X, y)
        return it.select_features(X, y, k=5).score.tolist(), it.entropy(X[:, :3]), tree.rules()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(job, range(16))) == [job(0), job(1)] * 8


def test_thread_limits(monkeypatch):
    # An earlier test's Dask cluster leaves the last, which would mark OMP_NUM_THREADS as Dask's.
    for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "MALLOC_TRIM_THRESHOLD_"):
        monkeypatch.delenv(name, raising=False)
    assert threads.thread_map(lambda _: threads.thread_count(4), range(4), 2) == [1] * 4
    inside = Parallel(max(2, os.cpu_count()))(delayed(threads.thread_count)(None) for _ in range(2))
    assert inside == [1, 1]
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (threads.thread_count(None), threads.thread_count(3)) == (1, 3)


@pytest.mark.parametrize(
    "call",
    [
        lambda x, y, n: it.entropy(np.c_[x, y], categorical=True, n_jobs=n),
        lambda x, y, n: it.joint_entropy(x, y, n_jobs=n),
        lambda x, y, n: it.conditional_entropy(x, given=y, n_jobs=n),
        lambda x, y, n: it.mutual_information(x, y, n_jobs=n),
        lambda x, y, n: it.transfer_entropy(x, y, categorical=True, n_jobs=n),
        lambda x, y, n: it.entropy_rate(x, categorical=True, n_jobs=n),
        lambda x, y, n: it.mutual_information_matrix(np.c_[x, y], categorical=[0, 1], n_jobs=n),
    ],
)
def test_one_job_starts_no_thread(call, monkeypatch):
    x, y = np.random.default_rng(0).integers(2000, size=(2, 200_000))
    expected = call(x, y, None)
    monkeypatch.delattr(threading.Thread, "start")
    np.testing.assert_array_equal(call(x, y, 1), expected)


def test_ctrl_c_stops_every_thread(request):
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a runner may ignore it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    done, before = [], threading.active_count()

    def work(item):
        if item == 5:
            signal.raise_signal(signal.SIGINT)
        done.append(threading.Event().wait(0.005))

    with pytest.raises(KeyboardInterrupt):
        threads.thread_map(work, range(2000), 3)
    assert len(done) < 2000
    assert threading.active_count() <= before


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_shows_only_on_a_terminal(terminal, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    it.select_features(np.eye(4), [0, 0, 1, 1])
    assert ("Selecting: 25%" in stream.getvalue()) == terminal


def test_an_error_on_another_thread_reaches_the_caller():
    started = threading.Barrier(2)

    def work(_):
        started.wait(30)
        if threading.current_thread() is not threading.main_thread():
            raise KeyError("elsewhere")

    with pytest.raises(KeyError, match="elsewhere"):
        threads.thread_map(work, range(2), 2)


def test_middling_jobs_load_no_compiler_pool_or_progress_bar():
    code = """
import sys, numpy as np, infotheory as it
from infotheory._base import kernels
kernels.perf_counter = lambda: 0.0  # go by the estimates alone, however busy the machine
x = np.arange(3_000_000) % 4
assert it.mutual_information(x, x // 2) == 1
assert all(it.mutual_information(x[:3000], x[:3000]) == 2 for _ in range(600))
assert not {"numba", "joblib", "tqdm", "concurrent.futures"} & set(sys.modules)
"""
    assert python(code, INFOTHEORY_COMPILE="auto").wait() == 0


@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="containers are Linux's")
@pytest.mark.parametrize(
    ("membership", "files", "limited"),
    [
        ("0::/pod/job", {"pod/cpu.max": "250000 100000", "pod/job/memory.max": "50000000"}, True),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, False),
        (
            "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a",
            {
                "cpu/cpu.cfs_quota_us": "300000",
                "cpu/cpu.cfs_period_us": "100000",
                "memory/memory.limit_in_bytes": "50000000",
            },
            True,
        ),
        ("2:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, False),
    ],
)
def test_a_container_s_quotas(membership, files, limited, tmp_path, monkeypatch, request):
    for name, text in {"membership": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(limits, "_CGROUPS", str(tmp_path))
    monkeypatch.setattr(limits, "_MEMBERSHIP", str(tmp_path / "membership"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    for remembered in (limits.usable_memory, limits._core_quotas):
        remembered.cache_clear()
        request.addfinalizer(remembered.cache_clear)
    assert threads.thread_count(None) == (3 if limited else 64)
    with pytest.raises(ValueError, match="would take") if limited else contextlib.nullcontext():
        check_fits(30_000_000, "the table", "ask for less")


@pytest.mark.parametrize(("own_setting", "expected"), [({}, 8), ({"OMP_NUM_THREADS": "1"}, 1)])
def test_a_local_dask_cluster_does_not_take_our_threads(own_setting, expected):
    code = f"""
import os, dask, distributed
from infotheory._base.threads import thread_count
os.sched_getaffinity = lambda _: range(8)
from infotheory._base import limits
limits._core_quotas = list
# What a nanny does to its parent before it starts a worker.
for name, value in dask.config.get("distributed.nanny.pre-spawn-environ").items():
    os.environ.setdefault(name, str(value))
assert os.environ["OMP_NUM_THREADS"] == "1" and thread_count(None) == {expected}
"""
    env = {name: value for name, value in os.environ.items() if "NUM_THREADS" not in name}
    subprocess.run([sys.executable, "-c", code], env=env | own_setting, check=True)


def test_a_legacy_random_state_is_drawn_from():
    state = np.random.RandomState(0)
    first = generator(state).random()
    assert first == generator(np.random.RandomState(0)).random() != generator(state).random()
