"""A tree as one SQL expression, in what SQLite and DuckDB have in common.

Engines limit how deeply expressions nest, and not how many branches a CASE has. So each node's
deepest branch continues its CASE and only the others open a new one, which bounds the nesting by
the logarithm of the number of leaves.
"""

import collections
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

from infotheory._base.arrays import Array
from infotheory.trees.features import Feature
from infotheory.trees.tree import Tree

#: Both engines read this as infinity.
_INFINITY = "9e999"
#: SQLite reads TRUE and FALSE as names, if the table has such columns.
_TRUE = "1 = 1"
_FALSE = "0 = 1"
#: Floats hold every whole number up to 2 to this power, and every power of 10 up to this one.
_FLOAT_BITS = 53
_EXACT_POWERS_OF_TEN = 15
#: The greatest power of 2 that an integer in SQL holds.
_INTEGER_BITS = 62
_INDENT = "  "


def case_expression(
    tree: Tree, results: Sequence[Any], columns: Sequence[str] | None, table: str | None
) -> str:
    """The expression whose value is the item of `results` for the leaf that a row reaches."""
    tree, results = _without_idle_splits(tree, results)
    names = _column_names(tree, columns, table)
    _check_one_type("the target", [results[leaf] for leaf in np.flatnonzero(tree.is_leaf)])
    for j in tree.used:
        _check_splittable(tree.features[j])
    if tree.is_leaf[0]:
        return f"CASE WHEN {_TRUE} THEN {_result(results[0])} END"
    nesting = _nesting(tree)

    def branches(node: int, indent: str) -> Iterator[str]:
        while not tree.is_leaf[node]:
            name = names[tree.nodes["feature"][node]]
            # Of equals the fallback continues, since its condition is the longest to write.
            fallback = tree.nodes["fallback"][node]
            children = tree.children(node).tolist()
            last = max(children, key=lambda child: (nesting[child], child == fallback))
            for child in children:
                if child == last:
                    continue
                when = f"{indent}WHEN {_condition(tree, child, name)} THEN"
                if tree.is_leaf[child]:
                    yield f"{when} {_result(results[child])}"
                else:
                    yield f"{when} CASE"
                    yield from branches(child, indent + _INDENT)
                    yield f"{indent}END"
            node = last
        yield f"{indent}ELSE {_result(results[node])}"

    return "\n".join(["CASE", *branches(0, _INDENT), "END"])


def _without_idle_splits(tree: Tree, results: Sequence[Any]) -> tuple[Tree, list[Any]]:
    """The tree with a leaf for each subtree whose leaves have one result, and its results."""
    results = list(results)
    parents = tree.nodes["parent"].tolist()
    is_idle = np.ones(len(parents), bool)
    has_result = tree.is_leaf.copy()
    for node in range(len(parents) - 1, 0, -1):
        parent = parents[node]
        if not has_result[parent]:
            results[parent] = results[node]
            has_result[parent] = True
        if not is_idle[node] or results[node] != results[parent]:
            is_idle[parent] = False
    smaller, renumbered = tree.collapsed(is_idle)
    _, kept = np.unique(renumbered, return_index=True)
    return smaller, [results[node] for node in kept]


def _nesting(tree: Tree) -> Array:
    """How many CASEs deep each subtree is written: its Strahler number, from 0 for a leaf."""
    size = len(tree.nodes)
    parents = tree.nodes["parent"].tolist()
    deepest = [-1] * size
    runner_up = [-1] * size
    nesting = np.zeros(size, int)
    for node in range(size - 1, 0, -1):
        own = nesting[node] = max(deepest[node], runner_up[node] + 1)
        parent = parents[node]
        runner_up[parent] = max(runner_up[parent], min(own, deepest[parent]))
        deepest[parent] = max(deepest[parent], own)
    return nesting


def _condition(tree: Tree, child: int, name: str) -> str:
    """What is true of exactly the rows that go from its parent to `child`."""
    parent = tree.nodes["parent"][child]
    if child != tree.nodes["fallback"][parent]:
        return _explicit_condition(tree, child, name)
    others = [other for other in tree.children(parent).tolist() if other != child]
    if len(others) == 1:
        return _negated(_explicit_condition(tree, others[0], name))
    labels = [label for other in others for label in tree.categories(other) or ()]
    return _negated(_among(name, labels, tree.features[tree.nodes["feature"][parent]].levels or ()))


def _explicit_condition(tree: Tree, child: int, name: str) -> str:
    """`_condition` for a child that is not the fallback for missing numbers and unseen labels."""
    parent = tree.nodes["parent"][child]
    feature = tree.features[tree.nodes["feature"][parent]]
    if (labels := tree.categories(child)) is not None:
        return _among(name, labels, feature.levels or ())
    is_left = child == parent + 1
    cut = float(tree.nodes["cut"][parent])
    if feature.order is not None:
        lower = len(feature.order) if cut == math.inf else int(cut) + 1
        return _among(name, feature.order[:lower] if is_left else feature.order[lower:], ())
    threshold = tree.threshold(parent)
    if feature.exact is not None and feature.exact.kind == "M":
        if cut == math.inf:
            return f"{name} IS NOT NULL"
        return f"{name} {'<=' if is_left else '>'} {_instant(threshold)}"
    if isinstance(threshold, np.longdouble):  # the engines hold doubles, so round it down to one
        nearest = float(threshold)
        threshold = nearest if nearest <= threshold else math.nextafter(nearest, -math.inf)
    if is_left:
        return f"{name} <= {_literal(threshold)}"
    return f"{name} > {_literal(threshold)} AND {_is_number(name)}"


