"""Bayesian networks and Markov blankets."""

import graphlib
import itertools
import math

import numpy as np
import pandas as pd
import pytest
from structures import blanket, f1, random_network, skeleton
from support import dataset, network

import infotheory as it
from infotheory.networks.equivalence import compelled_arcs
from infotheory.networks.families import CodeLength


def arcs_of(frame):
    return set(zip(frame.parent, frame.child, strict=True))


def is_acyclic(arcs):
    sorter = graphlib.TopologicalSorter()
    for parent, child in arcs:
        sorter.add(child, parent)
    try:
        sorter.prepare()
    except graphlib.CycleError:
        return False
    return True


def colliders(arcs):
    return {
        (a, b, child)
        for (a, child), (b, other) in itertools.permutations(arcs, 2)
        if child == other and frozenset((a, b)) not in skeleton(arcs)
    }


@pytest.fixture(scope="module")
def lawn():
    """season → rain → wet ← hose, wet → slip, and a column of noise."""
    rng = np.random.default_rng(0)

    def noisy(values):
        return values ^ (rng.random(3000) < 0.1)

    season, hose, noise = rng.random((3, 3000)) < 0.5
    rain = noisy(season)
    wet = noisy(rain | hose)
    columns = {"season": season, "rain": rain, "hose": hose, "wet": wet, "slip": noisy(wet)}
    return pd.DataFrame(columns).assign(noise=noise)


def test_arcs_are_directed_only_where_the_data_say(lawn):
    arcs = it.bayesian_network(lawn)
    assert arcs_of(arcs[arcs.directed]) == {("rain", "wet"), ("hose", "wet"), ("wet", "slip")}
    assert skeleton(arcs_of(arcs[~arcs.directed])) == {frozenset(["season", "rain"])}
    expected = it.mutual_information(lawn, "rain", "wet", given="hose", estimator="chance")
    by_arc = arcs.set_index(["parent", "child"]).information
    assert by_arc["rain", "wet"] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_search_finds_the_best_of_all_graphs(seed, both_ways):
    rows, _ = random_network(5, 400, 3, seed)
    levels = rows.nunique()
    cost = CodeLength.holding(0.05, len(rows), levels.to_numpy(), 1)

    def length(child, parents):
        nats = it.entropy(rows, child, given=list(parents) or None, base=math.e, categorical=True)
        parameters = (levels[child] - 1) * levels[list(parents)].prod()
        return len(rows) * nats + cost.per_parameter * parameters + cost.per_arc * len(parents)

    lengths = {
        child: {
            frozenset(parents): length(child, parents)
            for size in range(5)
            for parents in itertools.combinations(rows.columns.drop(child), size)
        }
        for child in rows
    }
    best = min(
        sum(
            min(value for parents, value in lengths[child].items() if parents <= set(order[:place]))
            for place, child in enumerate(order)
        )
        for order in itertools.permutations(rows)
    )
    arcs = it.bayesian_network(rows)
    found = sum(lengths[child][frozenset(arcs.parent[arcs.child == child])] for child in rows)
    assert found == pytest.approx(best)


def test_the_cost_of_an_arc_is_bonferronis_threshold():
    cost = CodeLength.holding(0.001, 10**6, np.array([2, 2, 1]), 1)
    assert 2 * (cost.per_parameter + cost.per_arc) == pytest.approx(10.828, abs=1e-3)


@pytest.mark.parametrize("seed", range(60))
def test_compelled_arcs_are_those_of_every_equivalent_graph(seed):
    rng = np.random.default_rng(seed)
    arcs = [pair for pair in itertools.combinations(range(5), 2) if rng.random() < 0.65]
    known = {arc for arc in arcs if rng.random() < 0.2}
    shared = set(arcs)
    for other in itertools.product(*[(arc, arc[::-1]) for arc in arcs]):
        if known <= set(other) and is_acyclic(other) and colliders(other) == colliders(arcs):
            shared &= set(other)
    graph = [[parent for parent, child in arcs if child == node] for node in range(5)]
    assert compelled_arcs(graph, known) == shared


def test_constraints_are_kept(lawn):
    required = [("slip", "wet"), ("noise", "wet")]
    forbidden = [("rain", "season")]
    arcs = it.bayesian_network(lawn, required=required, forbidden=forbidden, max_parents=3)
    assert {*required, ("season", "rain")} <= arcs_of(arcs[arcs.directed])
    assert is_acyclic(arcs_of(arcs))
    assert arcs.child.value_counts().max() <= 3
    assert it.bayesian_network(lawn, max_parents=1).child.is_unique
    assert arcs_of(it.bayesian_network(lawn, required=arcs)) >= arcs_of(arcs)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"required": [("rain", "wet"), ("wet", "rain")]}, "form a cycle"),
        ({"required": [("wet", "wet")]}, "form a cycle"),
        ({"required": [("rain", "wet")], "forbidden": [("rain", "wet")]}, "both required"),
        ({"required": [("rain", "wet"), ("hose", "wet")], "max_parents": 1}, "more required"),
        ({"required": ("rain", "wet")}, "not a list of arcs"),
        ({"forbidden": [("rian", "wet")]}, "did you mean 'rain'"),
        ({"alpha": 0}, "between 0 and 1"),
    ],
)
def test_impossible_options_are_refused(lawn, options, message):
    with pytest.raises(ValueError, match=message):
        it.bayesian_network(lawn, **options)


