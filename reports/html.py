"""Self-contained pages from templates, in which everything that comes from evidence stays text."""

from __future__ import annotations

import functools
from typing import Any

import jinja2
from markupsafe import Markup, escape

from pytest_ascend_diag._model.results import Source
from pytest_ascend_diag._model.skills import Report
from pytest_ascend_diag._model.text import Text, say

from . import templating


def render(template: str, report: Report, **context: Any) -> str:
    return render_page(template, report.language, report=report, **context)


def render_page(template: str, language: str, /, **context: Any) -> str:
    return _environment(language).get_template(template).render(**context)


def _inline(value: Any, language: str) -> Any:
    # Most values are these, and `isinstance` is slow with pydantic's classes.
    if type(value) in (str, int, float):
        return value
    if isinstance(value, Source):
        value = value.describe()
    elif isinstance(value, dict):
        value = Text.model_validate(value)
    if not isinstance(value, Text):
        return value
    return Markup(value.render(language, _escaped, lambda code: f"<code>{_escaped(code)}</code>"))


def _escaped(value: str) -> str:
    return str(escape(value))


@functools.cache
def _environment(language: str) -> jinja2.Environment:
    pages = templating.environment(lambda value: _inline(value, language), autoescape=True)
    pages.globals.update(say=say, language=language)
    # For attributes and titles, which hold no markup.
    pages.filters["plain"] = lambda text: text.render(language)
    return pages
