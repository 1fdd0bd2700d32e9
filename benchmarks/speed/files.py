"""Ranking a CSV by its path, beside reading it with pandas and ranking the frame."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import infotheory as it
from benchmarks.harness import Job, Peer


def best_information(data):
    return it.rank_features(data, "y")["mutual_information"].max()


def jobs():
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as folder:
        for rows, columns in [(100, 8000), (5000, 30), (500_000, 20)]:
            table = pd.DataFrame(rng.integers(3, size=(rows, columns))).add_prefix("x")
            path = Path(folder) / f"{rows}.csv"
            table.assign(y=table["x0"] > 0).to_csv(path, index=False)
            peer = Peer("through pandas", lambda p=path: best_information(pd.read_csv(p)), 1 / 2)
            name = f"Ranking a CSV of {rows:,} × {columns:,}"
            yield Job(name, lambda p=path: best_information(p), [peer])
