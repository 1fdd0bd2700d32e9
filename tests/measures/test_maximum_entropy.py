"""Proportional fitting, on tables with and without zeros that no marginal shows."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from support import dataset, reference

import infotheory as it

J = it.JointDistribution
(CASE,) = (case for case in reference("distributions") if case["id"] == "maxent-pairs")


def sparse_joint(seed):
    rng = np.random.default_rng(seed)
    shape = rng.integers(1, 4, size=rng.integers(3, 6))
    counts = rng.poisson(rng.choice([0.3, 1, 5]), shape) ** rng.integers(1, 5)
    counts.flat[0] += 1
    return J.from_counts(counts)


def test_the_reference_values():
    joint = J.from_counts(CASE["input"]["counts"])
    expected = CASE["value"]
    np.testing.assert_allclose(it.maximum_entropy(joint, order=2).to_array(), expected["joint"])
    connected = it.connected_information(joint)
    assert connected.to_dict() == pytest.approx({k: expected[f"connected_{k}"] for k in (2, 3)})


@settings(max_examples=30, deadline=None)
@given(st.integers(0, 2**32).map(sparse_joint))
def test_connected_informations_are_falls_in_entropy_and_sum_to_total_correlation(joint):
    entropies = []
    for order in range(1, len(joint.names) + 1):
        model = it.maximum_entropy(joint, order=order)
        for names in itertools.combinations(joint.names, order):
            assert model.marginal(*names).isclose(joint.marginal(*names), tolerance=2e-10)
        entropies.append(model.entropy())
    connected = it.connected_information(joint)
    np.testing.assert_allclose(connected, -np.diff(entropies), atol=1e-7)
    assert connected.sum() == pytest.approx(it.total_correlation(joint), abs=1e-9)


def test_a_chain_of_marginals_has_a_closed_form():
    table = np.random.default_rng(0).dirichlet(np.ones(48)).reshape(2, 3, 4, 2)
    joint = J.from_probabilities(table, names=list("abcd"))
    ab = table.sum((2, 3))
    bc = table.sum((0, 3))
    expected = np.einsum("ab,bc,b,d->abcd", ab, bc, 1 / bc.sum(1), [0.5, 0.5])
    found = it.maximum_entropy(joint, marginals=[["b", "a"], ["b", "c"]])
    np.testing.assert_allclose(found.to_array(), expected)


def test_a_zero_that_no_marginal_shows_is_found():
    gate = J.from_samples([[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 1]])
    model = it.maximum_entropy(gate, order=2)
    assert model.outcomes == gate.outcomes
    assert model.isclose(gate, tolerance=1e-10)


def test_sparse_votes_converge_at_every_order():
    votes = dataset("vote").iloc[:, 2:10]
    joint = J.from_samples(votes, missing="drop")
    assert it.connected_information(joint).sum() == pytest.approx(it.total_correlation(joint))


def test_failure_and_size_are_reported():
    with pytest.raises(RuntimeError, match="did not converge"):
        it.maximum_entropy(J.from_counts(CASE["input"]["counts"]), order=2, max_iterations=1)
    wide = it.independent(**{f"x{i}": [0.5, 0.5] for i in range(60)})
    for call in (
        lambda: it.maximum_entropy(wide, order=30),
        lambda: it.connected_information(wide),
    ):
        with pytest.raises(ValueError, match="the limit is 50,000,000"):
            call()
    with pytest.raises(ValueError, match="either order or marginals"):
        it.maximum_entropy(wide)
