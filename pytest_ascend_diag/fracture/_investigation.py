"""One case, from its files to its findings. Each part is computed when it is first needed."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from .._files import validation
from .._model.errors import shown_path
from .._workers import without_collection
from ._analysis.findings import Fracture, find
from ._analysis.framework import Framework
from ._analysis.history import History
from ._analysis.library import Library
from ._analysis.rules.second_check import SecondCheck
from ._analysis.timeline import timeline
from ._analysis.tracing import trace
from ._readers import locating as evidence
from ._readers.events import Transcript
from ._readers.formats import read_transcript
from ._settings import FractureSettings

if TYPE_CHECKING:
    from .._runner.case import Case


class Investigation:
    def __init__(self, folder: Path, settings: FractureSettings) -> None:
        self.folder, self.settings = folder, settings
        self.framework = Framework(settings.framework)

    @cached_property
    def transcript(self) -> Transcript:
        settings = self.settings
        path = evidence.transcript_path(self.folder, settings)
        with without_collection():
            return read_transcript(path, settings.scope == "full", settings.session)

    @cached_property
    def files(self) -> dict[str, str]:
        """Each session's file, as reports name it."""
        return {
            session.id: shown_path(session.file, self.folder)
            for session in self.transcript.sessions
        }

    @property
    def session_is_guess(self) -> bool:
        """A case's database with one main session leaves no doubt; the local one always does."""
        return self.transcript.guessed_among > (0 if self.settings.local_opencode else 1)

    @cached_property
    def library(self) -> Library:
        docs = evidence.documents_folder(self.folder, "docs", self.settings.docs)
        references = evidence.documents_folder(self.folder, "references", self.settings.references)
        return Library.read(docs, references, self.folder, self.framework)

    @cached_property
    def history(self) -> History:
        transcript, documented = self.transcript, self.library.apis
        with without_collection():
            return trace(timeline(transcript), self.framework, documented)

    @cached_property
    def findings(self) -> list[Fracture]:
        settings, check = self.settings, SecondCheck(self.library, self.history)
        root = self.transcript.root.id
        with without_collection():
            return find(
                self.history, root, self.framework, check, settings.confirm, settings.dismiss
            )


def read_settings(folder: Path) -> FractureSettings:
    return validation.read_settings(FractureSettings, folder)


def investigate(case: Case) -> Investigation:
    return Investigation(case.folder, cast(FractureSettings, case.settings))
