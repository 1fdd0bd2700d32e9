"""Batches agree with SciPy row by row, in every array library, and name a row that is at fault."""

import math
import tracemalloc

import array_api_strict as strict
import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial.distance import jensenshannon
from support import reference

import infotheory as it
from infotheory import batch
from infotheory.batch import blocks

PAIRED = [batch.kl_divergence, batch.cross_entropy, batch.js_divergence]
ORACLES = {
    batch.kl_divergence: lambda p, q: stats.entropy(p, q, base=2, axis=-1),
    batch.cross_entropy: lambda p, q: -special.xlogy(p, q).sum(axis=-1) / math.log(2),
    batch.js_divergence: lambda p, q: jensenshannon(p, q, base=2, axis=-1) ** 2,
}


def rows(*shape, seed=0, zeros=0.2):
    rng = np.random.default_rng(seed)
    p = rng.random(shape) * (rng.random(shape) > zeros)
    p[..., 0] += 0.01
    return p / p.sum(axis=-1, keepdims=True)


def as_logits(p):
    with np.errstate(divide="ignore"):
        return np.log(p) + 30


def test_the_reference_values():
    (case,) = (case for case in reference("distributions") if case["id"] == "batch")
    p = np.array(case["input"]["rows"])
    np.testing.assert_allclose(batch.entropy(p), case["value"]["entropy"], atol=1e-12)
    expected = np.array(case["value"]["kl"], float)
    np.testing.assert_allclose(batch.kl_divergence(p[:, None], p), expected, atol=1e-12)


@pytest.mark.parametrize("block", [7, 100, 2**16])
@pytest.mark.parametrize(
    "shapes", [[(5,), (5,)], [(40, 3), (3,)], [(6, 1, 4), (9, 4)], [(2, 3, 50), (2, 1, 50)]]
)
def test_any_blocks_agree_with_scipy(monkeypatch, shapes, block):
    monkeypatch.setattr(blocks, "BLOCK", block)
    p = rows(*shapes[0])
    q = rows(*shapes[1], seed=1, zeros=0.05)
    for logits, form in [(False, np.asarray), (True, as_logits)]:
        found = batch.entropy(form(p), logits=logits)
        np.testing.assert_allclose(found, stats.entropy(p, base=2, axis=-1), atol=1e-12)
        for measure, oracle in ORACLES.items():
            found = measure(form(p), form(q), logits=logits)
            np.testing.assert_allclose(found, oracle(*np.broadcast_arrays(p, q)), atol=1e-12)


def test_mutual_information_is_that_of_each_joint_on_any_axes():
    p = rows(30, 12).reshape(30, 3, 4)
    expected = [it.JointDistribution.from_probabilities(t).mutual_information() for t in p]
    np.testing.assert_allclose(batch.mutual_information(p), expected, atol=1e-12)
    moved = as_logits(p.transpose(1, 0, 2))
    found = batch.mutual_information(moved, axis=(0, 2), logits=True)
    np.testing.assert_allclose(found, expected, atol=1e-12)


@pytest.mark.parametrize("dtype", [np.uint8, np.int32, np.int64])
def test_labels_are_one_hot_rows(dtype):
    q = rows(4, 6, 300)
    labels = np.random.default_rng(0).integers(256, size=(4, 6)).astype(dtype)
    expected = batch.cross_entropy(np.eye(300, dtype=int)[labels], q)
    assert np.isinf(expected).any()
    np.testing.assert_allclose(batch.cross_entropy(labels, q), expected)
    channels_first = as_logits(q).transpose(0, 2, 1)
    found = batch.cross_entropy(labels, channels_first, axis=1, logits=True)
    np.testing.assert_allclose(found, expected)
    assert batch.cross_entropy(1, [0.75, 0.25]) == 2


def test_huge_and_masked_logits():
    logits = np.array([[1e308, 1e308, -1e308], [-1e30, -1e30, -np.inf]])
    assert batch.entropy(logits, logits=True).tolist() == [1, 1]
    assert batch.kl_divergence(logits, logits, logits=True).tolist() == [0, 0]
    # A softmax would round these probabilities to 0.
    assert batch.cross_entropy(1, [0.0, -5000], logits=True, base=math.e) == 5000
    assert batch.kl_divergence([0.0, -5000], [0, -np.inf], logits=True) == np.inf


