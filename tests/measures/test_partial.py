import math

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import optimize, special
from support import reference

import infotheory as it
from infotheory import testing
from infotheory.solvers import broja

J = it.JointDistribution
METHODS = ["williams-beer", "mmi", "broja"]
triples = testing.joint_distributions(names=["x", "y", "t"], max_levels=3)


def parts(result):
    return [result.redundancy, *result.unique, result.synergy]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("case", reference("partial_information_dit").values())
def test_agrees_with_dit(case, method):
    joint = J.from_counts(dict(zip(map(tuple, case["outcomes"]), case["counts"], strict=True)))
    result = it.partial_information(joint, method=method)
    expected = [case[method][key] for key in ("redundancy", "unique_0", "unique_1", "synergy")]
    assert parts(result) == pytest.approx(expected, abs=1e-8)
    assert result == it.partial_information(joint, method=method)


@given(triples)
def test_parts_are_not_negative_and_sum_to_the_informations(joint):
    results = [it.partial_information(joint, method=method) for method in METHODS]
    for result in results:
        assert all(math.copysign(1, part) == 1 for part in parts(result))
        assert result.total == pytest.approx(joint.mutual_information(["x", "y"], "t"), abs=1e-12)
        for source, unique in zip("xy", result.unique, strict=True):
            alone = joint.mutual_information(source, "t")
            assert result.redundancy + unique == pytest.approx(alone, abs=1e-12)
    swapped = it.partial_information(joint, sources=["y", "x"], method="broja")
    assert swapped.unique[::-1] == pytest.approx(results[2].unique, abs=2e-9)


@given(testing.count_tables(variables=3, max_levels=3, max_count=50))
def test_williams_beer_meets_its_definition(table):
    p = table / table.sum()
    t = p.sum(axis=(0, 1))
    pairs = p.sum(axis=1), p.sum(axis=0)
    terms = [special.rel_entr(s, np.outer(s.sum(axis=1), t)).sum(axis=0) for s in pairs]
    result = it.partial_information(J.from_counts(table), base=math.e)
    assert result.redundancy == pytest.approx(np.minimum(*terms).sum(), abs=1e-12)


def least_by_search(p):
    """With binary sources, each t leaves one free number. Two of them are searched in turn."""

    def information(shifts):
        q = np.maximum(p + np.multiply.outer([[1, -1], [-1, 1]], shifts), 0).reshape(4, 2)
        return special.rel_entr(q, np.outer(q.sum(axis=1), q.sum(axis=0))).sum()

    def least(function, t):
        low, high = -min(p[0, 0, t], p[1, 1, t]), min(p[0, 1, t], p[1, 0, t])
        search = optimize.minimize_scalar(function, bounds=(low, high), options={"xatol": 1e-12})
        return min(search.fun, function(low), function(high))

    return least(lambda a: least(lambda b: information([a, b]), 1), 0)


@pytest.mark.parametrize("seed", range(12))
def test_broja_meets_a_direct_search(seed):
    rng = np.random.default_rng(seed)
    p = rng.dirichlet(np.full(8, [0.2, 1, 5][seed % 3])).reshape(2, 2, 2)
    result = it.partial_information(J.from_counts(p), method="broja", base=math.e)
    assert result.total - result.synergy == pytest.approx(least_by_search(p), abs=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_broja_adds_over_independent_systems_that_are_sparse_and_skewed(seed):
    rng = np.random.default_rng(seed)
    a, b = (
        10 ** -rng.uniform(0, spread, (3, 3, 3)) * (rng.random((3, 3, 3)) < 0.5)
        for spread in (1, 3 * seed)
    )
    first, second, both = (
        parts(it.partial_information(J.from_counts(table), method="broja"))
        for table in (a, b, np.kron(a, b))
    )
    assert both == pytest.approx(np.add(first, second), abs=5e-9)


def test_sources_may_be_groups_and_other_columns_are_ignored():
    bits = pd.DataFrame(np.indices([2] * 3).reshape(3, -1).T, columns=list("abc"))
    bits = bits.assign(t=2 * bits.a + (bits.b ^ bits.c), other=np.linspace(0, 1, 8))
    result = it.partial_information(bits, sources=[["a", "b"], "c"], target="t", method="broja")
    assert parts(result) == pytest.approx([0, 1, 0, 1], abs=1e-8)
    assert "unique to c" in repr(result)
    assert "unique to c" in result._repr_html_()


def test_no_convergence_raises(monkeypatch):
    monkeypatch.setattr(broja, "ROUNDS", 2)
    with pytest.raises(RuntimeError, match="did not converge"):
        it.partial_information(J.from_counts(np.arange(8).reshape(2, 2, 2)), method="broja")


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (np.eye(6, dtype=int), {}, "two to four sources"),
        (np.eye(4, dtype=int), {"method": "broja"}, "defined for two sources"),
        (np.eye(4, dtype=int), {"sources": [0]}, "a list of two"),
        (np.eye(4, dtype=int), {"sources": [0, []]}, "empty list"),
        (np.eye(4, dtype=int), {"sources": [0, 7]}, "source 7 is not found"),
        (np.eye(2, dtype=int), {"sources": [0, 1]}, "every variable is a source"),
        (np.eye(3, dtype=int), {"method": "ccs"}, "pass one of"),
        (
            np.arange(600).reshape(-1, 3),
            {"method": "broja", "categorical": True},
            "limits are 1,000,000",
        ),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(ValueError, match=message):
        it.partial_information(data, **options)
