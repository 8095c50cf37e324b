"""Parts for the models of files that users write."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from .text import say


class Keys(BaseModel):
    """An unknown key is an error. A validator words its objection as `ValueError(say(...))`."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True
    )


def listed(value: Any) -> Any:
    """One value stands for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def _compiles(pattern: str) -> str:
    import regex

    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(say("not a regular expression: {error}", error=error)) from error
    return pattern


Texts = Annotated[tuple[str, ...], BeforeValidator(listed)]
RegularExpression = Annotated[str, AfterValidator(_compiles)]
