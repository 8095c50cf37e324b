"""What a search was about, where it looked, and whether it found anything."""

from __future__ import annotations

import functools
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from .._readers.events import Event
from .._readers.tools import WEB
from .complexity import operator_name
from .cues import word_set
from .framework import Framework, in_docs, in_examples, short_name

Scope = Literal["docs", "examples", "everywhere", "code"]

_NOTHING = re.compile(
    r"\W*(No (files|matches|results|search results|links)\b|Found 0 |0 (matches|results)\b"
    r"|not found"
    r"|no match|none\b|未找到|没有找到|不存在|$)",
    re.I,
)
_NO_SUCH = re.compile(r"^.*(No such file or directory|cannot access).*$|^\w*=?1?$|^.*:0$", re.M)
_HIT = re.compile(r"[^\s:]+:\d+:")
_WANTS_EXAMPLE = re.compile(r"example|sample|usage|示例|样例|用法", re.I)
_REGEX_SYNTAX = re.compile(r"\\[bBsSwWdD]|\[[^\]]*\]|\(\?\w+\)")
_PATTERN_CHARS = 500
_NOT_SUBJECTS = word_set(
    "def class import from return print todo fixme xxx md py rst txt api docs doc example examples "
    "sample samples usage test tests error how the and for with use using"
)


@dataclass(slots=True, eq=False)
class Search:
    event: Event
    scope: Scope
    empty: bool
    words: tuple[str, ...] = ()
    # The entity is a bare word that nothing shows to be an API's name.
    presumed: bool = False


def found_nothing(event: Event) -> bool:
    if event.status != "ok":
        return event.status == "missing"
    if not event.command:
        return bool(_NOTHING.match(event.output))
    if len(event.output) > 600 or _HIT.match(event.output):
        return False
    # grep says 2 for a bad pattern, which is no answer.
    refused = event.exit == 2 and "No such" not in event.output
    return not refused and bool(_NOTHING.match(_NO_SUCH.sub("", event.output)))


@functools.lru_cache(maxsize=4096)
def scope_of(pattern: str, paths: tuple[str, ...]) -> Scope:
    # A glob carries its folder in the pattern.
    places = [*paths, pattern] if "/" in pattern or "*." in pattern else list(paths)
    documented = WEB in paths or any(map(in_docs, places))
    if _WANTS_EXAMPLE.search(pattern) or (any(map(in_examples, places)) and not documented):
        return "examples"
    if documented:
        return "docs"
    narrowed = any(re.match(r"(?!\./|\*\*/)[^*]+/|[\w-]+$|.*\.\w+$", place) for place in places)
    return "code" if narrowed else "everywhere"


@functools.lru_cache(maxsize=4096)
def _plain(pattern: str) -> str:
    """Without regular-expression syntax. Of `pypto.(silu|swish)`, the first name is the API."""
    text = _REGEX_SYNTAX.sub(" ", pattern[:_PATTERN_CHARS].replace("[.]", "."))
    return text.replace("\\", "").replace(".(?:", ".").replace(".(", ".")


class Subjects:
    """Resolves the words of a pattern or a file name to entities."""

    def __init__(
        self, framework: Framework, events: list[Event], documented: Iterable[str]
    ) -> None:
        self._framework = framework
        patterns = {_plain(event.text) for event in events if event.kind == "search"}
        written = "\n".join({event.text for event in events} | patterns)
        # Where two APIs share a short name, the one with the shorter path has it.
        apis = sorted(
            {*framework.apis(written), *documented}, key=lambda api: (-api.count("."), api)
        )
        self.by_name = {short_name(api): api for api in apis}
        self._events, self._written = events, written
        # The parameters of the pages that were read so far.
        self.parameters: set[str] = set()
        self.of, self.of_file = functools.cache(self._of), functools.cache(self._of_file)

    @functools.cached_property
    def _keywords(self) -> set[str]:
        return set(re.findall(r"[(,] ?(\w+)=", self._written))

    @functools.cached_property
    def _spoken(self) -> set[str]:
        said = {e.text for e in self._events if e.kind in ("human", "prompt", "agent")}
        return set(re.findall(r"\w+", "\n".join(said).lower(), re.A))

    def of_search(self, event: Event, focus: list[str]) -> tuple[tuple[str, ...], Search]:
        """`focus` holds the entity that the work is on, if there is one."""
        entities, words = self.of(event.text)
        search = Search(event, scope_of(event.text, event.paths), found_nothing(event), words)
        if page := self._framework.page_api(event.path):
            if "No such" not in event.output and search.scope != "examples":
                search.scope = "code"
            return entities or (page,), search
        return (entities, search) if entities else self._guess(search, focus)

    def _guess(self, search: Search, focus: list[str]) -> tuple[tuple[str, ...], Search]:
        """A lone word that is no known API: part of one's name, or perhaps a missing one."""
        words = list(dict.fromkeys(word.lower() for word in search.words))
        if not words or len(words) > search.event.text.count("|") + 1:
            return (), search
        apis = (name for name in focus if self._framework.is_api(name))
        if begun := tuple(api for api in apis if words[0] in short_name(api).split("_")):
            return begun, search
        if self._framework.exists(api := self._framework.qualified(words[0])):
            return (api,) if search.scope in ("docs", "examples") else (), search
        search.presumed = True
        # The name of a parameter is no API.
        spoken = (word for word in words if word in self._spoken and word not in self.parameters)
        wanted = [word for word in spoken if word not in self._keywords]
        guesses = tuple(self._framework.qualified(word) for word in wanted[:1])
        looked_up = search.scope in ("docs", "examples") or {*guesses} & {*focus}
        return guesses if looked_up else (), search

    def _of_file(self, path: str) -> str | None:
        """The API or concept that a file is named for, or else the file itself."""
        if not self._framework.is_entity_file(path):
            return None
        name = posixpath.basename(path)
        named = self.of(name)[0]
        if not named and (in_docs(path) or in_examples(path)):
            named = self.of(name.replace("_", " "))[0]
        return named[0] if named else path

    def _of(self, pattern: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The entities, and the pattern's plain words."""
        framework = self._framework
        plain = _plain(pattern)
        if " " not in plain.strip():
            plain = plain.rstrip("/*").rpartition("/")[2]
        plain = re.sub(r"\.(md|rst|py)\b", "", plain)
        plain = plain.replace(f"{framework.module}-", f"{framework.module}.")
        found = re.findall(r"[A-Za-z_]\w*", plain, re.A)
        words = tuple(
            w for w in found if w.lower() not in _NOT_SUBJECTS and not framework.is_mentioned(w)
        )
        named = [self.by_name.get(w) or self.by_name.get(operator_name(w.lower())) for w in words]
        apis = [*framework.apis(plain), *filter(None, named)]
        concepts = [word.lower() for word in words if word.lower() in framework.concepts]
        working = [api for api in apis if short_name(api).lower() not in concepts]
        entities = working or framework.apis(plain) or concepts[:1]
        return tuple(dict.fromkeys(entities)), words + tuple(re.findall(r"[\u4e00-\u9fff]+", plain))
