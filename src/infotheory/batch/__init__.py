"""Measures of many distributions at once, along an axis of an array.

They take NumPy, PyTorch, JAX or any other arrays of the array API standard, and return the same
kind, on the same device and with their gradients.
"""

from infotheory.batch.measures import (
    cross_entropy,
    entropy,
    js_divergence,
    kl_divergence,
    mutual_information,
)

__all__ = ["cross_entropy", "entropy", "js_divergence", "kl_divergence", "mutual_information"]
