"""Ranks a project's commits against a failure."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from sqlite3 import Connection
from typing import NamedTuple

from ..._ascend.versions import Version, parse_version
from .._readers import commits
from .commit_index import opened_index, words_in
from .reading import Reading

MOST_FIXES = 5
# For BM25: a commit's title, its message, its paths, its functions and its changed lines.
_COLUMN_WEIGHTS = "4, 1.5, 2, 3, 0.7"
_MOST_WORDS, _WHOLE_NAME = 80, 2
_FIX = re.compile(r"(?i)fix|bug|revert|correct|resolve|avoid|修复")
_LABELS = re.compile(r"\[[^\]]*\]|\([^()]*#\d+\)|\W")
# What is left of a commit's score if it is no fix, only a chore, or already in the job's version.
_NO_FIX, _ONLY_A_CHORE, _INSTALLED = 0.7, 0.4, 0.4
# A release's bugs are mended soon after it, and later commits are mostly about later code.
_HALF_LIFE_DAYS = 120
_DAY_SECONDS = 86_400
_PLAIN_WORDS = """a after all an and are as at be but by can does during even for from has have
however if in into is it its must no not of on one only or py should so than that the their them
then there this to was were when while with error runtime self runtime_error call
called failed fails code should file line"""


@dataclass(frozen=True)
class RelatedFix:
    repo: str
    commit: str
    title: str
    # The first tag that has it; None if there is none yet.
    release: str | None
    # The job's version is known to have it.
    is_installed: bool
    score: float


class _Match(NamedTuple):
    in_trunk: bool
    score: float
    commit: str
    title: str


def query_of(reading: Reading | None, symptom: str, features: list[str]) -> dict[str, float]:
    """Words, each with its weight."""
    texts = [(symptom[:2000], 1.0)]
    if reading:
        texts += [(reading.operator or "", 1.5), (reading.code or "", 0.5)]
        texts += [(_initials(reading.operator or ""), 1.5)]
        texts += [(text, 1.0) for text in (reading.error, *reading.details)]
        # After an asynchronous error the stack is only where the job happened to be.
        frames = [] if reading.is_asynchronous else [f for f in reading.frames if not f.passes_on]
        # An operator's name says more than the way to it.
        frames = frames[-1:] if reading.operator else frames
        for frame, weight in zip(reversed(frames), (1.0, 0.5, 0.25), strict=False):
            texts.append((f"{PurePosixPath(frame.file).stem} {frame.function}", weight))
    else:
        texts += [(feature, 0.7) for feature in features]
    weights: dict[str, float] = {}
    for text, weight in texts:
        for word in set(words_in(text)) - set(_PLAIN_WORDS.split()):
            # A whole identifier says more than its parts, which outnumber it.
            own = weight * (_WHOLE_NAME if "_" in word else 1)
            weights[word] = max(own, weights.get(word, 0))
    return dict(sorted(weights.items(), key=lambda pair: (-pair[1], pair[0]))[:_MOST_WORDS])


def _initials(operator: str) -> str:
    """Developers write FIA or FIAS for `FusedInferAttentionScore`."""
    letters = "".join(part[0] for part in words_in(operator)[1:])
    return " ".join(letters[:end] for end in range(3, len(letters) + 1))


def plugin_version(vllm: str | None) -> str | None:
    """The plugin has its vLLM's number, but the job may run any of that number's candidates."""
    version = parse_version(vllm or "")
    return ".".join(map(str, version.release[:3])) + "rc0" if version else None


def rank_commits(
    repo: str, checkout: Path, query: Mapping[str, float], version: str | None
) -> list[RelatedFix]:
    tips = commits.tips(checkout)
    with opened_index(checkout, tips) as index:
        scores = _scores(index, query)
        rows = index.execute("select rowid, * from commits").fetchall()
    parents = {name: listed.split() for _, name, listed, *_ in rows}
    times = {name: time for _, name, _, time, *_ in rows}
    releases = _releases(tips)
    held, same_number = _releases_around(parse_version(version or ""), releases)
    installed = _ancestors(parents, held[-1:])
    trunk = _ancestors(parents, _trunk(tips))
    # Where only the job's number is known, the last release that it holds may be months older.
    dated = _ancestors(parents, same_number[:1]) if same_number else installed
    # A release branch gets its own commits long after it left the trunk.
    since = max((times[name] for name in dated & trunk), default=None)
    first_release: dict[str, str] = {}
    for _, tag, tip in releases:
        first_release |= dict.fromkeys(_ancestors(parents, [tip], first_release), tag)
    # A fix and its backports share a title. The trunk's commit stands for them all.
    by_title: dict[str, list[_Match]] = defaultdict(list)
    for row, name, _, time, title, is_chore in rows:
        if row in scores:
            prior = _prior(title, is_chore, name in installed, time - since if since else 0)
            match = _Match(name in trunk, scores[row] * prior, name, title)
            by_title[_LABELS.sub("", title).lower()].append(match)
    fixes = []
    for copies in by_title.values():
        _, _, name, title = max(copies)
        is_installed = any(copy.commit in installed for copy in copies)
        score = max(copy.score for copy in copies)
        fixes.append(RelatedFix(repo, name, title, first_release.get(name), is_installed, score))
    return sorted(fixes, key=lambda fix: -fix.score)[:MOST_FIXES]


def _scores(index: Connection, query: Mapping[str, float]) -> dict[int, float]:
    """BM25 is a sum over words, so the words of each weight can be scored by themselves."""
    scores: dict[int, float] = defaultdict(float)
    for weight in set(query.values()):
        either = " OR ".join(f'"{word}"' for word in query if query[word] == weight)
        search = f"select rowid, bm25(words, {_COLUMN_WEIGHTS}) from words where words match ?"
        for row, score in index.execute(search, (either,)):
            scores[row] -= weight * score
    return scores


def _prior(title: str, is_chore: bool, is_installed: bool, seconds_later: int) -> float:
    kind = _ONLY_A_CHORE if is_chore else 1 if _FIX.search(title) else _NO_FIX
    if is_installed:
        return kind * _INSTALLED
    fading: float = 0.5 ** (abs(seconds_later) / _DAY_SECONDS / _HALF_LIFE_DAYS)
    return kind * (_INSTALLED + (1 - _INSTALLED) * fading)


def _releases(tips: Mapping[str, str]) -> list[tuple[Version, str, str]]:
    """The version, name and commit of each tag that is a version, the oldest first."""
    tags = {name.removeprefix("refs/tags/"): tip for name, tip in tips.items()}
    found = [(version, tag, tip) for tag, tip in tags.items() if (version := parse_version(tag))]
    return sorted(found, key=lambda release: release[0])


def _releases_around(
    job: Version | None, releases: list[tuple[Version, str, str]]
) -> tuple[list[str], list[str]]:
    """The commits of the releases up to the job's, and of those from it on that have its number."""
    if not job:
        return [], []
    held = [tip for version, _, tip in releases if version <= job]
    return held, [tip for v, _, tip in releases if v >= job and v.release[:3] == job.release[:3]]


def _ancestors(
    parents: Mapping[str, list[str]], heads: list[str], seen: Container[str] = ()
) -> set[str]:
    """The commits that `heads` hold and `seen` does not."""
    found: set[str] = set()
    waiting = list(heads)
    while waiting:
        if (name := waiting.pop()) in parents and name not in found and name not in seen:
            found.add(name)
            waiting += parents[name]
    return found


def _trunk(tips: Mapping[str, str]) -> list[str]:
    names = (name for name in tips if re.search(r"/(main|master)$|origin/HEAD$", name))
    return [tips[name] for name in names] or [tips["HEAD"]]
