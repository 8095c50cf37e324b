"""The public face of a diagnosis: what plugins, notebooks and the built-in checks read."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from .._case import OpenCase
from .._files.patterns import check_pattern
from .._model.errors import InputError
from .._model.results import EvidenceEntry, Source
from .._model.text import Text
from ._analysis import lookup
from ._investigation import Investigation
from ._readers.files import recognises
from ._readers.lines import Line
from ._readers.scan import search_file
from ._view import verdict_of
from ._wording import advice, claims, questions
from ._wording.claims import Claim as Claim
from ._wording.topics import TOPICS

if TYPE_CHECKING:
    import pandas as pd

_LINE = {"file": "string", "line": "int64", "rank": "Int64", "pid": "Int64", "time_s": "float64"}


class KnowledgeBase:
    """The entries that a case can use. `case.load(KnowledgeBase)` reads no log."""

    def __init__(self, case: OpenCase) -> None:
        self._knowledge = case.load(Investigation).knowledge

    @property
    def entry_ids(self) -> list[str]:
        return list(self._knowledge.entries)

    @property
    def left_out(self) -> list[InputError]:
        """What was added to the knowledge and cannot be used as it stands."""
        return self._knowledge.remarks


@dataclass(frozen=True)
class Candidate:
    """An entry of the knowledge base that the evidence points to."""

    id: str
    status: Literal["hit", "outranked", "provisional", "excluded"]
    severity: str
    cause: Text
    # With the severity `data-loss-risk`, the instruction to halt.
    fix: Text
    sources: list[Source]
    # Why it is not the hit; None for the hit.
    objection: Claim | None
    # What would settle it, and what its fix takes for granted.
    questions: list[Text]
    premises: list[Text]


class Diagnosis(dict[str, Any]):
    """The verdict of result.json as a dictionary, with the evidence behind it as attributes."""

    def __init__(self, case: OpenCase) -> None:
        self._case, self._found = case, case.load(Investigation)
        super().__init__(verdict_of(self._found))

    def __reduce__(self) -> tuple[type[dict[str, Any]], tuple[dict[str, Any]]]:
        """A copy or a pickle is the verdict alone."""
        return dict, (dict(self),)

    @cached_property
    def lines(self) -> pd.DataFrame:
        """The lines that triage kept: errors, stacks, progress, versions and each file's end.

        `time_s` counts seconds from the start of the year, and `message` lacks the prefixes.
        """
        return _line_table(self._found.observed.lines)

    def search(self, pattern: str, most: int = 1000) -> pd.DataFrame:
        """Reads the whole logs again, for each file's first `most` lines with an RE2 pattern."""
        logs = self._found.files.logs.items()
        check_pattern(pattern)
        return _line_table(
            line for name, path in logs for line in search_file(path, name, pattern, most)
        )

    @cached_property
    def failures(self) -> pd.DataFrame:
        """One row for each traceback or block of errors, the earliest first.

        `role` is `own`, `waiting` (a timeout) or `consequence`. `is_first` marks the one that a
        cause must explain.
        """
        culprit = self._found.observed.culprit
        rows = [
            (
                *(f.headline.file, f.headline.number, f.rank, f.pid, f.time),
                *(f.role, f.survived, f is culprit.first_failure, f.headline.shown),
            )
            for f in culprit.failures
        ]
        flags = {"survived": "bool", "is_first": "bool"}
        return _table(rows, _LINE | {"role": "string", **flags, "message": "string"})

    @cached_property
    def collectives(self) -> pd.DataFrame:
        """One row for each call in the flight recorder dumps and status files.

        `completed` is null where the backend does not say. `time_ns` is the Unix time of the call.
        """
        rows = [
            (r.rank, c.group, c.sequence, c.operation, c.is_p2p, c.completed, c.time_ns, c.sizes)
            for r in self._found.recordings
            for c in r.calls
        ]
        call = {"rank": "int64", "group": "string", "sequence": "int64", "operation": "string"}
        state = {"is_p2p": "bool", "completed": "boolean", "time_ns": "int64"}
        return _table(rows, call | state | {"input_sizes": "object"})

    @property
    def recorded_ranks(self) -> list[int]:
        """Those that have a flight recorder dump or a status file."""
        return sorted({recording.rank for recording in self._found.recordings})

    @property
    def metrics(self) -> dict[str, float]:
        """The numbers that entries put thresholds on, as far as the evidence gives them."""
        return {name: float(m.value) for name, m in self._found.observed.measures.items()}

    @property
    def logs(self) -> list[str]:
        """The files that were read as logs."""
        return list(self._found.files.logs)

    @property
    def empty_logs(self) -> list[str]:
        return [scan.name for scan in self._found.observed.scans if not scan.lines]

    @property
    def unreadable(self) -> list[InputError]:
        return self._found.unreadable

    @property
    def passed_over(self) -> list[EvidenceEntry]:
        """The evidence that no reader has read so far, such as a pointer in place of a log."""
        return [entry for entry in self._case.evidence._entries(recognises) if entry.is_gap]

    @property
    def has_timestamps(self) -> bool:
        return any(line.time is not None for line in self._found.observed.lines)

    @property
    def symptom(self) -> str:
        """From case.yaml, or from the trace that it resumes."""
        return self._found.observed.symptom

    @property
    def shows_trouble(self) -> bool:
        """Whether the symptom or the evidence shows that something went wrong."""
        return not self._found.route.shows_no_trouble

    @property
    def routed_by(self) -> Literal["stated", "tree", "lexical", "logs"] | None:
        """What chose the category: case.yaml, the tree, words of known causes, or the logs."""
        return self._found.route.basis

    @property
    def waiting_ranks(self) -> list[int]:
        """Those with only a timeout to show."""
        return self._found.observed.culprit.waiting_ranks

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The best first."""
        return [_candidate(candidate, self._found) for candidate in self._found.candidates]

    @property
    def hit(self) -> Candidate | None:
        return next((c for c in self.candidates if c.status == "hit"), None)

    @property
    def references(self) -> dict[str, bool]:
        """Whether each reference of the hit, or of the provisional candidates, is active."""
        active = [reference.id for reference in self._found.background]
        named = (name for c in self._found.open_candidates for name in c.entry.references)
        return {name: name in active for name in named}

    @property
    def fixes(self) -> list[tuple[str, str]]:
        """Each fix that earlier rounds proposed, with its outcome."""
        own = self._found.history.own
        return [(fix.case, fix.outcome) for fix in own.fixes] if own else []

    @property
    def traces(self) -> list[str]:
        """The ids of the traces in the state folder."""
        return [trace.session_id for trace in self._found.history.traces]

    @property
    def damaged_traces(self) -> list[InputError]:
        return self._found.history.problems

    @property
    def searches_further(self) -> bool:
        """After a miss, unless production is down or a person has taken over."""
        return self._found.searches_further

    @property
    def procedure_steps(self) -> list[Literal["holds", "does_not_hold", "gap"]]:
        """The outcome of each step of the procedure that was followed after a miss."""
        procedure = self._found.procedure
        return [outcome for _, outcome in procedure.steps] if procedure else []

    @property
    def sources(self) -> dict[str, Literal["searched", "unchecked", "other_version", "absent"]]:
        """After a miss, the state of the source of each project in the stack, innermost first."""
        return {search.repository: search.state for search in self._found.source_searches}

    def about(self, topic: str) -> list[Claim]:
        """What the report says of a topic, such as `failure` or `ranks`; often nothing."""
        if topic not in TOPICS:
            raise ValueError(f"{topic!r} is none of the topics: {', '.join(TOPICS)}")
        said = TOPICS[topic](self._found)
        return [item if isinstance(item, Claim) else claims.inferred(item) for item in said]


def _candidate(found: lookup.Candidate, case: Investigation) -> Candidate:
    return Candidate(
        id=found.entry.id,
        status=found.status,
        severity=found.entry.severity,
        cause=advice.cause_of(found),
        fix=advice.fixes_of(found)[0],
        sources=claims.sources_of(found.proof),
        objection=None if found.status == "hit" else claims.about_other(found),
        questions=[questions.step_question(case, step).text for step in found.open_steps],
        premises=advice.premises(found),
    )


def _line_table(lines: Iterable[Line]) -> pd.DataFrame:
    rows = [(n.file, n.number, n.rank, n.pid, n.time, n.kind, n.message, n.text) for n in lines]
    return _table(rows, _LINE | dict.fromkeys(("kind", "message", "text"), "string"))


def _table(rows: list[Any], columns: dict[str, str]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows, columns=list(columns)).astype(columns)
