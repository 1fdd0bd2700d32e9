"""Any container gives the same counts, by every counting path."""

import datetime
import decimal
import enum
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st
from support import plain_information

import infotheory as it
from infotheory.counts import counting
from infotheory.data import encoding, factorizing

CODES = np.random.default_rng(0).integers(3, size=3000)
Y = (CODES + np.random.default_rng(1).integers(2, size=3000)) // 2
LEVELS = {
    "integers": [-1, 0, 2**62 + 1],
    "near integers": [2**53, 2**53 + 1, 2**53 + 2],
    "floats": [0.5, -0.0, float("inf")],
    "text": ["a\0b", "a\0c", ""],
    "bytes": [b"a", b"b", b"c"],
    "days": [datetime.date(2020, 1, d) for d in (1, 2, 3)],
    "times": [datetime.datetime(2020, 1, 1, h, tzinfo=datetime.UTC) for h in (1, 2, 3)],
    "durations": [datetime.timedelta(d) for d in (1, 2, 3)],
    "decimals": list(map(decimal.Decimal, ["0.1", "0.2", "0.3"])),
}
CONTAINERS = {
    "list": list,
    "iterator": iter,
    "objects": lambda v: np.array(v, object),
    "pandas": lambda v: pd.Series(pd.array(v)),
    "categorical": lambda v: pd.Series(pd.Categorical(pd.Series(v, dtype=object))),
    "Arrow": pa.array,
    "chunks": lambda v: pa.chunked_array([pa.array(v)[:7], pa.array(v)[7:]]),
    "dictionary": lambda v: pa.array(v).dictionary_encode(null_encoding="encode"),
    "Arrow in pandas": lambda v: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(v))),
    "Polars": pl.Series,
}


@pytest.mark.parametrize("container", CONTAINERS)
@pytest.mark.parametrize("kind", LEVELS)
def test_containers(kind, container):
    if (kind, container) == ("text", "categorical"):
        pytest.skip("pandas itself merges text that differs only after a NUL")
    values = [LEVELS[kind][code] for code in CODES]
    wrap = CONTAINERS[container]
    assert it.mutual_information(wrap(values), Y) == it.mutual_information(CODES, Y)
    values[5] = None
    with pytest.raises(ValueError, match="x has 1 missing value;"):
        it.mutual_information(wrap(values), Y)
    expected = it.mutual_information(np.delete(CODES, 5), np.delete(Y, 5))
    assert it.mutual_information(wrap(values), Y, missing="drop") == expected


@pytest.mark.parametrize("dtype", [*"bBhHiIlLefdgFOSU", ">i4", "M8[ns]", "m8[D]"])
def test_dtypes_strides_and_read_only(dtype, both_ways):
    x = (CODES * 60).astype(dtype).repeat(2)[::2]
    x.setflags(write=False)
    assert it.mutual_information(x, Y) == it.mutual_information(x.copy(), Y)
    assert it.mutual_information(x, Y) == pytest.approx(plain_information(CODES, Y), abs=1e-12)


@given(
    st.lists(st.sampled_from(["i1", "u1", "i2", "u4", "i8", "u8"]), min_size=1, max_size=4),
    st.sampled_from([1, 3, 100, 10**4, 10**30]),
    st.sampled_from([None, 1, 0.25, 10**18]),
    st.booleans(),
    st.integers(1, 400),
)
def test_every_counting_path_meets_a_counter(
    both_ways, monkeypatch, dtypes, span, weight, top, rows
):
    monkeypatch.setattr(counting, "SEGMENT", 16)
    monkeypatch.setattr(encoding, "GUESS_FROM", 50)
    monkeypatch.setattr(encoding, "_guess_ends", lambda v: (int(v[0]), int(v[0]) + 2))
    rng, columns = np.random.default_rng(rows), []
    for info in map(np.iinfo, dtypes):
        low = max(info.max - span, info.min) if top else max(info.min, -span)
        columns.append(
            rng.integers(low, min(low + span, info.max), rows, info.dtype, endpoint=True)
        )
    weights = None if weight is None else [weight] * rows
    joint = it.JointDistribution.from_samples(
        dict(enumerate(columns)), weights=weights, categorical=True
    )
    expected = Counter(zip(*(column.tolist() for column in columns), strict=True))
    assert joint.outcomes == tuple(sorted(expected))
    assert joint.counts.tolist() == [expected[key] * (weight or 1) for key in joint.outcomes]
    x, y = columns[0], columns[-1]
    plain = plain_information(x.tolist(), y.tolist())
    assert it.mutual_information(x, y, categorical=True) == pytest.approx(plain, abs=1e-12)


@pytest.mark.parametrize("rare", [-1, 11, 10**6, -(2**63)])
def test_a_rare_label_in_many_rows(rare):
    x = np.arange(1_200_000) % 10
    x[777_777] = rare
    weights = np.random.default_rng(0).random(len(x))
    assert it.Distribution.from_samples(x)[rare] == 1 / len(x)
    assert len({it.entropy(x, weights=weights, n_jobs=jobs) for jobs in (1, 2, 5)}) == 1


def test_texts_that_share_a_hash_stay_apart(monkeypatch):
    monkeypatch.setattr(factorizing, "_keys", lambda values: np.zeros(len(values), np.int64))
    assert it.entropy(CODES.astype(str)) == it.entropy(CODES)


def test_lists_of_enums_are_labels_and_lists_of_series_are_columns():
    assert it.entropy(list(enum.Enum("Suit", "a b c d"))) == 2
    assert it.entropy([pd.Series([0, 0, 1, 1]), pd.Series([0, 1, 0, 1])]) == 2


def test_masked_values_are_missing():
    x = np.ma.masked_array([1, 2, 2, 9], [0, 0, 0, 1])
    assert it.entropy(x, missing="drop") == it.entropy([1, 2, 2])


@pytest.mark.parametrize(
    "x", [[0.5, 0.5], [0.25] * 4, [0.0, 1.0], [0.33] * 3, [[0.25, 0.25]] * 2, pd.Series([0.1, 0.9])]
)
def test_probabilities_are_not_taken_for_samples(x):
    with pytest.raises(ValueError, match=r"ambiguous.*from_probabilities.*from_samples"):
        it.entropy(x)


@pytest.mark.parametrize("decimals", [1, 2, 9])
def test_measurements_are_refused_unless_declared_labels(decimals):
    x = np.random.default_rng(0).normal(size=500).round(decimals)
    for values in (x, x.tolist(), np.where(np.arange(500) < 400, 0, x)):
        with pytest.raises(ValueError, match="looks continuous"):
            it.entropy(values)
    assert it.entropy(pd.Categorical(x)) == it.entropy((x + 0.0).astype(str))


def test_counts_are_not_taken_for_samples():
    with pytest.raises(ValueError, match=r"value_counts.*from_counts"):
        it.entropy(pd.Series(list("aab")).value_counts())
    assert it.entropy(pd.Series([2, 1], name="count")) == 1


def test_weights_must_line_up():
    x = pd.Series([1, 2])
    for weights, message in [
        (pd.Series([1, 2], [1, 0]), "indexes of x and weights differ"),
        ([1], "lengths 2 and 1"),
        ([1, -1], "negative weight"),
        ([0, 0], "total mass"),
    ]:
        with pytest.raises(ValueError, match=message):
            it.entropy(x, weights=weights)
