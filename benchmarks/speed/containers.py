"""Short columns in each container, and whole scripts that should need no compiler."""

import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import infotheory as it
from benchmarks.harness import Job, Peer
from benchmarks.speed.measures import by_hand, related

CONTAINERS = {"NumPy": np.asarray, "pandas": pd.Series, "Polars": pl.Series, "Arrow": pa.array}
BY_HAND = """
def information(x, y):
    p = np.bincount(x * 10 + y, minlength=100).reshape(10, 10) / len(x)
    q = np.outer(p.sum(axis=1), p.sum(axis=0))
    return (p[p > 0] * np.log2(p[p > 0] / q[p > 0])).sum()
"""
OURS = "from infotheory import mutual_information as information"


def script(definition, calls, rows):
    code = f"""
import os
os.environ.pop("INFOTHEORY_COMPILE", None)
import numpy as np
{definition}
pairs = np.random.default_rng(0).integers(10, size=({calls}, 2, {rows}))
print(sum(information(x, y) for x, y in pairs))
"""
    return lambda: float(subprocess.check_output([sys.executable, "-c", code]))


def jobs():
    x, y = related(1000, 10)
    for name, container in CONTAINERS.items():
        pair = container(x), container(y)
        peer = Peer("`bincount` by hand", lambda pair=pair: by_hand(*map(np.asarray, pair)), 1)
        yield Job(f"MI, 1,000 pairs, {name}", lambda p=pair: it.mutual_information(*p), [peer])
    for name, size in {"3 million pairs": (1, 3_000_000), "600 × 3,000 pairs": (600, 3000)}.items():
        peer = Peer("NumPy by hand", script(BY_HAND, *size), 1 / 1.5)
        yield Job(f"New process, MI of {name}", script(OURS, *size), [peer])
