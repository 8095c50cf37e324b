"""One case from its files to its conclusion. Each stage is computed when first asked for."""

from __future__ import annotations

import hashlib
import re
from functools import cached_property
from pathlib import Path
from typing import Literal, cast

from .._ascend.versions import component
from .._case import OpenCase
from .._files.logs import looks_like_log
from .._files.paths import existing
from .._files.validation import did_you_mean
from .._model.errors import InputError
from .._model.text import say
from ._analysis import gaps, restart, source_search
from ._analysis.failures import Failure
from ._analysis.features import ActiveFeature, active_features
from ._analysis.hangs import Hang, find_hang
from ._analysis.lookup import Candidate, look_up
from ._analysis.observations import Observations, scan_budgets
from ._analysis.reading import Reading, read_failure
from ._analysis.related_fixes import MOST_FIXES, RelatedFix, plugin_version, query_of, rank_commits
from ._analysis.routing import Route, choose_route, words_of
from ._knowledge.base import Knowledge, load_knowledge
from ._knowledge.projects import ADAPTERS, BY_PACKAGE, PROJECTS
from ._knowledge.schema import Code, Reference, Restart
from ._readers import metrics
from ._readers.commits import git_folder
from ._readers.files import STATE_FOLDERS, Files, find_files
from ._readers.flight_recorder import Recording, read_recordings
from ._readers.scan import scan_logs
from ._settings import TriageSettings, shared_knowledge
from ._state.history import History, read_history, session_stem
from ._state.sources import fetched_histories
from ._state.traces import Trace, read_trace

_ENDED_WELL = re.compile(r"(?i)\b(finished|completed?|done|succe\w+|passed|ready)\b|完成|成功")
_HUNG = re.compile(
    r"(?i)\b(hang|hung|stuck|stall|froz|freez|deadlock|time[sd]? ?out)|卡[住死在]|超时|挂起"
)
_URGENT = re.compile(
    r"(?<!not )(?<!no )\b(urgent|emergency)|\bprod(uction)?( \w+)? (is )?(down|outage)"
    r"|(?<!不)紧急|(生产|线上|现网).{0,6}(挂了|中断|宕机)|先恢复",
    re.IGNORECASE,
)


def _holds_logs(traces: Path) -> bool:
    return any(path.is_file() and path.suffix != ".yaml" for path in traces.glob("[!.]*"))


