"""Pickles from release 037c604 load whole, and new ones name only public paths."""

import copy
import dataclasses
import inspect
import io
import json
import pickle

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import released
from sklearn.base import clone
from support import HEART, ROOT, public_members, reference

import infotheory as it

needs_pandas_3 = pytest.mark.skipif(
    int(pd.__version__.split(".")[0]) < 3, reason="the samples hold frames written by pandas 3"
)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")

HEART_TABLE = pd.read_csv(HEART)
X = HEART_TABLE.drop(columns="disease")
Y = HEART_TABLE["disease"]

FIGURES = {
    "distribution": lambda stored: stored.entropy(),
    "joint": lambda stored: stored.mutual_information("thal", "disease", given="sex"),
    "product": lambda stored: stored.entropy(),
    "tree": lambda stored: stored.predict_proba(X)[:, 1],
    "multiway_tree": lambda stored: stored.predict_proba(X)[:, 1],
    "selector": lambda stored: stored.get_support(indices=True),
    "identity": lambda stored: stored.mutual_information,
    "split": lambda stored: stored.gain,
    "test": lambda stored: stored.pvalue,
    "interval": lambda stored: stored.high,
    "parts": lambda stored: stored.synergy,
    "capacity": lambda stored: stored.capacity,
    "surrogate_test": lambda stored: stored.pvalue,
}
FIRST_FIGURES = json.loads((ROOT / "tests" / "reference" / "037c604.json").read_text())
SECOND_FIGURES = reference("037c604_second")
NAMES = [*FIGURES, *(f"second {name}" for name in SECOND_FIGURES)]


def first_sample():
    joint = it.JointDistribution.from_samples(
        HEART_TABLE[["sex", "thal", "disease"]], missing="category"
    )
    return {
        "distribution": it.Distribution.from_samples(X["thal"], missing="category"),
        "joint": joint,
        "product": joint.product_of_marginals(),
        "tree": it.TreeClassifier(ccp_alpha="cv").fit(X, Y),
        "multiway_tree": it.TreeClassifier(categorical_split="multiway", max_depth=3).fit(X, Y),
        "regressor": it.TreeRegressor(max_depth=3).fit(X.drop(columns="age"), X["age"]),
        "selector": it.FeatureSelector(k=3).fit(X, Y),
        "identity": it.verify_gain(Y, X["sex"]),
        "split": it.best_split(X["age"], Y),
        "test": it.independence_test(X["sex"], Y),
        "interval": it.mutual_information_interval(X["sex"], Y),
        "parts": it.partial_information(HEART_TABLE[["sex", "chest_pain", "disease"]]),
        "capacity": it.channel_capacity([[1, 0], [0.5, 0.5]]),
        "surrogate_test": it.transfer_entropy_test(X["sex"], Y, resamples=99),
    }


def both(first, second):
    return first | {f"second {name}": value for name, value in second.items()}


@pytest.fixture(scope="module")
def stored():
    paths = [ROOT / "tests" / "reference" / f"037c604{end}.pickle" for end in ("", "_second")]
    return both(*(pickle.loads(path.read_bytes()) for path in paths))


def solved():
    joint = it.JointDistribution.from_counts([[9, 1], [1, 9]])
    return {
        "bottleneck": it.information_bottleneck(joint, beta=3),
        "chain": it.markov_chain(joint.conditional(1)),
    }


@pytest.fixture(scope="module")
def fresh():
    file = it.File(HEART, missing_values=["normal"])
    estimate = it.explain_information([0, 1] * 10, [0, 1] * 10)
    others = {"file": file, "estimate": estimate}
    return both(first_sample(), released.second_sample()) | others | solved()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def training_rows(name):
    if name in ("second array_tree", "second k_best"):
        return released.numbers()
    return released.visits() if name.startswith("second") else (X, Y)


def texts(ax):
    return [ax.get_title(), *(text.get_text() for text in ax.texts)]


def behavior(value, rows):
    """What a user can see of an object, as plain values to compare."""
    seen = {"type": type(value), "repr": repr(value)}
    if isinstance(value, it.Distribution | it.JointDistribution):
        seen["frame"] = value.to_frame().to_csv(float_format="%.12g")
        seen["html"] = value._repr_html_()
        seen["draws"] = str(value.sample(5, rng=1))
        seen["total"] = value.total
        seen["hash"] = hash(value)
    if isinstance(value, it.JointDistribution):
        seen["marginal"] = value.marginal(value.names[0])
        seen["diagram"] = texts(it.plot.information_diagram(value))
    if isinstance(value, it.TreeClassifier) and hasattr(value, "classes_"):
        seen["rules"] = value.rules()
        seen["nodes"] = value.nodes_.to_csv(float_format="%.9g")
        seen["root"] = repr(value.node_joint(0))
        seen["predictions"] = value.predict(rows).tolist()
        seen["plot"] = texts(it.plot.tree(value, max_depth=1))
    if hasattr(value, "get_params"):
        seen["parameters"] = value.get_params()
    if hasattr(value, "transform") and hasattr(value, "n_features_in_"):
        seen["kept"] = value.get_feature_names_out().tolist()
    if isinstance(value, it.Split):
        seen["joint"] = repr(value.joint)
    return seen


