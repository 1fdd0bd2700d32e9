"""Error rates and power of selection and interactions.

``python -m benchmarks.calibration_selection [RUNS]`` prints, for each design, the share of runs in
which the event happened.
"""

import sys

import numpy as np
import pandas as pd

import infotheory as it

LEVEL = 0.05


def logistic(logit, rng):
    return logit + rng.logistic(size=len(logit)) > 0


def noise_tables():
    """Makers of columns and a target that is unrelated to them."""

    def normal(rng):
        return rng.normal(size=(500, 12)), rng.integers(2, size=500)

    def amounts(rng):
        return rng.exponential(size=(200, 12)), rng.normal(size=200)

    def rare(rng):
        return rng.random((1000, 12)) < 0.03, rng.random(1000) < 0.05

    def sparse(rng):
        return (rng.random((300, 8)) ** 2 * 8).astype(int), rng.integers(3, size=300)

    return {"normal": normal, "amounts": amounts, "rare events": rare, "sparse cells": sparse}


def additive_tables():
    """Makers of columns and a target on which the first two act without interacting."""

    def binary(rng):
        X = rng.integers(2, size=(5000, 2))
        return X, logistic(2 * X.sum(axis=1) - 1, rng)

    def levels(rng):
        X = rng.integers(6, size=(400, 2))
        return X, logistic(0.5 * X.sum(axis=1) - 3, rng)

    def normal(rng):
        X = rng.normal(size=(20_000, 2))
        return X, logistic(2 * X.sum(axis=1) - 3, rng)

    def linear(rng):
        X = rng.normal(size=(20_000, 2)) @ [[1, 0.7], [0, 0.7]]
        return X, X.sum(axis=1) + rng.normal(size=len(X))

    return {"binary": binary, "six levels": levels, "normal": normal, "correlated, linear": linear}


def picks_from_noise(make, rng):
    return len(it.select_features(*make(rng), k="auto")) > 0


def finds_an_interaction(make, rng):
    found = it.find_interactions(*make(rng), sort_by="interaction", top=3)
    return found["interaction_qvalue"].min() <= LEVEL


def finds_a_triple(make, rng):
    return it.find_interactions(*make(rng), order=3, top=3)["qvalue"].min() <= LEVEL


def product_comes_first(sort_by, rng):
    X = rng.normal(size=(1000, 50))
    y = logistic(0.5 * X[:, 0] * X[:, 1], rng)
    best = it.find_interactions(X, y, top=1, sort_by=sort_by).iloc[0]
    return (best["first"], best["second"]) == (0, 1)


def picks_of_ten_causes(rng):
    X = rng.normal(size=(2000, 40))
    return set(it.select_features(X, logistic(0.6 * X[:, :10].sum(axis=1), rng), k="auto").index)


def keeps_ten_causes(_, rng):
    return picks_of_ten_causes(rng) >= set(range(10))


def adds_noise_to_ten_causes(_, rng):
    return not picks_of_ten_causes(rng) <= set(range(10))


def picks_a_near_copy(error, rng):
    a, b, c, *rest = rng.normal(size=(8, 1000))
    X = np.column_stack([a, a + error * rng.normal(size=1000), b, c, *rest])
    y = logistic(4 * a + 2 * b + 1.4 * c, rng)
    return any({0, 1} <= set(it.select_features(X, y, k=k).index) for k in (3, "auto"))


def main():
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    designs = [
        (picks_from_noise, noise_tables()),
        (finds_an_interaction, noise_tables()),
        (finds_a_triple, noise_tables()),
        (finds_an_interaction, {f"additive: {k}": v for k, v in additive_tables().items()}),
        (product_comes_first, {name: name for name in ("synergy", "interaction")}),
        (keeps_ten_causes, {"2,000 × 40": None}),
        (adds_noise_to_ten_causes, {"2,000 × 40": None}),
        (picks_a_near_copy, {f"error {error}": error for error in (0.01, 0.1, 0.5)}),
    ]
    shares = {}
    for event, settings in designs:
        for name, setting in settings.items():
            happened = [event(setting, np.random.default_rng(seed)) for seed in range(runs)]
            shares[event.__name__.replace("_", " "), name] = np.mean(happened)
    print(pd.Series(shares).round(3).to_string())


if __name__ == "__main__":
    main()
