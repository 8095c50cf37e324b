"""Reads the docs for each occurrence. Where they held the answer, the fault is the model's."""

from __future__ import annotations

import difflib
import functools
import posixpath
import re
from collections.abc import Iterable, Iterator

from ..._readers.documents import Document
from ..._readers.events import Event
from ..claims import claim
from ..cures import changed_calls
from ..framework import Framework, short_name
from ..history import Failure, History
from ..library import Library
from ..messages import traits
from ..pages import Page, Statement
from ..topics import name_topics, topics
from .failures import claim_on
from .occurrences import Answer, Occurrence, Reason

# Settings that a page can demand, and that a fix can be seen to add.
_PRECONDITIONS = ("tile", "contiguous")
_SIMILAR_NAMES = 0.75
_EVENTS_TO_FIND_IT = 4
_QUOTABLE = 30


class SecondCheck:
    def __init__(self, library: Library, history: History, framework: Framework) -> None:
        self._library, self._history, self._framework = library, history, framework
        self._elsewhere = functools.cache(self._find_elsewhere)
        self._told_of = functools.cache(self._was_told_of)
        # What is said or done after the last of several like failures holds for them all.
        self._last = {_likeness(failure): failure for failure in history.failures()}
        self.excuse = functools.cache(self._excuse)

    def answer(self, occurrence: Occurrence) -> Answer | None:
        if occurrence.failure:
            # A broken example or a misleading message stays one, whatever the agent knew.
            return None if occurrence.type in ("D6", "E3") else self.excuse(occurrence.failure)
        finders = {"D1": self._documentation, "D5": self._example, "D2": self._explanation}
        finder = finders.get(occurrence.type)
        return (
            _best(finder(occurrence, occurrence.entity)) if finder and occurrence.entity else None
        )

    def _excuse(self, failure: Failure) -> Answer | None:
        """Why this failure is the model's own, if it is."""
        last = self._last[_likeness(failure)]
        remarks = last.remarks | failure.remarks
        if failure.example or "docs_wrong" in remarks or "misleading" in remarks:
            return None
        if failure.blame.missing:
            return self._misspelt(last)
        found = self._by_a_rule(failure) if failure.error.nature == "exception" else None
        found = found or self._precondition(last)
        if not (found and found.blames_model) and (said := remarks.get("own_mistake")):
            return Answer("admitted", text=said.text)
        return found

    def _by_a_rule(self, failure: Failure) -> Answer | None:
        entity, error = failure.blame.entity, failure.error
        own = self._library.page(entity)
        found = own and claim_on(failure, own, self._framework)
        if own and found and found.forbids:
            return _broken(own, found.statement)
        for page in self._related_pages(failure):
            if (rule := claim(page, error.message)) and rule.forbids:
                return _broken(page, rule.statement)
        if found:
            return None
        return self._elsewhere(entity, error.name, error.message)

    def _related_pages(self, failure: Failure) -> Iterator[Page]:
        """A rule for a setting stands on the setting's page, or on that of the operation."""
        framework = self._framework
        if not failure.cure or not topics(failure.error.message) & {"tile", "align"}:
            return
        apis = sorted(failure.calls)
        if not framework.is_helper(failure.blame.entity):
            changed = (call.api for call in changed_calls(*failure.cure, framework))
            apis = list(filter(framework.is_helper, changed))
        yield from filter(None, map(self._library.page, apis))

    def _find_elsewhere(self, entity: str, name: str, message: str) -> Answer | None:
        """A rule on another page that names the API, or a page that explains this very error."""
        library, reason = self._library, self._framework.reason(message)
        answers = []
        for document, excerpt in library.statements_on(entity):
            if (found := claim(excerpt, message)) and found.forbids:
                answers.append(self._in(document, "not_followed", *found.statement[:2]))
        kind = traits(name, message, entity)
        # A page on a vague or internal error does not make it the caller's.
        if kind.advises and (kind.limit or kind.mismatch):
            said = reason.rpartition(": ")[2].strip(".!")
            for document, at in library.mentioning(said) if len(said) > _QUOTABLE else ():
                answers.append(self._in(document, "not_found", *document.line_of(at)))
        return _best(answers)

    def _precondition(self, failure: Failure) -> Answer | None:
        """The code lacked a setting that the page demands, and the error or the cure shows it."""
        page = self._library.page(failure.blame.entity) if failure.code else None
        if page is None:
            return None
        fix = failure.cure[1] if failure.cure else "\n".join(w.text for _, w in failure.fix)
        for rule, setting in _settings_named(page):
            about = name_topics(setting) & topics(failure.error.message)
            if setting not in failure.code and (setting in fix or (about and not fix)):
                return _broken(page, rule)
        added = {name for name in _PRECONDITIONS if name in fix and name not in failure.code}
        rules = (statement for statement in page.statements if statement.section == "constraints")
        return next((_broken(page, rule) for rule in rules if added & topics(rule.text)), None)

    def _misspelt(self, failure: Failure) -> Answer | None:
        """The cure was a documented API with nearly the same name, or the name in full."""
        wrong, gained = failure.blame.entity, failure.calls_after - failure.calls
        if len(gained) != 1 or not (page := self._library.page(*gained)):
            return None
        tried, right = short_name(wrong), short_name(*gained)
        likeness = difflib.SequenceMatcher(None, tried, right).ratio()
        if (likeness < _SIMILAR_NAMES and not right.startswith(tried)) or self._is_offered(wrong):
            return None
        return Answer("misspelt", page.path, page.line, *gained)

    def _is_offered(self, api: str) -> bool:
        """The docs name it, or call it on some variable if it is a method."""
        owner, _, name = api.rpartition(".")
        on_variable = re.compile(rf"(?<![\w.])(?!torch|np|{self._framework.module})\w+\.{name}\(")
        naming = self._library.mentioning(name) if short_name(owner)[:1].isupper() else []
        called = any(on_variable.search(document.text) for document, _ in naming)
        return called or bool(self._library.mentioning(api))

    def _documentation(self, occurrence: Occurrence, entity: str) -> Iterator[Answer]:
        if page := self._library.page(entity):
            yield Answer("not_found", page.path, page.line, page.text.strip().partition("\n")[0])
        yield from self._by_its_real_name(entity)
        name, is_api = short_name(entity), self._history.activities[entity].kind == "api"
        heading = re.compile(rf"^#+ .*(?<!\w){re.escape(name)}(?!\w)", re.M | re.I | re.A)
        for document, position in self._library.mentioning(name):
            # An API is documented by a heading, and not by standing in some code.
            titled, lowered = heading.search(document.text), document.text.lower()
            if titled if is_api else all(word.lower() in lowered for word in occurrence.names):
                place = titled.start() if titled else position
                yield self._in(document, "not_found", *document.line_of(place))
        for document, excerpt in self._library.statements_on(entity) if is_api else ():
            if document.is_reference:
                yield self._in(document, "not_found", *excerpt.statements[0][:2])

    def _by_its_real_name(self, entity: str) -> Iterator[Answer]:
        """The agent guessed a name that nobody gave it, and then found the page under another."""
        activity, guess = self._history.activities[entity], short_name(entity)
        if activity.failures or activity.folders or "_" in guess:
            return
        searched = activity.searches[-1].event.index
        for event in self._history.events[searched + 1 : searched + 1 + _EVENTS_TO_FIND_IT]:
            api = self._pages_read.get(event, "")
            page = self._library.page(api) if api and _alike(guess, short_name(api)) else None
            if page and guess not in self._asked:
                yield Answer("misspelt", page.path, page.line, api)

    @functools.cached_property
    def _pages_read(self) -> dict[Event, str]:
        return {a.page.event: a.entity for a in self._history.activities.values() if a.page}

    @functools.cached_property
    def _asked(self) -> str:
        said = (e.text for e in self._history.events if e.kind in ("human", "prompt"))
        return "\n".join(said).lower()

    def _example(self, occurrence: Occurrence, entity: str) -> Iterator[Answer]:
        call = re.compile(rf"{re.escape(entity)}\(|^\W*(\w+ = )?{re.escape(short_name(entity))}\(")
        for document, position in self._library.mentioning(entity):
            if document.path.endswith(".py"):
                yield self._in(document, "not_found", *document.line_of(position))
            for first, block in self._library.parsed(document).examples:
                for number, line in enumerate(block, first):
                    if call.search(line):
                        yield self._in(document, "not_found", number, line.strip())

    def _explanation(self, occurrence: Occurrence, entity: str) -> Iterator[Answer]:
        own = self._library.page(entity)
        if occurrence.form == "returns" and own and own.has("returns"):
            said = next(s for s in own.statements if s.section == "returns")
            yield Answer("not_found", own.path, said.line, said.text)
        for document, _ in self._library.mentioning(entity) if occurrence.names else ():
            page = self._library.parsed(document)
            # Another API's table explains its own parameter of that name.
            if page.prototype and not (own and own.path == document.path):
                continue
            explained = [page.explanation(name) for name in occurrence.names]
            if all(explained) and explained[0]:
                yield self._in(document, "not_found", explained[0].line, explained[0].text)

    def _in(self, document: Document, reason: Reason, line: int, text: str) -> Answer:
        if document.is_reference:
            reason = "not_read" if self._told_of(document.path) else "hard_to_find"
        return Answer(reason, document.path, line, text)

    def _was_told_of(self, path: str) -> bool:
        name = posixpath.basename(path)
        for event in self._history.events:
            instructs = event.kind == "other" or event.path.endswith("SKILL.md")
            told = event.text if event.kind in ("human", "prompt") else event.output * instructs
            if name in told or event.path.endswith(name):
                return True
        return False


@functools.lru_cache(maxsize=1024)
def _settings_named(page: Page) -> list[tuple[Statement, str]]:
    return [(s, name) for s in page.statements for name in re.findall(r"(?a)\bset_\w+", s.text)]


def _alike(one: str, other: str) -> bool:
    return one.startswith(other) or other.startswith(one)


def _likeness(failure: Failure) -> tuple[str, str, str, str]:
    return failure.blame.entity, failure.file, failure.error.nature, failure.error.message


def _broken(page: Page, rule: Statement) -> Answer:
    return Answer("not_followed", page.path, rule.line, rule.text)


def _best(answers: Iterable[Answer]) -> Answer | None:
    return min(answers, key=lambda answer: not answer.blames_model, default=None)
