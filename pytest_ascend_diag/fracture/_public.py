"""What plugins and notebooks see of a case. Text in the tables is as the transcript has it."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from .._model.results import Finding

if TYPE_CHECKING:
    import pandas as pd

    from ._investigation import Investigation


class FracturePoint(NamedTuple):
    """The fields mean what they do in result.json."""

    type: str
    entity: str | None
    priority: str
    confidence: str
    root_cause: str
    evidence: list[str]


class Candidate(NamedTuple):
    """One type on one entity. `status` is `fracture`, `model_fault`, `uncertain` or `dismissed`."""

    type: str
    entity: str | None
    status: str
    # For a check's result.
    finding: Finding


class BrokenExample(NamedTuple):
    """A place in the docs that cannot run against the framework's source."""

    file: str
    line: int
    entity: str
    problem: Literal["missing_name", "bad_arguments", "bad_syntax"]
    # Python's own words for it.
    reason: str
    code: str


class Session(NamedTuple):
    id: str
    parent: str | None
    title: str
    file: str
    damaged_lines: list[int]


class Transcript:
    format: str
    scope: str
    # The main session first. None at all in a case that only checks docs against a source.
    sessions: list[Session]
    # How many subagents those sessions started.
    subagents: int
    # How many sessions the main one was guessed among; 0 if it is certain.
    guessed_among: int

    def __init__(self, found: Investigation) -> None:
        self._found, read = found, found.transcript
        self.format, self.scope = read.format, found.settings.scope
        self.sessions = [
            Session(s.id, s.parent, found.title(s), found.files[s.id], s.damaged)
            for s in read.sessions
            if read.format
        ]
        self.subagents = read.subagents
        self.guessed_among = read.guessed_among if found.session_is_guess else 0

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row for each message and each thing that a tool call did, in order. Times are UTC."""
        import pandas as pd

        rows = (
            (
                *(e.session, e.time, e.kind, e.text, e.path, e.command),
                *(e.output.replace("\0", "\n"), e.status, e.exit, e.place),
            )
            for e in self._found.events
        )
        table = _table(rows, "session time kind text path command output status exit_code place")
        table["time"] = pd.to_datetime(table["time"], unit="s", utc=True)
        return table.astype({"exit_code": "Int64"})


class Docs:
    framework: str
    # Each document's text, by its path.
    pages: dict[str, str]
    # How many examples were compared with the framework's source; None without `source`.
    examples_checked: int | None
    broken_examples: list[BrokenExample]

    def __init__(self, found: Investigation) -> None:
        self._found, self.framework = found, found.framework.name
        self.pages = {document.path: document.text for document in found.library.documents}
        self.broken_examples, self.examples_checked = found.examples

    @property
    def mention_framework(self) -> bool:
        found = self._found
        return bool(found.library.apis) or any(
            map(found.framework.is_mentioned, self.pages.values())
        )


class Diagnosis(list[FracturePoint]):
    """The list of the fractures and the model's faults, with the evidence behind them."""

    framework: str
    uses_framework: bool
    # Most urgent first.
    candidates: list[Candidate]
    # The type and entity of each entry of `confirm` and `dismiss` in case.yaml.
    decisions: dict[str, list[tuple[str, str | None]]]

    def __init__(self, found: Investigation) -> None:
        super().__init__(found.points)
        self._found, self.framework = found, found.framework.name
        self.uses_framework, self.candidates = found.history.uses_framework, found.candidates
        self.decisions = {
            key: [decision.key for decision in getattr(found.settings, key)]
            for key in ("confirm", "dismiss")
        }

    @cached_property
    def transcript(self) -> Transcript:
        return Transcript(self._found)

    @cached_property
    def docs(self) -> Docs:
        return Docs(self._found)

    @property
    def events(self) -> pd.DataFrame:
        """The transcript's events."""
        return self.transcript.events

    @cached_property
    def failures(self) -> pd.DataFrame:
        """A row for each failing run and entity. `event` and `passed_at` are rows of `events`."""
        found = self._found
        rows = (
            (
                *(f.run.index, f.blame.entity, f.blame.by, f.error.nature, f.error.name),
                *(found.framework.error_code(f.error.message), f.error.message, f.file),
                f.passed and f.passed.index,
            )
            for f in sorted(found.history.failures(), key=lambda failure: failure.run.index)
        )
        columns = "event entity blamed_by nature exception error_code message file passed_at"
        return _table(rows, columns).astype({"passed_at": "Int64"})

    @cached_property
    def entities(self) -> pd.DataFrame:
        """A row for each API, file and concept, with the counts of the calls that went into it."""
        rows = (
            (a.entity, a.kind, a.limits.complexity, len(a.searches), len(a.reads), len(a.failures))
            for a in self._found.history.activities.values()
        )
        return _table(rows, "entity kind complexity searches reads failing_runs")


def _table(rows: Iterable[tuple[Any, ...]], columns: str) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(list(rows), columns=columns.split())