def public_attributes(value):
    return {name for name in dir(value) if not name.startswith("_") and hasattr(value, name)}


@needs_pandas_3
@pytest.mark.parametrize("name", FIGURES)
def test_a_released_object_gives_its_figure(stored, name):
    expected = FIRST_FIGURES[name]
    np.testing.assert_allclose(FIGURES[name](stored[name]), expected, rtol=1e-12)


@needs_pandas_3
def test_a_released_tree_keeps_its_gains_and_its_pruning_curve(stored):
    tree = stored["tree"]
    np.testing.assert_allclose(tree.nodes_["gain"], FIRST_FIGURES["tree gains"], 1e-12)
    assert tree.ccp_alpha_ in tree.pruning_curve_["ccp_alpha"].tolist()
    assert "6 leaves" in it.plot.pruning_curve(tree).get_title()


@needs_pandas_3
@pytest.mark.parametrize("name", SECOND_FIGURES)
def test_an_object_of_the_second_sample_gives_its_figures(stored, name):
    found = released.figures(stored[f"second {name}"])
    np.testing.assert_allclose(found, SECOND_FIGURES[name], rtol=1e-12)


@needs_pandas_3
@pytest.mark.parametrize("name", NAMES)
def test_a_released_object_has_every_attribute_of_a_fresh_one(stored, fresh, name):
    assert public_attributes(stored[name]) >= public_attributes(fresh[name])


#: A later release may estimate these otherwise, and the stored result must not follow it.
ESTIMATED = ["test", "interval", "surrogate_test", "selector", "second selector", "second k_best"]


@needs_pandas_3
@pytest.mark.parametrize("name", [name for name in NAMES if name not in ESTIMATED])
def test_a_released_object_behaves_as_a_fresh_one(stored, fresh, name):
    old = stored[name]
    new = fresh[name]
    rows, classes = training_rows(name)
    if getattr(old, "ccp_alpha", None) == "cv":
        # How alpha is chosen may change. The tree at a given alpha may not.
        new = clone(new).set_params(ccp_alpha=old.ccp_alpha_).fit(rows, classes)
        new.set_params(ccp_alpha="cv")
    assert behavior(old, rows) == behavior(new, rows)


@needs_pandas_3
@pytest.mark.parametrize("name", ["test", "interval", "surrogate_test"])
def test_a_released_result_can_be_printed_and_copied(stored, name):
    result = stored[name]
    assert repr(dataclasses.replace(result)) == repr(copy.deepcopy(result)) == repr(result)


@needs_pandas_3
@pytest.mark.parametrize("name", ["selector", "second selector", "second k_best", "tree"])
def test_a_released_estimator_can_be_fitted_again(stored, fresh, name):
    rows, classes = training_rows(name)
    refitted = copy.deepcopy(stored[name]).fit(rows, classes)
    assert behavior(refitted, rows) == behavior(fresh[name], rows)


@needs_pandas_3
def test_released_distributions_combine_with_fresh_ones(stored, fresh):
    for name in ("distribution", "joint", "second tuples", "second weighted_joint"):
        assert stored[name] == fresh[name]
        assert stored[name].merge(fresh[name]).total == 2 * fresh[name].total
    expected = it.total_correlation(fresh["joint"])
    assert it.kl_divergence(fresh["joint"], stored["product"]) == pytest.approx(expected)


class PublicUnpickler(pickle.Unpickler):
    """Fails on any path into the package that a later release would be free to move."""

    def find_class(self, module, name):
        if module.partition(".")[0] == "infotheory":
            assert module == "infotheory", f"the pickle names {module}.{name}"
            assert name in dir(it)
        return super().find_class(module, name)


def reloaded(value):
    return PublicUnpickler(io.BytesIO(pickle.dumps(value))).load()


@pytest.mark.parametrize("name", [*NAMES, "bottleneck", "chain"])
def test_a_fresh_pickle_names_only_public_paths_and_loads_the_same(fresh, name):
    rows, _ = training_rows(name)
    assert behavior(reloaded(fresh[name]), rows) == behavior(fresh[name], rows)


def test_a_pickled_file_keeps_its_options(fresh):
    rows = reloaded(fresh["file"]).read(["thal"])
    assert rows["thal"].isna().sum() == (X["thal"].isna() | (X["thal"] == "normal")).sum()


@needs_pandas_3
@pytest.mark.parametrize("name", NAMES)
def test_a_released_object_is_stored_again_in_the_new_format(stored, name):
    assert repr(reloaded(stored[name])) == repr(stored[name])


def test_every_public_class_is_among_those_pickled_here(fresh):
    classes = public_members(it, inspect.isclass).values()
    storable = {kind for kind in classes if not issubclass(kind, BaseException)}
    assert storable <= {type(value) for value in fresh.values()}


def test_a_pickle_from_a_later_format_is_refused():
    with pytest.raises(ValueError, match="upgrade"):
        it.restore("Interval", 1000, {})
