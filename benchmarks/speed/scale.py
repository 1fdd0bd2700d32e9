"""Ranking large Parquet files, beside GROUP BY queries for the same counts. Needs Linux."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import Job, Peer, Timed

#: Each runs in a process of its own, after a run on a small file, and leaves the first column's MI.
PROGRAM = """
import json, sys, time
{define}
run(sys.argv[2])
start = time.perf_counter()
answer = run(sys.argv[1])
peak = 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
print(json.dumps([answer, time.perf_counter() - start, peak]))
"""
OURS = """
import infotheory as it
def run(path):
    return it.rank_features(path, "y").mutual_information["x0"]
"""
DUCKDB = """
import duckdb, infotheory as it
duckdb.execute("SET enable_progress_bar = false")
def run(path):
    queries = [f"SELECT x{j}, y, count(*) FROM read_parquet(?) GROUP BY ALL" for j in range(20)]
    counts = [duckdb.execute(query, [path]).fetchall() for query in queries]
    table = {(x, y): n for x, y, n in counts[0]}
    return it.JointDistribution.from_counts(table).mutual_information()
"""


def write(path, millions, text, untidy=False):
    rng, words = np.random.default_rng(0), pa.array([f"level {i}" for i in range(50)])
    X = rng.integers([[2], [5], [10], [20]] * 5, size=(20, 1_000_000))
    columns = {f"x{j}": words.take(x) if j < text else x for j, x in enumerate(X)}
    table = pa.table(columns | {"y": (X[0] + rng.normal(size=X.shape[1]) > 0.5).astype(int)})
    with contextlib.ExitStack() as stack:
        for million in range(millions):
            if untidy:
                rows = pa.array(np.arange(10**6) + million * 10**6).cast(pa.string())
                table = table.set_column(0, "x0", rows)
                for j in range(15, 20):
                    table = table.set_column(j, f"x{j}", pa.array(rng.normal(size=10**6)))
            if not million:
                writer = stack.enter_context(pq.ParquetWriter(path, table.schema))
            writer.write_table(table)


def timed(define, path, small):
    command = [sys.executable, "-c", PROGRAM.format(define=define), path, small]
    # So that the run on the small file loads the kernels, and the timed one is warm.
    environment = os.environ | {"INFOTHEORY_COMPILE": "always"}
    return Timed(*json.loads(subprocess.check_output(command, env=environment)))


def jobs():
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.parquet"), Path(folder, "large.parquet")
        for millions, text in ((10, 0), (100, 0), (20, 10)):
            write(small, 1, text)
            write(large, millions, text)
            peer = Peer("DuckDB `GROUP BY`", lambda: timed(DUCKDB, large, small), 1)
            name = (
                f"Ranking Parquet, {millions} million × 20, {'half text' if text else 'integers'}"
            )
            yield Job(name, lambda: timed(OURS, large, small), [peer])
        write(small, 1, 5, untidy=True)
        write(large, 20, 5, untidy=True)
        name = "Ranking Parquet, 20 million × 20, with an identifier and five floats"
        yield Job(name, lambda: timed(OURS, large, small), [])
