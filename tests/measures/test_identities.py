"""The identities and inequalities of information theory, on generated distributions."""

import math

import numpy as np
import pytest
from hypothesis import given, strategies as st
from support import exact_entropy, exact_information, plain_entropy, plain_information

import infotheory as it
from infotheory import testing

D, J = it.Distribution, it.JointDistribution
pairs = testing.joint_distributions()
triples = testing.joint_distributions(names=["x", "y", "z"], max_levels=3)
SLACK = 1e-12


def close(value):
    return pytest.approx(value, rel=0, abs=SLACK)


@given(testing.distributions())
def test_entropy_lies_between_zero_and_log_k(d):
    assert 0 <= d.entropy() <= math.log2(len(d)) + 1e-15
    assert math.copysign(1, d.entropy()) == 1


@given(testing.distribution_pairs(), st.floats(0, 1))
def test_entropy_is_concave(pair, t):
    p, q = pair
    mixture = D.from_probabilities(t * p.probabilities + (1 - t) * q.probabilities)
    assert mixture.entropy() >= t * p.entropy() + (1 - t) * q.entropy() - SLACK


@given(testing.distribution_pairs())
def test_gibbs_pinsker_and_cross_entropy(pair):
    p, q = pair
    kl = it.kl_divergence(p, q)
    distance = abs(p.probabilities - q.probabilities).sum() / 2
    assert it.kl_divergence(p, p) == 0
    assert kl > 0 or distance < 1e-15
    assert kl >= 2 * distance**2 / math.log(2) - SLACK
    assert (kl == math.inf) == any(p[k] > 0 and q[k] == 0 for k in p)
    assert it.cross_entropy(p, q) == close(p.entropy() + kl)


@given(testing.distribution_pairs())
def test_jensen_shannon_is_the_entropy_gained_by_mixing(pair):
    p, q = pair
    mixture = D.from_probabilities((p.probabilities + q.probabilities) / 2)
    value = it.js_divergence(p, q)
    assert 0 <= value <= 1
    assert value == close(it.js_divergence(q, p))
    assert value == close(mixture.entropy() - (p.entropy() + q.entropy()) / 2)


@given(pairs)
def test_information_is_kl_from_the_product(joint):
    product = joint.product_of_marginals()
    swapped = joint.marginal("y", "x").product_of_marginals()
    dense = J.from_probabilities(product.to_array(), names=joint.names)
    for q in (product, swapped, dense):
        assert it.kl_divergence(joint, q) == close(joint.mutual_information())
    assert it.cross_entropy(joint, swapped) == close(product.entropy())


@given(pairs)
def test_information_is_the_mean_of_its_parts(joint):
    x, y = joint.marginal("x"), joint.marginal("y")
    specific = it.specific_information(joint)
    for label, value in specific.items():
        assert value == close(it.kl_divergence(joint.condition(y=label), x))
    assert sum(y[k] * v for k, v in specific.items()) == close(joint.mutual_information())
    pointwise = it.pointwise_mutual_information(joint)
    assert sum(joint[k] * v for k, v in pointwise.items()) == close(joint.mutual_information())


@given(pairs)
def test_information_is_entropy_reduction(joint):
    value, h_x, h_y = joint.mutual_information(), joint.entropy("x"), joint.entropy("y")
    assert value == close(h_y - joint.conditional_entropy("y", given="x"))
    assert value == close(h_x - joint.conditional_entropy("x", given="y"))
    assert value == close(h_x + h_y - joint.entropy())
    assert value == close(joint.mutual_information("y", "x"))
    assert 0 <= value <= min(h_x, h_y) + SLACK
    assert joint.mutual_information("x", "x") == close(h_x)
    assert it.variation_of_information(joint) == close(joint.entropy() - value)


@given(pairs)
def test_conditional_entropy_is_the_mean_entropy(joint):
    x = joint.marginal("x")
    mean = sum(x[k] * joint.condition(x=k).entropy() for k in x if x[k])
    assert joint.conditional_entropy("y", given="x") == close(mean)


@given(testing.count_tables())
def test_gain_is_information(children):
    branches = [D.from_counts(row) for row in children if row.any()]
    parent = D.from_counts(children.sum(axis=0))
    for gain, impurity in ((it.information_gain, it.entropy), (it.gini_gain, it.gini_impurity)):
        after = sum(b.total / parent.total * impurity(b) for b in branches)
        assert gain(children=children) == close(impurity(parent) - after)
        assert gain(children=children) >= 0
    assert it.verify_gain(children=children).holds
    assert it.verify_gain(J.from_probabilities(children / children.sum())).holds
    assert 0 <= it.gain_ratio(children=children) <= 1


