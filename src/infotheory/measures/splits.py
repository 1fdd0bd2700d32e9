"""The ways to describe a split, each read as two variables: the class, then the branch."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from infotheory.counts.contingency import Contingency
from infotheory.data.crosstabs import is_crosstab
from infotheory.data.frequencies import as_counts
from infotheory.data.variables import SampleOptions, Variables, named_data, read_pair
from infotheory.distributions.joint import JointDistribution, named_joint

#: Names that say which of a joint's variables is the class, and which is the split.
_CLASS_NAMES = ("class", "target", "y")
_SPLIT_NAMES = ("split", "branch")


def read_split(
    y: Any,
    split: Any,
    second: Any,
    children: Any,
    parent: Any,
    target: Hashable,
    given: Any,
    options: SampleOptions,
    is_symmetric: bool = True,
) -> Variables:
    """`is_symmetric` says that the measure is the same with class and branch swapped."""
    if (children is None) == (y is None) or (children is not None and split is not None):
        raise TypeError("pass either y and split, or a joint, or children=; exactly one of them")
    if parent is not None and children is None:
        raise TypeError("parent is checked against children; pass both, or leave it out")
    is_alone = split is None and second is None
    if target is not None and (children is not None or not is_alone):
        raise TypeError("target names the class in a joint or a frame alone; here leave it out")
    if children is not None:
        y = _from_children(children, parent)
    elif is_alone and is_crosstab(y):
        y = JointDistribution.from_counts(y)
    if not is_alone or (target is None and not isinstance(y, JointDistribution)):
        return read_pair(y, split, second, given, options, ("y", "split"))

    source = named_data("y", y, given, options)
    if source is None:
        raise TypeError("target names the class in a joint or a frame alone; here leave it out")
    names = [source.names[axis] for axis in source.rest()]
    if len(names) < 2:
        raise ValueError("there is one variable, and a gain needs a split and a class; pass both")
    if target is None:
        target = _class_of(names, is_symmetric)
    classes = source.find("target", target)
    return source.variables([classes, source.rest(classes)])


def _class_of(names: Sequence[Hashable], is_symmetric: bool) -> Hashable:
    """The class of a joint, where its names say so or the choice changes nothing."""
    not_splits = [name for name in names if name not in _SPLIT_NAMES]
    for candidates in (not_splits, [name for name in names if name in _CLASS_NAMES]):
        if len(candidates) == 1:
            return candidates[0]
    is_unnamed = list(names) == list(range(len(names)))  # laid out as `children` is
    if is_unnamed or (is_symmetric and len(names) == 2):
        return names[-1]
    raise ValueError(
        f"the result depends on which of {list(names)} is the class; name it, as in "
        f"target={names[-1]!r}"
    )


def _from_children(children: Any, parent: Any) -> JointDistribution:
    counts = as_counts("children", children)
    if counts.ndim != 2:
        raise ValueError(f"children has shape {counts.shape}; pass class counts for each branch")
    if parent is not None:
        stated = as_counts("parent", parent)
        summed = counts.sum(axis=0)
        tolerance = 1e-12 * summed if "f" in (stated.dtype.kind, summed.dtype.kind) else 0
        if stated.shape != summed.shape or np.any(abs(stated - summed) > tolerance):
            raise ValueError(
                f"parent is {stated.tolist()}, but the children's class counts add up to "
                f"{summed.tolist()}; each list must hold one count a class, not branch sizes"
            )
    return named_joint(Contingency.from_array(counts).labeled(), ["split", "class"], None, True)
