"""Every form of a call gives one value: samples, or names in a frame, a joint or a crosstab."""

import inspect
import math
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import dataset

import infotheory as it

VOTES = dataset("vote").fillna("?").iloc[:, [2, 3, 4]].set_axis(["a", "b", "c"], axis=1)
#: One row for each outcome, and the times that it occurs.
DISTINCT = VOTES.value_counts().rename("n").reset_index()
#: No form may read a column that is not named, so this one would be refused on two counts.
UNUSED = np.append(np.linspace(0, 1, len(VOTES) - 1), np.nan)

ONE = [it.entropy, it.joint_entropy, it.gini_impurity, it.entropy_interval]
PAIR = [
    it.mutual_information,
    it.normalized_mutual_information,
    it.adjusted_mutual_information,
    it.variation_of_information,
    it.information_gain,
    it.gain_ratio,
    it.gini_gain,
    it.verify_gain,
    it.pointwise_mutual_information,
    it.specific_information,
    it.independence_test,
    it.mutual_information_interval,
]
MANY = [
    it.total_correlation,
    it.dual_total_correlation,
    it.coinformation,
    it.o_information,
    it.s_information,
]
TABLES = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "arrow": pa.table,
    "mapping": lambda frame: frame.to_dict("list"),
    "records": lambda frame: frame.to_records(index=False),
    "series": lambda frame: [frame[name] for name in frame],
}


def numbers(result):
    """The figures in a result, in an order that the labels' names do not affect."""
    if isinstance(result, float | pd.Series | np.ndarray):
        return np.sort(np.ravel(result))
    return np.array([value for value in vars(result).values() if isinstance(value, float)])


def assert_same(result, expected):
    assert len(numbers(expected))
    np.testing.assert_allclose(numbers(result), numbers(expected), rtol=1e-9, atol=1e-12)


def calls():
    for measure in [*ONE, *PAIR, *MANY]:
        yield pytest.param(measure, None, id=measure.__name__)
        if "given" in inspect.signature(measure).parameters:
            yield pytest.param(measure, "c", id=f"{measure.__name__}-given")


@pytest.mark.parametrize(("measure", "given"), list(calls()))
def test_every_form_gives_the_value_of_the_samples(measure, given):
    def condition(value):
        return {"given": value} if given else {}

    samples = [VOTES.a, VOTES.b] if measure in PAIR else [VOTES[["a", "b"]]]
    expected = measure(*samples, **condition(VOTES.c))
    for table in TABLES.values():
        data = table(VOTES.assign(unused=UNUSED))
        assert_same(measure(data, "a", "b", **condition("c")), expected)
        weighted = {"weights": "n", "weight_kind": "frequency"}
        assert_same(measure(table(DISTINCT), "a", "b", **condition(["c"]), **weighted), expected)
    assert_same(measure(VOTES, "a", "b", **condition(VOTES.c.tolist())), expected)
    assert_same(measure(VOTES.to_numpy(), 0, 1, **condition(np.array([2]))), expected)
    levels = VOTES.set_axis(pd.MultiIndex.from_product([["vote"], list(VOTES)]), axis=1)
    assert_same(measure(levels, ("vote", "a"), ("vote", "b"), **condition(("vote", "c"))), expected)
    joint = it.JointDistribution.from_samples(VOTES)
    assert_same(measure(joint, "a", "b", **condition("c")), expected)
    crosstab = pd.crosstab([VOTES.c, VOTES.b], VOTES.a)
    assert_same(measure(crosstab, "a", "b", **condition("c")), expected)


@pytest.mark.parametrize("measure", [it.local_entropy, it.local_mutual_information])
def test_local_values_follow_the_rows_in_every_table(measure):
    samples = [VOTES[["a", "b"]]] if measure is it.local_entropy else [VOTES.a, VOTES.b]
    expected = measure(*samples, given=VOTES.c)
    for table in TABLES.values():
        np.testing.assert_allclose(measure(table(VOTES), "a", "b", given="c"), expected)
    with pytest.raises(TypeError, match="no rows"):
        measure(pd.crosstab(VOTES.a, VOTES.b), "a", "b")


def test_the_samples_meet_the_definition():
    def entropy(*names):
        counts = Counter(map(tuple, VOTES[list(names)].to_numpy())).values()
        return -sum(n / len(VOTES) * math.log2(n / len(VOTES)) for n in counts)

    expected = entropy("a", "c") + entropy("b", "c") - entropy("a", "b", "c") - entropy("c")
    assert it.mutual_information(VOTES.a, VOTES.b, given=VOTES.c) == pytest.approx(expected)


