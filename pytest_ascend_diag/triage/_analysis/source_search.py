"""After a miss: the postmortems, then the source at the job's version."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ..._ascend.versions import parse_version
from ..._files.text import read_lines, read_text
from ..._model.errors import InputError
from .._knowledge.projects import PROJECTS
from .._readers.commits import tags_at_head
from .._state.sources import cached
from .observations import Observations
from .routing import words_of

_FRAME = re.compile(r'File "([^"]+)", line (\d{1,9})')
_SOURCE_SUFFIXES = (".py", ".cpp", ".cc", ".h", ".cu", ".yaml")
_LARGEST_FILE_BYTES = 2 << 20
_MOST_PLACES = 5


@dataclass(frozen=True)
class Place:
    path: Path
    line: int
    text: str


@dataclass
class SourceSearch:
    repository: str
    version: str | None
    # `unchecked`: searched, but the checkout's version or the job's is unknown.
    state: Literal["searched", "unchecked", "other_version", "absent"] = "absent"
    checkout: Path | None = None
    refs: list[str] = field(default_factory=list)
    places: list[Place] = field(default_factory=list)


def search_postmortems(folders: Sequence[Path], terms: list[str], symptom: str) -> list[Place]:
    said = words_of(symptom)
    scored = []
    for path in sorted({path for folder in folders for path in folder.glob("postmortems/**/*.md")}):
        try:
            text = read_text(path) if path.stat().st_size <= _LARGEST_FILE_BYTES else ""
        except (InputError, OSError):
            continue
        shared = len(said & words_of(text))
        alike = shared / len(said) if shared >= 4 else 0
        if (score := sum(term in text for term in terms) + alike) >= 0.7:
            lines = text.splitlines()
            at = next((i for i, line in enumerate(lines) if any(t in line for t in terms)), 0)
            scored.append((-score, Place(path, at + 1, lines[0].lstrip("# ")[:200])))
    return [place for _, place in sorted(scored, key=lambda pair: pair[0])[:3]]


def search_sources(
    observed: Observations, terms: list[str], state: Path, local: Mapping[str, Path]
) -> list[SourceSearch]:
    """In the projects that the stack runs through, the innermost first."""
    frames = [m for line in reversed(observed.in_scope) if (m := _FRAME.search(line.message))]
    packages = {name: project.package for name, project in PROJECTS.items()}
    packages |= {name: packages.get(name, name.replace("-", "_")) for name in local}
    names = [name for m in frames for name, package in packages.items() if f"/{package}/" in m[1]]
    if observed.culprit.first_failure:
        names += [*local, *(name for name in observed.facts.frameworks[:1] if name in packages)]
    searches = []
    for name in list(dict.fromkeys(names))[:3]:
        found = _choose_checkout(name, observed.facts.versions.get(name), state, local.get(name))
        if found.checkout and found.state != "other_version":
            # In another version, a frame's number points at another line.
            is_exact = found.state == "searched"
            places = [
                *_frame_places(found.checkout, packages[name], frames if is_exact else []),
                *_term_places(found.checkout, terms),
            ]
            found.places = list(dict.fromkeys(places))[:_MOST_PLACES]
        searches.append(found)
    return searches


def _choose_checkout(name: str, version: str | None, state: Path, own: Path | None) -> SourceSearch:
    wanted = parse_version(version or "")
    offers = [(own, tags_at_head(own))] if own else []
    offers += [(path, [path.name]) for path in cached(state, name)]
    for path, refs in offers:
        if wanted and wanted in map(parse_version, refs):
            return SourceSearch(name, version, "searched", path, refs)
    for path, refs in offers:
        # Source of another version is worse than none, so one is never picked blindly.
        unknown = not any(map(parse_version, refs)) or not wanted
        if unknown and (path == own or (wanted and len(offers) == 1)):
            return SourceSearch(name, version, "unchecked", path, refs)
    if offers and wanted:
        return SourceSearch(name, version, "other_version", *offers[0])
    return SourceSearch(name, version)


def _readable(path: Path, checkout: Path) -> bool:
    inside = path.is_file() and path.resolve().is_relative_to(checkout.resolve())
    return inside and path.stat().st_size <= _LARGEST_FILE_BYTES


def _frame_places(checkout: Path, package: str, frames: list[re.Match[str]]) -> Iterator[Place]:
    for frame in [frame for frame in frames if f"/{package}/" in frame[1]][:1]:
        below = frame[1].rpartition(f"/{package}/")[2]
        for root in (".", "src", "python"):
            if _readable(path := checkout / root / package / below, checkout):
                lines = (text for number, text in read_lines(path) if number == int(frame[2]))
                yield from (Place(path, int(frame[2]), text.strip()[:200]) for text in lines)


def _term_places(checkout: Path, terms: list[str]) -> Iterator[Place]:
    for path in sorted(checkout.rglob("*")) if terms else ():
        in_tests = {"tests", "test", ".git"} & set(path.relative_to(checkout).parts)
        if path.suffix in _SOURCE_SUFFIXES and not in_tests and _readable(path, checkout):
            content = path.read_bytes().decode(errors="replace")
            for term in terms:
                if (at := content.find(term)) >= 0:
                    index = content.count("\n", 0, at)
                    yield Place(path, index + 1, content.split("\n")[index].strip()[:200])
