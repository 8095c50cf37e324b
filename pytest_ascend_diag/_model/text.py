"""Wording that is translated late, and that keeps evidence apart from our own words."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ConfigDict

from .translation import translate

_BETWEEN_WORDS = {"zh": "，"}
_FIELD = re.compile(r"\{(\w+)\}")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]+")


class Text(BaseModel):
    """An English template with `{fields}` and `` `code` `` spans, and the fields' values."""

    model_config = ConfigDict(frozen=True)

    template: str
    values: dict[str, Text | str | list[Text | str]] = {}

    def __str__(self) -> str:
        return self.render()

    def render(
        self,
        language: str = "en",
        prose: Callable[[str], str] = str,
        code: Callable[[str], str] = str,
    ) -> str:
        """One line. `prose` escapes a value in running text; `code` formats a whole code span."""

        def show(value: Text | str | list[Text | str], escape: Callable[[str], str]) -> str:
            if isinstance(value, str):
                return escape(one_line(value))
            if isinstance(value, list):
                are_words = any(isinstance(item, Text) for item in value)
                separator = _BETWEEN_WORDS.get(language, ", ") if are_words else ", "
                return separator.join(show(item, escape) for item in value)
            return value.render(language, prose, code)

        shown = ""
        for index, (part, fields) in enumerate(_parts(self.template, language)):
            for name, after in fields:
                value = self.values.get(name, f"{{{name}}}")
                part += show(value, str if index % 2 else prose) + after
            shown += code(part) if index % 2 else part
        return shown


@functools.lru_cache(maxsize=4096)
def _parts(template: str, language: str) -> list[tuple[str, list[tuple[str, str]]]]:
    """Prose and code in turn: the first words of each, and its fields with the words after them."""
    parts = map(_FIELD.split, translate(template, language).split("`"))
    return [(part[0], list(zip(part[1::2], part[2::2], strict=True))) for part in parts]


def say(template: str, /, **values: Any) -> Text:
    """Words for a user. Pass evidence as values, never inside the template: values stay text.

    >>> str(say("Rank {rank} lacks `{name}`.", rank=3, name="dump.json"))
    'Rank 3 lacks dump.json.'
    """
    if not values:
        return _fixed(template)
    return Text(template=template, values={name: _value(value) for name, value in values.items()})


@functools.lru_cache(maxsize=4096)
def _fixed(template: str) -> Text:
    return Text(template=template)


def as_text(words: Text | str) -> Text:
    return words if isinstance(words, Text) else say("{words}", words=words)


def one_line(words: str) -> str:
    """Without the characters that could steer a terminal or start a new block of a document."""
    return words if words.isprintable() else _CONTROL.sub(" ", words)


def _value(value: Any) -> Text | str | list[Text | str]:
    if isinstance(value, list | tuple):
        return [_single(item) for item in value]
    return _single(value)


def _single(value: Any) -> Text | str:
    if (type(value) is str and value.isascii()) or isinstance(value, Text):
        return value
    shown = f"{value:.6g}" if isinstance(value, float) else str(value)
    # JSON escapes and undecodable file names can hold lone surrogates, which UTF-8 cannot.
    return shown.encode("utf-8", "replace").decode("utf-8")
