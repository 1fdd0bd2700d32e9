"""How often the surrogate tests reject at the 5% level.

Run ``python -m benchmarks.calibration_series [WORD]``. A word keeps the rows that have it.
"""

import sys

import numpy as np
from scipy.signal import lfilter

import infotheory as it

LEVEL, RESAMPLES = 0.05, 99
#: Lengths of trials.
EVEN = [100] * 40
UNEVEN = range(42, 160, 3)


def sticky(rng, steps, stay):
    """A binary Markov chain that keeps its state with probability `stay`."""
    return (rng.integers(2) + np.cumsum(rng.random(steps) > stay)) % 2


def autoregressive(rng, steps, memory):
    noise = rng.normal(size=steps)
    noise[0] /= np.sqrt(1 - memory**2)  # start in the stationary distribution
    return lfilter([1], [1, -memory], noise)


def quartiles(rng, steps, memory):
    x = autoregressive(rng, steps, memory)
    return np.searchsorted(np.quantile(x, [0.25, 0.5, 0.75]), x)


def trials(rng):
    return [sticky(rng, steps, 0.95) for steps in range(40, 140, 10)]


def evoked(rng, lengths):
    """Spikes whose rate rises around step 40 of every trial."""
    rates = (np.where(abs(np.arange(steps) - 40) < 10, 0.5, 0.05) for steps in lengths)
    return [rng.random(len(rate)) < rate for rate in rates]


def evoked_and_coupled(rng, lengths):
    """The target also repeats one spike of the source in twenty."""
    x = evoked(rng, lengths)
    echoes = [np.roll(trial, 1) & (rng.random(len(trial)) < 0.05) for trial in x]
    y = [own | echo for own, echo in zip(evoked(rng, lengths), echoes, strict=True)]
    return transfer(rng, x, y, trials=True)


def gapped(rng):
    return np.where(rng.random(1000) < 0.1, np.nan, sticky(rng, 1000, 0.95))


def noisy_copy(rng, x, lag, flips):
    return np.roll(x, lag) ^ (rng.random(len(x)) < flips)


def transfer(rng, x, y, **options):
    return it.transfer_entropy_test(x, y, resamples=RESAMPLES, rng=rng, n_jobs=1, **options).pvalue


def independent(make, *arguments, **options):
    return lambda rng: transfer(rng, make(rng, *arguments), make(rng, *arguments), **options)


def lagged(lags, make, *arguments):
    def run(rng):
        x, y = make(rng, *arguments), make(rng, *arguments)
        result = it.lagged_mutual_information_test(x, y, lags=lags, resamples=RESAMPLES, rng=rng)
        return result["adjusted_pvalue"].min()

    return run


def common_driver(rng):
    z = sticky(rng, 1000, 0.95)
    return transfer(rng, noisy_copy(rng, z, 0, 0.1), noisy_copy(rng, z, 1, 0.1), given=z)


def backwards(rng):
    y = sticky(rng, 1000, 0.95)
    return transfer(rng, noisy_copy(rng, y, 1, 0.1), y)


def coupled(rng):
    x = sticky(rng, 1000, 0.8)
    return transfer(rng, x, noisy_copy(rng, x, 1, 0.45))


ROWS = [
    ("Binary chains, stay 0.95, 1,000 steps", 2000, independent(sticky, 1000, 0.95)),
    ("Binary chains, stay 0.99, 500 steps", 2000, independent(sticky, 500, 0.99)),
    ("AR(1) 0.95 in quartiles, 1,000 steps", 2000, independent(quartiles, 1000, 0.95)),
    ("AR(1) 0.99 in quartiles, 200 steps", 2000, independent(quartiles, 200, 0.99)),
    (
        "AR(1) 0.95 in quartiles, 500 steps, history 3",
        2000,
        independent(quartiles, 500, 0.95, history=3),
    ),
    ("Binary chains, 10 trials of 40 to 130 steps", 2000, independent(trials, trials=True)),
    ("Binary chains, 10% missing", 2000, independent(gapped, missing="drop")),
    ("AR(1) 0.95, 200 steps, `knn`", 2000, independent(autoregressive, 200, 0.95, estimator="knn")),
    ("Lagged MI at one lag, AR(1) 0.99 in quartiles, 200", 2000, lagged([1], quartiles, 200, 0.99)),
    ("Lagged MI, best of 5 lags, binary chains, 1,000", 1000, lagged(4, sticky, 1000, 0.95)),
    ("No transfer: a common driver is given", 1000, common_driver),
    ("No transfer: the target drives the source", 1000, backwards),
    ("Transfer: a copy with 45% of 1,000 bits flipped", 500, coupled),
    ("Nearly a random walk: lagged MI, AR(1) 0.999, 500", 2000, lagged([1], quartiles, 500, 0.999)),
    ("Shared stimulus, 40 trials of 100 steps", 500, independent(evoked, EVEN, trials=True)),
    (
        "Shared stimulus, 40 trials of 42 to 159 steps",
        500,
        independent(evoked, UNEVEN, trials=True),
    ),
    ("Shared stimulus, 5 trials of 100 steps", 500, independent(evoked, EVEN[:5], trials=True)),
    (
        "Transfer beside a stimulus, 40 trials of 100 steps",
        200,
        lambda rng: evoked_and_coupled(rng, EVEN),
    ),
    (
        "Transfer beside a stimulus, 40 trials of 42 to 159 steps",
        200,
        lambda rng: evoked_and_coupled(rng, UNEVEN),
    ),
]

if __name__ == "__main__":
    print("| Series | Runs | Rejected | Standard error |\n|---|---|---|---|")
    for seed, (name, runs, pvalue) in enumerate(ROWS):
        if all(word in name for word in sys.argv[1:]):
            rng = np.random.default_rng(seed)
            rate = np.mean([pvalue(rng) <= LEVEL for _ in range(runs)])
            error = np.sqrt(rate * (1 - rate) / runs)
            print(f"| {name} | {runs:,} | {rate:.1%} | {error:.1%} |", flush=True)
