"""The one-call route for short columns gives what the general route gives, refusals included."""

from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import infotheory as it
from infotheory.counts import short_pairs

#: Values from which a column is drawn, by the way it is held.
POOLS = {
    "bool": np.array([True, False]),
    "int8": np.array([-128, 0, 1, 127], np.int8),
    "int64 ends": np.array([-(2**63), 0, 2**63 - 1]),
    "uint64 top": np.array([0, 1, 2**64 - 2, 2**64 - 1], np.uint64),
    "uint64 middle": np.array([2**63 - 1, 2**63, 2**63 + 1], np.uint64),
    "many integers": np.arange(60),
    "many whole floats": np.arange(60.0),
    "zeros and ones": np.array([0.0, -0.0, 1.0]),
    "signed floats": np.array([-1.0, 0.0, 2.0]),
    "fractions": np.array([0.0, 0.5, 1.0, 1 + 2e-16]),
    "not finite": np.array([0.0, 1.0, np.nan, np.inf]),
    "float16": np.array([2046, 2047, 2048, 2050], np.float16),
    "text": np.array(["a", "b", ""]),
    "numbers as text": np.array([f"{number}.5" for number in range(60)], object),
    "mixed objects": np.array([1, True, "1", 0], object),
    "objects with gaps": np.array(["a", "b", None], object),
    "floats as objects": np.array([0.0, 0.5, 1.0], object),
    "categorical": pd.Categorical(["a", "b", None], categories=["c", "b", "a"]),
    "categorical floats": pd.Categorical(np.arange(60) / 4, ordered=True),
    "nullable": pd.array([0, 1, None], "Int64"),
}


def outcome(measure, *columns, **options):
    try:
        return measure(*columns, **options)
    except ValueError as error:
        return str(error)


def assert_routes_agree(measure, *columns, **options):
    quick = outcome(measure, *columns, **options)
    with mock.patch.object(short_pairs, "_count", return_value=None):
        general = outcome(measure, *columns, **options)
    assert quick == pytest.approx(general, abs=1e-12)


@pytest.mark.parametrize("kind", POOLS)
@settings(max_examples=25, deadline=None)
@given(
    other=st.sampled_from(list(POOLS)),
    rows=st.sampled_from([1, 2, 3, 5, 25, 70, 150]),
    seed=st.integers(0, 2**32),
    missing=st.sampled_from(["raise", "drop", "category"]),
    categorical=st.booleans(),
)
def test_any_columns(kind, other, rows, seed, missing, categorical):
    rng = np.random.default_rng(seed)
    x, y = (POOLS[name][rng.integers(len(POOLS[name]), size=rows)] for name in (kind, other))
    options = {"missing": missing, "categorical": categorical}
    assert_routes_agree(it.entropy, x, **options)
    assert_routes_agree(it.mutual_information, x, y, **options)
    assert_routes_agree(it.mutual_information, x, x, **options)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, float, object])
def test_one_hot_floats_could_be_probabilities(dtype):
    one_hot = np.array([0.0, 1.0, -0.0, 0.0], dtype)
    assert "ambiguous" in outcome(it.entropy, one_hot)
    assert "ambiguous" in outcome(it.mutual_information, one_hot, one_hot[::-1])


@pytest.mark.parametrize("x", [np.array([0.0, -0.0, 2.0, 2.0]), np.array(list("aabb"))])
def test_whole_floats_and_labels_take_the_short_route(x):
    with mock.patch.object(short_pairs, "count_pair", wraps=short_pairs.count_pair) as counted:
        assert it.entropy(x) == it.mutual_information(x, x) == pytest.approx(1)
    assert counted.call_count == 2
