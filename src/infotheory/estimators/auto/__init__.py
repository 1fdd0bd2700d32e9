"""The "auto" estimator. Start at `estimator`, which sends labels to `counts` and the rest to
`cross_fitting`. That chooses among `views`, found by `projections`, `screening` and `critic`.
"""
