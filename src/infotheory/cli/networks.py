"""The kinds of network that the command learns. Each takes only the options of its function."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import infotheory as it
from infotheory._base.checks import check_choice
from infotheory.cli import listings
from infotheory.cli.output import Report
from infotheory.io.files import File


class Kind(NamedTuple):
    title: str
    #: The public function and its plot, by name so that only those in use are loaded.
    function: str
    plot: str


KINDS = {
    "bayesian": Kind("Bayesian network", "bayesian_network", "directed_network"),
    "aracne": Kind("ARACNE network", "aracne_network", "network"),
    "chow-liu": Kind("Chow–Liu tree", "chow_liu_tree", "network"),
    "blanket": Kind("Markov blanket", "markov_blanket", "ranking"),
    "transfer": Kind("Transfer entropy", "transfer_entropy_network", "directed_network"),
}


def learn(file: File, name: str, every_option: Mapping[str, Any]) -> Report:
    """The network of the named kind. An option of None was not passed."""
    check_choice("--kind", name, KINDS)
    kind = KINDS[name]
    function = getattr(it, kind.function)
    options = {key: value for key, value in every_option.items() if value is not None}
    title = kind.title
    if name == "blanket":
        if "target" not in options:
            raise ValueError("a Markov blanket is of one column; pass --target")
        title += f" of {file.resolve(options['target'], 'target')}"
    excluded = options.pop("exclude", []) if name == "transfer" else []
    if unknown := options.keys() - inspect.signature(function).parameters.keys():
        flag = min(unknown).replace("_", "-")
        raise ValueError(f"--{flag} does not apply to --kind {name}; leave it out")

    if name == "transfer":  # lags need the rows in order, and so in memory
        left_out = {file.resolve(column, "excluded column") for column in excluded}
        rows = file.read([column for column in file.names if column not in left_out])
        frame = function(rows, **options)
        frame.attrs.setdefault("rows", len(rows))
    else:
        frame = function(file, **options)
    title += listings.given_text(options.get("given"))
    return listings.edges(frame, title, lambda: getattr(it.plot, kind.plot)(frame))
