"""Every public function states its arguments and its result, in its signature and its docstring."""

import inspect
import re

import pytest
from support import public_functions, public_members

import infotheory as it

CLASSES = public_members(it, inspect.isclass)
FUNCTIONS = public_functions(it) | {
    f"plot.{name}": function for name, function in public_functions(it.plot).items()
}
METHODS = {
    f"{name}.{member}": method
    for name, kind in CLASSES.items()
    for member, method in inspect.getmembers(kind, inspect.isroutine)
    if not member.startswith("_") and getattr(method, "__module__", "").startswith("infotheory")
}
#: The classes that users construct. The others are results, or are built by class methods.
CONSTRUCTED = {
    name: kind for name, kind in CLASSES.items() if hasattr(kind, "fit") or kind is it.File
}
#: Its keywords are the names of the user's variables, not options.
TAKES_NAMES = {"JointDistribution.condition", "independent"}
#: Pickle calls it, so there is no use to show.
NO_EXAMPLE = {"restore"}


def each(callables):
    return pytest.mark.parametrize(("name", "function"), callables.items(), ids=list(callables))


def parameters(function):
    return [p for p in inspect.signature(function).parameters.values() if p.name != "self"]


def sections(function):
    """The text under each heading of a NumPy-style docstring."""
    _, *parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(function) or "", flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def documented_parameters(function):
    entries = re.findall(r"^[^\s:][^:\n]*", sections(function).get("Parameters", ""), flags=re.M)
    return {name for entry in entries for name in re.findall(r"\w+", entry)}


@each(FUNCTIONS | METHODS | CONSTRUCTED)
def test_no_option_hides_behind_two_stars(name, function):
    hidden = [p.name for p in parameters(function) if p.kind is p.VAR_KEYWORD]
    assert not hidden or name in TAKES_NAMES


@each(FUNCTIONS | METHODS)
def test_the_result_has_a_type(name, function):
    result = inspect.signature(function).return_annotation
    assert result is not inspect.Signature.empty
    assert str(result) not in ("Any", "typing.Any")


@each(FUNCTIONS | METHODS | CONSTRUCTED)
def test_the_docstring_lists_exactly_the_parameters(name, function):
    assert inspect.getdoc(function)
    assert documented_parameters(function) == {p.name for p in parameters(function)}


@each(FUNCTIONS | METHODS | CONSTRUCTED)
def test_no_parameter_is_explained_only_somewhere_else(name, function):
    assert not re.findall(r"^\s+As (?:in|for) `.*", sections(function).get("Parameters", ""), re.M)


@each(FUNCTIONS)
def test_the_docstring_has_the_result_and_an_example(name, function):
    found = sections(function)
    assert found.get("Returns", "").strip()
    assert ">>>" in found.get("Examples", "") or name in NO_EXAMPLE
