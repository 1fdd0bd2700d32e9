"""Seeded simulations of the test, the intervals and the estimators, each beside its target.

Run ``python -m benchmarks.calibration [PART] ...`` with parts from size, tails, coverage, rare and
bias. The first four print Markdown tables; the last draws ``docs/images/bias.png``.
"""

import math
import sys
from pathlib import Path

import numpy as np
from scipy.special import xlogy

import infotheory as it
from infotheory.estimators.registry import ESTIMATORS, estimator_names
from infotheory.inference.pvalues import pvalues_by_margins

RUNS = 2000
#: Runs behind each power, and the shuffles of the permutation test that it is compared with.
POWER_RUNS, SHUFFLES = 500, 1999
BIAS_PLOT = Path(__file__).parent.parent / "docs" / "images" / "bias.png"


def zipf(levels, skew):
    """Shares that fall as rank to the power of −skew."""
    shares = np.arange(1, levels + 1) ** -float(skew)
    return shares / shares.sum()


def population(levels, skew, link, strata=1):
    """A joint in which y copies x with chance `link`, and is otherwise drawn alone."""
    p = zipf(levels, skew)
    pair = (1 - link) * np.outer(p, p) + link * np.diag(p)
    return pair[:, :, None] * zipf(strata, 0)


def samples(p, rows, runs, rng):
    """The keyword arguments of one sample after another, as weighted cells."""
    codes = dict(zip(("x", "y", "given"), np.indices(p.shape).reshape(p.ndim, -1), strict=False))
    for _ in range(runs):
        yield codes | {"weights": rng.multinomial(rows, p.ravel()), "weight_kind": "frequency"}


def name(levels, skew, strata):
    parts = [f"{levels} × {levels}"]
    if skew:
        parts.append("skewed")
    if strata > 1:
        parts.append(f"{strata} strata")
    return ", ".join(parts)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def judged(text, met):
    return text if met else f"**{text}, missed**"


def size():
    """Rejections at the 5% level of independent tables, and of tables with a weak link."""
    rng = np.random.default_rng(0)
    header(
        *("Table", "Rows", '`"auto"` mostly used', 'Size of `"g"`', 'Size of `"auto"` (≤ 6.5%)'),
        *('Power of `"permutation"`', 'Power of `"auto"` (within 3 points)'),
    )

    def tests(p, rows, runs, *methods):
        draws = {m: {} if m == "g" else {"resamples": SHUFFLES} for m in methods}
        results = [
            [it.independence_test(**s, method=m, rng=rng, **draws[m]) for m in methods]
            for s in samples(p, rows, runs, rng)
        ]
        rates = np.mean([[result.pvalue <= 0.05 for result in run] for run in results], axis=0)
        used = [run[0].method for run in results]
        return *rates, max(sorted(set(used)), key=used.count)

    for levels, skew, strata, rows, link in [
        (2, 0, 1, 1000, 0.06),
        (2, 0, 1, 30, 0.4),
        (2, 4, 1, 200, 0.15),
        (5, 0, 1, 200, 0.12),
        (5, 1.5, 1, 200, 0.12),
        (10, 0, 1, 100, 0.18),
        (20, 1.5, 1, 1500, 0.03),
        (50, 0, 1, 200, 0.13),
        (50, 1.5, 1, 200, 0.12),
        (2, 0, 20, 200, 0.25),
        (3, 1.5, 20, 200, 0.25),
        (3, 0, 20, 2000, 0.07),
        (3, 1.5, 150, 1500, 0.1),
    ]:
        auto, g, used = tests(population(levels, skew, 0, strata), rows, RUNS, "auto", "g")
        linked = population(levels, skew, link, strata)
        power, best, _ = tests(linked, rows, POWER_RUNS, "auto", "permutation")
        row(
            *(name(levels, skew, strata), f"{rows:,}", used, f"{g:.1%}"),
            *(judged(f"{auto:.1%}", auto <= 0.065), f"{best:.1%}"),
            judged(f"{power:.1%}", power >= best - 0.03),
        )


