import itertools
import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from support import plain_entropy, reference

import infotheory as it
from infotheory import testing

J = it.JointDistribution
NAMES = ["total_correlation", "dual_total_correlation", "coinformation", "o_information"]
MEASURES = [getattr(it, name) for name in NAMES]
XOR = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "c": [0, 1, 1, 0]})


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("case", reference("multivariate_dit").values())
def test_agrees_with_dit(case, name):
    joint = J.from_counts(dict(zip(map(tuple, case["outcomes"]), case["counts"], strict=True)))
    assert getattr(it, name)(joint) == pytest.approx(case[name], abs=1e-14)


@given(testing.samples(variables=5, max_levels=3))
def test_samples_meet_the_definitions(columns):
    *xs, z = columns

    def h(*parts):
        return plain_entropy(*parts, z) - plain_entropy(z)

    total = sum(map(h, xs)) - h(*xs)
    dual = h(*xs) - sum(h(*xs) - h(*others) for others in itertools.combinations(xs, 3))
    shared = -sum((-1) ** n * h(*s) for n in range(1, 5) for s in itertools.combinations(xs, n))
    table = dict(zip("abcd", xs, strict=True))
    for measure, expected in zip(MEASURES, (total, dual, shared, total - dual), strict=True):
        assert measure({"z": z, **table}, given="z") == pytest.approx(expected, abs=1e-12)
        assert measure(table, given={"z": z}) == pytest.approx(expected, abs=1e-12)


@given(testing.joint_distributions(names=["x", "y", "z"], max_levels=3))
def test_relations_among_three(joint):
    mi = joint.mutual_information
    total, dual, shared, balance = (measure(joint) for measure in MEASURES)
    assert total == pytest.approx(it.kl_divergence(joint, joint.product_of_marginals()), abs=1e-12)
    assert dual == pytest.approx(mi("x", ["y", "z"]) + mi("y", "z", given="x"), abs=1e-12)
    assert shared == pytest.approx(mi("x", "y") - mi("x", "y", given="z"), abs=1e-12)
    assert balance == pytest.approx(shared, abs=1e-12)
    assert math.copysign(1, total) == math.copysign(1, dual) == 1


@pytest.mark.parametrize("estimator", ["miller-madow", "chao-shen", "shrinkage", "nsb"])
def test_two_variables_give_the_same_estimate_as_mutual_information(estimator):
    table = np.random.default_rng(0).binomial(3, 0.3, (80, 3))
    expected = it.mutual_information(*table.T[:2], given=table[:, 2], estimator=estimator)
    for measure in MEASURES[:3]:
        assert measure(table, given=2, estimator=estimator) == pytest.approx(expected, abs=1e-12)


def test_independent_variables_give_exactly_zero():
    joint = J.from_counts(np.einsum("i,j,k,l->ijkl", [1, 2, 4], [3, 7], [5, 1, 1], [2, 9]))
    assert [repr(measure(joint)) for measure in MEASURES] == ["0.0"] * 4


def test_a_hundred_columns():
    copies = np.tile(np.arange(64)[:, None] % 4, 100)
    assert it.total_correlation(copies) == pytest.approx(198)
    assert it.dual_total_correlation(copies) == pytest.approx(2)
    assert it.o_information(copies, base=4) == pytest.approx(98)


@pytest.mark.parametrize("z", [XOR["c"], [XOR["c"]], [0, 1, 1, 0], np.array([0, 1, 1, 0])])
def test_given_may_be_samples(z):
    assert it.total_correlation(XOR[["a", "b"]], given=z) == 1
    assert it.total_correlation(XOR[["a", "b"]].to_numpy(), given=z) == 1
    assert it.total_correlation([XOR["a"], XOR["b"]], given=z) == 1


def test_weights_and_missing():
    table = {"a": [0, 1, 1, None], "b": [0, 1, 1, 0]}
    assert it.total_correlation(table, weights=[2, 1, 1, 5], missing="drop") == 1


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.eye(40, dtype=int), {"categorical": True}, "limit is 18 variables"),
        (
            np.random.default_rng(0).integers(3, size=(5000, 18)),
            {"categorical": True},
            "subsets × cells",
        ),
        ([0, 1, 1], {}, "at least two"),
        (XOR, {"given": ["a", "b"]}, "at least two"),
        (XOR, {"given": "d"}, "given 'd' is not found"),
        (XOR, {"estimator": "chance"}, "chance"),
        ({"a": [0, None], "b": [0, 1]}, {}, "missing"),
        (J.from_probabilities(np.eye(2) / 2), {"estimator": "nsb"}, "needs counts"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ValueError, match=message):
        it.coinformation(data, **options)
