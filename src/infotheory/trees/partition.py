"""Dividing a node: each branch's rows move together, and every column stays sorted."""

from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory._base.kernels import inner
from infotheory.trees.layout import ROW, Rows, Scratch
from infotheory.trees.stand_ins import inner_or
from infotheory.trees.thresholds import differ


def _divide_at_once(entries: Array, node: Any, rows: Rows, scratch: Scratch, edges: Array) -> None:
    span = slice(node["start"], node["stop"])
    branches = scratch.branches[span]
    edges[:] = span.start + np.bincount(branches + 1, minlength=len(edges)).cumsum()
    order = span.start + branches.argsort(kind="stable")
    scratch.destinations[order] = np.arange(span.start, span.stop)
    for values in rows:
        if len(values):
            values[span] = values[order]

    (varying,) = differ(entries[:, span.start], entries[:, span.stop - 1]).nonzero()
    columns = entries[varying, span]
    positions = columns & ROW
    columns += scratch.destinations[positions] - positions
    narrow = scratch.branches[positions].astype(np.min_scalar_type(len(edges)))  # sort by radix
    lines = np.arange(len(columns))[:, None]
    entries[varying, span] = columns[lines, narrow.argsort(axis=1, kind="stable")]


@inner_or(_divide_at_once)
def divide(entries: Array, node: Any, rows: Rows, scratch: Scratch, edges: Array) -> None:
    """Move the node's rows as `scratch.branches` says.

    `edges` has one more item than there are branches. It gets the start of each, and the last stop.
    """
    start, stop = node["start"], node["stop"]
    branches, destinations = scratch.branches, scratch.destinations
    for branch in range(len(edges)):
        edges[branch] = 0
    for position in range(start, stop):
        edges[branches[position]] += 1
    edges[0] += start
    for branch in range(1, len(edges)):
        edges[branch] += edges[branch - 1]
    for position in range(stop - 1, start - 1, -1):  # each edge falls from its stop to its start
        edges[branches[position]] -= 1
        destinations[position] = edges[branches[position]]

    _move(rows.numbers, destinations, scratch.entries, start, stop)
    if len(rows.classes):
        _move(rows.classes, destinations, scratch.entries, start, stop)
    else:
        _move(rows.amounts, destinations, scratch.floats, start, stop)
    if len(rows.weights):
        _move(rows.weights, destinations, scratch.floats, start, stop)
    if stop - start < len(edges):
        return  # each branch has one row, so its entries are never read again

    spare = scratch.entries[start:stop]
    middle = edges[1]
    for feature in range(len(entries)):
        column = entries[feature, start:stop]
        if not differ(column[0], column[-1]):
            continue  # it is constant here, so its positions are never read again
        if len(edges) == 3:
            # Writing each entry to both places spares a jump that could not be predicted.
            left = np.uint64(0)
            right = np.uint64(0)
            for i in range(len(column)):
                destination = destinations[column[i] & ROW]
                entry = column[i] & ~ROW | destination
                column[left] = entry
                spare[right] = entry
                goes_right = np.uint64(destination >= middle)
                left += np.uint64(1) - goes_right
                right += goes_right
            rest = column[middle - start :]
        else:
            for i in range(len(column)):
                position = column[i] & ROW
                spare[edges[branches[position]] - start] = column[i] & ~ROW | destinations[position]
                edges[branches[position]] += 1
            for branch in range(len(edges) - 1, 0, -1):  # each edge has risen to the next
                edges[branch] = edges[branch - 1]
            edges[0] = start
            rest = column
        for i in range(len(rest)):
            rest[i] = spare[i]


@inner
def _move(values: Array, destinations: Array, spare: Array, start: int, stop: int) -> None:
    for position in range(np.uint64(start), np.uint64(stop)):
        spare[np.uint64(destinations[position])] = values[position]
    for position in range(np.uint64(start), np.uint64(stop)):
        values[position] = spare[position]
