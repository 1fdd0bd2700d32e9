"""Small inputs on which other libraries go wrong."""

import math

import numpy as np
import pytest
from support import case_inputs, cases, check_case

import infotheory as it

D, J = it.Distribution, it.JointDistribution

CALLS = {
    "mutual_information": lambda x, y, **_: it.mutual_information(x, y),
    "mutual_information_drop": lambda x, y: it.mutual_information(x, y, missing="drop"),
    "mutual_information_table": lambda table: J.from_counts(table).mutual_information(),
    "entropy": lambda x, **_: it.entropy(x),
    "entropy_counts": lambda counts: it.entropy(D.from_counts(counts)),
    "entropy_pmf": lambda p, **_: it.entropy(D.from_probabilities(p)),
    "conditional_entropy": lambda x, y: it.conditional_entropy(x, given=y),
    "joint_entropy": lambda rows: it.entropy(np.array([list(row) for row in rows])),
    "kl_pmf": it.kl_divergence,
    "kl_labelled": it.kl_divergence,
    "kl_counts": lambda p, q: it.kl_divergence(D.from_counts(p), D.from_counts(q)),
    "kl_samples": lambda x, y: it.kl_divergence(D.from_samples(x), D.from_samples(y)),
    "jsd_pmf": it.js_divergence,
    "nmi": it.normalized_mutual_information,
}
REFUSALS = {
    "nan-float-labels": 'x has 3 missing values; pass missing="drop" or missing="category"',
    "nan-in-string-list": "x has 3 missing values",
    "none-in-list": "x has 3 missing values",
    "nan-entropy": "x has 3 missing values",
    "floats-all-distinct": 'x looks continuous.*discretize.*estimator="knn"',
    "length-mismatch": "lengths 10 and 7",
    "empty-samples": "no samples",
    "kl-length-one": "p has 3 outcomes and q has 1",
    "index-misaligned": "indexes of x and y differ",
    "pmf-sums-to-0.7": "sum to 0.7.*from_counts",
    "pmf-is-samples": "sum to 10.*from_samples",
    "pmf-negative": "negative probability at position 2",
    "pmf-nan": "NaN at position 1",
    "pmf-all-zero": "total mass of p is 0",
    "table-negative": "negative count",
}


@cases(*CALLS)
def test_case(case, both_ways):
    call, inputs = CALLS[case["quantity"]], case_inputs(case)
    if case["id"] in REFUSALS:
        with pytest.raises(ValueError, match=REFUSALS[case["id"]]):
            call(**inputs)
    elif "expected" in case:
        check_case(case, call(**inputs))
    else:
        assert case["id"] in ("entropy-constant-sign", "nmi-both-constant")
        assert call(**inputs) == 0
        assert math.copysign(1, call(**inputs)) == 1
