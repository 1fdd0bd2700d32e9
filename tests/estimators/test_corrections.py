"""The corrected estimators of entropy, and the decomposition that extends them."""

import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from support import case_inputs, cases, check_case, exact_information, reference

import infotheory as it

D, J = it.Distribution, it.JointDistribution
REFERENCE = reference("entropy_estimators")
CORRECTED = ["miller-madow", "grassberger", "chao-shen", "shrinkage", "nsb"]
each_estimator = pytest.mark.parametrize("estimator", CORRECTED)
tables = arrays(int, (3, 2, 2), elements=st.integers(0, 9)).filter(np.any)


@each_estimator
@pytest.mark.parametrize("name", REFERENCE)
def test_reference_values(name, estimator):
    counts, expected = REFERENCE[name]["counts"], pytest.approx(REFERENCE[name][estimator], 1e-10)
    assert D.from_counts(counts).entropy(estimator=estimator) == expected
    samples = np.repeat(np.arange(len(counts)), counts)
    assert it.entropy(samples, estimator=estimator, alphabet_size=len(counts)) == expected


@cases("entropy_miller_madow", "mi_miller_madow")
def test_miller_madow_case(case):
    measure = it.mutual_information if "y" in case["input"] else it.entropy
    check_case(case, measure(**case_inputs(case), estimator="miller-madow"))


@cases("mi_shrinkage")
def test_shrinkage_case(case):
    assert it.mutual_information(**case_inputs(case), estimator="shrinkage") > 0


def slow_nsb(counts, size):
    n = sum(counts)

    def weight(t):
        a, beta = mpmath.exp(t), mpmath.exp(t) / size
        slope = a * mpmath.psi(1, a + 1) - beta * mpmath.psi(1, beta + 1)
        return slope * mpmath.fprod(mpmath.rf(beta, c) for c in counts) / mpmath.rf(a, n)

    def mean(t):
        a, beta = mpmath.exp(t), mpmath.exp(t) / size
        terms = [(c + beta) * mpmath.psi(0, c + beta + 1) for c in counts]
        unseen = (size - len(counts)) * beta * mpmath.psi(0, beta + 1)
        return mpmath.psi(0, n + a + 1) - (sum(terms) + unseen) / (n + a)

    with mpmath.workdps(30):
        grid = np.arange(-24, math.log(size) + 24, 0.4)
        weights = list(map(weight, grid))
        return float(mpmath.fdot(weights, map(mean, grid)) / sum(weights))


@pytest.mark.parametrize(
    ("counts", "size"),
    [([4], 2), ([1, 1, 1, 1], 4), ([2, 1, 1], 10**12), ([1, 1, 1], 10**9), ([10**7, 3], 5)],
)
def test_nsb_matches_slow_quadrature(counts, size):
    found = D.from_counts(counts).entropy(estimator="nsb", alphabet_size=size, base=math.e)
    assert found == pytest.approx(slow_nsb(counts, size), rel=1e-7)


@pytest.mark.parametrize("levels", [2, 1000, 1_000_000])
def test_nsb_with_ten_million_samples(levels):
    rng = np.random.default_rng(0)
    p = rng.dirichlet(np.ones(levels))
    found = D.from_counts(rng.multinomial(10**7, p)).entropy(estimator="nsb")
    assert found == pytest.approx(-p @ np.log2(p), abs=2e-3)


@each_estimator
def test_an_alphabet_too_large_for_a_float(estimator):
    rows = np.random.default_rng(0).integers(2, size=(30, 1100))
    assert math.log2(30) < it.entropy(rows, estimator=estimator, categorical=True) <= 1100
    assert math.isfinite(
        it.mutual_information(rows, rows[:, 0], estimator=estimator, categorical=True)
    )


@pytest.mark.parametrize("estimator", sorted(set(CORRECTED) - {"shrinkage"}))
@given(tables)
def test_the_decomposition(estimator, table):
    joint = J.from_counts(table, names=["x", "y", "z"])

    def h(names):
        return joint.entropy(*names, estimator=estimator)

    for found, expected in [
        (joint.conditional_entropy("x", given="z", estimator=estimator), h("xz") - h("z")),
        (joint.mutual_information("x", "y", estimator=estimator), h("x") + h("y") - h("xy")),
        (
            joint.mutual_information(given="z", estimator=estimator),
            h("xz") + h("yz") - h("xyz") - h("z"),
        ),
    ]:
        assert found == pytest.approx(expected, abs=1e-12)


@given(tables)
def test_shrinkage_shrinks_the_joint_once(table):
    p = np.pad(table, [(0, 2), (0, 0), (0, 1)]) / table.sum()
    distance = (table.sum() - 1) * ((p - 1 / p.size) ** 2).sum()
    weight = min(1, (1 - (p**2).sum()) / distance) if distance else 1
    found = J.from_counts(table).mutual_information(
        given=2, estimator="shrinkage", alphabet_size=p.shape
    )
    assert found >= 0
    assert found == pytest.approx(exact_information((1 - weight) * p + weight / p.size), abs=1e-12)


@each_estimator
def test_a_constant_has_and_shares_nothing(estimator):
    x, constant = [0, 0, 1, 2, 2], [7] * 5
    assert str(it.entropy(constant, estimator=estimator)) == "0.0"
    assert str(it.mutual_information(x, constant, estimator=estimator)) == "0.0"
    assert str(it.conditional_entropy(constant, given=x, estimator=estimator)) == "0.0"


@each_estimator
def test_counts_must_be_known_and_whole(estimator):
    joint = J.from_probabilities([[0.5, 0.25], [0, 0.25]])
    for measure in (it.entropy, it.mutual_information):
        with pytest.raises(ValueError, match=f"{estimator}' estimator needs counts"):
            measure(joint, estimator=estimator)
    with pytest.raises(ValueError, match="needs counts"):
        it.entropy(joint.product_of_marginals(), estimator=estimator)
    with pytest.raises(ValueError, match="needs whole counts"):
        it.entropy(D.from_counts([0.5, 2]), estimator=estimator)


X, COIN = [0, 1, 2, 2], D.from_probabilities([0.5, 0.5])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: it.entropy(X, estimator="chance"), "does not give entropy"),
        (lambda: it.entropy(COIN, estimator="knn"), "pass the samples"),
        (lambda: COIN.entropy(estimator="knn"), "pass the samples"),
        (
            lambda: COIN.entropy(estimator="NSB"),
            '"plugin", "miller-madow".*"nsb", "gaussian", "knn"',
        ),
        (lambda: it.mutual_information(X, X, estimator=None), '"nsb", "chance", "gaussian"'),
        (lambda: it.entropy(X, alphabet_size=2, estimator="nsb"), "allows 2 outcomes, and 3 occur"),
        (lambda: it.entropy(X, alphabet_size=3.5, estimator="nsb"), "alphabet_size is 3.5"),
        (lambda: it.entropy(X, alphabet_size=3, estimator="knn"), "does not apply"),
        (
            lambda: it.mutual_information(X, X, alphabet_size=9, estimator="nsb"),
            r"each of \(x, y\)",
        ),
        (
            lambda: it.conditional_entropy(X, given=X, alphabet_size=(3, 2), estimator="nsb"),
            "3 occur in given",
        ),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
