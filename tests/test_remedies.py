"""A remedy that an error offers works in the function that raised it.

Each public function is called with each kind of awkward input. Wherever it refuses and advises
``keyword=value``, the same call is made again with that keyword.
"""

import ast
import inspect
import re

import numpy as np
import pandas as pd
import pytest
from support import public_functions

import infotheory as it

ROWS = 60
RNG = np.random.default_rng(0)
LABELS = RNG.integers(3, size=(3, ROWS))
FLOATS = LABELS + RNG.normal(size=(3, ROWS))

#: Ways to spoil a column, given its labels and floats that depend on them.
COLUMNS = {
    "continuous floats": lambda labels, floats: floats,
    "large distinct integers": lambda labels, floats: (floats * 10**6).astype(int),
    "text that never repeats": lambda labels, floats: floats.astype(str),
    "dates": lambda labels, floats: (floats * 10**6).astype(int).astype("datetime64[s]"),
    "probabilities": lambda labels, floats: (labels + 1) / (labels + 1).sum(),
    "missing labels": lambda labels, floats: np.where(np.arange(ROWS) % 20, labels, np.nan),
}
#: Options that are valid in themselves, but may not suit the data or each other.
OPTIONS = [
    {"weights": RNG.random(ROWS)},
    {"weights": RNG.integers(1, 4, ROWS)},
    {"weights": RNG.random(ROWS), "estimator": "miller-madow"},
    {"weights": RNG.integers(1, 4, ROWS), "estimator": "knn"},
    {"estimator": "chance"},
    {"estimator": "knn"},
    {"estimator": "nsb", "local": True},
    {"estimator": "knn", "alphabet_size": 5},
    {"k": 2},
]
#: Keep the functions that resample quick.
QUICK = {"resamples": 19, "lags": 2, "length": 2}

FUNCTIONS = public_functions(it) | {
    "Distribution.from_samples": it.Distribution.from_samples,
    "JointDistribution.from_samples": it.JointDistribution.from_samples,
}
del FUNCTIONS["restore"]  # only pickle calls it
del FUNCTIONS["compile_kernels"]  # it takes no arguments
#: The functions whose first argument can be samples. The rest take distributions or channels.
ON_SAMPLES = {
    name: function
    for name, function in FUNCTIONS.items()
    if {"x", "y", "X", "data", "joint", "variables", "target"}
    & set(inspect.signature(function).parameters)
    and function.__annotations__.get("joint") is not it.JointDistribution
}


def each(functions):
    return pytest.mark.parametrize("function", functions.values(), ids=list(functions))


def accepts(function, options):
    return set(options) <= set(inspect.signature(function).parameters)


def call(function, columns, options):
    """Call any function of samples on three columns, going by its parameters' names."""
    first, second, third = columns
    table = pd.DataFrame({"a": first, "b": third, "c": second})
    by_name = {"data": table, "joint": table, "X": table[["a", "b"]], "order": 2}
    single = iter([first, second])
    arguments = []
    keywords = {name: value for name, value in QUICK.items() if accepts(function, [name])}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            if not arguments:  # after a first argument, these would be names in it
                arguments += list(single)
        elif parameter.kind is parameter.KEYWORD_ONLY:
            if parameter.default is parameter.empty and name not in keywords:
                keywords[name] = next(single, None)
        elif name in by_name:
            arguments.append(by_name[name])
            single = iter([second])
        elif parameter.kind is not parameter.VAR_KEYWORD:
            arguments.append(next(single, None))
    if accepts(function, ["event"]):
        keywords["event"] = second[-1]
    if accepts(function, ["data", "target"]) and len(arguments) > 1:
        arguments[0] = table[["a", "b"]]
    return function(*arguments, **keywords | options)


def refusal(function, columns, options):
    """The message with which the call is refused, or None if it works."""
    try:
        call(function, columns, options)
    except (TypeError, ValueError) as error:
        return str(error)
    return None


def remedies(message):
    """Each ``keyword=value`` in the advice, apart from those inside a call of something else."""
    advice = re.split(r"; |\. ", message, maxsplit=1)[-1]
    advice = re.sub(r"\w+\([^()]*\)", "", advice)
    found = re.findall(r"""\b(\w+)=("[^"]*"|'[^']*'|\['[^\]]*'\]|True|False|None|\d+\b)""", advice)
    return [{keyword: ast.literal_eval(value)} for keyword, value in found]


def kept_options(options, message):
    """The options, less the one that the message is about if it says to leave that out."""
    if "leave it out" not in message:
        return options
    return {name: value for name, value in options.items() if not message.startswith(name)}


