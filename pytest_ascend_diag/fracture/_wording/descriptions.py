"""A type's wording, filled with the facts of one finding."""

from __future__ import annotations

from ..._model.text import Text, say
from .._analysis.rules.occurrences import Occurrence
from .names import TOPIC_NAMES
from .quotes import safe
from .types import DESCRIPTIONS, GAPS, IN_SHORT, PROBLEMS, Description

_LONGEST_VALUE, _LONGEST_GIST, _BRIEF = 240, 100, 80

_Values = dict[str, Text | str | list[Text | str]]


def description(
    first: Occurrence, entity: str, page: str | None, source: str | None, reason: str
) -> tuple[Description, Text]:
    """Also the finding in one short sentence.

    `page` is the path of the entity's page, and `source` that of the file that raised.
    """
    wording = DESCRIPTIONS[first.type]
    wording = wording._replace(problem=PROBLEMS.get((first.type, first.form), wording.problem))
    if (first.type, first.form) == ("E3", "chain"):
        advice = say("Make the framework stop at the first error, and print that one last.")
        wording = wording._replace(advice=advice)
    if first.type == "C5" and first.names:
        advice = say("Fix the failure of `{names}`, and give the agent the task again.")
        wording = wording._replace(advice=advice)
    values: _Values = {
        **_values(first),
        "gist": reason[:_LONGEST_GIST],
        "entity": entity,
        "page": say("the page `{path}`", path=page)
        if page
        else say("the docs of `{entity}`", entity=entity),
        "source": say("`{entity}` (`{path}`)", entity=entity, path=source)
        if source
        else say("`{value}`", value=entity),
    }
    if first.type == "D2":
        values["gap"] = _filled(GAPS[first.form], values)
    said = (reason or str(values["message"])).removesuffix(".")
    values["brief"] = said if len(said) <= _BRIEF else f"{said[:_BRIEF].rstrip()}…"
    in_short = IN_SHORT.get((first.type, first.form)) or IN_SHORT.get((first.type, ""))
    filled = Description(*(_filled(text, values) for text in wording))
    return filled, _filled(in_short, values) if in_short else filled.problem


def _values(first: Occurrence) -> _Values:
    error = first.failure.error if first.failure else None
    message = safe(" ".join((error.message or error.name).split()), _LONGEST_VALUE) if error else ""
    names: list[Text | str] = [safe(name, _LONGEST_VALUE) for name in first.names]
    cure: list[Text | str] = [TOPIC_NAMES[name] for name in first.names if name in TOPIC_NAMES]
    return {
        "message": message.removesuffix("."),
        "names": names,
        "others": say("`{value}`", value=names) if names else say("something else"),
        "cure": cure or say("something else"),
        "count": str(first.count),
        "threshold": str(first.threshold),
    }


def _filled(text: Text, values: _Values) -> Text:
    used = {name: value for name, value in values.items() if f"{{{name}}}" in text.template}
    return Text(template=text.template, values=used)
