"""Plots. Each takes `ax=` and returns it. Needs the `plot` extra."""

from infotheory.plot.bars import drift, interactions, ranking
from infotheory.plot.bins import evidence
from infotheory.plot.bottleneck import information_curve
from infotheory.plot.curves import entropy_curve, gain_curve, pruning_curve
from infotheory.plot.diagrams import information_diagram, network
from infotheory.plot.graphs import directed_network
from infotheory.plot.heatmaps import joint, matrix
from infotheory.plot.series import information_over_time, lagged_information
from infotheory.plot.trees import split, tree

__all__ = [
    "directed_network",
    "drift",
    "entropy_curve",
    "evidence",
    "gain_curve",
    "information_curve",
    "information_diagram",
    "information_over_time",
    "interactions",
    "joint",
    "lagged_information",
    "matrix",
    "network",
    "pruning_curve",
    "ranking",
    "split",
    "tree",
]
