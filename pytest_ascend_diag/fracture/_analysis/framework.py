"""Recognises a framework's APIs, files and error codes, as its profile describes them."""

from __future__ import annotations

import fnmatch
import functools
import re
from collections.abc import Callable, Iterator

import regex

from .._settings import Profile

_NOT_NAMES = {"py", "md", "git", "so", "txt", "json", "error", "errors", "whl", "egg"}
_DOCUMENT = re.compile(r"\.(md|rst)$")
_ENTITY_FILE = re.compile(r"\.(py|md|json|ya?ml|rst|txt|cfg|toml)$")
_GENERAL_FILE = re.compile(
    r"(^|/)(setup\.(py|cfg)|pyproject\.toml|conftest\.py|__init__\.py|requirements[^/]*|package[^/]*"
    r"|CMakeLists\.txt|(AGENTS|CLAUDE|SKILL)\.md|\.[^/]*)$"
)
_DOCS_FOLDER = re.compile(r"(^|/)(docs?|documentation|tutorials?|manuals?|api)(/|$)", re.I)
_EXAMPLES_FOLDER = re.compile(r"(^|/)(examples?|samples?)(/|$)", re.I)
_PACKAGE_HOMES = ("python", "src", "site-packages", "dist-packages")
_THIRD_PARTY = re.compile(r"site-packages|dist-packages|/lib/python\d|^<frozen")
_IMPORT_AS = re.compile(r"^[ \t]*import ([\w.]+) as (\w+)", re.M)
_FROM_IMPORT = re.compile(r"^[ \t]*from ([\w.]+) import \(?([\w, ]+)", re.M)
_COMMENT = re.compile(r'#[^\n]*|"""(?:[^"]|"(?!""))*"""')
_BARE_CALL = re.compile(r"(?<![\w.])(?<!def )(\w+)\(")
_INFIX = re.compile(r"(?:\b[A-Za-z_]\w*|\)) ?([-+*/%@&|^]{1,2}) ?(?=[\w(])")
# Arithmetic on indices and shapes is not the framework's.
_INDEX = re.compile(r"\[[^][]*\]")
_PATTERN_SECONDS = 0.5


class Pattern:
    """A profile's regular expression. One that is not given, or is too slow, matches nothing."""

    def __init__(self, source: str | None) -> None:
        self._source = source

    @functools.cached_property
    def _compiled(self) -> regex.Pattern[str]:
        return regex.compile(self._source or "", regex.M)

    def __call__(self, text: str) -> list[regex.Match[str]]:
        if not self._source:
            return []
        try:
            return list(self._compiled.finditer(text, timeout=_PATTERN_SECONDS))
        except TimeoutError:
            # It would be as slow on every other message.
            self._source = None
            return []

    def removed(self, text: str) -> str:
        if not (matches := self(text)):
            return text
        edges = [0, *(edge for found in matches for edge in found.span()), len(text)]
        return "".join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))


