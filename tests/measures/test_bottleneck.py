"""The bottleneck meets its closed forms, and no encoder that is tried beats it."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st
from support import reference

import infotheory as it

J = it.JointDistribution
(CASE,) = (case for case in reference("distributions") if case["id"] == "bottleneck")
SYMMETRIC = J.from_probabilities(CASE["input"]["pxy"])


def random_joint(seed, shape=(5, 3)):
    table = np.random.default_rng(seed).dirichlet(np.full(np.prod(shape), 0.5)).reshape(shape)
    return J.from_probabilities(table, names=["x", "y"])


def informations(joint, encoder):
    wider = joint.extend("t", encoder, given="x")
    return wider.mutual_information("x", "t"), wider.mutual_information("t", "y")


def test_the_reference_values():
    expected = CASE["value"]
    best = it.information_bottleneck(SYMMETRIC, beta=CASE["input"]["beta"])
    assert best.compression == pytest.approx(expected["I(X;T)"], abs=1e-9)
    assert best.relevance == pytest.approx(expected["I(T;Y)"], abs=1e-9)
    curve = it.information_curve(SYMMETRIC, at=CASE["input"]["rates"])
    np.testing.assert_allclose(curve["relevance"], expected["relevance"], atol=1e-9, rtol=0)


def test_nothing_is_kept_up_to_the_critical_beta():
    critical = CASE["value"]["critical_beta"]
    for beta in (0, 1, critical - 1e-3):
        best = it.information_bottleneck(SYMMETRIC, beta=beta)
        assert (best.compression, best.encoder.shape) == (0, (2, 1))
    assert it.information_bottleneck(SYMMETRIC, beta=critical).compression < 1e-5
    assert it.information_bottleneck(SYMMETRIC, beta=critical + 1e-3).compression > 1e-3


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.floats(1.5, 100))
def test_the_encoder_gives_the_figures_and_beats_every_clustering(seed, beta):
    joint = random_joint(seed, (4, 3))
    best = it.information_bottleneck(joint, beta=beta)
    assert informations(joint, best.encoder) == pytest.approx((best.compression, best.relevance))
    for clusters in itertools.product([0], range(2), range(3), range(4)):
        compression, relevance = informations(joint, np.eye(4)[list(clusters)])
        assert best.compression - beta * best.relevance <= compression - beta * relevance + 1e-9


@pytest.mark.parametrize("seed", range(3))
def test_the_curve_is_concave_and_ends_at_the_information(seed):
    joint = random_joint(seed)
    curve = it.information_curve(joint, points=12)
    slopes = np.diff(curve["relevance"]) / np.diff(curve["compression"])
    assert len(curve) == 12
    assert (np.diff(slopes) < 1e-7).all()
    assert curve["relevance"].iloc[-1] == pytest.approx(joint.mutual_information())


def test_a_function_of_x_gives_a_straight_line():
    joint = J.from_counts({(x, x % 3): x + 1 for x in range(6)})
    curve = it.information_curve(joint, points=5)
    np.testing.assert_allclose(curve["compression"], curve["relevance"], atol=1e-9)
    assert curve["relevance"].iloc[-1] == pytest.approx(joint.entropy(1))


def test_independent_variables_give_one_point():
    curve = it.information_curve(it.independent(x=[0.3, 0.7], y=[0.1, 0.9]))
    assert curve[["compression", "relevance"]].to_numpy().tolist() == [[0, 0]]


def test_size_caps_the_clusters():
    assert it.information_bottleneck(random_joint(0), beta=1000, size=2).encoder.shape == (5, 2)


def test_failure_and_size_are_reported():
    with pytest.raises(RuntimeError, match="did not converge"):
        it.information_bottleneck(SYMMETRIC, beta=1.6, max_iterations=1)
    with pytest.raises(ValueError, match="pass a smaller size"):
        it.information_curve(J.from_counts(np.ones((400, 2))))


def test_the_plot_draws_the_curve_in_its_unit():
    curve = it.information_curve(SYMMETRIC, points=4, base=np.e)
    ax = it.plot.information_curve(curve)
    np.testing.assert_array_equal(ax.lines[0].get_xydata(), curve[["compression", "relevance"]])
    assert ax.get_xlabel() == "Compression I(X; T) (nats)"
    plt.close(ax.figure)


def test_inputs_that_are_nearly_alike_stay_apart_at_the_end():
    joint = J.from_counts([[500, 500], [501, 499], [100, 900], [900, 100]])
    end = it.information_curve(joint, points=2).iloc[-1]
    assert end["compression"] == pytest.approx(2)


def test_a_saved_encoder_keeps_its_levels(tmp_path):
    rows = {"a": ["u", None, "v", "u"], "b": [1, 1, 2, 2], "y": [0, 1, 1, 0]}
    best = it.information_bottleneck(J.from_samples(rows, missing="category"), ["a", "b"], beta=9)
    it.save(best, tmp_path / "best.json")
    pd.testing.assert_frame_equal(it.load(tmp_path / "best.json").encoder, best.encoder)