def broken_remedies(function, columns, options):
    """The advice that leads nowhere. A second fault may need its own remedy too."""
    message = refusal(function, columns, options)
    for remedy in remedies(message or ""):
        ((keyword, value),) = remedy.items()
        if options.get(keyword) is value is True:
            continue  # the message repeats the caller's own flag
        mended = kept_options(options, message) | remedy
        again = refusal(function, columns, mended)
        if again is None:
            continue
        if again != message and again == refusal(function, LABELS, options):
            continue  # the columns are mended, and these options would be refused for any
        further = [] if again == message else [r for r in remedies(again) if keyword not in r]
        if all(refusal(function, columns, mended | more) for more in further):
            yield f"{remedy} from <{message}> gives <{again}>"


def spoiled(spoil, positions):
    return [spoil(LABELS[i], FLOATS[i]) if i in positions else LABELS[i] for i in range(3)]


def test_remedies_are_read_from_the_advice_alone():
    message = 'k=2 does not apply; use discretize(x, bins=3), missing="drop" or categorical=True'
    assert remedies(message) == [{"missing": "drop"}, {"categorical": True}]


@pytest.mark.parametrize("kind", ["continuous floats", "missing labels"])
def test_the_awkward_columns_draw_advice(kind):
    assert remedies(refusal(it.mutual_information, spoiled(COLUMNS[kind], [0]), {}))


@each(ON_SAMPLES)
def test_plain_labels_are_accepted(function):
    assert refusal(function, LABELS, {}) is None


@each(FUNCTIONS)
def test_remedies_for_awkward_columns_work(function):
    broken = [
        f"{kind} in {positions}: {problem}"
        for kind, spoil in COLUMNS.items()
        for positions in ([0], [1], [0, 1, 2])
        for problem in broken_remedies(function, spoiled(spoil, positions), {})
    ]
    assert not broken, "\n".join(broken)


@each(FUNCTIONS)
def test_remedies_for_unsuitable_options_work(function):
    broken = [
        f"{kind} with {list(options)}: {problem}"
        for options in OPTIONS
        if accepts(function, options)
        for kind, columns in (("labels", LABELS), ("floats", FLOATS))
        for problem in broken_remedies(function, columns, options)
    ]
    assert not broken, "\n".join(broken)


@each({name: f for name, f in ON_SAMPLES.items() if accepts(f, ["estimator", "missing"])})
def test_remedies_for_missing_floats_work(function):
    gaps = np.where(np.arange(ROWS) % 20, FLOATS, np.nan)
    assert not list(broken_remedies(function, gaps, {"estimator": "knn"}))


CHOICES = [
    pytest.param(function, keyword, id=f"{name}-{keyword}")
    for name, function in ON_SAMPLES.items()
    for keyword in ("estimator", "missing", "norm", "criterion")
    if accepts(function, [keyword])
]


@pytest.mark.parametrize(("function", "keyword"), CHOICES)
def test_each_choice_that_is_offered_works_on_labels_or_on_floats(function, keyword):
    message = refusal(function, LABELS, {keyword: "unknown"})
    assert message, "an unknown choice is accepted"
    offered = re.findall(r'"([^"]+)"', message.partition(";")[2])
    assert offered, message
    for choice in offered:
        on_labels = refusal(function, LABELS, {keyword: choice})
        assert on_labels is None or refusal(function, FLOATS, {keyword: choice}) is None, on_labels


@pytest.mark.parametrize("function", [it.gain_ratio, it.gini_gain])
def test_the_remedy_for_a_table_with_no_named_class_works(function):
    table = pd.crosstab(LABELS[0], LABELS[1] > 0)
    with pytest.raises(ValueError, match="class") as caught:
        function(table)
    (remedy,) = remedies(str(caught.value))
    assert function(table, **remedy) == pytest.approx(function(LABELS[1] > 0, LABELS[0]))


AMBIGUOUS_FILES = {
    "day or month first": b"day,y\n01/02/2020,p\n03/04/2020,q\n05/06/2020,p\n",
    "thousands or decimals": b"cost;y\n1,234;p\n2,345;q\n3,456;p\n",
    "names or data": b"red,p\nblue,q\ngreen,r\n",
    "not UTF-8": "town,y\nМосква,p\nКиев,q\n".encode("cp1251"),
}


@pytest.mark.parametrize("content", AMBIGUOUS_FILES.values(), ids=list(AMBIGUOUS_FILES))
def test_an_ambiguous_file_is_read_or_its_remedies_work(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content)
    advice = [{}]
    try:
        it.File(path).read()
    except ValueError as error:
        advice = remedies(str(error))
        assert advice, error
    for remedy in advice:
        assert len(it.File(path, **remedy).read()) >= 2