@given(testing.distributions())
def test_gini_is_one_less_the_squares(d):
    assert it.gini_impurity(d) == close(1 - (d.probabilities**2).sum())


@given(triples)
def test_chain_rules(joint):
    h, i = joint.conditional_entropy, joint.mutual_information
    chain = joint.entropy("x") + h("y", given="x") + h("z", given=["x", "y"])
    assert joint.entropy() == close(chain)
    assert i("x", ["y", "z"]) == close(i("x", "z") + i("x", "y", given="z"))
    assert i("x", "y", given="z") == close(h("x", given="z") - h("x", given=["y", "z"]))
    assert i("x", "y", given="z") >= 0


@given(pairs, st.lists(st.integers(0, 2), min_size=4, max_size=4))
def test_processing_loses_information(joint, images):
    chain = joint.derive("z", images.__getitem__, of="y")
    assert chain.mutual_information("x", "z") <= joint.mutual_information() + SLACK
    assert chain.mutual_information("x", "z", given="y") == close(0)


@given(pairs, st.sampled_from(["arithmetic", "geometric", "min", "max", "joint"]))
def test_ratios_stay_in_range(joint, norm):
    assert 0 <= it.normalized_mutual_information(joint, norm=norm) <= 1
    assert 0 <= it.uncertainty_coefficient(joint, given="x") <= 1


@given(testing.samples(variables=3), st.randoms())
def test_labels_and_row_order_do_not_matter(columns, random):
    x, y, z = columns
    order = random.sample(range(len(x)), len(x))
    renamed = [[f"label {column[i]!r}" for i in order] for column in columns]
    assert it.entropy(x) == it.entropy(renamed[0])
    assert it.mutual_information(x, y) == it.mutual_information(renamed[1], renamed[0])
    assert it.mutual_information(x, y, given=z) == it.mutual_information(
        *renamed[:2], given=renamed[2]
    )


@given(testing.samples(), testing.samples())
def test_merging_is_concatenating(first, second):
    whole = J.from_samples({"x": first[0] + second[0], "y": first[1] + second[1]})
    merged = J.from_samples({"x": first[0], "y": first[1]}).merge(
        J.from_samples({"y": second[1], "x": second[0]})
    )
    assert merged == whole
    assert (merged.outcomes, merged.counts.tolist()) == (whole.outcomes, whole.counts.tolist())


@given(testing.samples(), st.data())
def test_weights_are_repeated_rows(both_ways, columns, data):
    rows = len(columns[0])
    weights = data.draw(testing.counts(min_size=rows, max_size=rows, max_count=4))
    repeated = [[v for v, w in zip(c, weights, strict=True) for _ in range(w)] for c in columns]
    expected = it.mutual_information(*repeated)
    assert it.mutual_information(*columns, weights=weights) == expected
    assert it.mutual_information(*columns, weights=weights / 7) == close(expected)
    assert it.entropy(columns[0], weights=weights) == it.entropy(repeated[0])


@given(testing.samples(variables=3))
def test_samples_meet_the_plain_oracle(both_ways, columns):
    x, y, z = columns
    assert it.joint_entropy(x, y, z) == close(plain_entropy(x, y, z))
    assert it.mutual_information(x, y) == close(plain_information(x, y))
    assert it.mutual_information(x, y, given=z) == close(plain_information(x, y, z))


@given(testing.count_tables(variables=3, max_levels=3))
def test_counts_meet_mpmath(both_ways, table):
    joint = J.from_counts(table)
    exact = {"rel": 1e-12, "abs": 0}
    assert joint.entropy() == pytest.approx(float(exact_entropy(table)), **exact)
    assert joint.mutual_information(given=2) == pytest.approx(exact_information(table), **exact)
    flat = exact_information(table.sum(axis=2))
    assert joint.mutual_information(0, 1) == pytest.approx(flat, **exact)


@given(
    st.lists(st.integers(1, 30_000), min_size=2, max_size=4),
    st.lists(st.integers(1, 30_000), min_size=2, max_size=4),
    st.sampled_from([1, 10**4, 10**12]),
    st.integers(1, 1000),
)
def test_precision_holds_near_independence(both_ways, rows, columns, scale, nudge):
    table = np.outer(rows, columns).astype(object) * scale
    table[0, 0] += nudge
    joint, expected = J.from_counts(table), pytest.approx(exact_information(table), 1e-12, 0)
    assert joint.mutual_information() == expected
    assert it.kl_divergence(joint, joint.product_of_marginals()) == expected
    assert it.verify_gain(joint).expected_kl == expected
