"""Batches of distributions beside SciPy, and the solvers on joints beside dit."""

import functools

import dit
import numpy as np
from dit.algorithms import marginal_maxent_dists, maxent_dist
from dit.pid import PID_MMI, PID_SX, PID_WB
from dit.rate_distortion.information_bottleneck import InformationBottleneck
from scipy import special, stats

import infotheory as it
from benchmarks.harness import Job, Peer


def batch_jobs(rng):
    for title, shape in (("256 × 50,000", (256, 50_000)), ("1 million × 10", (1_000_000, 10))):
        logits = rng.standard_normal(shape)
        p = special.softmax(logits, axis=-1)
        q = p[::-1].copy()
        theirs = functools.partial(stats.entropy, base=2, axis=-1)
        yield Job(
            f"Entropy of each row, {title}",
            functools.partial(it.batch.entropy, p),
            [Peer("SciPy", functools.partial(theirs, p), 3)],
            memory=True,
        )
        yield Job(
            f"Entropy from logits, {title}",
            functools.partial(it.batch.entropy, logits, logits=True),
            [Peer("SciPy", lambda x=logits, f=theirs: f(special.softmax(x, axis=-1)), 3)],
            memory=True,
        )
        yield Job(
            f"KL of each pair of rows, {title}",
            functools.partial(it.batch.kl_divergence, p, q),
            [Peer("SciPy", functools.partial(theirs, p, q), 3)],
            memory=True,
        )


def both(rng, shape):
    table = rng.dirichlet(np.ones(np.prod(shape))).reshape(shape)
    return it.JointDistribution.from_probabilities(table), dit.Distribution.from_ndarray(table)


def maximum_entropy_jobs(rng):
    ours, theirs = both(rng, [2] * 8)
    pairs = [[i, j] for i in range(8) for j in range(i)]
    yield Job(
        "Pairwise maximum entropy, 8 binary variables",
        lambda: it.maximum_entropy(ours, order=2).entropy(),
        [Peer("dit", lambda: dit.shannon.entropy(maxent_dist(theirs, pairs)), 5, 1e-5)],
    )
    small, their_small = both(rng, [3] * 4)

    def by_dit():
        entropies = [dit.shannon.entropy(model) for model in marginal_maxent_dists(their_small)]
        return -np.diff(entropies[1:])

    yield Job(
        "Connected information, 4 ternary variables",
        lambda: it.connected_information(small).to_numpy(),
        [Peer("dit", by_dit, 5, 1e-5)],
    )


def bottleneck_jobs(rng):
    ours, theirs = both(rng, (8, 4))
    beta = 10

    def objective():
        best = it.information_bottleneck(ours, beta=beta)
        return best.compression - beta * best.relevance

    def by_dit():
        # Its iterative routine returns the trivial encoder here, so this is its optimizer, whose
        # objective is I(X; T) + β I(X; Y | T).
        found = InformationBottleneck(theirs, beta=beta, rvs=[[0], [1]]).optimize()
        return found.fun - beta * ours.mutual_information()

    # The problem is not convex and its starts are random, so the optima are not compared.
    yield Job("Information bottleneck, 8 × 4", objective, [Peer("dit", by_dit, 5, None)])


def lattice_jobs(rng):
    for method, peer, sources in (
        ("williams-beer", PID_WB, 3),
        ("sx", PID_SX, 3),
        ("mmi", PID_MMI, 4),
    ):
        ours, theirs = both(rng, [2] * sources + [3])

        def by_dit(peer=peer, theirs=theirs):
            parts = peer(theirs)
            return np.sort([parts.get_pi(node) for node in parts._lattice])

        yield Job(
            f"Partial information, {sources} sources, {method}",
            lambda j=ours, m=method: np.sort(it.partial_information(j, method=m).atoms),
            [Peer("dit", by_dit, 5, 1e-6)],
        )


def jobs():
    for group in (batch_jobs, maximum_entropy_jobs, bottleneck_jobs, lattice_jobs):
        yield from group(np.random.default_rng(0))