@pytest.mark.parametrize(("dtype", "error"), [(np.float32, 1e-5), (np.float16, 5e-3)])
def test_a_softmax_of_low_precision(dtype, error):
    logits = 3 * np.random.default_rng(0).standard_normal((4, 50_000))
    p = special.softmax(logits.astype(np.float32), axis=-1).astype(dtype)
    found = batch.entropy(p)
    assert found.dtype == np.float32
    np.testing.assert_allclose(found, batch.entropy(logits, logits=True), rtol=error)
    np.testing.assert_allclose(batch.entropy(p.T.copy(), axis=0), found, rtol=1e-6)


def test_no_rows_give_no_values():
    assert batch.entropy(np.empty((0, 3))).shape == (0,)


@pytest.mark.parametrize("xp", [np, strict])
@pytest.mark.parametrize(
    ("row", "logits", "message"),
    [
        ([0.5, 0.6], False, "sums to 1.1, not 1"),
        ([1.5, -0.5], False, "has a negative probability"),
        ([np.nan, 1], False, "has NaN"),
        ([np.inf, 1], False, "sums to inf"),
        ([np.nan, 1], True, "has NaN"),
        ([np.inf, 1], True, r"has a logit of \+inf"),
        ([-np.inf, -np.inf], True, "has every logit masked"),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")  # the strict library computes in NumPy
def test_the_row_at_fault_is_named(xp, row, logits, message):
    good = xp.asarray(np.full((3, 1, 2), 0.5))
    bad = np.full((5, 2), 0.5)
    bad[3] = row
    with pytest.raises(ValueError, match=f"row 3 of p {message}"):
        batch.entropy(xp.asarray(bad), logits=logits)
    for measure in PAIRED:
        with pytest.raises(ValueError, match=f"row 3 of q {message}"):
            measure(good, xp.asarray(bad), logits=logits)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: batch.cross_entropy([0, -100], rows(2, 3)), "row 1 of p is the label -100"),
        (lambda: batch.cross_entropy([3, 0], rows(2, 3)), "labels from 0 to 2"),
        (lambda: batch.kl_divergence(rows(2, 3), rows(2, 1)), "3 outcomes and q has 1"),
        (lambda: batch.kl_divergence(rows(2, 3), rows(4, 3)), "do not broadcast"),
        (lambda: batch.entropy(rows(2, 3), axis=2), "no axis 2"),
        (lambda: batch.entropy([True, True]), "p sums to 2"),
        (lambda: batch.entropy([]), "no outcomes"),
        (lambda: batch.mutual_information(rows(2, 3), axis=(1, -1)), "different axes"),
        (lambda: batch.entropy(it.Distribution.from_counts([1])), "is a distribution"),
    ],
)
def test_refusals(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize("shape", [(128, 50_000), (600_000, 10)])
def test_temporaries_stay_small(shape):
    p = np.full(shape, 1 / shape[1])
    tracemalloc.start()
    batch.js_divergence(p, p, logits=True, n_jobs=64)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6


@pytest.mark.parametrize("logits", [False, True])
def test_arrays_of_the_standard_stay_on_their_device(logits):
    device = strict.Device("device1")
    form = as_logits if logits else np.asarray
    p = form(rows(4, 6))
    q = form(rows(6, seed=1, zeros=0))
    calls = [(batch.entropy, [p]), (batch.mutual_information, [p.reshape(4, 2, 3)])]
    calls += [(measure, [p, q]) for measure in PAIRED]
    calls += [(batch.cross_entropy, [np.array([0, 5, 2, 1]), p])]
    for measure, arrays in calls:
        found = measure(*(strict.asarray(a, device=device) for a in arrays), logits=logits)
        assert found.device == device
        on_host = np.asarray(found.to_device(strict.Device("CPU_DEVICE")))
        np.testing.assert_allclose(on_host, measure(*arrays, logits=logits), atol=1e-12)


def test_torch_gradients_are_right_and_survive_masks():
    torch = pytest.importorskip("torch")
    mask = torch.tensor([0, 0, 0, -math.inf], dtype=torch.float64)
    p, q = (torch.tensor(rows(3, 4, seed=seed), requires_grad=True) for seed in (0, 1))
    labels = torch.tensor([0, 2, 1])
    calls = [
        lambda p, q: batch.entropy(p + mask, logits=True),
        lambda p, q: batch.entropy((p + mask).softmax(-1)),
        lambda p, q: batch.mutual_information((p + mask).reshape(3, 2, 2), logits=True),
        lambda p, q: batch.cross_entropy(labels, q + mask, logits=True),
    ]
    for measure in PAIRED:
        calls.append(lambda p, q, f=measure: f(p + mask, q + mask, logits=True))
        calls.append(lambda p, q, f=measure: f((p + mask).softmax(-1), (q + mask).softmax(-1)))
    for call in calls:
        assert torch.autograd.gradcheck(call, (p, q))
    expected = torch.nn.functional.cross_entropy(q, labels, reduction="none")
    assert torch.allclose(batch.cross_entropy([0, 2, 1], q, logits=True, base=math.e), expected)


def test_torch_half_precision_mapping_and_faults():
    torch = pytest.importorskip("torch")
    logits = torch.tensor(as_logits(rows(3, 1000)), dtype=torch.float32, requires_grad=True)
    expected = batch.entropy(logits, logits=True)
    assert torch.allclose(batch.entropy(logits.softmax(-1).bfloat16()), expected, rtol=1e-2)
    assert torch.allclose(torch.vmap(batch.entropy)(logits.softmax(-1)), expected)
    with pytest.raises(ValueError, match="row 0 of p has a negative"):
        batch.entropy(logits)


def test_jax_compiles_and_differentiates():
    jax = pytest.importorskip("jax")
    logits = jax.numpy.asarray(as_logits(rows(3, 5)))

    def total(logits):
        return batch.entropy(logits, logits=True).sum()

    p = rows(3, 5)
    entropies = stats.entropy(p, axis=-1)[:, None]
    expected = (special.entr(p) - p * entropies) / math.log(2)
    np.testing.assert_allclose(jax.jit(jax.grad(total))(logits), expected, atol=1e-5)
    assert np.isnan(jax.jit(batch.entropy)(logits)).all()
    with pytest.raises(ValueError, match="row 0 of p"):
        jax.grad(lambda values: batch.entropy(values).sum())(logits)


def test_targets_that_are_probabilities_go_with_logits():
    logits = np.random.default_rng(0).normal(size=(3, 5))
    tokens = np.array([0, 4, 2])
    one_hot = np.eye(5)[tokens]
    expected = batch.cross_entropy(tokens, logits, logits=True)
    for targets in (one_hot, one_hot.astype(int)):
        np.testing.assert_allclose(batch.cross_entropy(targets, logits, logits="q"), expected)
        with pytest.raises(ValueError, match='logits="q"'):
            batch.cross_entropy(targets, logits, logits=True)
    smoothed = 0.9 * one_hot + 0.02
    softmax = np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True)
    for measure in (batch.cross_entropy, batch.kl_divergence, batch.js_divergence):
        np.testing.assert_allclose(
            measure(smoothed, logits, logits="q"), measure(smoothed, softmax)
        )


def test_labeled_values_are_never_paired_by_position_alone():
    import pandas as pd

    p = pd.Series({"a": 0.9, "b": 0.1})
    frame = pd.DataFrame([p, p])
    assert batch.kl_divergence(frame, p).tolist() == [0, 0]
    for first, second in [(p, p[::-1]), (frame, p[::-1]), (frame, frame[["b", "a"]])]:
        with pytest.raises(ValueError, match="labels of p and q differ"):
            batch.kl_divergence(first, second)
    with pytest.raises(TypeError, match="a list of them"):
        batch.kl_divergence([it.Distribution.from_probabilities(p)], [0.5, 0.5])
