"""The "auto" estimator. Start at `estimator`, which sends labels to `counts` and the rest to
`cross_fitting`. Once `confounding` has taken out what a condition predicts, that chooses the
copula, a `classifier`, or one of the `views` that `projections`, `screening` and `critic` find.
"""