@pytest.mark.parametrize(
    "nothing", [[], (), set(), VOTES.columns[:0], VOTES[[]], np.empty((len(VOTES), 0))], ids=type
)
def test_an_empty_condition_is_none(nothing):
    expected = it.mutual_information(VOTES.a, VOTES.b)
    joint = it.JointDistribution.from_samples(VOTES)
    for arguments in [(VOTES.a, VOTES.b), (VOTES, "a", "b"), (joint, "a", "b")]:
        assert it.mutual_information(*arguments, given=nothing) == pytest.approx(expected)
    assert it.conditional_entropy(VOTES.a, given=nothing) == it.entropy(VOTES.a)


@pytest.mark.parametrize(
    "listed", [tuple, frozenset, np.array, pd.Index, lambda names: dict.fromkeys(names).keys()]
)
def test_names_may_be_listed_in_any_collection(listed):
    names = listed(["b", "c"])
    both = (VOTES.b, VOTES.c)
    assert_same(it.entropy(VOTES, "a", given=names), it.entropy(VOTES.a, given=both))
    assert_same(it.mutual_information(VOTES, names, "a"), it.mutual_information(both, VOTES.a))
    assert_same(it.joint_entropy(VOTES, names), it.joint_entropy(*both))
    assert_same(it.total_correlation(VOTES, names), it.total_correlation(*both))


def test_samples_of_the_wrong_length_are_not_taken_for_names():
    numbered = np.arange(20).reshape(10, 2) % 2
    with pytest.raises(ValueError, match="lengths 10 and 9"):
        it.mutual_information(numbered, [0, 1, 1] * 3)
    with pytest.raises(ValueError, match="lengths 10 and 9"):
        it.entropy(numbered, 0, given=np.array([0, 1, 1] * 3))


@pytest.mark.parametrize("measure", [it.entropy, it.total_correlation, it.gini_impurity])
@pytest.mark.parametrize("down", [VOTES.a, [VOTES.a, VOTES.c]], ids=["one", "two"])
def test_a_crosstab_is_never_taken_for_samples_unasked(measure, down):
    crosstab = pd.crosstab(down, VOTES.b)
    for counts in (crosstab, crosstab.astype("Int64"), crosstab.astype(float)):
        with pytest.raises(ValueError, match="could be a crosstab"):
            measure(counts)
    names = [*crosstab.index.names, "b"]
    assert_same(measure(it.JointDistribution.from_counts(crosstab)), measure(VOTES[names]))
    as_samples = measure(crosstab.to_numpy(), categorical=True)
    assert measure(crosstab, categorical=True) == as_samples


def test_a_crosstab_is_decomposed_by_the_names_of_its_axes():
    crosstab = pd.crosstab([VOTES.a, VOTES.b], VOTES.c)
    assert_same(
        it.partial_information(crosstab, target="c").atoms, it.partial_information(VOTES).atoms
    )
    with pytest.raises(ValueError, match="could be a crosstab"):
        it.partial_information(crosstab)


def test_a_pivot_whose_columns_are_named_is_samples():
    pivot = VOTES.rename_axis(index="member", columns="vote")
    assert it.entropy(pivot) == it.entropy(VOTES)
    coded = (pivot == "y").astype(int)
    assert it.mutual_information(coded, "a", "b") == it.mutual_information(coded.a, coded.b)


@pytest.mark.parametrize("down", [VOTES.a, [VOTES.a, VOTES.c]], ids=["one", "two"])
def test_a_crosstab_with_its_totals_is_refused(down):
    with pytest.raises(ValueError, match="totals"):
        it.mutual_information(pd.crosstab(down, VOTES.b, margins=True), "a", "b")


COIN = it.Distribution.from_counts({"heads": 3, "tails": 1})
REFUSED = [
    (lambda: it.entropy(VOTES.a, 2), "by keyword"),
    (lambda: it.entropy(COIN, 2), "not found"),
    (lambda: it.entropy(COIN, missing="drop"), "apply to samples"),
    (lambda: it.entropy(VOTES.a, k=3), "k"),
    (lambda: it.entropy(VOTES.a, weight_kind="sampling"), "there are none"),
    (lambda: it.mutual_information(VOTES.a, VOTES.b, given="c"), "is the name 'c'"),
    (lambda: it.mutual_information(VOTES.a, VOTES.b, weights="n"), "is the name 'n'"),
    (lambda: it.mutual_information(VOTES, "a"), "name the two"),
    (lambda: it.mutual_information(VOTES, "a", "B"), "did you mean 'b'"),
    (lambda: it.mutual_information(VOTES, pl.col("a"), pl.col("b")), "pass a name"),
    (lambda: it.mutual_information(pd.crosstab(VOTES.a, VOTES.b), weights=[1]), "crosstab"),
    (lambda: it.mutual_information([0, 1], COIN), "is a distribution"),
    (lambda: it.entropy([0, 1], weights=COIN), "is a distribution"),
    (lambda: it.discretize(COIN), "is a distribution"),
    (lambda: it.rank_features({"x": [0, 1]}, COIN), "is a distribution"),
]


@pytest.mark.parametrize(("call", "message"), REFUSED)
def test_what_does_not_apply_is_refused(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
