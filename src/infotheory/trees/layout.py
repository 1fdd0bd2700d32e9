"""The arrays and records that the kernels of a growing tree share.

Every column is sorted once. An *entry* packs a value's rank above the *position* of its row. A node
is one range of positions, and the same range of every column's entries. A split moves each branch's
rows together and keeps each column's order, so a small node lies in a small part of memory, and
threads that work on different nodes share nothing.
"""

from typing import NamedTuple

import numpy as np

from infotheory._base.arrays import Array

#: An entry's rank lies above this many bits. `ROW` masks those bits, which hold the position.
RANK_SHIFT = 32
ROW = 2**RANK_SHIFT - 1
#: The rank of a missing number, which sorts last.
MISSING = 2**31 - 1

#: Kinds of column. One of many categories is charged for the freedom that they give it.
NUMBERS, CATEGORIES, MANY_CATEGORIES = range(3)
#: Levels up to which every grouping is tried, and a column is not charged for its levels.
FEW_LEVELS = 8

#: In place of a column: a leaf, and a node that is yet to be split.
LEAF = -1
PENDING = -2
#: The branches of a threshold; and in place of one, for missing numbers where there are none.
LEFT = 0
RIGHT = 1
NO_BRANCH = -1

#: Gains are ties if they differ by less than this share of a node's weight or sum of squares.
TIE = 1e-12


class Rules(NamedTuple):
    """How to split and when to stop, in whole rows and in purities."""

    impurity: int
    by_ratio: bool
    multiway: bool
    max_depth: int
    min_split: int
    min_leaf: int
    min_weight: float
    min_gain: float


class Rows(NamedTuple):
    """What is known of the row at each position."""

    #: int32 numbers of the rows in the training table.
    numbers: Array
    #: The target, as int32 class codes or as floats. The other is empty.
    classes: Array
    amounts: Array
    #: Empty if all are 1.
    weights: Array


class Scratch(NamedTuple):
    """Room for dividing a node, by position. A node uses only its own range."""

    #: int32: the branch that each row takes, and the position that it moves to.
    branches: Array
    destinations: Array
    #: Copies in transit: int64 for entries, and floats if there are weights or amounts.
    entries: Array
    floats: Array


#: A node as the scan finds it.
SCANNED_NODE = np.dtype(
    [
        ("start", "i8"),  # its range of positions
        ("stop", "i8"),
        ("depth", "i8"),
        ("feature", "i8"),  # or LEAF, or PENDING
        ("below", "i8"),  # the numbers of the rows on either side of its threshold
        ("above", "i8"),
        ("missing_branch", "i8"),
        ("prediction", "i8"),  # the heaviest class
        ("classes", "i8"),  # how many are present
        ("mean", "f8"),  # of amounts
        ("squares", "f8"),  # their weighted squared residuals; 0 for classes
        ("weight", "f8"),
        ("purity", "f8"),  # its weight times its impurity is `squares` less this
        ("tolerance", "f8"),  # gains that differ by no more are ties
    ]
)

#: The branch that a category takes. Its node is known by start and depth, which no other shares.
ROUTE = np.dtype([("start", "i8"), ("depth", "i8"), ("level", "i8"), ("branch", "i8")])

#: A class in the node at hand.
TALLY = np.dtype(
    [
        ("total", "f8"),  # its weight in the node
        ("slot", "i8"),  # its place among the classes that are present
        ("left", "f8"),  # its weight on the left of the cut being tried
        ("left_term", "f8"),
        ("right_term", "f8"),
    ]
)

#: A column's best split of the node at hand.
CANDIDATE = np.dtype(
    [
        ("gain", "f8"),  # -inf if it has none
        ("split_entropy", "f8"),  # times the node's weight
        ("cut", "i8"),  # for a threshold: how many known values lie below it
        ("missing_branch", "i8"),
    ]
)
