"""Short columns in each container."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

import infotheory as it
from benchmarks.harness import Job, Peer
from benchmarks.speed.measures import by_hand, related

CONTAINERS = {"NumPy": np.asarray, "pandas": pd.Series, "Polars": pl.Series, "Arrow": pa.array}


def jobs():
    x, y = related(1000, 10)
    for name, container in CONTAINERS.items():
        pair = container(x), container(y)
        peer = Peer("`bincount` by hand", lambda pair=pair: by_hand(*map(np.asarray, pair)), 1)
        yield Job(f"MI, 1,000 pairs, {name}", lambda p=pair: it.mutual_information(*p), [peer])
