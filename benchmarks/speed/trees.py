"""Fitting and using a full tree."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_regression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import infotheory as it
from benchmarks.harness import Job, Peer


def table(rows, columns=30, classes=3):
    X, y = make_classification(rows, columns, n_informative=10, n_classes=classes, random_state=0)
    return X.astype("f4").astype("f8"), y  # so that both trees see the same values


def theirs():
    return DecisionTreeClassifier(criterion="entropy", random_state=0)


def fit_job(name, X, y, target=None, weights=None, memory=False):
    """The answers compared are the impurities of the root's left child."""
    ours = it.TreeClassifier()
    peer = Peer("scikit-learn", lambda: theirs().fit(X, y, weights).tree_.impurity[1], target)
    return Job(
        name, lambda: ours.fit(X, y, weights).model_.tree.nodes["impurity"][1], [peer], memory
    )


def regression_job(name, rows, target):
    """The answers compared are the variances of the root's left child."""
    X, y = make_regression(rows, 30, n_informative=10, noise=20, random_state=0)
    X = X.astype("f4").astype("f8")
    ours = it.TreeRegressor()
    peer = DecisionTreeRegressor(random_state=0)

    def fit():
        tree = ours.fit(X, y).model_.tree
        return tree.unscaled(tree.nodes["impurity"][1])

    return Job(name, fit, [Peer("scikit-learn", lambda: peer.fit(X, y).tree_.impurity[1], target)])


def predict_job(name, X, y):
    ours, peer = it.TreeClassifier().fit(X, y), theirs().fit(X, y)
    return Job(name, lambda: ours.predict(X), [Peer("scikit-learn", lambda: peer.predict(X), 1)])


def categorical_job():
    rng = np.random.default_rng(0)
    codes = rng.integers([3, 8, 20, 50] * 5, size=(100_000, 20))
    y = (codes[:, :6] % 2).sum(axis=1) + rng.normal(size=len(codes)) > 3
    X = pd.DataFrame(codes).astype(str)
    peer = Peer("scikit-learn, one-hot", lambda: theirs().fit(pd.get_dummies(X), y), None, None)
    return Job("Fit, 100,000 × 20 text columns", lambda: it.TreeClassifier().fit(X, y), [peer])


def cross_validated_job(X, y):
    peer = Peer(
        "six plain fits", lambda: [it.TreeClassifier().fit(X, y) for _ in range(6)], 1, None
    )
    tree = it.TreeClassifier(ccp_alpha="cv")
    return Job('Fit with `ccp_alpha="cv"`, 100,000 × 30', lambda: tree.fit(X, y), [peer])


def jobs():
    X, y = table(100_000)
    yield fit_job("Fit, 100,000 × 30 floats (24 MB), 3 classes", X, y, 10, memory=True)
    yield fit_job("Fit, 500 × 30, warm", *table(500), 1)
    yield regression_job("Fit amounts, 100,000 × 30", 100_000, 10)
    yield regression_job("Fit amounts, 500 × 30, warm", 500, 1)
    yield predict_job("Predict, 100,000 × 30", X, y)
    yield predict_job("Predict, 500 × 30", *table(500))
    yield cross_validated_job(X, y)
    yield fit_job(
        "Fit, 100,000 × 30, weights", X, y, weights=np.random.default_rng(0).random(len(y))
    )
    yield fit_job("Fit, 100,000 × 30, 50 classes", *table(100_000, classes=50))
    yield categorical_job()
    yield fit_job("Fit, 10,000 × 30", *table(10_000))
    yield fit_job("Fit, 1 million × 30", *table(1_000_000))
