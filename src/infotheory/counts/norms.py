"""The upper bounds by which mutual information is scaled to lie from 0 to 1."""

from collections.abc import Callable
from typing import Any

import numpy as np

#: Each takes H(X), H(Y) and I(X;Y), as numbers or arrays.
NORMS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "arithmetic": lambda x, y, shared: (x + y) / 2,
    "geometric": lambda x, y, shared: np.where(x == y, x, np.sqrt(x) * np.sqrt(y)),
    "min": lambda x, y, shared: np.minimum(x, y),
    "max": lambda x, y, shared: np.maximum(x, y),
    "joint": lambda x, y, shared: x + y - shared,
}


def share(part: Any, whole: Any) -> Any:
    """part / whole, at most 1, with 0/0 as 0: where there is no information, none is shared."""
    return np.minimum(part / np.where(whole > 0, whole, np.inf), 1.0) + 0.0
