"""Reference figures, data tables and slow, obvious oracles that the tests share."""

import inspect
import json
import math
import os
from collections import Counter
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parent.parent
SHIPPED = ROOT / "tests" / "data"
#: A folder of public tables that the project does not ship. Tests that need one skip without it.
DATA = Path(os.environ.get("INFOTHEORY_TEST_DATA") or SHIPPED)
HEART = ROOT / "examples" / "heart.csv"
#: The reference figures' names for the columns of the heart table.
HEART_NAMES = "age sex cp restbp chol fbs restecg thalach exang oldpeak slope ca thal hd"

mpmath.mp.dps = 80


def _special(value):
    return math.nan if value == {"nan": True} else math.inf if value == {"inf": True} else value


def reference(name):
    path = ROOT / "tests" / "reference" / f"{name}.json"
    loaded = json.loads(path.read_text(), object_hook=_special)
    return loaded["results"] if isinstance(loaded, dict) else loaded


def cases(*quantities):
    """Parametrize a test with the hard cases on these quantities."""
    chosen = [case for case in reference("cases") if case["quantity"] in quantities]
    assert chosen
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def case_inputs(case):
    """The case's input, with its shorthands spelled out."""
    given = dict(case["input"])
    if "runs" in given:
        given["x"], given["y"] = (
            [r[i] for r in given["runs"] for _ in range(r[2])] for i in (0, 1)
        )
    for name in {"x", "y", "p"} & set(given):
        if isinstance(given[name], dict) and "range" in given[name]:
            given[name] = np.arange(given[name]["range"]) % given[name]["mod"]
        elif given.get("as") == "series":
            given[name] = pd.Series(given[name], given[f"{name}_index"])
        elif given.get("as", "list") != "list":
            given[name] = np.array(given[name], given["as"])
    return given


def check_case(case, value):
    low, high = case.get("bounds", (-math.inf, math.inf))
    assert low <= value <= high
    assert value == pytest.approx(
        float(case["expected"]), rel=case["rtol"], abs=case.get("atol", 0)
    )


def dataset(name):
    if name in ("heart303", "heart297"):
        heart = pd.read_csv(HEART).set_axis(HEART_NAMES.split(), axis=1)
        return heart if name == "heart303" else heart.dropna().reset_index(drop=True)
    path = SHIPPED / f"{name}.csv.gz"
    if not path.exists():
        path = unshipped(f"{name}.csv")
    return pd.read_csv(path, na_values="?", keep_default_na=False)


def network(name):
    """Rows drawn from a Bayesian network, and its true arcs as a set of (parent, child)."""
    rows = pd.read_csv(unshipped(f"networks/{name}.csv.gz"))
    arcs = pd.read_csv(unshipped(f"networks/{name}.edges.csv"))
    return rows, set(zip(arcs["parent"], arcs["child"], strict=True))


def unshipped(name):
    """The path of a file in INFOTHEORY_TEST_DATA. The test skips if it is not there."""
    if not (DATA / name).exists():
        pytest.skip(f"{name} is not in INFOTHEORY_TEST_DATA")
    return DATA / name


def public_members(module, is_wanted):
    """By `dir`, since ``__all__`` leaves out the names that need an extra."""
    members = inspect.getmembers(module, is_wanted)
    return {
        name: value
        for name, value in members
        if not name.startswith("_") and value.__module__.startswith("infotheory")
    }


def public_functions(module):
    return public_members(module, inspect.isfunction)


def exact_entropy(counts):
    """In bits, at 80 digits."""
    masses = [Fraction(c) for c in np.ravel(np.array(counts, object)) if c]
    shares = [mpmath.mpf((p := c / sum(masses)).numerator) / p.denominator for c in masses]
    return -mpmath.fsum(p * mpmath.log(p, 2) for p in shares)


def exact_information(table):
    """I(first axis; second axis | any third) of a table of counts, in bits."""
    table = np.atleast_3d(np.array(table, object))
    parts = [exact_entropy(table.sum(axis=axis)) for axis in (0, 1, (0, 1))]
    return float(mpmath.chop(parts[0] + parts[1] - parts[2] - exact_entropy(table), 1e-70))


def plain_entropy(*columns):
    """The joint entropy of columns of labels, in bits."""
    counts = Counter(zip(*columns, strict=True)).values()
    return -sum(c / sum(counts) * math.log2(c / sum(counts)) for c in counts)


def plain_information(x, y, *given):
    h = plain_entropy
    return h(x, *given) + h(y, *given) - h(x, y, *given) - h(*given)
