"""Seeded simulations of the default conditional test on uneven strata, beside shuffling.

Run ``python -m benchmarks.calibration_strata [RUNS]``. It prints a Markdown table. Every run draws
new shares for the strata and for both variables in each, as the families of a network have.
"""

import sys

import numpy as np

import infotheory as it
from benchmarks.calibration import header, judged, row, samples

#: Levels, strata, rows, the Dirichlet concentration of the shares, and a link of middling power.
DESIGNS = [
    (2, 4, 5000, 0.5, 0.02),
    (2, 16, 5000, 0.5, 0.03),
    (3, 9, 5000, 0.3, 0.01),
    (3, 81, 5000, 0.5, 0.04),
    (4, 12, 500, 0.5, 0.12),
    (2, 6, 100, 1, 0.3),
]


def draw(levels, strata, rows, concentration, link, rng):
    x, y = rng.dirichlet(np.full(levels, concentration), (2, strata))
    pairs = (1 - link) * x[:, :, None] * y[:, None] + link * x[:, :, None] * np.eye(levels)
    p = pairs.transpose(1, 2, 0) * rng.dirichlet(np.ones(strata))
    return next(samples(p, rows, 1, rng))


def main(runs=2000):
    rng = np.random.default_rng(0)
    header(
        *("Table", "Rows", "Shuffled", "Size at 5% (≤ 6.5%)", "Size at 1%"),
        *('Power of `"permutation"`', 'Power of `"auto"` (within 3 points)'),
    )
    for *design, link in DESIGNS:
        results = [it.independence_test(**draw(*design, 0, rng), rng=rng) for _ in range(runs)]
        pvalues = np.array([result.pvalue for result in results])
        size = np.mean(pvalues <= 0.05)
        linked = [draw(*design, link, rng) for _ in range(runs // 10)]
        best, power = (
            np.mean([it.independence_test(**s, **options).pvalue <= 0.05 for s in linked])
            for options in ({"method": "permutation", "resamples": 999}, {})
        )
        levels, strata, rows, _ = design
        row(
            *(f"{levels} × {levels}, {strata} strata", f"{rows:,}"),
            f"{np.mean([result.method == 'permutation' for result in results]):.0%}",
            *(judged(f"{size:.1%}", size <= 0.065), f"{np.mean(pvalues <= 0.01):.1%}"),
            *(f"{best:.1%}", judged(f"{power:.1%}", power >= best - 0.03)),
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
