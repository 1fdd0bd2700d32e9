"""Values by row and by pair of outcomes, and measures among groups."""

from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from support import reference

import infotheory as it

CASES = {case["id"]: case for case in reference("distributions")}
WORDS = "new york is not new but new york is big".split()  # noqa: SIM905


def test_the_reference_local_values():
    case = CASES["local-mi"]
    np.testing.assert_allclose(it.local_mutual_information(**case["input"]), case["value"])


@settings(max_examples=30, deadline=None)
@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3, st.integers(1, 4)), min_size=1, max_size=30))
def test_local_values_average_to_the_measure(rows):
    frame = dict(zip("xyzw", np.array(rows).T, strict=True))
    for condition in (None, "z"):
        options = {"given": condition, "weights": "w"}
        local = it.local_mutual_information(frame, "x", "y", **options)
        whole = it.mutual_information(frame, "x", "y", **options)
        assert np.average(local, weights=frame["w"]) == pytest.approx(whole, abs=1e-13)
        local = it.local_entropy(frame, "x", "y", **options)
        whole = it.entropy(frame, "x", "y", **options)
        assert np.average(local, weights=frame["w"]) == pytest.approx(whole, abs=1e-13)


def test_a_dropped_row_keeps_its_place():
    np.testing.assert_array_equal(
        it.local_entropy(["a", None, "b"], missing="drop"), [1, np.nan, 1]
    )


def test_collocations():
    first, second = WORDS[:-1], WORDS[1:]
    pairs = Counter(zip(first, second, strict=True))
    plain = it.pointwise_mutual_information(first, second)
    found = it.pointwise_mutual_information(first, second, normalized=True, counts=True)
    assert found["count"].to_dict() == pairs
    expected = plain / -np.log2(found["count"] / len(first))
    np.testing.assert_allclose(found["normalized_pointwise_mutual_information"], expected)
    common = it.pointwise_mutual_information(first, second, min_count=2)
    assert common.to_dict() == {pair: plain[pair] for pair in [("new", "york"), ("york", "is")]}
    assert it.pointwise_mutual_information(first, second, min_count=3).empty


def test_normalized_values_are_within_each_stratum():
    found = it.pointwise_mutual_information([0, 1, 0], [0, 1, 1], given=[0, 0, 1], normalized=True)
    assert found.to_dict() == {(0, 0, 0): 1, (0, 1, 1): 0, (1, 1, 0): 1}


def test_probabilities_have_no_counts():
    with pytest.raises(ValueError, match="only probabilities"):
        it.pointwise_mutual_information(it.independent(x=[1.0], y=[1.0]), min_count=2)


def test_the_reference_groups():
    case = CASES["grouped"]
    rows = np.array(case["input"]["rows"])
    groups = case["input"]["groups"]
    for name, value in case["value"].items():
        assert getattr(it, name)(rows, groups=groups) == pytest.approx(value, abs=1e-12)
    joint = it.JointDistribution.from_samples(rows)
    divergence = it.kl_divergence(joint, joint.product_of_marginals(groups=groups))
    assert divergence == pytest.approx(case["value"]["total_correlation"], abs=1e-12)
    with pytest.raises(ValueError, match="either names or groups"):
        it.o_information(rows, 0, 1, groups=groups)


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 2**32))
def test_s_information_is_what_each_shares_with_the_rest(seed):
    joint = it.JointDistribution.from_counts(np.random.default_rng(seed).random((2, 3, 2, 2)))
    shares = [joint.mutual_information(i, list({0, 1, 2} - {i}), given=3) for i in range(3)]
    assert it.s_information(joint, given=3) == pytest.approx(sum(shares), abs=1e-13)
