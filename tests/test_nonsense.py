"""Whatever a public function is given, it answers in range or raises an error of its own.

Each call starts from good arguments and has one or two of them replaced. No input is changed.
"""

import inspect
import math
import random
import traceback

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import infotheory as it

D, J = it.Distribution, it.JointDistribution
X, Y = np.array([0, 1, 1, 0, 2, 2, 1, 0] * 2), np.array([0, 1, 1, 0, 1, 0, 1, 1] * 2)
FRAME = pd.DataFrame({"a": X, "b": X[::-1] / 2, "c": list("pq" * 8)})
JOINT = J.from_samples({"a": X, "b": X[::-1], "c": Y})
GOOD = {
    **dict.fromkeys(["x", "source", "series", "split", "given"], X),
    "y": Y,
    "target": Y,
    "data": FRAME,
    "X": FRAME,
    "p": [0.5, 0.5],
    "q": [0.25, 0.75],
    "order": 2,
    "channel": [[0.9, 0.1], [0.2, 0.8]],
    "distortion": [[0, 1], [1, 0]],
    "joint": JOINT,
    "sources": ["a", "b"],
    "c": [1, 2],
    "table": [[0.5, 0], [0.25, 0.25]],
    "input": [0.5, 0.5],
    "resamples": 19,
    "lags": [1, 2],
    "n": 3,
    "other": JOINT,
}
SPECIAL = {
    "partial_information": {"target": "c"},
    "rate_distortion": {"source": [0.5, 0.5], "points": 3},
    "lagged_mutual_information": {"y": Y},
    "transfer_entropy_network": {"series": FRAME},
    "information_over_time": {"responses": np.column_stack([X, Y]), "stimulus": Y},
    "joint.marginal": {"names": "a"},
    "joint.entropy": {"names": "a"},
    "joint.condition": {"values": {"a": 1}},
    "joint.derive": {"name": "d", "function": lambda *labels: 0},
    "joint.conditional_entropy": {"y": "a", "given": "b"},
    "joint.mutual_information": {"x": "a", "y": "b"},
    "joint.extend": {"name": "d", "channel": np.eye(3), "given": "a"},
    "joint.conditional": {"y": "a"},
    "joint.rename": {"mapping": {"a": "d"}},
    "js_divergence": {"more": [0.1, 0.9]},
    "independent": {"parts": JOINT},
    "mixture": {"components": [[0.5, 0.5], [1, 0]]},
    "maximum_entropy": {"order": 2},
    "information_bottleneck": {"x": "a", "y": "c", "beta": 30},
    "information_curve": {"x": "a", "y": "c", "points": 2},
    "markov_chain": {"transition": GOOD["channel"]},
    "compare_tables": {"before": FRAME, "after": FRAME[::2]},
    "block_entropy": {"length": 2},
    "batch.mutual_information": {"p": GOOD["table"]},
    "joint_entropy": {"variables": X},
}
NONSENSE = [
    *[None, True, 0, -1, 1, 3, 10**30, 0.5, -0.5, math.nan, math.inf, 1j, "", "a", b"a", object()],
    *["knn", "nsb", "chance", "shrinkage", "drop", "category", "mdl", "uniform", "pair", "cv"],
    *[[], [[]], {}, (), {1, 2}, [None], [1], ["a"], [[1], [1, 2]], {"a": 1}, {"a": []}, [{}] * 16],
    *[[None] * 16, [math.inf] * 16, [1, "1"] * 8, [2**70, 1] * 8, [1e308, -1e308] * 8, range(16)],
    *[np.zeros(16), np.ones(16, bool), np.zeros((16, 0)), np.zeros((0, 2)), np.ones((16, 2))],
    *[np.ones((2, 2, 2)), np.array(1), X * 1j, X.astype("M8[D]"), X * 5e-324, X - 1, X * 2**61],
    *[np.ma.masked_array(X, Y), np.linspace(0, 1, 16), pd.Series(X, X), pd.Categorical(X), FRAME],
    *[
        FRAME[:0],
        FRAME[:1],
        FRAME.where(FRAME.a > 0),
        pl.Series([None] * 16),
        pl.DataFrame({"a": X}),
    ],
    *[sparse.eye_array(16), JOINT, JOINT.product_of_marginals(), D.from_probabilities([1.0, 0.0])],
]


def fit_tree(X, y, sample_weight=None, groups=None, **options):
    tree = it.TreeClassifier(**options).fit(X, y, sample_weight, groups)
    return tree.predict_proba(X), tree.nodes_, tree.rules()


fit_tree.__signature__ = inspect.Signature(
    [
        *list(inspect.signature(it.TreeClassifier().fit).parameters.values()),
        *inspect.signature(it.TreeClassifier).parameters.values(),
    ]
)
CALLS = {name: getattr(it, name) for name in dir(it) if inspect.isfunction(getattr(it, name))}
del CALLS["restore"]  # only pickle calls it
del CALLS["compile_kernels"]  # it takes no arguments
del CALLS["save"], CALLS["load"], CALLS["html_report"]  # nonsense would name files
CALLS |= {f"batch.{name}": getattr(it.batch, name) for name in it.batch.__all__}
CALLS |= {
    f"{k.__name__}.{m}": getattr(k, m) for k in (D, J) for m in dir(k) if m.startswith("from_")
}
CALLS |= {
    f"joint.{name}": method
    for name, method in inspect.getmembers(JOINT, inspect.ismethod)
    if not name.startswith(("_", "from_"))
}
CALLS["tree"] = fit_tree


def call_with(function, arguments):
    parameters, named = inspect.signature(function).parameters.values(), dict(arguments)
    unnamed = [p.name for p in parameters if p.kind == p.POSITIONAL_ONLY]
    if any(p.kind == p.VAR_POSITIONAL and p.name in named for p in parameters):
        unnamed = [p.name for p in parameters if p.kind <= p.VAR_POSITIONAL and p.name in named]
    return function(*[named.pop(name) for name in unnamed], **named)


def fault_of(function, arguments):
    try:
        result = call_with(function, arguments)
    except (ValueError, TypeError, FileNotFoundError, RuntimeError) as error:
        last = traceback.extract_tb(error.__traceback__)[-1]
        stated = last.line.startswith("raise") and (
            "infotheory" in last.filename or "sklearn" in last.filename
        )
        return None if stated else f"{error!r} at {last.name}"
    except Exception as error:
        return f"{error!r} at {traceback.extract_tb(error.__traceback__)[-1].name}"
    if isinstance(result, float) and (math.isnan(result) or str(result) == "-0.0"):
        return f"gave {result}"
    return None


@pytest.mark.filterwarnings("ignore:A column-vector y")
@pytest.mark.parametrize("name", CALLS)
def test_nonsense(name):
    function, rng = CALLS[name], random.Random(name)
    parameters = [
        p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD
    ]
    good = {
        p.name: GOOD[p.name]
        for p in parameters
        if p.name in GOOD
        and (p.default is p.empty or p.kind != p.KEYWORD_ONLY or p.name in ("resamples", "lags"))
    } | SPECIAL.get(name, {})
    call_with(function, good)
    trials = [{p.name: value} for p in parameters for value in NONSENSE]
    trials += [{**rng.choice(trials), **rng.choice(trials)} for _ in range(len(trials) // 4)]
    before = repr([NONSENSE, GOOD])
    faults = {}
    for changes in trials:
        if fault := fault_of(function, good | changes):
            faults.setdefault(fault[:130], repr(changes)[:80])
    assert not faults, "\n".join(f"{fault} <- {changes!r}" for fault, changes in faults.items())
    assert repr([NONSENSE, GOOD]) == before
