"""Seeded simulations of the tests for numbers, and of `information_over_time`.

Run ``python -m benchmarks.calibration_continuous PART [ROWS [RUNS]]``, where the part is pairs,
confounded or time. It prints a Markdown table.
"""

import sys

import numpy as np
from scipy.ndimage import gaussian_filter1d

import infotheory as it
from benchmarks.calibration import header, judged, row

ESTIMATORS = ("gaussian", "copula", "auto", "knn")
#: Enough for a test at the 5% level. The fewest that are cost "knn" some power, and no size.
SHUFFLES = dict.fromkeys(ESTIMATORS, 99) | {"knn": 19}

#: From two independent normal columns to x and y.
PAIRS = {
    "Independent, normal": lambda a, b: (a, b),
    "Independent, heavy tails and ties": lambda a, b: (np.exp(2 * a), np.maximum(b, 0).round(1)),
    "Independent, numbers and labels": lambda a, b: (a, np.where(b > 0.5, "yes", "no")),
    "Correlation 0.29": lambda a, b: (a, 0.29 * a + (1 - 0.29**2) ** 0.5 * b),
    "Parabola": lambda a, b: (a, 0.4 * a**2 + b),
    "Sine": lambda a, b: (a, np.sin(4 * a) + 0.8 * b),
    "Spread follows x": lambda a, b: (a, (0.3 + abs(a)) * b),
    "Labels shift the mean": lambda a, b: (b + 0.6 * (a > 0), np.where(a > 0, "yes", "no")),
}

#: From three normal columns z and two noises, to x, y and what is given.
CONFOUNDERS = {
    "Linear": lambda z, a, b: (z[0] + 0.5 * a, z[0] + 0.5 * b, z[0]),
    "Square": lambda z, a, b: (z[0] ** 2 + 0.3 * a, z[0] ** 2 + 0.3 * b, z[0]),
    "Sine": lambda z, a, b: (np.sin(3 * z[0]) + 0.3 * a, np.sin(3 * z[0]) + 0.3 * b, z[0]),
    "Step": lambda z, a, b: ((z[0] > 0.3) + 0.3 * a, (z[0] > 0.3) + 0.3 * b, z[0]),
    "Shared spread": lambda z, a, b: (np.exp(z[0]) * a, np.exp(z[0]) * b, z[0]),
    "Skewed condition": lambda z, a, b: (abs(z[0]) + a / 2, abs(z[0]) + b / 2, np.exp(2 * z[0])),
    "Product of two": lambda z, a, b: (z[0] * z[1] + a / 2, z[0] * z[1] + b / 2, z[:2].T),
    "Mixture of three": lambda z, a, b: (
        np.tanh(z.sum(axis=0)) + a / 2,
        np.cos(z[0]) + np.tanh(z.sum(axis=0)) + b / 2,
        z.T,
    ),
    "Labels against numbers": lambda z, a, b: (z[0] ** 2 + a > 1, z[0] ** 2 + b / 2, z[0]),
    "Labels against labels": lambda z, a, b: (z[0] ** 2 + a > 1, z[0] ** 2 + b > 1, z[0]),
    "Slope differs by class": lambda z, a, b: (
        np.sign(z[1]) * z[0] + a / 2,
        np.sign(z[1]) * z[0] + b / 2,
        {"amount": z[0], "class": np.where(z[1] > 0, "yes", "no")},
    ),
}


def rejected(samples, estimator):
    shuffles = SHUFFLES[estimator]
    results = [
        it.independence_test(x, y, given=given, estimator=estimator, resamples=shuffles, rng=seed)
        for seed, (x, y, given) in enumerate(samples)
    ]
    return np.mean([result.pvalue <= 0.05 for result in results])


def runs_of(estimator, runs):
    return runs // 4 if estimator == "knn" else runs  # it is far slower


def size_text(size):
    return judged(f"{size:.1%}", size <= 0.065)


def pairs(rows=100, runs=1000):
    """Rejections at the 5% level, with nothing given."""
    rng = np.random.default_rng(0)
    header(f"{rows:,} rows", *ESTIMATORS)
    for title, design in PAIRS.items():
        samples = [(*design(*rng.normal(size=(2, rows))), None) for _ in range(runs)]
        rates = [rejected(samples[: runs_of(each, runs)], each) for each in ESTIMATORS]
        is_null = title.startswith("Independent")
        row(title, *(size_text(rate) if is_null else f"{rate:.0%}" for rate in rates))


def confounded(rows=100, runs=1000):
    """Size under a confounder, and in brackets power where the noises correlate by 3.5 / √rows."""
    rng = np.random.default_rng(1)

    def samples(design, correlation, count):
        for _ in range(count):
            a, b = rng.normal(size=(2, rows))
            b = correlation * a + (1 - correlation**2) ** 0.5 * b
            yield design(rng.normal(size=(3, rows)), a, b)

    header(f"Confounder, {rows:,} rows", *ESTIMATORS)
    for title, design in CONFOUNDERS.items():
        cells = []
        for estimator in ESTIMATORS:
            count = runs_of(estimator, runs)
            size = rejected(samples(design, 0, count), estimator)
            power = rejected(samples(design, 3.5 / rows**0.5, count // 4), estimator)
            cells.append(f"{size_text(size)} ({power:.0%})")
        row(title, *cells)


def time(trials=60, runs=1000, bins=50):
    """How often any bin is significant on smooth noise, and in brackets with a weak effect."""
    rng = np.random.default_rng(2)
    bump = np.exp(-(((np.arange(bins) - bins / 2) / 6) ** 2))

    def found(as_counts, is_label, effect, correction):
        stimulus = rng.normal(size=trials)
        if is_label:
            stimulus = np.sign(stimulus)
        noise = gaussian_filter1d(rng.normal(size=(trials, bins)), 2) / 0.375
        responses = noise + effect * np.outer(stimulus, bump)
        if as_counts:
            responses = np.digitize(responses, [0, 1, 2])
        options = {"correction": correction, "resamples": 199, "rng": rng}
        return it.information_over_time(responses, stimulus, **options)["adjusted_pvalue"].min()

    header("Responses", "Stimulus", '`"cluster"`', '`"max"`')
    for as_counts in (False, True):
        for is_label in (True, False):
            cells = []
            for correction in ("cluster", "max"):
                size, power = (
                    np.mean([found(as_counts, is_label, effect, correction) <= 0.05 for _ in tries])
                    for effect, tries in [(0, range(runs)), (0.4, range(runs // 4))]
                )
                cells.append(f"{size_text(size)} ({power:.0%})")
            row("Counts" if as_counts else "Numbers", "Labels" if is_label else "Numbers", *cells)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (pairs, confounded, time)}
    if len(sys.argv) < 2 or sys.argv[1] not in parts:
        sys.exit(f"choose a part from {', '.join(parts)}")
    parts[sys.argv[1]](*map(int, sys.argv[2:]))
