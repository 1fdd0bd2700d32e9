"""The library's remedies as a command spells them: ``missing="drop"`` is ``--missing drop``.

This changes only how a message is shown. Nothing is decided by it.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

#: A keyword, perhaps with values, and then perhaps its flags in parentheses.
_KEYWORD = re.compile(
    r"""(?<![\w'"(-])(?P<name>[a-z_]+)=(?P<value>True|False|"[^"]*"|\[[^\]]*\]|\d+)?"""
    r"""(?P<others>(?:\ or\ "[^"]*")*)(?:\ \(--[^)]*\))?(?=[\s,;.]|$)""",
)
#: What stands between two remedies of one message.
_BETWEEN = re.compile(r"(, or | or (?=pass |use |[a-z_]+=))")


def flags_of(group: Any, arguments: Sequence[str]) -> dict[str, Any]:
    """The options of the command that the arguments run, by their keywords."""
    command = group.commands.get(arguments[0]) if arguments else None
    options = [] if command is None else command.params
    return {option.name: option for option in options if option.opts[0].startswith("--")}


def in_flags(message: str, options: Mapping[str, Any]) -> str:
    """`message` in the flags of a command, less any alternative that needs a flag it lacks."""
    cause, semicolon, remedy = message.rpartition("; ")
    if not semicolon:
        return message
    parts = _BETWEEN.split(remedy)
    offers = list(zip([", or ", *parts[1::2]], parts[::2], strict=True))
    usable = [
        (joint, offer)
        for joint, offer in offers
        if all(found["name"] in options for found in _KEYWORD.finditer(offer))
    ]
    if not usable:
        return message
    remedy = usable[0][1] + "".join(joint + offer for joint, offer in usable[1:])
    return f"{cause}; {_KEYWORD.sub(lambda found: _flag(found, options), remedy)}"


def _flag(found: re.Match[str], options: Mapping[str, Any]) -> str:
    option = options[found["name"]]
    flag: str = option.opts[0]
    value = found["value"]
    if value is None:
        return flag
    if value == "False" and option.secondary_opts:
        return str(option.secondary_opts[0])
    if value in ("True", "False"):
        return flag if option.is_flag else f"{flag} {option.metavar}"
    if value.startswith("["):
        return " ".join(f"{flag} {item}" for item in value[1:-1].split(", "))
    # A mark such as "," needs its quotes to be seen.
    return re.sub(r'"([\w-]+)"', r"\1", f"{flag} {value}{found['others']}")