class Framework:
    def __init__(self, profile: Profile) -> None:
        # Whether the framework has an API; None while its source does not settle that.
        self.exists: Callable[[str], bool | None] = lambda _: None
        self.name, self.module = profile.name, profile.modules[0]
        self.concepts = {concept.lower() for concept in profile.concepts}
        self._profile = profile
        self._file_keywords = [word.lower() for word in (*profile.file_keywords, self.module)]
        self._error_code, errors = Pattern(profile.error_code), profile.errors
        self.banner, self.native_frame = Pattern(errors.banner), Pattern(errors.native_frame)
        self.side_effect, self.harmless = Pattern(errors.side_effect), Pattern(errors.harmless)
        self._heading, self._noise = Pattern(errors.heading), Pattern(errors.noise)
        self.packages = [module for module in profile.modules if "." not in module]
        self.packages += [
            m.partition(".")[0] for m in profile.modules if m.startswith(f"{self.module}_")
        ]
        self._owners = tuple(f"{name}." for name in (*self.packages, *profile.modules))
        self._needles = {name.lower() for name in (profile.name, *profile.modules)}
        # How code spells a module, and what each directly imported name stands for.
        self._prefixes = {module: module for module in profile.modules}
        self._imported: dict[str, str] = {}
        self._compile()
        self._named = functools.cache(self._name)
        self.is_helper = functools.cache(self._is_helper)
        self.is_source = functools.cache(self._is_source)
        self.is_own = functools.cache(self._is_own)
        self.is_internal = functools.cache(self._is_internal)
        self.without_noise = functools.lru_cache(maxsize=4096)(self._without_noise)
        self.reason = functools.lru_cache(maxsize=4096)(self._reason)
        self.page_api = functools.cache(self._page_api)

    def is_mentioned(self, text: str) -> bool:
        if self.module in text:
            return True
        text = text.lower()
        return any(needle in text for needle in self._needles)

    def learn_imports(self, code: str) -> None:
        """Takes note of `import pypto as pt` and `from pypto import add`."""
        if " as " not in code and "from " not in code:
            return
        modules = self._profile.modules
        for module, alias in _IMPORT_AS.findall(code):
            if module in modules and alias not in self._prefixes:
                self._prefixes[alias] = module
                self._compile()
        for module, names in _FROM_IMPORT.findall(code):
            for words in filter(None, map(str.split, names.split(","))):
                whole = f"{module}.{words[0]}"
                if whole in modules and words[-1] not in self._prefixes:
                    self._prefixes[words[-1]] = whole
                    self._compile()
                elif module in modules and not words[0].isupper():
                    self._imported[words[-1]] = whole

    def apis(self, text: str) -> list[str]:
        """Every API that `text` names with its module, in order, repeats included."""
        return [api for parts in self._api.findall(text) if (api := self._named(*parts))]

    def places(self, code: str) -> Iterator[tuple[str, int, int]]:
        """Each name of the framework in full, with its start and end."""
        for found in self._api.finditer(code):
            yield self._prefixes[found[1]] + found[2], *found.span()
        for found in _BARE_CALL.finditer(code) if self._imported else ():
            if found[1] in self._imported:
                yield self._imported[found[1]], *found.span(1)

    def calls(self, code: str) -> list[str]:
        """The APIs that code uses to do its work: no helpers, and nothing in a comment."""
        if "#" in code or '"""' in code:
            code = _COMMENT.sub("", code)
        bare = _BARE_CALL.findall(code) if self._imported else ()
        named = self.apis(code) + [self._imported[name] for name in bare if name in self._imported]
        return [api for api in named if not self.is_helper(api)]

    def operators(self, code: str) -> set[str]:
        """The APIs that `code` calls by a sign between two operands, such as `%`."""
        signs = set(_INFIX.findall(_INDEX.sub("", _COMMENT.sub("", code))))
        return {self.qualified(n) for sign, n in self._profile.operators.items() if sign in signs}

    def qualified(self, name: str) -> str:
        return self._imported.get(name) or f"{self.module}.{name}"

    def is_api(self, entity: str) -> bool:
        return "/" not in entity and entity.startswith(self._owners)

    def is_entity_file(self, path: str) -> bool:
        related = any(map(path.lower().__contains__, self._file_keywords))
        return related and bool(_ENTITY_FILE.search(path)) and not _GENERAL_FILE.search(path)

    def error_code(self, message: str) -> str:
        """The last, since a general code wraps a particular one."""
        return next((found[0] for found in reversed(self._error_code(message))), "")

    def _without_noise(self, message: str) -> str:
        lines = self._noise.removed(message).split("\n")
        return "\n".join(filter(str.strip, lines)).strip()

    def _reason(self, message: str) -> str:
        """What the message says besides its codes."""
        return " ".join(self._heading.removed(self.without_noise(message)).split())

    def _is_own(self, path: str) -> bool:
        """Whether the file is the user's."""
        return not self.is_source(path) and not _THIRD_PARTY.search(path)

    def _is_internal(self, path: str) -> bool:
        """A file of the framework whose functions no user calls by name."""
        return any(fnmatch.fnmatchcase(path, f"*/{inner}") for inner in self._profile.internals)

    def _compile(self) -> None:
        # With the look-behind after its first letter, the engine can skip ahead to that letter.
        longest_first = sorted(self._prefixes, key=len, reverse=True)
        prefixes = "|".join(rf"{p[0]}(?<![\w./-].){re.escape(p[1:])}" for p in longest_first)
        self._api = re.compile(rf"({prefixes})((?:\.[A-Za-z_]\w*)+)", re.A)

    def _name(self, prefix: str, dotted: str) -> str | None:
        names = dotted[1:].split(".")
        depth = 1
        while depth < len(names) and names[depth - 1] in self._profile.namespaces:
            depth += 1
        name = names[depth - 1]
        if name in _NOT_NAMES or name.startswith("_") or (name.isupper() and len(name) > 1):
            return None
        return ".".join([self._prefixes[prefix], *names[:depth]])

    def _is_helper(self, api: str) -> bool:
        """Constructors and settings stand in most code, so their presence proves nothing."""
        name = api.removeprefix(f"{self.module}.")
        return any(fnmatch.fnmatchcase(name, helper) for helper in self._profile.helpers)

    def _is_source(self, path: str) -> bool:
        """Whether the file is part of the framework's package, and not just of its checkout."""
        folders = path.replace("\\", "/").split("/")[:-1]
        at = max((i for i, name in enumerate(folders) if name in self.packages), default=None)
        if at is None:
            return False
        installed = at == 0 or folders[at - 1] in _PACKAGE_HOMES
        own = {"custom", "tests", "test", "examples", "models", "docs"}.intersection(folders[at:])
        return installed and not own

    def _page_api(self, path: str) -> str | None:
        """The API that a page of the docs is named for."""
        folder, _, name = path.rpartition("/")
        if not _DOCUMENT.search(name):
            return None
        dotted = _DOCUMENT.sub("", name).replace("-", ".")
        if re.search(r"(^|/)api(/|$)", folder) and dotted.isidentifier():
            general = dotted.lower() in ("index", "readme", "overview", *self.concepts)
            return None if general else self.qualified(dotted)
        found = self._api.fullmatch(dotted)
        return self._named(*found.groups()) if found else None


def short_name(api: str) -> str:
    return api.rpartition(".")[2]


def is_document(path: str) -> bool:
    return path.endswith((".md", ".rst")) or ("://" in path and "doc" in path)


def in_docs(path: str) -> bool:
    return bool(_DOCS_FOLDER.search(path)) or is_document(path)


def in_examples(path: str) -> bool:
    return "ample" in path.lower() and bool(_EXAMPLES_FOLDER.search(path))
