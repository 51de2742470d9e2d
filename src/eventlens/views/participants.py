"""Who and what takes part in an event, in a form that can be counted."""

import re

from eventlens.records import Event

_CIRCUMSTANCES = frozenset(
    {"time", "place", "manner", "means", "purpose", "explanation", "reason", "degree", "duration",
     "frequency", "circumstances", "depictive", "result", "iterations", "particular_iteration"}
)  # fmt: skip
_LEAD_IN = re.compile(r"^(?:(?:by|of|to|on|at|in|into|from|with|against|for|the|an?) )+")
_POSSESSIVE = re.compile(r" ?['’]s?$")
_PRONOUN = re.compile(
    r"i|me|my|we|us|our|you|your|he|him|his|she|her|it|its|they|them|their"
    r"|who|whom|whose|which|what|that|this|these|those"
)
_DESCRIPTION = re.compile(r",(?!\d)| (?:who|which|that) | \(|(?<!\.\w)\.$")


def participants(event: Event) -> list[str]:
    """In lower case, without articles or descriptions. No pronoun, time, place or manner."""
    names = []
    for argument in event.arguments:
        if argument.role.lower() in _CIRCUMSTANCES or (argument.start, argument.end) == (
            event.start,
            event.end,
        ):
            continue
        name = _LEAD_IN.sub("", " ".join(argument.text.lower().replace("’", "'").split()))
        name = _POSSESSIVE.sub("", _DESCRIPTION.split(name)[0])
        is_country = name == "us" and argument.text.endswith("US")
        if name and (is_country or not _PRONOUN.fullmatch(name)):
            names.append(name)
    return list(dict.fromkeys(names))
