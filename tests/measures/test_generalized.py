import itertools
import math

import mpmath
import pytest
from hypothesis import given
from support import exact_entropy

import infotheory as it
from infotheory import testing

D = it.Distribution
FINITE = [1e-9, 0.5, 1 - 1e-13, 1 + 1e-13, 1 + 1e-6, 2, 50, 1e4, 1e18]
ORDERS = sorted([0, 1, 1e308, math.inf, *FINITE])


def shares(counts):
    return [mpmath.mpf(int(c)) / int(sum(counts)) for c in counts]


@given(testing.counts())
def test_entropies_keep_their_digits_at_every_order(counts):
    d = D.from_counts(counts)
    for order in map(mpmath.mpf, FINITE):
        power = mpmath.fsum(p**order for p in shares(counts))
        renyi, tsallis = mpmath.log(power, 2) / (1 - order), (1 - power) / (order - 1)
        assert it.renyi_entropy(d, float(order)) == pytest.approx(float(renyi), 1e-12, 0)
        assert it.tsallis_entropy(d, float(order)) == pytest.approx(float(tsallis), 1e-12, 0)
    assert it.renyi_entropy(d, 0) == pytest.approx(math.log2((counts > 0).sum()))
    assert it.renyi_entropy(d, 1) == pytest.approx(float(exact_entropy(counts)))
    assert it.renyi_entropy(d, math.inf) == pytest.approx(-math.log2(max(d.probabilities)))
    assert it.tsallis_entropy(d, 1) == d.entropy(base=math.e)
    assert repr(it.tsallis_entropy(d, math.inf)) == "0.0"


@given(testing.counts(min_size=4, max_size=4), testing.counts(min_size=4, max_size=4))
def test_divergence_meets_its_definition(p, q):
    pairs = [(a, b) for a, b in zip(shares(p), shares(q + 1), strict=True) if a]
    p, q = D.from_counts(p), D.from_counts(q + 1)
    for order in map(mpmath.mpf, [0, *FINITE]):
        expected = mpmath.log(sum(a**order * b ** (1 - order) for a, b in pairs), 2) / (order - 1)
        assert it.renyi_divergence(p, q, float(order)) == pytest.approx(float(expected), 1e-12)
    most = float(mpmath.log(max(a / b for a, b in pairs), 2))
    assert it.renyi_divergence(p, q, math.inf) == pytest.approx(most, 1e-12)


@given(testing.distribution_pairs())
def test_entropy_falls_and_divergence_rises_with_the_order(pair):
    entropies = [it.renyi_entropy(pair[0], order) for order in ORDERS]
    divergences = [it.renyi_divergence(*pair, order) for order in ORDERS]
    for rising in (entropies[::-1], divergences):
        assert all(a <= b + 1e-12 for a, b in itertools.pairwise(rising))
        assert all(math.copysign(1, value) == 1 for value in rising)
    assert not any(it.renyi_divergence(pair[0], pair[0], order) for order in ORDERS)


@given(testing.distribution_pairs())
def test_distances_and_their_relations(pair):
    variation, hellinger = it.total_variation(*pair), it.hellinger_distance(*pair)
    assert variation == pytest.approx(sum(max(0, pair[0][k] - pair[1][k]) for k in pair[0]))
    assert hellinger**2 - 1e-15 <= variation <= min(1, math.sqrt(2) * hellinger + 1e-15)
    assert 1 - hellinger**2 == pytest.approx(2 ** (-it.renyi_divergence(*pair, 0.5) / 2))


def test_missing_support_and_labels():
    p, q = {"a": 0.5, "b": 0.5}, {"c": 0.75, "a": 0.25}
    values = [it.renyi_divergence(p, q, order) for order in (0, 0.5, 1, 2, math.inf)]
    assert values == pytest.approx([2, 3, math.inf, math.inf, math.inf])
    assert it.renyi_divergence({"a": 1}, {"b": 1}, 0) == math.inf
    assert it.total_variation(p, q) == 0.75


def test_hellinger_does_not_cancel():
    e = 2.0**-50
    assert it.hellinger_distance([0.5, 0.5], [0.5 + e, 0.5 - e]) == pytest.approx(
        e / math.sqrt(2), 1e-12, 0
    )


@pytest.mark.parametrize("order", [-1, math.nan, "2", True])
def test_bad_orders_are_refused(order):
    for call in (it.renyi_entropy, it.tsallis_entropy):
        with pytest.raises(ValueError, match="order is"):
            call([0, 1, 1], order)
    with pytest.raises(ValueError, match="order is"):
        it.renyi_divergence([1.0], [1.0], order)
