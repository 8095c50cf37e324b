"""The names and the forms of numbers that all messages share."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from ..._model.text import Text, say

ROUTE_NAMES = {
    "E01": say("forward mismatch with the golden run (E01)"),
    "E02": say("backward mismatch with the golden run (E02)"),
    "E04": say("NaN, Inf or overflow (E04)"),
    "E08": say("repeated runs differ (E08)"),
    "unsupported": say("one whose cause this skill cannot find (`unsupported`)"),
    "none": say("no anomaly (`none`)"),
}
READINESS = {
    "EXECUTION_READY": say("Experiments can run from here once you approve them."),
    "HANDOFF_READY": say("Experiments can be written as scripts for someone else to run."),
    "OFFLINE_ONLY": say(
        "To have these experiments run and judged, give `launch.command` and `launch.execution` in "
        "case.yaml."
    ),
    "EXECUTION_BLOCKED": say("No experiment can run, so no cause can be confirmed."),
}
PHASES = {"forward": say("forward"), "backward": say("backward"), "update": say("parameter update")}
ROLES = {"target": say("target"), "repeat": say("repeat"), "golden": say("golden")}
# As sentences name them.
RUNS = {
    "target": say("the target run"),
    "repeat": say("the repeat run"),
    "golden": say("the golden run"),
}
GRANULARITIES = {
    "tensor": say("a tensor"),
    "api": say("an API"),
    "module": say("a module"),
    "interval": say("an interval"),
    "step": say("a step"),
    "node": say("a node"),
    "environment": say("the environment"),
    "configuration": say("the configuration"),
}


def listed(words: Iterable[Text]) -> Text:
    """Nouns, which Chinese joins with another comma than clauses."""
    return functools.reduce(lambda a, b: say("{first}, {second}", first=a, second=b), words)


def runs(roles: Iterable[str]) -> Text:
    names = (RUNS[role] for role in roles)
    return functools.reduce(lambda a, b: say("{first} and {second}", first=a, second=b), names)


def filled(sentence: Text, **values: object) -> Text:
    """A sentence from a table, with those of the values that it uses."""
    used = {name: value for name, value in values.items() if f"{{{name}}}" in sentence.template}
    return say(sentence.template, **used)


def percent(share: float) -> str:
    return f"{share * 100:.3g}%"
