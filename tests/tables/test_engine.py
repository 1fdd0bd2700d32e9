"""The engine's own promises: any columns as a condition, and plans that encode any chunk."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import infotheory as it
from infotheory.data.columns import Column, read_column
from infotheory.data.plan import Overrides, candidate_plans, needs_threshold
from infotheory.tables.engine import tiles
from infotheory.tables.engine.scores import Scorer
from infotheory.tables.options import TableOptions
from infotheory.tables.reading import encode_table


@pytest.mark.parametrize("container", ["array", "sparse", "file"])
@pytest.mark.parametrize("most_cells", [tiles.MOST_CELLS, 1])
@pytest.mark.parametrize("condition", [(), (1,), (3, 0, 1)])
def test_any_features_as_the_condition(container, most_cells, condition, monkeypatch, tmp_path):
    monkeypatch.setattr(tiles, "MOST_CELLS", most_cells)
    X = np.random.default_rng(0).integers([2, 3, 4, 2, 5], size=(200, 5))
    pd.DataFrame(X, columns=list("abcde")).to_parquet(tmp_path / "t.parquet")
    data = {"array": X, "sparse": sparse.csc_array(X), "file": tmp_path / "t.parquet"}[container]
    table = encode_table(data, TableOptions())
    scorer = Scorer(table.rows, subtracts_chance=True)

    within = tiles.Within(given=condition, target=2)
    found = table.against(table.nothing, within, lambda c: c.information(scorer).corrected())

    z = X[:, condition] if condition else None
    expected = [
        it.mutual_information(x, X[:, 2], given=z, estimator="chance", base=np.e) for x in X.T
    ]
    np.testing.assert_allclose(found, expected, atol=1e-12)


def test_a_tuple_may_name_the_given_column():
    data = {("a", 1): [0, 0, 1, 1], ("a", 2): [0, 1, 0, 1], "y": [0, 1, 1, 0]}
    ranking = it.rank_features(data, "y", given=("a", 1), estimator="plugin")
    assert ranking.score.to_dict() == {("a", 2): pytest.approx(1)}


@pytest.mark.parametrize(
    ("values", "treated_as", "reason"),
    [
        (["b", "a", None] * 40, ["categorical"], "it holds labels"),
        ([f"row {i}" for i in range(120)], ["identifier"], "no label occurs twice"),
        (["<1", *np.sqrt(np.arange(119))], ["binned"], "it has many values, which are ordered"),
        (np.arange(120) % 4, ["discrete"], "it has few values"),
        (np.sqrt(np.arange(120)), ["binned"], "it has many values, which are ordered"),
        (np.arange(120) % 24, ["categorical"], "its values repeat as category codes do"),
        (np.arange(120) % 40, ["binned", "categorical"], "it has many values, which are ordered"),
    ],
)
def test_a_plan_says_why_and_codes_a_chunk_as_the_whole(values, treated_as, reason):
    whole = read_column("x", values)
    plans = candidate_plans("x", whole, Overrides())
    assert [plan.treated_as for plan in plans] == treated_as
    assert plans[0].reason == reason
    for plan in plans:
        codes = plan.encode(whole)
        assert set(codes) == set(range(plan.size))
        np.testing.assert_array_equal(plan.encode(read_column("x", values[61:63])), codes[61:63])


def test_only_amounts_of_many_values_need_a_threshold():
    assert needs_threshold(Column(np.arange(21)))
    assert not needs_threshold(Column(np.append(np.arange(20.0), np.nan)))
    assert not needs_threshold(read_column("x", [str(i) for i in range(99)]))


def test_degrees_of_freedom_count_the_levels_that_occur_in_each_stratum():
    from infotheory.tables.engine.tile_counts import DenseCounts

    full = [[1, 1, 1, 2, 1], [1, 1, 1, 1, 2]]
    one_level_short = [[2, 0, 1, 3, 0], [1, 0, 1, 2, 0]]
    one_class = [[1, 1, 1, 2, 1], [0] * 5]
    table = np.array([[full, one_level_short, one_class, [[0] * 5] * 2]])
    counts = DenseCounts(table, np.array([0, 1]), np.array([0, 3, 5]))
    assert counts.degrees_of_freedom().tolist() == [[2 + 1, 1 + 0]]
