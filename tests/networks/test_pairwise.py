"""Chow–Liu trees and ARACNE."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from structures import f1, skeleton
from support import network

import infotheory as it


def ends(edges):
    return set(zip(edges["first"], edges["second"], strict=True))


def test_both_find_a_chain():
    rng = np.random.default_rng(0)
    chain = np.cumsum(rng.random((20_000, 5)) < [0.5, 0.1, 0.15, 0.2, 0.25], axis=1) % 2
    for edges in (it.chow_liu_tree(chain), it.aracne_network(chain)):
        assert edges[["first", "second"]].to_numpy().tolist() == [[0, 1], [1, 2], [2, 3], [3, 4]]
    assert len(it.aracne_network(chain, tolerance=1)) == 10
    assert len(it.aracne_network(chain, threshold=0.3)) == 2


def test_both_meet_their_definitions():
    noise = np.random.default_rng(0).integers(3, size=(200, 15))
    m = it.mutual_information_matrix(noise, estimator="plugin").to_numpy()
    best = -minimum_spanning_tree(-np.triu(m, 1)).sum()
    tree = it.chow_liu_tree(noise, estimator="plugin")
    assert tree.mutual_information.sum() == pytest.approx(best)
    direct = {
        (i, j)
        for i, j in itertools.combinations(range(15), 2)
        if all(m[i, j] >= 0.8 * min(m[i, k], m[k, j]) for k in set(range(15)) - {i, j})
    }
    assert ends(it.aracne_network(noise, tolerance=0.2, alpha=None, estimator="plugin")) == direct


@pytest.mark.parametrize("options", [{}, {"norm": "min"}, {"estimator": "plugin", "base": 10}])
def test_aracne_keeps_the_edges_that_pass_bonferroni(options):
    rng = np.random.default_rng(1)
    hub = rng.integers(3, size=3000)
    copied = rng.random((3000, 12)) < np.linspace(0, 0.4, 12)
    data = np.where(copied, hub[:, None], rng.integers(3, size=(3000, 12)))
    significant = {
        (i, j)
        for i, j in itertools.combinations(range(12), 2)
        if it.independence_test(data[:, i], data[:, j]).pvalue <= 0.05 / 66
    }
    assert 10 < len(significant) < 50
    assert ends(it.aracne_network(data, tolerance=1, **options)) == significant


@pytest.mark.parametrize("share", [0.5, 0.002])
def test_noise_has_no_network(share):
    assert len(it.aracne_network(np.random.default_rng(0).random((2000, 60)) < share)) <= 1


def test_many_levels_make_no_hub():
    rng = np.random.default_rng(0)
    chain = np.cumsum(rng.random((300, 4)) < [0.5, 0.2, 0.2, 0.2], axis=1) % 2
    data = pd.DataFrame(chain).assign(noise=rng.integers(150, size=300).astype(str))
    assert {(0, 1), (1, 2), (2, 3)} <= ends(it.chow_liu_tree(data))


def test_aracne_on_andes():
    rows, arcs = network("andes")
    assert f1(skeleton(ends(it.aracne_network(rows))), skeleton(arcs)) >= 0.83