def test_a_vast_search_is_refused():
    with pytest.raises(ValueError, match=r"20,000 columns would take .* pass fewer columns"):
        it.bayesian_network(np.zeros((4, 20_000)))


def test_a_given_column_explains_its_children(lawn):
    assert "slip" not in set(it.bayesian_network(lawn, given="wet").to_numpy().ravel())
    assert list(it.markov_blanket(lawn, "slip", given="wet").index) == []


def test_column_order_threads_and_files_change_nothing(tmp_path):
    rows = dataset("vote").fillna("absent").iloc[:, -9:]
    rows.to_csv(tmp_path / "vote.csv", index=False)
    target = rows.columns[-1]
    for search in (it.bayesian_network, lambda data, **kw: it.markov_blanket(data, target, **kw)):
        expected = search(rows, n_jobs=1)
        assert len(expected)
        pd.testing.assert_frame_equal(search(rows.iloc[:, ::-1], n_jobs=2), expected)
        pd.testing.assert_frame_equal(search(tmp_path / "vote.csv"), expected)


def test_noise_and_constants_give_nothing():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.integers(3, size=(500, 30))).assign(
        amount=rng.lognormal(size=500), name=[f"row {i}" for i in range(500)], constant=1
    )
    assert list(it.bayesian_network(data)) == ["parent", "child", "information", "directed"]
    assert it.bayesian_network(data).empty
    assert it.bayesian_network(data[["constant"]]).empty
    assert it.markov_blanket(data, 0).empty
    assert it.markov_blanket(data[[0, "constant"]], 0).empty


def test_a_blanket_has_parents_children_and_spouses_but_no_copy(lawn):
    found = it.markov_blanket(lawn.assign(wet_again=lawn.wet), "rain")
    assert set(found.index) == {"season", "wet", "hose"}
    expected = it.mutual_information(
        lawn, "hose", "rain", given=["season", "wet"], estimator="chance"
    )
    assert found.information["hose"] == pytest.approx(expected)


def test_a_stand_in_for_two_parents_is_dropped():
    rng = np.random.default_rng(0)
    a, b = rng.integers(2, size=(2, 4000))
    total = np.where(rng.random(4000) < 0.1, rng.integers(3, size=4000), a + b)
    data = {"a": a, "b": b, "total": total, "y": rng.random(4000) < 0.1 + 0.4 * (a + b)}
    assert it.rank_features(data, "y").index[0] == "total"
    assert set(it.markov_blanket(data, "y").index) == {"a", "b"}


def test_a_drawn_network_is_recovered():
    rows, arcs = random_network(20, 3000, 3, seed=7)
    assert f1(skeleton(arcs_of(it.bayesian_network(rows))), skeleton(arcs)) >= 0.9


def test_alarm_is_recovered():
    rows, arcs = network("alarm")
    assert f1(skeleton(arcs_of(it.bayesian_network(rows))), skeleton(arcs)) >= 0.93
    assert f1(set(it.markov_blanket(rows, "HR").index), blanket(arcs, "HR")) >= 0.8


@pytest.mark.parametrize(
    "search",
    [
        it.chow_liu_tree,
        it.aracne_network,
        it.bayesian_network,
        lambda data, **options: it.markov_blanket(data, "rain", **options),
    ],
)
def test_frequencies_repeat_rows_and_excluded_columns_are_gone(lawn, search):
    counted = lawn.value_counts().reset_index()
    found = search(counted, weights="count", weight_kind="frequency", exclude="hose")
    pd.testing.assert_frame_equal(found, search(lawn.drop(columns="hose")))


def test_sampling_weights_are_not_rows():
    rng = np.random.default_rng(0)
    noise = rng.integers(3, size=(2000, 15))
    options = {"weights": rng.integers(100, 5000, 2000), "weight_kind": "sampling"}
    assert it.aracne_network(noise, **options).empty
    assert it.bayesian_network(noise, **options).empty
    assert it.markov_blanket(noise, 0, **options).empty


def test_what_is_left_within_a_bin_admits_no_stand_in():
    rng = np.random.default_rng(0)
    amount = rng.normal(size=3000)
    data = pd.DataFrame(amount[:, None] + 0.5 * rng.normal(size=(3000, 4))).assign(amount=amount)
    assert list(it.markov_blanket(data, 0).index) == ["amount"]
    assert len(it.markov_blanket(data, 0, bins=4)) > 1