class Investigation:
    def __init__(self, case: OpenCase) -> None:
        self.folder, self.state, self._case = case.folder, case.state_dir, case
        self.history_problems: list[InputError] = []

    @cached_property
    def settings(self) -> TriageSettings:
        """A resumed trace supplies what the user said then, and has not said now."""
        given = cast(TriageSettings, self._case.settings)
        if not given.resume:
            return given
        earlier = read_trace(self.state, given.resume)
        inherited = {
            "symptom": given.symptom or earlier.symptom,
            "versions": earlier.versions | given.versions,
            "answers": earlier.answers | given.answers,
        }
        return given.model_copy(update=inherited)

    @property
    def has_case_file(self) -> bool:
        """Files that are diagnosed as they are have none, and so no place for answers."""
        return (self.folder / "case.yaml").is_file()

    @cached_property
    def knowledge(self) -> Knowledge:
        own = [existing(self.folder, given, "knowledge") for given in self.settings.knowledge]
        added = map(Path, self._case._offered("knowledge"))
        return load_knowledge([*added, *shared_knowledge(), *own])

    @cached_property
    def files(self) -> Files:
        settings = self.settings
        for name in settings.metrics.keys() - set(metrics.NAMES):
            # Stored cases may hold a name that is only part of a signal, and must still open.
            if not any(name in signal.value for signal in self.knowledge.signals()):
                remedy = did_you_mean(name, metrics.NAMES)
                path = self.folder / "case.yaml"
                raise InputError(path, say("unknown key."), remedy, key=f"metrics.{name}")
        ours = [home / name for home in (self.folder, self.state) for name in STATE_FOLDERS]
        # A folder of the user's may have such a name.
        ours = [path for path in ours if path.name != "traces" or not _holds_logs(path)]
        not_logs = [*ours, *self.knowledge.folders, *self.checkouts.values()]
        return find_files(
            self._case.evidence, self.folder, settings.logs, settings.data.profile, not_logs
        )

    @cached_property
    def checkouts(self) -> dict[str, Path]:
        given = self.settings.source.items()
        return {component(n): existing(self.folder, path, f"source.{n}") for n, path in given}

    @cached_property
    def observed(self) -> Observations:
        case, budgets = self._case, scan_budgets(self.knowledge)
        scans = scan_logs(case.evidence, self.files.logs, budgets, case._workers)
        return Observations(scans, self.settings, self.knowledge, self._profile.measures)

    @cached_property
    def _profile(self) -> metrics.Profile:
        return metrics.read_profile(self._case.evidence, self.files.profile_tables, self.folder)

    @property
    def unreadable(self) -> list[InputError]:
        logs = [scan.problem for scan in self.observed.scans if scan.problem]
        return logs + self._profile.problems

    @cached_property
    def recordings(self) -> list[Recording]:
        return read_recordings(self._case.evidence, self.files.recordings)

    @cached_property
    def hang(self) -> Hang | None:
        if not self.recordings:
            return None
        observed = self.observed
        ranks = {scan.rank for scan in observed.scans if scan.rank is not None}
        # With no log beside them, dumps were written because something timed out.
        stopped = self.timed_out or not observed.lines
        return find_hang(self.recordings, ranks, stopped)

    @property
    def first_failure(self) -> Failure | None:
        return self.observed.culprit.first_failure

    @property
    def timed_out(self) -> bool:
        first = self.first_failure
        return first.role == "waiting" if first else bool(_HUNG.search(self.observed.symptom))

    @property
    def first_rank(self) -> int | None:
        """Which rank was silent is only a guess, and the flight recorder can refute it."""
        culprit, missing = self.observed.culprit, self.hang.missing_ranks if self.hang else []
        is_refuted = (
            culprit.basis in ("silence", "chain") and missing and culprit.rank not in missing
        )
        return None if is_refuted or self.route.shows_no_trouble else culprit.rank

    @cached_property
    def reading(self) -> Reading | None:
        """None for a job that survived its errors, unless it is said to have stopped."""
        observed, first = self.observed, self.first_failure
        if not first or "interrupt" not in self.route.categories:
            return None
        lines = observed.lines if first.headline in observed.lines else first.lines
        return read_failure(observed.culprit.scope, lines, self.knowledge.classes)

    @cached_property
    def features(self) -> list[ActiveFeature]:
        """The optional features to try without, where no error points to a cause."""
        is_open = not (self.route.shows_no_trouble or self.reading or self.hang)
        is_solved = self.hit and self.hit.is_firm
        return active_features(self.observed, self.knowledge) if is_open and not is_solved else []

    @cached_property
    def histories(self) -> dict[str, Path]:
        given = {name: path for name, path in self.checkouts.items() if git_folder(path)}
        return fetched_histories(self.state) | given

    @cached_property
    def related_fixes(self) -> list[RelatedFix]:
        names = [active.feature.name.en for active in self.features]
        query = query_of(self.reading, self.observed.symptom, names)
        versions, found = self.observed.facts.versions, []
        if not query or self.route.shows_no_trouble or self.is_emergency:
            return []
        for name, path in self.histories.items():
            # A state folder may hold the histories of other jobs' projects.
            if name in self.checkouts or name in self.projects:
                stand_in = plugin_version(versions.get("vllm")) if name == "vllm-ascend" else None
                try:
                    found += rank_commits(name, path, query, versions.get(name, stand_in))
                except InputError as error:
                    self.history_problems.append(error)
        return sorted(found, key=lambda fix: -fix.score)[:MOST_FIXES]

    @cached_property
    def projects(self) -> list[str]:
        """The known projects that the job runs through, those nearest to the failure first."""
        frames = reversed(self.reading.frames) if self.reading else ()
        packages = [frame.package for frame in frames if not frame.passes_on]
        names = [BY_PACKAGE.get(p) for name in packages for p in (ADAPTERS.get(name, name), name)]
        names = [name for name in names if name != "torch_npu" or "torch_npu" in packages]
        names += self.observed.facts.frameworks
        return [name for name in dict.fromkeys(names) if name in PROJECTS]

    @property
    def restart(self) -> tuple[Restart, restart.Reason] | None:
        if "interrupt" not in self.route.categories and not self.hit:
            return None if self.route.shows_no_trouble else restart.UNKNOWN
        return restart.restart_advice(self.observed, self.hit, self.reading, self.hang)

    @property
    def _literal_terms(self) -> list[str]:
        """Search terms that the source holds letter for letter, and only at the failing place."""
        reading = self.reading
        function = reading and reading.frame and reading.frame.function
        terms = [*reading.search_terms, reading.code or ""] if reading else []
        return [term for term in terms if term != function and (len(term) >= 15 or term.isalnum())]

    @cached_property
    def shows_a_job(self) -> bool:
        """Version lists and settings hold no error either, and prove nothing."""
        signs = (
            metrics.PROGRESS in n.matches or _ENDED_WELL.search(n.text) for n in self.observed.lines
        )
        return any(signs) or any(map(looks_like_log, self.files.logs.values()))

    @cached_property
    def signature(self) -> str:
        """What stays the same when this failure happens again."""
        first = self.first_failure
        return re.sub(r"\d+", "#", first.headline.shown)[:200] if first else ""

    @cached_property
    def input_digest(self) -> str:
        seen = [self.settings.model_dump_json(), *(line.text for line in self.observed.lines)]
        return hashlib.sha256("\n".join(seen).encode(errors="replace")).hexdigest()[:12]

    @cached_property
    def history(self) -> History:
        # Files that are diagnosed as they are may get a new scratch folder in every run.
        place = (
            str(self.folder.absolute())
            if self.has_case_file
            else f"{self.state} {self.signature!a}"
        )
        stem = session_stem(self.folder.name, place)
        return read_history(self.state, stem, self.signature, self.settings.resume)

    @cached_property
    def similar_traces(self) -> list[Trace]:
        said, framework = words_of(self.observed.symptom), self.observed.facts.framework

        def is_similar(trace: Trace) -> bool:
            if self.signature and trace.signature:
                return self.signature == trace.signature
            theirs = words_of(trace.symptom or "")
            agrees = framework == trace.detected_framework or not framework
            alike = len(said & theirs) >= max(3, len(said | theirs) / 2)
            return alike and agrees and trace.detected_category == self.route.category

        others = [t for t in self.history.traces if t.session_id != self.history.session]
        found = [] if self.route.shows_no_trouble else list(filter(is_similar, others))
        return sorted(found, key=lambda trace: trace.updated_at, reverse=True)[:3]

    @cached_property
    def route(self) -> Route:
        hung = bool(self.hang)
        return choose_route(self.observed, self.knowledge, self.settings.category, hung)

    @cached_property
    def candidates(self) -> list[Candidate]:
        answers, history = self.settings.answers, self.history
        return look_up(self.observed, self.route, self.knowledge, answers, history, self.reading)

    @property
    def hit(self) -> Candidate | None:
        return next((c for c in self.candidates if c.status == "hit"), None)

    @property
    def has_cause(self) -> bool:
        """The hit is firm, and names more than a kind of failure."""
        return bool(self.hit and self.hit.strength == "cause")

    @property
    def open_candidates(self) -> list[Candidate]:
        """The hit, or else the candidates that could still become it."""
        return [self.hit] if self.hit else [c for c in self.candidates if c.status == "provisional"]

    @property
    def status(self) -> Literal["hit", "not_covered", "healthy"]:
        """No all-clear is given for logs that were not read."""
        if self.hit:
            return "hit"
        is_clean = self.route.shows_no_trouble and not self.unreadable and self.shows_a_job
        return "healthy" if is_clean else "not_covered"

    @property
    def is_emergency(self) -> bool:
        stated = self.settings.emergency
        wanted = bool(_URGENT.search(self.observed.symptom)) if stated is None else stated
        return wanted and self.status != "healthy"

    @property
    def _is_on_hold(self) -> bool:
        """Production is down, or a person has taken over."""
        return self.is_emergency or self.history.is_escalated

    @property
    def searches_further(self) -> bool:
        return bool(self.route.category) and not self.hit and not self._is_on_hold

    @cached_property
    def data_gaps(self) -> list[gaps.DataGap]:
        own, found = self.history.own, []
        asked = bool(own and own.data_asked_on not in (None, self.input_digest))
        for category in [] if self._is_on_hold else self.route.categories:
            solved = self.hit and self.hit.entry.category == category
            if solved or (category == "interrupt" and (self._stack_says_all or self.hang)):
                continue
            paths = self._data_paths(category)
            has_data = True if any(paths.values()) else self.settings.has_data
            if gap := gaps.data_gap(self.observed, self.knowledge, category, has_data, asked):
                if gap.branch == "has_data":
                    gap.command = gaps.handover_command(paths)
                found.append(gap)
                asked |= gap.branch == "ask"
        return found

    @cached_property
    def codes(self) -> dict[str, Code]:
        return gaps.codes_in(self.observed.errors, self.knowledge)

    @cached_property
    def background(self) -> list[Reference]:
        return self.knowledge.active(
            name for c in self.open_candidates for name in c.entry.references
        )

    @cached_property
    def procedure(self) -> gaps.Procedure | None:
        if not self.searches_further or not self.route.category or self.hang:
            return None
        dump = any(self._data_paths("precision").values())
        at_hand = gaps.data_at_hand(self.observed, dump, self.files.profile is not None)
        return gaps.follow_procedure(
            self.observed, self.knowledge, self.route.category, at_hand, self.history.failed_fixes
        )

    @cached_property
    def postmortems(self) -> list[source_search.Place]:
        folders = [self.state, *self.knowledge.folders] if self.searches_further else []
        return source_search.search_postmortems(folders, self._literal_terms, self.observed.symptom)

    @cached_property
    def source_searches(self) -> list[source_search.SourceSearch]:
        if not self.searches_further or self.postmortems:
            return []
        return source_search.search_sources(
            self.observed, self._literal_terms, self.state, self.checkouts
        )

    @property
    def _stack_says_all(self) -> bool:
        """A plain Python exception: more logs would add nothing."""
        first = self.first_failure
        is_whole = first and first.role == "own" and first.has_traceback and first.errors
        return bool(is_whole and not self.codes)

    def _data_paths(self, category: str) -> dict[str, Path | None]:
        if category != "precision":
            return {"profile": self.files.profile} if category == "performance" else {}
        given = {"target": self.settings.data.target, "golden": self.settings.data.golden}
        paths = {k: existing(self.folder, v, f"data.{k}") if v else None for k, v in given.items()}
        return paths | {"target": paths["target"] or self.files.dump}
