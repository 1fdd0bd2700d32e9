"""X and y as scikit-learn's estimators must take them, without losing their types."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, column_or_1d, validate_data

from infotheory.data.columns import Column, check_in_memory, is_sparse, read_column
from infotheory.data.frames import read_table, split_columns


def checked_table(estimator: Any, X: Any, reset: bool) -> Any:
    """X as a frame, an array or a sparse matrix, with its width and names recorded or checked."""
    check_in_memory("X", X)
    if isinstance(X, Mapping) and not is_sparse(X):
        import pandas as pd

        read_table("X", X)  # refuses what is no table in our words
        X = pd.DataFrame(X)
    elif isinstance(X, list | tuple):
        X = np.array(X, object)  # any other dtype would turn numbers beside text into text
    elif not hasattr(X, "shape"):
        X = np.asarray(X)
    if len(X.shape) != 2 or 0 in X.shape or getattr(X, "dtype", None) in (complex, np.complex64):
        check_array(X, dtype=None, accept_sparse=True, ensure_all_finite=False, input_name="X")
    if not reset and type(X) is np.ndarray and not hasattr(estimator, "feature_names_in_"):
        if X.shape[1] == estimator.n_features_in_:
            return X
    elif reset:
        split_columns("X", X)  # refuses duplicate names in our words
    return validate_data(estimator, X, reset=reset, skip_check_array=True)


def checked_target(estimator: Any, y: Any) -> Column:
    if y is None:
        raise ValueError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None"
        )
    columns = split_columns("y", y)
    if columns is not None and len(columns) == 1:
        column_or_1d(np.zeros((1, 1)), warn=True)  # the warning that its users know
        y = next(iter(columns.values()))
    elif columns is not None:
        raise ValueError(f"y has {len(columns)} columns; y should be a 1d array, one value a row")
    return read_column("y", y)