def _is_number(name: str) -> str:
    """DuckDB keeps NaN, and sorts it above infinity. SQLite stores it as NULL."""
    return f"{name} <= {_INFINITY}"


def _negated(condition: str) -> str:
    """True where `condition` is false or NULL."""
    return f"NOT COALESCE({condition}, {_FALSE})"


def _among(name: str, labels: Sequence[Any], levels: Sequence[Any]) -> str:
    """Whether the column has one of the `labels`, of which None is missing."""
    tests = []
    if known := [_literal(label) for label in labels if label is not None]:
        tests.append(f"{name} IN ({', '.join(known)})")
    if len(known) < len(labels):
        holds_numbers = any(_type_of(level) == "numbers" for level in levels)
        tests.append(_negated(_is_number(name)) if holds_numbers else f"{name} IS NULL")
    return " OR ".join(tests)


def _result(value: Any) -> str:
    if isinstance(value, bool):
        return f"({_TRUE if value else _FALSE})"
    return _literal(value)


def _literal(value: Any) -> str:
    if isinstance(value, Integral):  # booleans too, which both engines compare with 0 and 1
        return str(int(value))
    if isinstance(value, Real):
        return _float(float(value))
    if isinstance(value, Decimal):
        return str(value)
    if isinstance(value, np.datetime64):
        value = np.datetime_as_string(value, "auto" if value != value.astype("M8[s]") else "s")
        value = value.replace("T", " ")
    return _quoted(str(value), "'")


def _float(value: float) -> str:
    """Arithmetic that gives exactly this float. SQLite may misread the last bit of a decimal.

    The exponent in ``2e0`` makes DuckDB read a double, where it would read ``2.0`` as a decimal.
    """
    if math.isinf(value):
        return _INFINITY if value > 0 else f"-{_INFINITY}"
    shortest = Decimal(repr(value)).normalize()
    places = max(0, -int(shortest.as_tuple().exponent))
    digits = int(shortest.scaleb(places))
    if abs(digits) <= 2**_FLOAT_BITS and places <= _EXACT_POWERS_OF_TEN:
        if Fraction(shortest) == Fraction(value):
            return f"{shortest:f}e0"
        return f"{digits}e0 / {10**places}"  # a quotient of exact floats is rounded correctly

    mantissa, exponent = math.frexp(value)
    exponent -= _FLOAT_BITS
    text = f"{int(math.ldexp(mantissa, _FLOAT_BITS))}e0"
    operator = "*" if exponent > 0 else "/"
    for left in range(abs(exponent), 0, -_INTEGER_BITS):
        text += f" {operator} {2 ** min(left, _INTEGER_BITS)}"
    return text


def _instant(value: np.datetime64) -> str:
    """SQLite compares dates as text, so the threshold has every digit that a value may have."""
    day, _, time = str(np.datetime_as_string(value, "us")).partition("T")
    nanoseconds = (value - value.astype("M8[us]")).astype("m8[ns]").astype(int)
    return f"'{day} {time}{nanoseconds:03d}+00'"


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise ValueError(
            f"{text!r} has a NUL character, which SQL cannot hold; remove it and refit"
        )
    return f"{quote}{text.replace(quote, quote * 2)}{quote}"


def _column_names(tree: Tree, columns: Sequence[str] | None, table: str | None) -> dict[int, str]:
    """The quoted name of each column that the tree splits on."""
    if columns is None:
        names = [str(feature.name) for feature in tree.features]
    else:
        names = [columns] if isinstance(columns, str) else list(columns)
        if len(names) != len(tree.features) or not all(isinstance(name, str) for name in names):
            raise ValueError(f"columns is {columns!r}; pass a list of {len(tree.features)} names")
    if table is not None and not (isinstance(table, str) and table):
        raise ValueError(f"table is {table!r}; pass the name of a table, or None")
    # Both engines ignore the case of ASCII letters, and of no others.
    folded = [name.encode().lower() for name in names]
    uses = collections.Counter(folded)
    for j in tree.used:
        if uses[folded[j]] > 1 or not names[j]:
            raise ValueError(
                f"the name {names[j]!r} is empty, or is another column's but for its case; give "
                "the names that the database has as columns"
            )
    prefix = "" if table is None else _quoted(table, '"') + "."
    return {j: prefix + _quoted(names[j], '"') for j in tree.used}


def _check_splittable(feature: Feature) -> None:
    title = f"column {feature.name!r}"
    if feature.strays is not None:
        raise ValueError(
            f"{title} holds numbers as text, which SQL would not compare as numbers; convert it "
            "with pandas.to_numeric and fit again"
        )
    if feature.exact is not None and feature.exact.kind == "m":
        raise ValueError(
            f"{title} holds durations or times of day, which SQLite has no type for; convert it "
            "to seconds and fit again"
        )
    _check_one_type(title, feature.levels or feature.order or ())


def _check_one_type(title: str, labels: Sequence[Any]) -> None:
    types = {_type_of(label) for label in labels} - {"missing"}
    if len(types) > 1 or types & {"bytes", "tuple"}:
        raise ValueError(
            f"{title} has labels of a type, or a mix of types, that SQL lacks "
            f"({', '.join(sorted(types))}); convert them to text and fit again"
        )


def _type_of(label: Any) -> str:
    if label is None:
        return "missing"
    if isinstance(label, Real | Decimal) and not isinstance(label, bool):
        return "numbers"
    return "str" if isinstance(label, str) else type(label).__name__
