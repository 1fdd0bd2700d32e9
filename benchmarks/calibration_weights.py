"""Seeded simulations of tests, intervals and corrections under sampling weights.

Run ``python -m benchmarks.calibration_weights [RUNS]``. It prints Markdown tables.
"""

import sys

import numpy as np

import infotheory as it
from benchmarks.calibration import bits, header, information, judged, name, population, row

#: Levels, skew, strata, rows, and the link at which power and coverage are measured.
TABLES = [
    (2, 0, 1, 1000, 0.15),
    (4, 1.5, 1, 500, 0.15),
    (3, 0, 10, 600, 0.25),
    (15, 1, 1, 300, 0.2),
]
OPTIONS = {"weight_kind": "sampling", "categorical": True}


def designs(shape):
    """For each design: each cell's mean weight, and a sampler of the factor that rows add."""
    x, y, _ = np.indices(shape) / np.reshape(np.maximum(np.subtract(shape, 1), 1), (3, 1, 1, 1))
    even = np.ones(shape)

    def lognormal(sigma):
        return lambda rng, rows: rng.lognormal(0, sigma, rows)

    def rare_stratum(rng, rows):
        return np.where(rng.random(rows) < 0.03, 20.0, 1.0)

    return {
        "Lognormal, σ = 0.5": (even, lognormal(0.5)),
        "Lognormal, σ = 1.2": (even, lognormal(1.2)),
        "Tied to x": (10**x, lognormal(0.3)),
        "Tied to y, reversed": (10**-y, lognormal(0.3)),
        "Tied to both": (8 ** abs(x - y), lognormal(0.3)),
        "3% of rows weigh 20": (even, rare_stratum),
        "Last level of x weighs 20": (np.where(x == 1, 20.0, 1.0), lognormal(0.1)),
    }


def surveys(p, design, rows, runs, rng):
    """Samples whose weights lead back to the population `p`."""
    cell_weights, factors = design
    chances = (p / cell_weights).ravel()
    for _ in range(runs):
        cells = rng.choice(p.size, rows, p=chances / chances.sum())
        x, y, z = np.unravel_index(cells, p.shape)
        weights = cell_weights.ravel()[cells] * factors(rng, rows)
        given = z if p.shape[2] > 1 else None
        yield {"x": x, "y": y, "given": given, "weights": weights} | OPTIONS


def rejected(samples, rng):
    return np.mean(
        [it.independence_test(**s, resamples=99, rng=rng).pvalue <= 0.05 for s in samples]
    )


def covered(intervals, truth):
    share = np.mean([found.low - 1e-12 <= truth <= found.high + 1e-12 for found in intervals])
    return judged(f"{share:.1%}", share >= 0.92)


def main(runs=1000):
    rng = np.random.default_rng(0)
    header(
        *("Table", "Weights", "Size (≤ 6.5%)", "Power", "Coverage (≥ 92%): no link", "weak"),
        *("strong", "entropy", "Bits found in noise: plug-in", "Miller–Madow", "less chance"),
    )
    for levels, skew, strata, rows, link in TABLES:
        joints = [population(levels, skew, each, strata) for each in (0, link, 0.7)]
        for title, design in designs(joints[0].shape).items():
            size = rejected(surveys(joints[0], design, rows, runs, rng), rng)
            fewer = [list(surveys(p, design, rows, runs // 6, rng)) for p in joints]
            coverages = [
                covered([it.mutual_information_interval(**s) for s in samples], information(p))
                for samples, p in zip(fewer, joints, strict=True)
            ]
            entropies = [
                it.entropy_interval(s["x"], weights=s["weights"], **OPTIONS) for s in fewer[0]
            ]
            noise = [
                np.mean([it.mutual_information(**s, estimator=estimator) for s in fewer[0][:25]])
                for estimator in ("plugin", "miller-madow", "chance")
            ]
            row(
                *(f"{name(levels, skew, strata)}, {rows:,} rows", title),
                *(judged(f"{size:.1%}", size <= 0.065), f"{rejected(fewer[1], rng):.0%}"),
                *(*coverages, covered(entropies, bits(joints[0].sum((1, 2))))),
                *(f"{value:.3f}" for value in noise),
            )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
