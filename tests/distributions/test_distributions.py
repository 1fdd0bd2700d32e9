import copy
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse

import infotheory as it
from infotheory import testing

D, J = it.Distribution, it.JointDistribution
FRAME = pd.DataFrame({"sky": list("ssrrr"), "wind": [0, 1, 1, 1, 0], "play": [1, 1, 0, 0, 1]})


def test_every_form_of_a_vector():
    expected = D.from_samples(list("abbb"))
    for counts in ({"b": 3, "a": 1, "c": 0}, pd.Series(list("abbb")).value_counts()):
        assert D.from_counts(counts) == expected
        assert hash(D.from_counts(counts)) == hash(expected)
    assert D.from_probabilities({"a": 0.25, "b": 0.75}) == expected != D.from_counts([1, 3])
    d = D.from_counts([3, 0, 1])
    assert (d.outcomes, d.counts.tolist(), d[1], d[2], d.total) == (
        (0, 1, 2),
        [3, 0, 1],
        0,
        0.25,
        4,
    )
    assert D.from_probabilities([1.0]).counts is None
    assert D.from_samples([[1, "a"], [1, "a"], [2, "b"]])[1, "a"] == 2 / 3
    assert D.from_samples([None, 1], missing="category")[math.nan] == 0.5
    with pytest.raises(KeyError, match="not in the alphabet"):
        d["x"]


def test_every_form_of_a_table():
    expected = J.from_samples(FRAME, columns=["wind", "play"])
    table, names = [[0, 2], [2, 1]], ["wind", "play"]
    forms = [
        table,
        sparse.csr_array(table),
        sparse.dok_array(table),
        {(1, 1): 1, (0, 1): 2, (1, 0): 2},
    ]
    assert all(J.from_counts(form, names=names) == expected for form in forms)
    assert J.from_counts(pd.crosstab(FRAME.play, FRAME.wind)) == expected
    assert J.from_samples(FRAME[names].to_numpy(), names=names) == expected
    whole = J.from_samples(FRAME)
    assert J.from_counts(FRAME.value_counts()) == whole
    assert J.from_counts(pd.crosstab(FRAME.sky, [FRAME.wind, FRAME.play])) == whole
    assert J.from_samples(whole.to_frame().drop(columns="probability"), weights="count") == whole
    assert expected.to_array(counts=True).tolist() == table
    with pytest.raises(ValueError, match="margins=False"):
        J.from_counts(pd.crosstab(FRAME.play, FRAME.wind, margins=True))


def test_marginals_conditions_and_derived_variables():
    joint = J.from_samples(FRAME)
    assert joint.marginal("sky") == D.from_samples(FRAME.sky)
    assert joint.marginal("play", "sky").names == ("play", "sky")
    assert joint.condition({"sky": "r"}, wind=1).probabilities.tolist() == [1, 0]
    assert joint.condition(sky="s") == J.from_samples(FRAME[:2][["wind", "play"]])
    assert joint["r", 1, 0] == 0.4
    assert joint["s", 1, 0] == 0
    derived = joint.derive("sum", lambda a, b: a + b, of=["wind", "play"])
    assert derived == J.from_samples(FRAME.assign(sum=FRAME.wind + FRAME.play))
    for call, message in [
        (lambda: joint.marginal("Sky"), "did you mean 'sky'"),
        (lambda: joint.condition(sky="s", play=0), "probability 0"),
        (lambda: joint.condition(sky="fog"), "'fog' is not found"),
        (joint.mutual_information, "name the two"),
        (lambda: joint.derive("sky", max, of=["wind", "play"]), "'sky' 2 times"),
        (lambda: joint.merge(joint.marginal("sky", "wind")), "different variables"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


@given(testing.joint_distributions())
def test_they_are_immutable_and_picklable(joint):
    for d in (joint, joint.marginal("x"), joint.product_of_marginals()):
        for other in (pickle.loads(pickle.dumps(d)), copy.deepcopy(d)):
            assert other == d
            assert repr(other) == repr(d)
            with pytest.raises(ValueError, match="read-only"):
                other.probabilities[0] = 1
        with pytest.raises(AttributeError, match="immutable"):
            d.names = ()


def test_changing_the_input_changes_nothing():
    counts = np.array([1, 2])
    d = D.from_counts(counts)
    counts[0] = 9
    assert d.counts.tolist() == [1, 2]


def test_sampling_is_seeded_and_follows_the_probabilities():
    joint = J.from_samples(FRAME)
    for d in (joint, joint.product_of_marginals()):
        assert d.sample(50).equals(d.sample(50))
        assert J.from_samples(d.sample(40_000, rng=1)).isclose(d, tolerance=0.01)


def test_labels_stay_text():
    joint = J.from_samples({"<b>": ["<script>", "\x1b[2J"], "count": [1, 2]})
    assert "<script>" not in joint._repr_html_()
    assert "&lt;b&gt;" in joint._repr_html_()
    assert "\x1b" not in repr(joint)
    assert joint.to_frame()["count"].tolist() == [2, 1]


def test_two_outcomes_on_many_variables():
    for variables in (70, 2000):
        joint = J.from_samples(np.array([[0] * variables, [1] * variables]), categorical=True)
        assert (len(joint), joint.entropy()) == (2, 1)
        product = joint.product_of_marginals()
        assert it.kl_divergence(joint, product) == pytest.approx(variables - 1, rel=1e-12)
        assert "Product" in repr(product)
        with pytest.raises(ValueError, match="would take"):
            joint.to_array()


def test_the_product_of_large_alphabets_is_never_built():
    rows = np.arange(60_000)
    joint = J.from_samples({"x": rows % 30_000, "y": rows % 20_000})
    other = J.from_counts(
        {(int(i % 20_000), int(i % 30_000)): 1 for i in rows[::-1]}, names=["y", "x"]
    )
    product = other.product_of_marginals()
    assert it.kl_divergence(joint, product) == pytest.approx(math.log2(10_000), rel=1e-12)
    assert product[0, 0] == pytest.approx(1 / 6e8)
    assert "_cells" not in vars(product)
    assert it.kl_divergence(J.from_samples({"x": [-1], "y": [0]}), product) == math.inf
