"""Estimators for scikit-learn. Needs the `sklearn` extra."""

from infotheory._base.checks import require

require("sklearn", "scikit-learn", "a scikit-learn estimator")
