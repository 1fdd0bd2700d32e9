"""Markov chains against closed forms, and against the joints of their own paths."""

import math

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from support import reference

import infotheory as it

CASES = {case["id"]: case for case in reference("distributions")}


def test_the_reference_chain():
    chain = it.markov_chain(**CASES["markov"]["input"])
    expected = CASES["markov"]["value"]
    np.testing.assert_allclose(chain.stationary, expected["stationary"])
    assert chain.entropy_rate == pytest.approx(expected["entropy_rate"], abs=1e-12)
    assert chain.excess_entropy == pytest.approx(expected["excess_entropy"], abs=1e-12)
    blocks = [it.block_entropy(chain, length=length) for length in (1, 2, 3, 4)]
    assert blocks == pytest.approx(expected["block"], abs=1e-12)


def test_the_reference_series():
    case = CASES["block-entropy"]
    blocks = [it.block_entropy(case["input"]["x"], length=length) for length in (1, 2, 3, 4)]
    assert blocks == pytest.approx(case["value"], abs=1e-12)


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 2**32))
def test_paths_have_the_rate_and_the_excess_entropy(seed):
    rng = np.random.default_rng(seed)
    transition = rng.random((4, 4)) * (rng.random((4, 4)) < 0.5)
    transition[:, 2] += 0.01
    transition /= transition.sum(axis=1, keepdims=True)
    chain = it.markov_chain(transition)
    paths = chain.joint(4)
    assert paths.marginal(3).isclose(chain.stationary)
    assert paths.entropy(3, given=[0, 1, 2]) == pytest.approx(chain.entropy_rate, abs=1e-13)
    assert paths.mutual_information([0, 1], [2, 3]) == pytest.approx(
        chain.excess_entropy, abs=1e-13
    )
    assert paths.entropy() == pytest.approx(it.block_entropy(chain, length=4), abs=1e-13)


def test_columns_are_matched_to_rows_by_label():
    chain = it.markov_chain({"start": {"b": 1}, "a": {"b": 1}, "b": {"b": 0.5, "a": 0.5}})
    assert chain.stationary.isclose(it.Distribution.from_counts({"a": 1, "b": 2}))
    assert chain.joint(2)["b", "a"] == pytest.approx(1 / 3)


def test_a_chain_that_almost_falls_apart_keeps_its_digits():
    transition = np.kron(np.eye(2), np.full((2, 2), 0.5))
    transition[1, 2] = 1e-20
    transition[2, 1] = 3e-20
    np.testing.assert_allclose(it.markov_chain(transition).stationary, np.array([3, 3, 1, 1]) / 8)


def test_a_strong_drift_does_not_overflow():
    transition = 0.999 * np.eye(200, k=1) + 0.001 * np.eye(200, k=-1)
    transition += np.diag(1 - transition.sum(axis=1))
    p = it.markov_chain(transition).stationary.probabilities
    assert p[-1] / p[-51] == pytest.approx(999.0**50)


def test_blocks_with_a_gap_are_dropped_whole():
    assert it.block_entropy([0, 1, None, 1, 0], length=2, missing="drop") == 1
    assert it.block_entropy(np.eye(2, dtype=int)[[0, 1, 1, 0]], length=2) == pytest.approx(
        math.log2(3)
    )


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: it.markov_chain(np.eye(2)), "more than one stationary"),
        (lambda: it.markov_chain([[0.5, 0.5]]), "no row for the state 1"),
        (lambda: it.markov_chain({i: {0: 1} for i in range(3001)}), "limit is 3,000"),
        (lambda: it.markov_chain(np.full((2, 2), 0.5)).joint(100), "paths × steps"),
        (lambda: it.block_entropy([0, 1], length=3), "has 2 steps"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_blocks_that_never_repeat_are_refused():
    series = np.random.default_rng(0).integers(0, 2, 400)
    with pytest.raises(ValueError, match="unique"):
        it.block_entropy(series, length=100)
    assert it.block_entropy(series, length=100, categorical=True) == pytest.approx(np.log2(301))
    assert it.block_entropy([0, 1] * 200, length=101) == pytest.approx(1)
