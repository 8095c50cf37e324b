"""One case from its files to its conclusion. Each stage is computed when first asked for."""

from __future__ import annotations

import hashlib
import os
import re
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from .._ascend.versions import component
from .._files.paths import existing
from .._files.validation import did_you_mean
from .._model.errors import InputError
from .._model.text import say
from .._workers import Workers
from . import _deep_dive, _gaps
from ._knowledge.base import Knowledge, load_knowledge
from ._knowledge.schema import Code, Reference
from ._logs import metrics
from ._logs.files import Evidence, find_evidence, scan_all
from ._lookup import Candidate, look_up
from ._routing import Route, choose_route, words_of
from ._scene import Scene, scan_budgets
from ._settings import TriageSettings
from ._state.history import History, read_history
from ._state.traces import Trace, read_trace

KNOWLEDGE_VARIABLE = "ASCEND_DIAG_KNOWLEDGE"
_URGENT = re.compile(
    r"(?<!not )(?<!no )\b(urgent|emergency)|\bprod(uction)?( \w+)? (is )?(down|outage)"
    r"|(?<!不)紧急|(生产|线上|现网).{0,6}(挂了|中断|宕机)|先恢复",
    re.IGNORECASE,
)


def shared_knowledge() -> list[Path]:
    return [Path(part) for part in os.environ.get(KNOWLEDGE_VARIABLE, "").split(os.pathsep) if part]


