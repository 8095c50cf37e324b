"""Markdown from templates, in which everything that comes from evidence stays text."""

from __future__ import annotations

import functools
import re
from typing import Any

import jinja2

from pytest_ascend_diag._model.results import Source
from pytest_ascend_diag._model.skills import Report
from pytest_ascend_diag._model.text import Text, as_text, one_line, say

from . import templating

# An underscore between letters is no emphasis, and names read better without the backslash.
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-](?![\d.])|(?<=\w):(?=//)")


class Rendered(str):
    """Markdown that is already safe."""


def render(template: str, report: Report, **context: Any) -> str:
    return render_page(template, report.language, report=report, **context)


def render_page(template: str, language: str, /, **context: Any) -> str:
    page = _environment(language).get_template(template).render(**context)
    return re.sub(r"\n{3,}", "\n\n", page).strip() + "\n"


def inline(value: Any, language: str = "en", *, in_table: bool = False) -> Rendered:
    """Any value that a template prints."""
    if isinstance(value, Rendered):
        return value
    if isinstance(value, str | int) and str(value).isascii():
        return Rendered(_prose(one_line(str(value))))
    if isinstance(value, Text) and not value.values:
        return _fixed(value.template, language, in_table)
    if isinstance(value, Source):
        value = value.describe()
    elif isinstance(value, dict):
        value = Text.model_validate(value)
    text = value if isinstance(value, Text) else as_text(str(value))
    return _rendered(text, language, in_table)


@functools.cache
def _fixed(template: str, language: str, in_table: bool) -> Rendered:
    """A long report repeats its headings thousands of times."""
    return _rendered(Text(template=template), language, in_table)


def _rendered(text: Text, language: str, in_table: bool) -> Rendered:
    return Rendered(text.render(language, _prose, functools.partial(_code, in_table=in_table)))


@functools.lru_cache(maxsize=4096)
def _prose(value: str) -> str:
    return _MARKUP.sub(lambda mark: "\\" + mark[0], value)


def _code(value: str, in_table: bool) -> str:
    if in_table:
        value = re.sub(r"(\\*)\|", lambda bar: bar[1] * 2 + "\\|", value)
    if "`" not in value:
        return f"`{value}`" if value else ""
    fence = "`" * (max(map(len, re.findall("`+", value))) + 1)
    return f"{fence} {value} {fence}"


class _Context(jinja2.runtime.Context):
    """A macro's output is made of values that were already escaped."""

    def call(self, callee: Any, /, *args: Any, **kwargs: Any) -> Any:
        result = super().call(callee, *args, **kwargs)
        return Rendered(result) if isinstance(callee, jinja2.runtime.Macro) else result


@functools.cache
def _environment(language: str) -> jinja2.Environment:
    environment = templating.environment(lambda value: inline(value, language))
    environment.context_class = _Context

    def row(*cells: Any) -> Rendered:
        shown = (inline("" if cell is None else cell, language, in_table=True) for cell in cells)
        return Rendered(f"| {' | '.join(shown)} |")

    def header(*cells: Any) -> Rendered:
        return Rendered(f"{row(*cells)}\n|{' --- |' * len(cells)}")

    environment.globals.update(say=say, row=row, header=header)
    environment.filters["code"] = lambda value: say("`{value}`", value=value)
    environment.filters["source"] = Source.model_validate
    return environment
