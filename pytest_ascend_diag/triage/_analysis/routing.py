"""Which kinds of problem to follow. The symptom decides; the logs can only add a second kind."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, cast

from ..._files.patterns import search
from .._knowledge.base import Knowledge
from .._knowledge.schema import NAMESPACES, Branch
from .._readers.facts import FRAMEWORKS
from .._settings import Category
from .observations import Observations

_CLAUSE = re.compile(r"[;,!?；，。\uff01\uff1f\n]|\.\s|(?=\b(?:but|yet|however)\b|但|却)")
# Asking whether there are errors, or whether a warning about a hang matters, reports neither.
_ASKING = re.compile(
    r"warning|\berror (?:lines?|entries)\b|(?:log|日志) ?[里中]有|告警|警告|有没有|是否|有无|是不是"
    r"|\b(?:check|see|confirm|look|verify|sure)\w* (?:for|if|whether|that)\b|\banything\b",
    re.IGNORECASE,
)
# Whoever asks whether an error matters has seen it in the log, and no harm from it.
_MATTERS = re.compile(r"(?i)\b(?:matters?|worry|harmless|ignore)\b|(?:影响|处理|忽略|要紧)[吗么]")
_PRINTED = re.compile(r"(?i)\b(?:error|exception|traceback)s?\b|报错|错误")
_MISGIVING = re.compile(
    r"\b(?:but|yet|however|not|no|never|only|instead)\b|n't|[但却不没未无]", re.I
)
_WORD = re.compile(r"[a-z][a-z0-9_]{3,}|(?=([\u4e00-\u9fff]{2}))")
_LEAST_LEXICAL_SCORE = 9.0


@dataclass
class Route:
    # None: nothing to follow, or nothing that can be classified.
    category: Category | None = None
    basis: Literal["stated", "tree", "lexical", "logs"] | None = None
    branch: Branch | None = None
    # Other kinds that the symptom or the logs show.
    also: list[Category] = field(default_factory=list)
    namespaces: list[str] = field(default_factory=list)
    # Neither the symptom nor the logs show trouble.
    shows_no_trouble: bool = False

    @property
    def categories(self) -> list[Category]:
        return [self.category, *self.also] if self.category else []


def choose_route(
    observed: Observations, knowledge: Knowledge, stated: Category | None, hung: bool = False
) -> Route:
    symptom = observed.complaint
    is_calm = any(b.category == "none" and _says(b, symptom) for b in knowledge.branches)
    if is_calm:
        # The user says that all is well, so their questions about errors report none.
        symptom = _PRINTED.sub("", symptom) if _MATTERS.search(symptom) else symptom
        symptom = "\n".join(c for c in _CLAUSE.split(symptom) if not _ASKING.search(c))
        is_calm = not _MISGIVING.search(symptom)
    branches = _troubles(knowledge.branches, symptom)
    branches = branches or _troubles(knowledge.sleuth_branches, symptom)
    shown = _shown_by_logs(observed, forgive=is_calm and not branches)
    if hung and "interrupt" not in shown:
        shown.insert(0, "interrupt")
    if "interrupt" in shown and "interrupt" in branches and "precision" not in branches:
        # A job that was slow and then died has, first of all, died.
        branches = dict(sorted(branches.items(), key=lambda pair: pair[0] != "interrupt"))
    route = Route()
    if stated:
        route.category, route.basis = stated, "stated"
    elif branches:
        (route.category, route.branch), route.basis = next(iter(branches.items())), "tree"
    elif shown:
        route.category, route.basis = shown[0], "logs"
    elif is_calm or not observed.symptom:
        route.shows_no_trouble = True
    elif category := _nearest_category(symptom, knowledge):
        route.category, route.basis = category, "lexical"
    route.also = [c for c in dict.fromkeys([*branches, *shown]) if c != route.category]
    route.namespaces = _namespaces(route.branch, observed.facts.frameworks)
    return route


def words_of(text: str) -> set[str]:
    """Words of four letters or more, and pairs of Chinese characters."""
    return {match[1] or match[0] for match in _WORD.finditer(text.lower())}


def _says(branch: Branch, symptom: str) -> bool:
    return any(search(f"(?i){pattern}", symptom) is not None for pattern in branch.symptoms)


def _troubles(branches: Iterable[Branch], symptom: str) -> dict[Category, Branch]:
    found: dict[Category, Branch] = {}
    for branch in branches:
        if branch.category != "none" and _says(branch, symptom):
            found.setdefault(branch.category, branch)
    return found


def _shown_by_logs(observed: Observations, forgive: bool) -> list[Category]:
    """If the user says that all is well, only an error that ended the job contradicts them."""
    first, measures = observed.culprit.first_failure, observed.measures
    ended = bool(first and not first.survived and first.role != "consequence")
    noisy = bool(first) and not all(failure.is_past for failure in observed.culprit.failures)
    limits = {"nonfinite_losses": 1, "nonfinite_grad_norms": 3, "overflow_streak": 20}
    shown = {
        "interrupt": ended or (not forgive and bool(observed.livelock or noisy)),
        "precision": any(n in measures and measures[n].value >= v for n, v in limits.items()),
    }
    return [cast(Category, category) for category, is_shown in shown.items() if is_shown]


def _nearest_category(symptom: str, knowledge: Knowledge) -> Category | None:
    """That of the entry whose cause shares the most, and the rarest, words with the symptom."""
    said = words_of(symptom)
    shared = {
        entry.id: said & words_of(f"{entry.cause.en} {entry.cause.zh or ''}")
        for entry in knowledge.entries.values()
    }
    spread = Counter(word for words in shared.values() for word in words)
    scores = {
        name: sum(math.log(len(shared) / spread[word]) for word in words)
        for name, words in shared.items()
    }
    best = max(scores, key=scores.__getitem__)
    return knowledge.entries[best].category if scores[best] >= _LEAST_LEXICAL_SCORE else None


def _namespaces(branch: Branch | None, frameworks: list[str]) -> list[str]:
    templates = branch.search_namespaces if branch else NAMESPACES
    found = [
        template.replace("<side>", side).replace("<detected_framework>", name).strip("/")
        for template in templates
        for name in frameworks or ["*"]
        for side in [FRAMEWORKS.get(name, ("*",))[0]]
    ]
    return list(dict.fromkeys(found))
