"""The documentation and the skills' reference files that the second check reads."""

from __future__ import annotations

import functools
import re

from .._readers.documents import Document
from .framework import Framework
from .pages import HEADING, Page, parse_page


class Library:
    def __init__(self, documents: list[Document], framework: Framework) -> None:
        self.documents, self._framework = documents, framework
        self.page = functools.cache(self._page)
        self.mentioning = functools.cache(self._mentioning)
        self.statements_on = functools.cache(self._statements_on)
        self.parsed = functools.cache(lambda document: parse_page(document.path, document.text))

    @functools.cached_property
    def apis(self) -> dict[str, tuple[Document, int]]:
        """Each API that has a page or a section, and the position at which that starts."""
        found = {}
        manual = [d for d in self.documents if not d.is_reference and not d.path.endswith(".py")]
        for document in manual:
            for heading in re.finditer(r"^#{1,6} +`?([\w.]+)(\(.*\))?`?\s*$", document.text, re.M):
                if self._framework.apis(heading[1]) == [heading[1]]:
                    found[heading[1]] = document, heading.start()
        return found | {api: (d, 0) for d in manual if (api := self._framework.page_api(d.path))}

    def _page(self, api: str) -> Page | None:
        if api not in self.apis:
            return None
        document, start = self.apis[api]
        text = document.text[start:]
        if self._framework.page_api(document.path) != api and (own := HEADING.match(text)):
            next_api = re.compile(rf"^#{{1,{len(own[1])}}} +`?\w+\.", re.M)
            if following := next_api.search(text, own.end()):
                text = text[: following.start()]
        return parse_page(document.path, text, document.line_of(start)[0])

    def _statements_on(self, entity: str) -> list[tuple[Document, Page]]:
        """For each document, the sentences that name the entity."""
        word = rf"(?a){re.escape(entity)}(?!\w)"
        found = []
        for document, _ in self.mentioning(entity):
            statements = self.parsed(document).statements
            if about := [s for s in statements if re.search(word, f"{s.parameter} {s.text}")]:
                found.append((document, Page(document.path, statements=about)))
        return found

    def _mentioning(self, word: str) -> list[tuple[Document, int]]:
        """The documents that hold `word`, and where it first stands."""
        pattern = rf"(?ai)(?<!\w){re.escape(word)}(?!\w)"
        lowered = word.lower()
        likely = (document for document, text in self._lowered if lowered in text)
        return [(d, found.start()) for d in likely if (found := re.search(pattern, d.text))]

    @functools.cached_property
    def _lowered(self) -> list[tuple[Document, str]]:
        return [(document, document.text.lower()) for document in self.documents]
