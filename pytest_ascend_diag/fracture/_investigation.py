"""One case, from its files to its findings. Each part is computed when it is first needed."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, cast

from .._case import OpenCase
from .._model.errors import InputError, shown_path
from .._model.text import say
from .._workers import without_collection
from ._analysis.findings import Fracture, find
from ._analysis.framework import Framework
from ._analysis.history import History
from ._analysis.library import Library
from ._analysis.rules.second_check import SecondCheck
from ._analysis.timeline import timeline
from ._analysis.tracing import trace
from ._public import BrokenExample, Candidate, FracturePoint
from ._readers.documents import read_documents
from ._readers.events import Event, Session, Transcript
from ._readers.locating import CaseTranscripts
from ._settings import FractureSettings
from ._wording.quotes import safe
from ._wording.writeups import Writeup, writeups

if TYPE_CHECKING:
    from ._analysis.signatures import Signatures


class Investigation:
    def __init__(self, case: OpenCase) -> None:
        self.case, self.settings = case, cast(FractureSettings, case.settings)
        self.framework = Framework(self.settings.framework)
        self._transcripts = CaseTranscripts(case.folder, case.evidence, self.settings)

    @cached_property
    def transcript(self) -> Transcript:
        with without_collection():
            return self._transcripts.read()

    @cached_property
    def files(self) -> dict[str, str]:
        """Each session's file, as reports name it."""
        return {s.id: shown_path(s.file, self.case.folder) for s in self.transcript.sessions}

    def title(self, session: Session) -> str:
        return safe(session.title, 200)

    @property
    def session_is_guess(self) -> bool:
        """A case's database with one main session leaves no doubt; the local one always does."""
        return self.transcript.guessed_among > (0 if self.settings.local_opencode else 1)

    @cached_property
    def library(self) -> Library:
        documents = read_documents(self.case.folder, self.case.evidence, self.settings)
        return Library(documents, self.framework)

    @cached_property
    def signatures(self) -> Signatures | None:
        if self.settings.source is None:
            return None
        # Imported here, because few cases have a source.
        from ._analysis.signatures import Signatures
        from ._readers.source import read_sources

        path = self.case.evidence.named(self.settings.source, "source")
        with self.case.evidence.reading(path):
            return Signatures(read_sources(path, self.framework.packages))

    @cached_property
    def examples(self) -> tuple[list[BrokenExample], int | None]:
        """The broken ones, and how many were compared with the source."""
        if self.signatures is None:
            return [], None
        from ._analysis.docs_check import broken_examples

        framework = Framework(self.settings.framework)
        return broken_examples(self.library.documents, framework, self.signatures)

    @cached_property
    def events(self) -> list[Event]:
        with without_collection():
            return timeline(self.transcript)

    @cached_property
    def history(self) -> History:
        return self._traced(self.events, self.framework)

    @cached_property
    def findings(self) -> list[Fracture]:
        found = self._found_in(self.history, self.transcript, self.framework)
        if not _has_fracture(found) and (gap := self._fracture_left_out()):
            self.case.evidence.partly_read(gap)
        return found

    @cached_property
    def writeups(self) -> list[Writeup]:
        return writeups(self)

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [Candidate(w.type, w.entity, w.status, w.finding()) for w in self.writeups]

    @cached_property
    def points(self) -> list[FracturePoint]:
        return [
            FracturePoint(
                *(w.type, w.entity, w.priority, w.confidence, w.root_cause),
                evidence=[quote.text for quote in w.evidence],
            )
            for w in self.writeups
            if w.status in ("fracture", "model_fault")
        ]

    def _traced(self, events: list[Event], framework: Framework) -> History:
        documented = self.library.apis
        if self.signatures:
            framework.exists = self.signatures.exists
        with without_collection():
            return trace(events, framework, documented)

    def _found_in(
        self, history: History, transcript: Transcript, framework: Framework
    ) -> list[Fracture]:
        settings, check = self.settings, SecondCheck(self.library, history, framework)
        with without_collection():
            return find(
                history, transcript.root.id, framework, check, settings.confirm, settings.dismiss
            )

    def _fracture_left_out(self) -> InputError | None:
        """A clean verdict must hold for the sessions that only a default left out, too."""
        for other in self._transcripts.left_out(self.transcript):
            framework = Framework(self.settings.framework)
            history = self._traced(timeline(other), framework)
            if not _has_fracture(self._found_in(history, other, framework)):
                continue
            file, name = other.root.file, other.root.id
            if name == self.transcript.root.id:
                problem = say(
                    "the sessions of its subagents were left out, and they show a defect."
                )
                return InputError(file, problem, say("Set `scope: full` in case.yaml."))
            problem = say(
                "another of its sessions, `{id}`, was left out, and that one shows a defect.",
                id=name,
            )
            return InputError(file, problem, say("Choose one with `session` in case.yaml."))
        return None


def _has_fracture(found: list[Fracture]) -> bool:
    return any(fracture.status == "fracture" for fracture in found)
