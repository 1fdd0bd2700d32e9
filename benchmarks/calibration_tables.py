"""Seeded simulations of `rank_features`: its size and power, and what its bins keep.

Run ``python -m benchmarks.calibration_tables [PART] ...`` with parts from columns, rare,
conditions, weights and kept. Each prints a Markdown table.
"""

import sys

import numpy as np

import infotheory as it

LEVEL = 0.05
#: Each table has so many columns that are independent of the target, and a fifth as many that
#: are not.
NOISE = 50

#: Each kind of column, as a function of a generator and a standard normal variable.
COLUMNS = {
    "normal": lambda rng, u: u,
    "rounded": lambda rng, u: u.round(1),
    "whole, 60 values": lambda rng, u: np.rint(10 * u),
    "counts": lambda rng, u: rng.poisson(np.exp(2 + u)),
    "mostly 0": lambda rng, u: np.maximum(u - 1, 0),
    "sentinels": lambda rng, u: np.where(
        rng.random(u.shape) < 0.1, rng.integers(-9, -6, u.shape), u
    ),
}


def _normal(rng, rows):
    z = rng.normal(size=rows)
    return z, z


def _skewed(rng, rows):
    z = rng.normal(size=rows)
    return np.exp(2 * z), z


def _sites(rng, rows):
    site = rng.integers(rows // 4, size=rows)
    return site, rng.normal(size=rows)[site]


def _uneven_sites(rng, rows):
    site = rng.zipf(1.2, rows) % (rows // 2)
    return site, rng.normal(size=rows)[site]


def _mostly_zero(rng, rows):
    z = np.maximum(rng.normal(size=rows), 0)
    return z, 2 * z


def _wave(rng, rows):
    z = rng.random(rows)
    return z, np.sin(4 * np.pi * z)


def _curved(rng, rows):
    z = rng.random((rows, 2))
    return z, 4 * z[:, 0] * z[:, 1] + 4 * (z[:, 0] - 0.5) ** 2


def _distance(rng, rows):
    z = rng.normal(size=(rows, 2))
    return z, 1.5 * np.hypot(*z.T)


def _correlated(rng, rows):
    z = 0.7 * (rng.normal(size=(rows, 3)) + rng.normal(size=(rows, 1)))
    return np.exp(z), np.tanh(z[:, 0]) + z[:, 1] - 0.5 * z[:, 2]


def _step_and_wave(rng, rows):
    z = rng.random((rows, 2))
    return z, (z[:, 0] > 0.4) + np.sin(7 * z[:, 1])


def _several(count):
    def draw(rng, rows):
        z = rng.normal(size=(rows, count))
        return z, z.sum(axis=1) / np.sqrt(count)

    return draw


#: Each condition, as a function that gives it and its effect on both the features and the target.
CONDITIONS = {
    "normal": _normal,
    "skewed": _skewed,
    "sites of 4 rows": _sites,
    "uneven sites": _uneven_sites,
    "half 0": _mostly_zero,
    "wave": _wave,
    "two normal": _several(2),
    "three normal": _several(3),
    "a product and a square": _curved,
    "a distance": _distance,
    "three skewed, correlated": _correlated,
    "a step and a wave": _step_and_wave,
    "four normal": _several(4),
}

#: Sampling weights, as a function of a generator, the target and the first feature's latent value.
WEIGHTS = {
    "uniform 1 to 20": lambda rng, y, u: rng.uniform(1, 20, len(y)),
    "lognormal": lambda rng, y, u: rng.lognormal(0, 1, len(y)),
    "by class": lambda rng, y, u: np.where(y, 1.0, 9.5),
    "heavy where the column is high": lambda rng, y, u: np.where(u > 1.3, 10.5, 1.0),
    "heavy in a column's top 2%": lambda rng, y, u: np.where(u > 2.05, 10.5, 1.0),
}


def _latent(rng, signal, strength):
    """Standard normal columns, of which those after `NOISE` follow `signal` a little."""
    columns = rng.normal(size=(len(signal), NOISE + NOISE // 5))
    columns[:, NOISE:] += strength / np.sqrt(len(signal)) * signal[:, None]
    return columns


def _rejected(ranking):
    """The shares of the independent columns and of the others that are significant."""
    is_significant = ranking["pvalue"].sort_index().to_numpy() <= LEVEL
    return is_significant[:NOISE].mean(), is_significant[NOISE:].mean()


def column_rates(kind, rows, runs, cut=0.5):
    """The size and the power for one kind of column."""
    rates = []
    for rng in np.random.default_rng(0).spawn(runs):
        signal = rng.normal(size=rows)
        X = COLUMNS[kind](rng, _latent(rng, signal, 5))
        rates.append(_rejected(it.rank_features(X, signal > cut, rng=rng)))
    return np.mean(rates, axis=0)


def condition_rates(kind, rows, runs, noise=0.5):
    """The size and the power, where the features and the target are the effect plus noise."""
    rates = []
    for rng in np.random.default_rng(0).spawn(runs):
        given, effect = CONDITIONS[kind](rng, rows)
        signal = rng.normal(size=rows)
        X = effect[:, None] + noise * _latent(rng, signal, 8)
        rates.append(_rejected(it.rank_features(X, effect + noise * signal, given=given, rng=rng)))
    return np.mean(rates, axis=0)


def weight_rates(kind, rows, runs):
    """The size and the power under sampling weights, which may follow the independent columns."""
    rates = []
    for rng in np.random.default_rng(0).spawn(runs):
        signal = rng.normal(size=rows)
        X = _latent(rng, signal, 10)
        X[:, 1 : NOISE // 2] += 2 * X[:, :1]
        weights = WEIGHTS[kind](rng, signal > 0.5, X[:, 0])
        rates.append(_rejected(it.rank_features(X, signal > 0.5, weights=weights, rng=rng)))
    return np.mean(rates, axis=0)


def _with_code(rng, values, code, share):
    is_code = rng.random(len(values)) < share
    return np.where(is_code, code, values), is_code


#: Columns whose information lies in few rows. Each gives the column, and the part that matters.
RARE = {
    "top 1%": lambda rng, u: (np.exp(u), u > np.quantile(u, 0.99)),
    "lowest 2%": lambda rng, u: (u, u < np.quantile(u, 0.02)),
    "both 1.5% tails": lambda rng, u: (u**3, abs(u) > np.quantile(abs(u), 0.97)),
    "-9 among amounts": lambda rng, u: _with_code(rng, np.exp(u), -9, 0.02),
    "999 among ages": lambda rng, u: _with_code(rng, np.rint(50 + 12 * u), 999, 0.02),
    "an imputed mean": lambda rng, u: _with_code(rng, u, 0.0123, 0.03),
    "0 among gains and losses": lambda rng, u: _with_code(rng, np.rint(900 * u + 400), 0, 0.02),
}


def kept_share(kind, rows, runs):
    """The mean score over that of the part that matters, which raises a risk from 1% to 90%."""
    scores = []
    for rng in np.random.default_rng(0).spawn(runs):
        x, part = RARE[kind](rng, rng.normal(size=rows))
        y = rng.random(rows) < np.where(part, 0.9, 0.01)
        scores.append(it.rank_features({"x": x, "part": part}, y)["score"][["x", "part"]])
    found, whole = np.sum(scores, axis=0)
    return found / whole


def _print_table(title, kinds, runs_by_rows, cell):
    print(f"| {title} |", " | ".join(f"{rows:,} rows" for rows in runs_by_rows), "|")
    print("|---" * (1 + len(runs_by_rows)) + "|")
    for kind in kinds:
        cells = [cell(kind, rows, runs) for rows, runs in runs_by_rows.items()]
        print(f"| {kind} |", " | ".join(cells), "|", flush=True)
    print()


def _rates(simulate):
    return lambda *design: "{:.1%} ({:.0%})".format(*simulate(*design))


PARTS = {
    "columns": ("Column", COLUMNS, {100: 40, 1000: 40, 10_000: 20}, _rates(column_rates)),
    "rare": (
        "Column, against a 4% class",
        COLUMNS,
        {200: 20, 2000: 20},
        _rates(lambda *design: column_rates(*design, cut=1.75)),
    ),
    "conditions": (
        "Condition",
        CONDITIONS,
        {100: 40, 1000: 20, 10_000: 10, 100_000: 3},
        _rates(condition_rates),
    ),
    "weights": ("Weights", WEIGHTS, {300: 40, 3000: 40}, _rates(weight_rates)),
    "kept": ("Signal", RARE, {500: 20, 2000: 20, 20_000: 10}, lambda *d: f"{kept_share(*d):.0%}"),
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        _print_table(*PARTS[part])