def tails(tables=200_000):
    """How often independent tables get a very small p-value from the table functions."""
    rng, levels = np.random.default_rng(1), (1e-2, 1e-3, 1e-4)
    header("Table", "Rows", *(f"p ≤ {level:g} ({level * tables:,.0f} due)" for level in levels))
    for width, skew, classes, n in [
        (2, 3, 2, 200),
        (3, 1, 2, 60),
        (8, 1, 2, 60),
        (5, 0, 5, 150),
        (10, 0, 2, 1000),
    ]:
        columns = np.full(classes, n // classes)
        counts = rng.multinomial(columns, zipf(width, skew), (tables, classes))
        rows = counts.sum(axis=1)
        expected = rows[:, None] * columns[:, None] / n
        observed = xlogy(counts, counts / np.maximum(expected, 1e-300)).sum(axis=(1, 2)) / n
        pvalues = pvalues_by_margins(observed, rows, columns)
        title = f"{width} × {classes}, skewed" if skew else f"{width} × {classes}"
        row(title, f"{n:,}", *(f"{np.sum(pvalues <= level):,}" for level in levels))


def bits(p):
    return -xlogy(p, p).sum() / math.log(2)


def information(p):
    """I(first axis; second axis | any third), in bits."""
    return bits(p.sum(0)) + bits(p.sum(1)) - bits(p) - bits(p.sum((0, 1)))


def coverage():
    """The share of 95% intervals that hold the truth, and their width in standard deviations."""
    rng = np.random.default_rng(2)

    def cell(interval, p, truth, per_cell, away):
        found = [interval(**s) for s in samples(p, round(per_cell * p.size), RUNS, rng)]
        value, low, high = np.array([(f.value, f.low, f.high) for f in found]).T
        covered = np.mean((low - 1e-12 <= truth) & (truth <= high + 1e-12))
        text = judged(f"{covered:.1%}", covered >= 0.92 or per_cell < 5)
        width = np.mean(high - low) / value.std()
        return f"{text} ({judged(f'{width:.1f}', width <= 6 or per_cell < 5)})" if away else text

    links = (0, 0.1, 0.3, 0.6, 0.9, 0.99)
    print("\nCoverage (target ≥ 92%) and in brackets width (target ≤ 6), from 5 rows a cell.")
    header("Mutual information", "Rows a cell", *(f"Link {link:g}" for link in links))
    for levels, skew, strata, per_cell in [
        (2, 0, 1, 5),
        (2, 1.5, 1, 50),
        (5, 0, 1, 5),
        (5, 1.5, 1, 5),
        (10, 0, 1, 5),
        (30, 1.5, 1, 5),
        (100, 0, 1, 5),
        (2, 0, 20, 5),
        (10, 0, 1, 1),
        (30, 1.5, 1, 1),
        (50, 0, 1, 0.1),
        (50, 1.5, 1, 0.1),
    ]:
        cells = []
        for link in links:
            p = population(levels, skew, link, strata)
            truth = information(p)
            cells.append(cell(it.mutual_information_interval, p, truth, per_cell, link >= 0.3))
        row(name(levels, skew, strata), per_cell, *cells)

    skews = (0, 0.3, 1, 2)
    header("Entropy", "Rows a cell", *(f"Skew {skew:g}" for skew in skews))
    for levels, per_cell in [(2, 5), (2, 50), (10, 5), (100, 5), (1000, 5), (100, 1)]:
        shares = [(zipf(levels, skew), skew >= 1) for skew in skews]
        cells = [cell(it.entropy_interval, p, bits(p), per_cell, away) for p, away in shares]
        row(f"{levels:,} outcomes", per_cell, *cells)

    # The allowances were not set on these.
    header("Mutual information, 5 rows a cell", "Random", "Random, uneven", "Band", "Wide band")
    for levels in (8, 25, 70):
        apart = abs(np.subtract(*np.indices((levels, levels))))
        tables = [rng.gamma(shape, size=apart.shape) for shape in (1, 0.1)]
        tables += [np.exp(-apart / reach) for reach in (0.5, 2)]
        joints = [table / table.sum() for table in tables]
        cells = [cell(it.mutual_information_interval, p, information(p), 5, True) for p in joints]
        row(name(levels, 0, 1), *cells)


def rare(designs=12, runs=250):
    """Coverage where a few rare outcomes hold the information, over tables drawn at random."""
    rng = np.random.default_rng(4)
    header("Table", "Rows", "Mean coverage", "Least coverage (≥ 92%)", "Median width")
    for shape in [(2, 2, 1), (4, 3, 1), (2, 2, 3)]:
        for rows in (50, 200, 1000):
            coverages = []
            widths = []
            for _ in range(designs):
                # Every cell but one of each stratum is due from a tenth of a time to ten times.
                p = 10 ** rng.uniform(-1, 1, shape) / rows
                p[0, 0] = 1
                p /= p.sum()
                found = [it.mutual_information_interval(**s) for s in samples(p, rows, runs, rng)]
                value, low, high = np.array([(f.value, f.low, f.high) for f in found]).T
                coverages.append(np.mean((low <= information(p)) & (information(p) <= high)))
                widths.append(np.mean(high - low) / value.std())
            title = f"{shape[0]} × {shape[1]}" + (f", {shape[2]} strata" if shape[2] > 1 else "")
            least = judged(f"{min(coverages):.1%}", min(coverages) >= 0.92)
            row(title, f"{rows:,}", f"{np.mean(coverages):.1%}", least, f"{np.median(widths):.1f}")


def bias(runs=200):
    """Plot each estimator's mean error against the number of rows."""
    from matplotlib.figure import Figure

    rng, sizes = np.random.default_rng(3), np.geomspace(20, 5000, 13).astype(int)
    linked = population(10, 1, 0.3)[:, :, 0]
    panels = [
        ("Entropy, 100 equally likely outcomes", zipf(100, 0), it.entropy),
        ("Entropy, 100 skewed outcomes", zipf(100, 1.5), it.entropy),
        ("Mutual information, skewed 10 × 10", linked, it.mutual_information),
    ]
    figure = Figure(figsize=(11, 4), layout="constrained")
    for axes, (title, p, measure) in zip(figure.subplots(1, 3, sharey=True), panels, strict=True):
        kind = it.Distribution if p.ndim == 1 else it.JointDistribution
        truth = measure(kind.from_probabilities(p))
        drawn = [rng.multinomial(n, p.ravel(), runs).reshape(runs, *p.shape) for n in sizes]
        drawn = [list(map(kind.from_counts, tables)) for tables in drawn]
        axes.axhline(0, color="black", linewidth=0.8)
        estimators = [e for e in estimator_names(measure.__name__) if ESTIMATORS[e].is_discrete]
        for estimator, marker in zip(estimators, "osD^vPX", strict=False):
            means = [np.mean([measure(d, estimator=estimator) for d in each]) for each in drawn]
            axes.plot(sizes, np.array(means) - truth, marker=marker, markersize=4, label=estimator)
        axes.set(title=f"{title}\n(true value {truth:.2f} bits)", xlabel="Rows", xscale="log")
        axes.set_xticks([30, 100, 300, 1000, 3000], ["30", "100", "300", "1,000", "3,000"])
        axes.grid(alpha=0.25)
    figure.axes[0].set(ylabel="Mean error, bits", ylim=(-1.5, 1.1))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=7)
    BIAS_PLOT.parent.mkdir(exist_ok=True)
    figure.savefig(BIAS_PLOT, dpi=110)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (size, tails, coverage, rare, bias)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"no part {unknown.pop()!r}; choose from {', '.join(parts)}")
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
