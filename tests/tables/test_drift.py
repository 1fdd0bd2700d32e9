"""`compare_tables`, against figures from SciPy and by hand, through every kind of table."""

import math

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import jensenshannon
from support import HEART

import infotheory as it
from infotheory.io import readers

FIGURES = ["js_divergence", "psi", "pvalue", "unseen"]
heart = pd.read_csv(HEART)
young, old = heart[heart.age < 55], heart[heart.age >= 55]


def labels(**counts):
    return {"x": [label for label, count in counts.items() for _ in range(count)]}


def test_divergences_are_of_the_shares_whatever_the_sizes():
    found = it.compare_tables(labels(a=500, b=300, c=200), labels(a=10, b=15, c=25)).loc["x"]
    p, q = np.array([0.5, 0.3, 0.2]), np.array([0.2, 0.3, 0.5])
    assert found["js_divergence"] == pytest.approx(jensenshannon(p, q, base=2) ** 2)
    assert found["psi"] == pytest.approx(0.6 * math.log(2.5))
    table = it.JointDistribution.from_counts([[500, 300, 200], [10, 15, 25]])
    assert found["pvalue"] == pytest.approx(it.independence_test(table).pvalue)


def test_a_new_label_is_finite_and_counted():
    found = it.compare_tables(labels(a=100), labels(a=80, new=20)).loc["x"]
    assert found["psi"] == pytest.approx(0.2 * math.log(20.5 / 0.5) - 0.2 * math.log(0.8))
    assert found["unseen"] == 0.2
    assert it.compare_tables(labels(a=50), labels(b=50)).loc["x", "js_divergence"] == 1


def test_pvalues_are_even_without_drift():
    rng = np.random.default_rng(0)
    found = it.compare_tables(rng.exponential(size=(900, 600)), rng.exponential(size=(100, 600)))
    assert 0.025 < (found["pvalue"] <= 0.05).mean() < 0.08
    assert found["qvalue"].min() > 0.05


def test_rare_labels_do_not_outrank_a_real_shift():
    rng = np.random.default_rng(0)
    before, after = (
        {"shop": rng.integers(800, size=1000).astype(str), "spend": rng.normal(shift, size=1000)}
        for shift in (0, 0.3)
    )
    found = it.compare_tables(before, after, categorical="shop")
    assert found.index.tolist() == ["spend", "shop"]
    assert found.loc["shop", "js_divergence"] > found.loc["spend", "js_divergence"]


def test_a_new_mix_of_what_is_given_is_no_drift():
    north = {"region": ["n"] * 4, "x": [0, 0, 0, 1]}
    south = {"region": ["s"] * 4, "x": [0, 1, 1, 1]}
    before, after = (
        pd.concat([pd.DataFrame(north)] * n + [pd.DataFrame(south)] * (100 - n)) for n in (90, 10)
    )
    assert it.compare_tables(before, after).loc["x", "pvalue"] < 1e-9
    found = it.compare_tables(before, after, given="region").loc["x"]
    assert (found["js_divergence"], found["psi"]) == pytest.approx((0, 0), abs=1e-12)
    assert found["pvalue"] > 0.9


def test_a_continuous_condition_that_drifts_gives_few_false_leads():
    rng = np.random.default_rng(0)

    def table(shift):
        z = rng.normal(shift, size=4000)
        return {"z": z} | {j: z + 0.1 * rng.normal(size=4000) for j in range(20)}

    assert (it.compare_tables(table(0), table(1), given="z")["qvalue"] <= 0.05).sum() <= 1


def test_lone_columns_and_changed_types_are_reported():
    before = {"zip": [10, 20] * 20, "gone": [1] * 40, "n": [1, 2] * 20, "e": [1.5, 2.5] * 20}
    after = {"zip": ["10", "20"] * 20, "new": [1] * 40, "n": [1.0, 2.0] * 20, "e": [None] * 40}
    found = it.compare_tables(before, after)
    assert found["note"].to_dict() == {
        "e": "empty in after",
        "zip": "numbers became labels",
        "n": "",
        "gone": "only in before",
        "new": "only in after",
    }
    assert found["js_divergence"].tolist()[:3] == [1, 0, 0]
    assert set(it.compare_tables(before, after, exclude=["gone", "new", "e"]).index) == {"zip", "n"}


@pytest.mark.parametrize("route", ["files", "chunks", "dask", "mixed", "polars"])
def test_every_kind_of_table_gives_the_same(route, tmp_path, monkeypatch):
    tables = [young.assign(w=young.age / 7), old.assign(w=old.age * 100.5, age=old.age + 0.5)]
    paths = [tmp_path / "young.csv", tmp_path / "old.parquet"]
    tables[0].to_csv(paths[0], index=False)
    tables[1].to_parquet(paths[1], index=False)
    if route == "chunks":
        monkeypatch.setattr(readers, "BATCH_BYTES", 2000)
    lazy = [dd.from_pandas(table, npartitions=3) for table in tables]
    queries = [pl.from_pandas(table).lazy() for table in tables]
    passed = {"dask": lazy, "mixed": [tables[0], lazy[1]], "polars": queries}.get(route, paths)
    found, expected = (it.compare_tables(*pair, given="sex") for pair in (passed, tables))
    pd.testing.assert_frame_equal(found[FIGURES], expected[FIGURES])
    found, expected = (it.compare_tables(*pair, weights="w") for pair in (passed, tables))
    pd.testing.assert_frame_equal(found[FIGURES], expected[FIGURES], rtol=1e-4)


def test_frequency_weights_repeat_rows():
    tables = [table.assign(n=table.age % 3).reset_index(drop=True) for table in (young, old)]
    repeated = [table.loc[table.index.repeat(table.n)].drop(columns="n") for table in tables]
    found = it.compare_tables(*tables, weights="n", weight_kind="frequency")
    pd.testing.assert_frame_equal(found[FIGURES], it.compare_tables(*repeated)[FIGURES])


def test_each_survey_may_weight_to_its_own_total():
    found = it.compare_tables(young.assign(w=0.01), old.assign(w=5000.0), weights="w")
    pd.testing.assert_frame_equal(found[FIGURES], it.compare_tables(young, old)[FIGURES], rtol=1e-3)


@pytest.mark.parametrize(
    ("after", "options", "message"),
    [
        ({"z": [1, 2]}, {}, "share no column"),
        (old[:0], {}, "at least one"),
        (old, {"exclude": "agee"}, "did you mean 'age'"),
        (old.drop(columns="sex"), {"given": "sex"}, "not in both tables"),
        (old.assign(sex="other"), {"given": "sex"}, "share no level"),
        (old, {"weights": "age"}, "weight_kind"),
    ],
)
def test_mistakes_are_named(after, options, message):
    with pytest.raises(ValueError, match=message):
        it.compare_tables(young, after, **options)
