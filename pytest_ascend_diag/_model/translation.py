"""gettext catalogues, read straight from the .po files so that nothing needs compiling."""

from __future__ import annotations

import functools
from importlib import resources


def translate(template: str, language: str) -> str:
    return template if language == "en" else _catalogue(language).get(template, template)


@functools.cache
def _catalogue(language: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    messages: dict[str, str] = {}
    for path in (resources.files("pytest_ascend_diag._reports") / "locales" / language).iterdir():
        with path.open("rb") as file:
            messages |= {str(m.id): str(m.string) for m in read_po(file) if m.id and m.string}
    return messages