class Investigation:
    def __init__(
        self,
        folder: Path,
        given: TriageSettings,
        state: Path,
        added: Sequence[Path] = (),
        workers: Workers | None = None,
    ) -> None:
        self.folder, self.state, self._given, self._added = folder, state, given, added
        self._workers = workers or Workers()

    @cached_property
    def settings(self) -> TriageSettings:
        """A resumed trace supplies what the user said then, and has not said now."""
        given = self._given
        if not given.resume:
            return given
        earlier = read_trace(self.state, given.resume)
        inherited = {
            "symptom": given.symptom or earlier.symptom,
            "versions": earlier.versions | given.versions,
            "answers": earlier.answers | given.answers,
        }
        return given.model_copy(update=inherited)

    @cached_property
    def knowledge(self) -> Knowledge:
        own = [existing(self.folder, given, "knowledge") for given in self.settings.knowledge]
        return load_knowledge([*self._added, *shared_knowledge(), *own])

    @cached_property
    def evidence(self) -> Evidence:
        settings = self.settings
        not_logs = [self.state, *self.knowledge.folders, *self.checkouts.values()]
        for name in settings.metrics.keys() - set(metrics.NAMES):
            if not any(
                name in s.value for e in self.knowledge.entries.values() for s in e.signals()
            ):
                remedy = did_you_mean(name, metrics.NAMES)
                path = self.folder / "case.yaml"
                raise InputError(path, say("unknown key."), remedy, key=f"metrics.{name}")
        return find_evidence(self.folder, settings.logs, settings.data.profile, not_logs)

    @cached_property
    def checkouts(self) -> dict[str, Path]:
        given = self.settings.source.items()
        return {component(n): existing(self.folder, path, f"source.{n}") for n, path in given}

    @cached_property
    def scene(self) -> Scene:
        evidence = self.evidence
        profile: metrics.Measures = {}
        scans = scan_all(evidence.logs, scan_budgets(self.knowledge), self._workers)
        evidence.problems += [scan.problem for scan in scans if scan.problem]
        for table in evidence.profile_tables:
            try:
                profile |= metrics.profile_metrics(table, self.folder)
            except InputError as error:
                evidence.problems.append(error)
        return Scene(scans, self.settings, self.knowledge, profile)

    @cached_property
    def signature(self) -> str:
        """What stays the same when this failure happens again."""
        lead = self.scene.culprit.lead
        return re.sub(r"\d+", "#", lead.headline.shown)[:200] if lead else ""

    @cached_property
    def input_digest(self) -> str:
        seen = [self.settings.model_dump_json(), *(line.text for line in self.scene.lines)]
        return hashlib.sha256("\n".join(seen).encode(errors="replace")).hexdigest()[:12]

    @cached_property
    def history(self) -> History:
        return read_history(self.state, self.folder, self.signature, self.settings.resume)

    @cached_property
    def similar_traces(self) -> list[Trace]:
        said, framework = words_of(self.scene.symptom), self.scene.facts.framework

        def is_similar(trace: Trace) -> bool:
            if self.signature and trace.signature:
                return self.signature == trace.signature
            theirs = words_of(trace.symptom or "")
            agrees = framework == trace.detected_framework or not framework
            alike = len(said & theirs) >= max(3, len(said | theirs) / 2)
            return alike and agrees and trace.detected_category == self.route.category

        others = [t for t in self.history.traces if t.session_id != self.history.session]
        found = [] if self.route.is_calm else list(filter(is_similar, others))
        return sorted(found, key=lambda trace: trace.updated_at, reverse=True)[:3]

    @cached_property
    def route(self) -> Route:
        return choose_route(self.scene, self.knowledge, self.settings.category)

    @cached_property
    def candidates(self) -> list[Candidate]:
        return look_up(self.scene, self.route, self.knowledge, self.settings.answers, self.history)

    @property
    def hit(self) -> Candidate | None:
        return next((c for c in self.candidates if c.status == "hit"), None)

    @property
    def standing(self) -> list[Candidate]:
        """The hit, or else the candidates that could still become it."""
        return [self.hit] if self.hit else [c for c in self.candidates if c.status == "provisional"]

    @property
    def status(self) -> Literal["hit", "not_covered", "healthy"]:
        """No all-clear is given for logs that were not read."""
        if self.hit:
            return "hit"
        read = bool(self.scene.lines) and not self.evidence.problems
        return "healthy" if self.route.is_calm and read else "not_covered"

    @property
    def is_emergency(self) -> bool:
        stated = self.settings.emergency
        wanted = bool(_URGENT.search(self.scene.symptom)) if stated is None else stated
        return wanted and self.status != "healthy"

    @property
    def digs_deeper(self) -> bool:
        """After a miss, unless production is down or a person has taken over."""
        blocked = self.is_emergency or self.history.is_escalated
        return bool(self.route.category) and not self.hit and not blocked

    @cached_property
    def data_gaps(self) -> list[_gaps.DataGap]:
        own, gaps = self.history.own, []
        asked = bool(own and own.data_asked_on not in (None, self.input_digest))
        for category in [] if self.is_emergency or self.history.is_escalated else self.route.lines:
            solved = self.hit and self.hit.entry.category == category
            if solved or (category == "interrupt" and self._stack_says_all):
                continue
            paths = self._data_paths(category)
            has_data = True if any(paths.values()) else self.settings.has_data
            if gap := _gaps.data_gap(self.knowledge, category, has_data, asked):
                if gap.branch == "has_data":
                    gap.command = self._command(category, paths)
                gaps.append(gap)
                asked |= gap.branch == "ask"
        return gaps

    @cached_property
    def codes(self) -> dict[str, Code]:
        return _gaps.codes_in(self.scene.errors, self.knowledge)

    @cached_property
    def background(self) -> list[Reference]:
        return self.knowledge.active(name for c in self.standing for name in c.entry.references)

    @cached_property
    def walk(self) -> _gaps.Walk | None:
        if not self.digs_deeper or not self.route.category:
            return None
        dump = any(self._data_paths("precision").values())
        at_hand = _gaps.data_at_hand(self.scene, dump, self.evidence.profile is not None)
        return _gaps.follow_procedure(
            self.scene, self.knowledge, self.route.category, at_hand, self.history.failed_fixes
        )

    @cached_property
    def postmortems(self) -> list[_deep_dive.Place]:
        folders = [self.state, *self.knowledge.folders] if self.digs_deeper else []
        return _deep_dive.search_postmortems(folders, self.scene)

    @cached_property
    def source_searches(self) -> list[_deep_dive.SourceSearch]:
        if not self.digs_deeper or self.postmortems:
            return []
        return _deep_dive.search_sources(self.scene, self.state, self.checkouts)

    @property
    def _stack_says_all(self) -> bool:
        """A plain Python exception: more logs would add nothing."""
        lead = self.scene.culprit.lead
        is_whole = lead and lead.role == "own" and lead.has_traceback and lead.errors
        return bool(is_whole and not self.codes)

    def _data_paths(self, category: str) -> dict[str, Path | None]:
        if category != "precision":
            return {"profile": self.evidence.profile} if category == "performance" else {}
        given = {"target": self.settings.data.target, "golden": self.settings.data.golden}
        paths = {k: existing(self.folder, v, f"data.{k}") if v else None for k, v in given.items()}
        return paths | {"target": paths["target"] or self.evidence.dump}

    def _command(self, category: str, paths: dict[str, Path | None]) -> str:
        skill = "precision" if category == "precision" else "perf"
        words = ["ascend-diag", "new", skill, f"{self.folder}-{skill}"]
        for option, path in paths.items():
            if path or not any(paths.values()) or option != "golden":
                words += [f"--{option}", str(path or "PATH")]
        return shlex.join(words)
