"""Checks what a user wrote against a model, and explains the first mistake."""

from __future__ import annotations

import difflib
import re
import typing
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from .._model.errors import InputError
from .._model.text import Text, say
from .structured import read_yaml, yaml_line

Model = TypeVar("Model", bound=BaseModel)
_REASONS = {
    "missing": say("is missing"),
    "int": say("takes a whole number"),
    "float": say("takes a number"),
    "finite_number": say("takes a number"),
    "bool": say("takes `true` or `false`"),
    "string": say("takes text"),
    "list": say("takes a list"),
    "tuple": say("takes a list"),
    "dict": say("takes keys with values"),
}


def read_mapping(path: Path) -> dict[Any, Any]:
    content = read_yaml(path)
    if not isinstance(content, dict):
        raise InputError(
            path,
            say("holds no keys."),
            say("Write one `key: value` on each line, with a space after the colon."),
            line=1,
        )
    return content


def without_blanks(content: dict[Any, Any]) -> dict[Any, Any]:
    """`key:` with nothing after it is how people leave a setting open."""
    given = {key: value for key, value in content.items() if value is not None}
    return {
        key: {k: v for k, v in value.items() if v is not None} if isinstance(value, dict) else value
        for key, value in given.items()
    }


def validated(model: type[Model], content: Any, path: Path) -> Model:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        # A newer format may have new keys, and a misspelt key also causes "missing".
        mistake = min(
            error.errors(), key=lambda e: (not _is_other_format(e), e["type"] != "extra_forbidden")
        )
        keys = mistake["loc"]
        if mistake["type"] == "extra_forbidden":
            problem = say("unknown key.")
            remedy = _suggestion(model, keys)
        elif mistake["type"] == "model_type":
            problem = say("takes keys, not a single value.")
            remedy = say("Use one of: `{choices}`.", choices=_known_keys(model, keys))
        elif _is_other_format(mistake):
            problem = say("format `{found}` is unknown to this release.", found=mistake["input"])
            remedy = say("Upgrade pytest-ascend-diag.")
        else:
            problem = say("{reason}.", reason=_reason(mistake))
            remedy = say("Correct the value.")
        where = ".".join(map(str, keys))
        raise InputError(path, problem, remedy, yaml_line(path, keys), where or None) from error


def _is_other_format(mistake: ErrorDetails) -> bool:
    is_mark = mistake["loc"] in [("schema",), ("schema_version",)]
    return is_mark and mistake["type"] not in ("missing", "extra_forbidden")


def _reason(mistake: ErrorDetails) -> Text | str:
    """Pydantic's own words are English, so the usual ones are said again."""
    kind, context = mistake["type"], mistake.get("ctx", {})
    if isinstance(error := context.get("error"), ValueError):
        return error.args[0] if error.args and isinstance(error.args[0], Text) else str(error)
    if kind == "literal_error":
        return say("takes one of `{choices}`", choices=context["expected"].replace(" or ", ", "))
    for bound, sign in {"gt": ">", "ge": ">=", "lt": "<", "le": "<="}.items():
        if bound in context:
            return say("must be `{sign} {bound}`", sign=sign, bound=context[bound])
    return _REASONS.get(re.sub("_(type|parsing|from_float)$", "", kind), mistake["msg"])


def did_you_mean(word: str, choices: Iterable[str]) -> Text:
    choices = sorted(choices)
    if close := difflib.get_close_matches(word.lower(), choices, n=1):
        return say("Did you mean `{choice}`?", choice=close[0])
    return say("Use one of: `{choices}`.", choices=choices)


def _suggestion(model: type[BaseModel], keys: tuple[str | int, ...]) -> Text:
    siblings = _known_keys(model, keys[:-1])
    # The right key may stand one level too high.
    homes = [s for s in siblings if keys[-1] in _known_keys(model, (*keys[:-1], s))]
    if len(homes) == 1:
        moved = f"{homes[0]}.{keys[-1]}"
        return say("Did you mean `{choice}`?", choice=moved)
    return did_you_mean(str(keys[-1]), siblings)


def _known_keys(model: type[BaseModel], parents: tuple[str | int, ...]) -> list[str]:
    for parent in parents:
        if field := model.model_fields.get(str(parent)):
            model = next(_models_in(field.annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if typing.get_origin(annotation) is not None:
        for argument in typing.get_args(annotation):
            yield from _models_in(argument)
    elif isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
