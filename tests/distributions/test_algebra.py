"""Joints that are built from parts obey the identities that their construction implies."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from scipy import sparse, stats
from support import reference

import infotheory as it

D = it.Distribution
J = it.JointDistribution
CASES = {case["id"]: case for case in reference("distributions")}
NOISY = [[0.9, 0.1], [0.2, 0.8]]
generators = st.integers(0, 2**32).map(np.random.default_rng)
some = settings(max_examples=25, deadline=None)


def random_rows(rng, *shape, zeros=0.3):
    p = rng.random(shape) * (rng.random(shape) >= zeros)
    p[..., 0] += 0.01
    return p / p.sum(axis=-1, keepdims=True)


def random_joint(rng, names="abcd", zeros=0.3):
    shape = (2, 3, 2, 3)[: len(names)]
    table = random_rows(rng, math.prod(shape), zeros=zeros).reshape(shape)
    return J.from_probabilities(table, names=list(names))


def listed(joint):
    """The same joint, stored cell by cell."""
    return J.from_probabilities(joint.to_array(), names=joint.names)


def test_the_reference_chain():
    inputs, expected = CASES["chain"]["input"], CASES["chain"]["value"]
    chain = it.independent(x=inputs["px"]).extend("y", inputs["y_given_x"], given="x")
    chain = chain.extend("z", inputs["z_given_y"], given="y")
    np.testing.assert_allclose(chain.to_array(), expected["joint"], atol=1e-15)
    assert chain.mutual_information("x", "z") == pytest.approx(expected["I(X;Z)"], abs=1e-12)


@some
@given(generators)
def test_processing_loses_information(rng):
    chain = it.independent(x=random_rows(rng, 3)).extend("y", random_rows(rng, 3, 4))
    chain = chain.extend("z", sparse.csr_array(random_rows(rng, 4, 3)), given="y")
    information = chain.mutual_information
    assert information("x", "z", given="y") == pytest.approx(0, abs=1e-15)
    lost = information("x", "y", given="z")
    assert information("x", "y") - information("x", "z") == pytest.approx(lost, abs=1e-13)


@some
@given(generators)
def test_a_marginal_and_its_conditional_rebuild_the_joint(rng):
    joint = random_joint(rng, "abc")
    channel = joint.conditional("b", given=["c", "a"]).iloc[::-1]
    rest = joint.marginal("a", "c")
    assert rest.extend("b", channel).isclose(joint)
    assert rest.extend("b", channel, given=["a", "c"]).isclose(joint)


def test_a_channel_of_two_inputs_in_each_form():
    rng = np.random.default_rng(0)
    joint = random_joint(rng, "ab")
    array = random_rows(rng, 3, 2, 4)
    expected = np.einsum("ab,bac->abc", joint.to_array(), array)
    mapping = {(b, a): D.from_probabilities(array[b, a]) for a in (1, 0) for b in (2, 0, 1)}
    for channel in (array, mapping):
        np.testing.assert_allclose(
            joint.extend("c", channel, given=["b", "a"]).to_array(), expected
        )


def test_missing_is_a_label_of_a_channel_too():
    rows = {"a": ["u", None, None], "b": [1, 1, None], "c": [0, 1, None]}
    joint = J.from_samples(rows, missing="category")
    assert joint.marginal("a", "b").extend("c", joint.conditional("c")).isclose(joint)


def test_a_vast_sparse_channel_is_never_made_dense():
    size = 100_000
    source = D.from_counts(np.ones(size)).rename("x")
    assert len(source.extend("y", sparse.eye_array(size))) == size
    assert len(source.extend("y", {i: {-i: 0.5, "lost": 0.5} for i in range(size)})) == 2 * size


@some
@given(generators)
def test_divergence_from_any_product_is_information_plus_those_of_the_marginals(rng):
    joint = random_joint(rng, "abc")
    q_ab = random_joint(rng, "ab", zeros=0)
    q_c = D.from_probabilities(dict(zip((1, 0, 7), random_rows(rng, 3, zeros=0), strict=True)))
    product = it.independent(q_ab, c=q_c)
    marginals = it.kl_divergence(joint.marginal("a", "b"), q_ab)
    marginals += it.kl_divergence(joint.marginal("c"), q_c)
    expected = joint.mutual_information(["a", "b"], "c") + marginals
    assert it.kl_divergence(joint, product) == pytest.approx(expected, abs=1e-13)
    assert it.cross_entropy(joint, product) == pytest.approx(expected + joint.entropy(), abs=1e-13)


@some
@given(generators)
def test_a_grouped_product_behaves_as_its_cells_do(rng):
    joint = random_joint(rng)
    product = joint.product_of_marginals(groups=[["d", "a"], "c"])
    dense = joint.to_array()
    cells = np.einsum("ad,b,c->abcd", dense.sum((1, 2)), dense.sum((0, 2, 3)), dense.sum((0, 1, 3)))
    np.testing.assert_allclose(product.to_array(), cells, atol=1e-15)
    assert product[1, 2, 0, 1] == pytest.approx(cells[1, 2, 0, 1])
    for names in (["d", "b", "a"], ["a", "d"], ["d"]):
        expected = listed(product).marginal(names)
        np.testing.assert_allclose(product.marginal(names).to_array(), expected.to_array())
        assert product.entropy(names) == pytest.approx(expected.entropy())
    other = random_joint(rng, zeros=0).product_of_marginals(groups=[["a", "b"], ["c", "d"]])
    expected = it.kl_divergence(listed(product), listed(other))
    assert it.kl_divergence(product, other) == pytest.approx(expected)
    assert product.product_of_marginals().isclose(joint.product_of_marginals())
    assert pickle.loads(pickle.dumps(product)).names == joint.names
    assert all(product[tuple(row)] > 0 for row in product.sample(20).to_numpy().tolist())


def test_a_product_is_never_listed_without_need():
    product = it.independent(**{f"x{i}": [0.5, 0.5] for i in range(100)}).rename({"x0": "first"})
    assert product.entropy() == pytest.approx(100)
    assert product.marginal("first", "x9").names == ("first", "x9")
    assert it.kl_divergence(product, product) == 0


def test_an_outcome_outside_a_factor_is_infinitely_unlikely():
    joint = J.from_counts({("a", 0): 1, ("b", 0): 1}, names=["x", "y"])
    assert it.kl_divergence(joint, it.independent(x={"a": 1.0}, y=[1.0])) == math.inf


@some
@given(generators)
def test_jensen_shannon_is_the_entropy_that_mixing_adds(rng):
    parts = [random_joint(rng, "abc") for _ in range(3)]
    weights = random_rows(rng, 3)
    dense = sum(w * part.to_array() for w, part in zip(weights, parts, strict=True))
    parts[1] = parts[1].marginal("c", "a", "b")
    mixed = it.mixture(parts, weights=weights)
    np.testing.assert_allclose(mixed.to_array(), dense, atol=1e-15)
    added = mixed.entropy() - weights @ [part.entropy() for part in parts]
    assert it.js_divergence(*parts, weights=weights) == pytest.approx(added, abs=1e-13)
    even = it.js_divergence(parts[0], parts[1], weights=[3, 3])
    assert even == pytest.approx(it.js_divergence(parts[0], parts[1]), abs=1e-14)


def test_a_mixture_matches_labels_and_ignores_sample_sizes():
    parts = [D.from_counts({"b": 100}), {"c": 0.5, "a": 0.5}, pd.Series({"a": 0.5, "b": 0.5})]
    assert it.mixture(parts).isclose(D.from_counts({"a": 2, "b": 3, "c": 1}))
    assert it.mixture(np.eye(2), weights=[1, 3]).to_array().tolist() == [0.25, 0.75]


def test_smoothing_a_joint_fills_every_cell():
    joint = J.from_counts({("a", 0): 3, ("b", 1): 1}, names=["x", "y"])
    smooth = joint.smoothed(0.5, outcomes={"y": [2, 0]})
    np.testing.assert_allclose(smooth.to_array() * 7, [[3.5, 0.5, 0.5], [0.5, 1.5, 0.5]])
    assert smooth.counts is None
    assert joint.smoothed(0).isclose(joint)


def test_renaming_swaps_at_once_and_keeps_counts():
    joint = J.from_counts([[1, 2], [3, 4]], names=["x", "y"]).rename({"x": "y", "y": "x"})
    assert joint.marginal("x").counts.tolist() == [4, 6]


def test_numpy_and_scipy_never_see_labels():
    die = D.from_counts({10: 1, 20: 1, 30: 2})
    assert np.asarray(die).tolist() == [0.25, 0.25, 0.5]
    assert np.array([die, die]).sum() == 2
    assert stats.entropy(die, base=2) == pytest.approx(1.5)
    joint = J.from_counts([[1, 2], [3, 4]])
    for call in (np.asarray, np.sum):
        with pytest.raises(TypeError, match="to_array"):
            call(joint)
    # In its array API mode, SciPy puts its own words in place of ours.
    with pytest.raises(TypeError, match=r"to_array|coercible by NumPy"):
        stats.entropy(joint)


def test_only_frequencies_pass_for_a_sample_size():
    rows = {"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "w": [50, 10, 10, 50]}
    for kind in (None, "sampling"):
        joint = J.from_samples(rows, weights="w", weight_kind=kind).marginal("y", "x")
        with pytest.raises(ValueError, match="whole counts"):
            it.independence_test(joint)
    joint = J.from_samples(rows, weights="w", weight_kind="frequency")
    assert it.independence_test(joint).pvalue < 0.01


BITS = J.from_counts([[1, 2], [3, 4]], names=["x", "y"])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: BITS.extend("x", NOISY, given="y"), "'x' 2 times"),
        (lambda: BITS.extend("z", NOISY), "an axis for each of the 2"),
        (lambda: BITS.extend("z", np.transpose(NOISY), given="y"), "row 0 .* transpose"),
        (lambda: BITS.extend("z", {0: [1.0]}, given="y"), "1 is no row"),
        (lambda: it.independent(x={"a": 1.0}).extend("y", NOISY), "'a' is no row"),
        (lambda: BITS.rename({"x": "y"}), "'y' 2 times"),
        (lambda: BITS.rename({"z": "w"}), "not found"),
        (lambda: BITS.conditional(["x", "y"]), "no variable is given"),
        (lambda: BITS.product_of_marginals(groups=[["x", "y"], "x"]), "'x' 2 times"),
        (lambda: D.from_probabilities([1.0]).smoothed(), "only probabilities"),
        (lambda: it.independent(BITS, x=[1.0]), "'x' 2 times"),
        (lambda: it.independent(z=BITS), "its own names"),
        (lambda: it.independent(x=[1, 2]), "sum to 3"),
        (lambda: it.mixture([[1.0], {"a": 1.0}]), "has labels"),
        (lambda: it.mixture([[1.0], [0.5, 0.5]]), "one shape"),
        (lambda: it.mixture([BITS, BITS], weights=[1]), "one weight for each"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_rename_says_that_it_is_not_for_outcomes():
    unnamed = it.Distribution.from_counts({"a": 1, "b": 3})
    with pytest.raises(ValueError, match="not outcomes"):
        unnamed.rename({"a": "c"})
    assert unnamed.rename("letter").names == ("letter",)
