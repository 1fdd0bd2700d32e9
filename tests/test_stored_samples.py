"""Files in format 2, written once, go on loading. Never write them again: add a new format's."""

import pickle

import numpy as np
import pandas as pd
import pytest
from support import HEART, ROOT

import infotheory as it

FOLDER = ROOT / "tests" / "reference" / "format_2"

heart = pd.read_csv(HEART)
PATIENTS = heart[["age", "chest_pain", "thal", "vessels"]]


def made_today():
    """The objects that the files hold, by name."""
    visits = {"day": pd.to_datetime(["2020-01-01", "2020-01-01", None]), "dose": [1.5, 2.0, 2.0]}
    joint = it.JointDistribution.from_counts([[98, 34], [20, 70]], names=["x", "y"])
    chained = joint.extend("z", [[0.9, 0.1], [0.2, 0.8]], given="y")
    return {
        "classifier": it.TreeClassifier(max_depth=3).fit(PATIENTS, heart.disease),
        "regressor": it.TreeRegressor(max_depth=3).fit(PATIENTS, heart.max_heart_rate),
        "selector": it.FeatureSelector(k=2).fit(PATIENTS, heart.disease),
        "distribution": it.Distribution.from_counts({"a": 2**70, (1, 2): 2**69, None: 0}),
        "samples": it.JointDistribution.from_samples(visits, missing="category"),
        "joint": joint,
        "chained": chained,
        "product": chained.product_of_marginals(groups=[["x", "z"], ["y"]]),
        "identity": it.verify_gain(joint),
        "test": it.independence_test(joint, method="g"),
        "interval": it.mutual_information_interval(joint),
        "parts": it.partial_information(chained),
        "capacity": it.channel_capacity([[1, 0], [0.5, 0.5]]),
        "bottleneck": it.information_bottleneck(chained, ["x", "y"], "z", beta=5),
        "chain": it.markov_chain([[0.5, 0.5], [0.1, 0.9]]),
    }


#: What each object gave when it was written.
FIGURES = {
    "classifier": (lambda stored: stored.predict_proba(PATIENTS)[:, 1].std(), 0.3655878671066722),
    "regressor": (lambda stored: stored.predict(PATIENTS).std(), 13.311058461720261),
    "selector": (lambda stored: stored.get_support(indices=True), [2, 3]),
    "distribution": (lambda stored: stored[(1, 2)], 0.3333333333333333),
    "samples": (lambda stored: stored.mutual_information(), 0.2516291673878229),
    "joint": (lambda stored: stored.total, 222.0),
    "chained": (lambda stored: stored.mutual_information("x", "z"), 0.09541998617271268),
    "product": (lambda stored: stored.entropy(), 2.860694050049396),
    "identity": (lambda stored: stored.mutual_information, 0.1979260531669502),
    "test": (lambda stored: stored.pvalue, 5.964763925157838e-15),
    "interval": (lambda stored: stored.high, 0.30237977987681847),
    "parts": (lambda stored: stored.atoms.sum(), 0.39747334417296193),
    "capacity": (lambda stored: stored.capacity, 0.3219280948873623),
    "bottleneck": (
        lambda stored: stored.encoder.xs(1, level="y").to_numpy().max(),
        0.9987214401115772,
    ),
    "chain": (lambda stored: stored.joint(3).entropy(), 1.7650150776304898),
}


@pytest.fixture(scope="module")
def fresh():
    return made_today()


@pytest.fixture(scope="module", params=["json", "pickle"])
def loaded(request):
    if request.param == "json":
        return {name: it.load(FOLDER / f"{name}.json") for name in FIGURES}
    if int(pd.__version__.split(".")[0]) < 3:
        pytest.skip("the pickle holds frames written by pandas 3")
    results = pickle.loads((FOLDER / "all.pickle").read_bytes())
    return results | pickle.loads((FOLDER / "estimators.pickle").read_bytes())


@pytest.mark.parametrize("name", FIGURES)
def test_a_stored_object_loads_whole(loaded, fresh, name):
    stored = loaded[name]
    read, figure = FIGURES[name]
    np.testing.assert_allclose(read(stored), figure, rtol=1e-12)
    assert type(stored) is type(fresh[name])
    assert repr(stored)
    assert [field for field in vars(fresh[name]) if not hasattr(stored, field)] == []
    if isinstance(stored, it.Distribution | it.JointDistribution):
        assert stored.isclose(fresh[name])
