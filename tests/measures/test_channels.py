import math

import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import special
from support import exact_entropy

import infotheory as it
from infotheory import testing


def h(p):
    return float(exact_entropy([p, 1 - p]))


@pytest.mark.parametrize("e", [0, 1e-12, 0.11, 0.5, 0.999])
def test_symmetric_erasure_and_z_channels(e):
    for channel, expected in [
        ([[1 - e, e], [e, 1 - e]], 1 - h(e)),
        ([[1 - e, e, 0], [0, e, 1 - e]], 1 - e),
        ([[1, 0], [e, 1 - e]], math.log2(1 + (1 - e) * e ** (e / (1 - e)))),
    ]:
        result = it.channel_capacity(channel)
        assert result.capacity - 1e-15 <= expected <= result.upper_bound + 1e-15
        assert result.upper_bound - result.capacity <= 1e-9


@pytest.mark.parametrize("power", [10, 25, 40])
def test_nearly_useless_channels_keep_their_digits(power):
    e = 2.0**-power
    result = it.channel_capacity([[1, 0], [1 - e, e]])
    expected = mpmath.log(1 + e * mpmath.mpf(1 - e) ** ((1 - e) / e), 2)
    assert result.capacity == pytest.approx(float(expected), rel=1e-8, abs=0)
    assert result.input[1] == pytest.approx(1 / math.e, abs=1e-3)
    # The middle row is of no use, though its divergence falls short by next to nothing.
    half = 0.5 + e
    result = it.channel_capacity([[half, 1 - half], [0.5 + e / 2, 0.5 - e / 2], [1 - half, half]])
    assert result.capacity == pytest.approx(float(1 - exact_entropy([half, 1 - half])), 1e-3, 0)


@pytest.mark.parametrize("seed", range(12))
def test_awkward_channels_meet_the_conditions_for_a_maximum(seed):
    rng = np.random.default_rng(seed)
    rows, columns = [(6, 4), (300, 3), (40, 40)][seed % 3]
    alike = rng.dirichlet(np.full(columns, 0.3), 3)[rng.integers(3, size=rows)]
    channel = alike + 10.0**-seed * rng.random(alike.shape)
    channel /= channel.sum(axis=1, keepdims=True)
    result = it.channel_capacity(channel, base=math.e)
    divergences = special.rel_entr(channel, result.input.probabilities @ channel).sum(axis=1)
    assert divergences.max() == pytest.approx(result.capacity, rel=0, abs=1e-9)


@given(st.data(), st.integers(1, 5), st.integers(1, 5))
def test_capacity_bounds_the_information_of_every_input(data, rows, columns):
    channel = [data.draw(testing.probabilities(min_size=columns, max_size=columns))]
    channel += [
        data.draw(testing.probabilities(min_size=columns, max_size=columns)) for _ in range(1, rows)
    ]
    p = data.draw(testing.distributions(min_size=rows, max_size=rows))
    result = it.channel_capacity(channel)
    assert it.channel_joint(p, channel).mutual_information() <= result.upper_bound + 1e-14
    reached = it.channel_joint(result.input, channel).mutual_information()
    assert reached == pytest.approx(result.capacity, abs=1e-14)
    assert 0 <= result.capacity <= math.log2(min(rows, columns)) + 1e-15


def test_labels_are_kept_and_matched():
    mapping = {"off": {"dark": 1.0}, "on": {"lit": 0.5, "dark": 0.5}}
    for channel in (mapping, pd.DataFrame(mapping).T.fillna(0)):
        assert it.channel_capacity(channel).input["on"] == pytest.approx(0.4)
        joint = it.channel_joint({"on": 0.25, "off": 0.75}, channel, names=["sent", "seen"])
        assert joint.names == ("sent", "seen")
        assert (joint["off", "dark"], joint["on", "lit"]) == (0.75, 0.125)


def test_binary_source_under_hamming_distortion():
    curve = it.rate_distortion([0.2, 0.8], points=12)
    assert len(curve) == 12
    assert curve.distortion.iloc[[0, -1]].tolist() == [0, 0.2]
    assert 0 < np.diff(curve.distortion).min() < np.diff(curve.distortion).max() < 0.05
    assert curve.rate.tolist() == pytest.approx([h(0.2) - h(d) for d in curve.distortion], abs=1e-9)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_chosen_distortions_at_any_scale(scale):
    levels = np.array([0.6, 0, 1e-6, 0.3, 0.75, 2])
    curve = it.rate_distortion([0.25] * 4, scale * (2 - np.eye(4)), at=scale * (1 + levels))
    expected = [2 - h(d) - d * math.log2(3) if d < 0.75 else 0 for d in levels]
    assert curve.rate.tolist() == pytest.approx(expected, abs=1e-9)


def test_a_straight_curve():
    erasures = {"a": {"a": 0, "?": 1, "b": 1e6}, "b": {"b": 0, "?": 1, "a": 1e6}}
    curve = it.rate_distortion({"b": 0.5, "a": 0.5}, erasures, points=5)
    assert curve.distortion.tolist() == pytest.approx([0, 0.25, 0.5, 0.75, 1])
    assert (curve.rate + curve.distortion).tolist() == pytest.approx([1] * 5, abs=1e-9)


@given(testing.distributions(max_size=4))
def test_the_curve_is_convex_and_falls_from_the_entropy_to_zero(source):
    d, r = it.rate_distortion(source, points=5).to_numpy().T
    assert (r[0], r[-1]) == (pytest.approx(source.entropy(), abs=1e-9), 0)
    assert (np.diff(r) <= 0).all()
    assert (r <= np.interp(d, d[::2], r[::2]) + 1e-9).all()


def test_no_convergence_raises():
    with pytest.raises(RuntimeError, match="raise max_iterations"):
        it.channel_capacity([[1, 0], [0.5, 0.5]], max_iterations=2)
    with pytest.raises(RuntimeError, match="raise max_iterations"):
        it.rate_distortion([0.2, 0.8], max_iterations=2)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: it.channel_capacity([[0.9, 0.2], [0.1, 0.8]]), "row 0 .* 1.1.* transpose"),
        (lambda: it.channel_capacity([[1.5, -0.5]]), "negative"),
        (lambda: it.channel_capacity([0.5, 0.5]), "pass a matrix"),
        (lambda: it.channel_capacity(np.eye(2), tolerance=0), "tolerance"),
        (lambda: it.channel_joint([1.0], np.eye(2)), "one probability for each row"),
        (lambda: it.channel_joint({"a": 1.0}, np.eye(2)), "no row of channel"),
        (lambda: it.rate_distortion([1.0], [[0, math.inf]]), "row 0 of distortion has inf"),
        (lambda: it.rate_distortion([1.0], {0: {0: 1}, 1: {1: 1}}), "finite cost for each"),
        (lambda: it.rate_distortion([1.0], [[1, 2]], at=0.5), "at least 1"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()
