"""Finds a case's transcript, and tells the inventory how much of it was understood."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from ..._files.inventory import Inventory
from ..._files.kinds import stand_in
from ..._model.errors import UNPACKED_PREFIX, InputError, shown_path
from ..._model.text import say
from .._settings import FractureSettings
from . import gaps
from .events import Session, Transcript, on_disk
from .formats import is_child, is_transcript, read_transcript
from .opencode_db import list_roots, local_database

_BY_CONVENTION = ("opencode.db", "transcript.jsonl", "transcript.json")


class CaseTranscripts:
    def __init__(self, folder: Path, evidence: Inventory, settings: FractureSettings) -> None:
        self._folder, self._evidence, self._settings = folder, evidence, settings
        # What was handed out while looking for the transcript and its children.
        self._looked_at: list[Path] = []

    def path(self) -> Path:
        settings, folder = self._settings, self._folder
        if settings.local_opencode:
            return local_database()
        if settings.transcript:
            folder = self._evidence.named(settings.transcript, "transcript")
            if not folder.is_dir():
                return folder
        found = self._transcripts_in(folder)
        if len(found) > 1:
            names = [shown_path(path, folder) for path in found[:5]]
            problem = say("holds more than one transcript: `{names}`.", names=names)
            raise InputError(folder, problem, say("Name one with `transcript` in case.yaml."))
        if not found:
            raise InputError(
                folder,
                say("holds none of `{names}`, and no other transcript.", names=_BY_CONVENTION),
                say("Add one, or set `transcript` or `local_opencode: true` in case.yaml."),
            )
        return found[0]

    def read(self) -> Transcript:
        settings = self._settings
        if self._checks_docs_only():
            return Transcript("", [Session("", self._folder)])
        path = self.path()
        with self._evidence.reading(path):
            transcript = self._read(path, settings.scope == "full", settings.session)
        for gap in gaps.missing_children(transcript) if settings.scope == "full" else ():
            self._evidence.partly_read(gap)
        if blank := gaps.no_work(transcript):
            self._evidence.unread(blank)
        self._set_aside_the_rest(transcript)
        return transcript

    def left_out(self, read: Transcript) -> Iterator[Transcript]:
        """The child sessions and a database's other sessions, unless case.yaml made the choice."""
        settings, path = self._settings, read.root.file
        full = settings.scope == "full" or "scope" not in settings.model_fields_set
        if full and settings.scope != "full" and read.subagents:
            yield self._read(path, True, settings.session)
        if read.guessed_among > 1 and not settings.local_opencode:
            for root in list_roots(path)[1:]:
                yield self._read(path, full, root.id, may_be_empty=True)

    def _checks_docs_only(self) -> bool:
        settings = self._settings
        if settings.source is None or settings.transcript or settings.local_opencode:
            return False
        found = self._transcripts_in(self._folder)
        self._ignore_side_files()
        return not found

    def _read(
        self, path: Path, full: bool, session: str | None, may_be_empty: bool = False
    ) -> Transcript:
        at_hand = path.is_relative_to(self._folder) or UNPACKED_PREFIX in str(path)
        # An agent's own folder is full of other sessions, which are no part of the case.
        find = self._files if at_hand else on_disk
        transcript = read_transcript(path, full, session, find, may_be_empty)
        for member in transcript.sessions:
            self._evidence.read(member.file)
            for gap in gaps.skipped_records(member):
                self._evidence.partly_read(gap)
        for side in (path.with_name(f"{path.name}{end}") for end in ("-wal", "-shm")):
            if side.is_file():
                self._evidence.read(side)
        self._ignore_side_files()
        return transcript

    def _files(self, folder: Path, *patterns: str) -> list[Path]:
        """A packed transcript's children may lie beside its archive."""
        homes = [folder] if folder.is_relative_to(self._folder) else [folder, self._folder]
        found = []
        for place in (place for home in homes for place in self._evidence.find(home, *patterns)):
            found += (files := self._evidence.files(place))
            if not files:
                self._evidence.ignore(place, say("no transcript"))
        self._looked_at += found
        return list(dict.fromkeys(found))

    def _transcripts_in(self, folder: Path) -> list[Path]:
        """By their usual names, or else by their content."""
        for path in (folder / name for name in _BY_CONVENTION):
            if os.path.lexists(path) and (problem := stand_in(path)):
                raise problem
        if named := list(filter(Path.is_file, self._evidence.find(folder, *_BY_CONVENTION))):
            return named
        files = self._evidence.files(folder)
        self._looked_at += files
        found = list(filter(is_transcript, files))
        return [path for path in found if not is_child(path)] or found

    def _ignore_side_files(self) -> None:
        while self._looked_at:
            file = self._looked_at.pop()
            if file.name not in ("case.yaml", "expected.yaml") and not is_transcript(file):
                self._evidence.ignore(file, say("no transcript"))

    def _set_aside_the_rest(self, read: Transcript) -> None:
        """Transcripts that the user's own choice in case.yaml leaves out are no gap."""
        settings = self._settings
        chosen = settings.transcript or settings.local_opencode
        narrowed = settings.scope == "current" and "scope" in settings.model_fields_set
        if not (chosen or narrowed):
            return
        used = {session.file for session in read.sessions}
        self._looked_at += [f for f in self._evidence.files(self._folder) if f not in used]
        for file in filter(is_transcript, self._looked_at):
            if narrowed and is_child(file):
                self._evidence.ignore(file, say("a child session, and `scope` is `current`"))
            elif chosen and not is_child(file):
                self._evidence.ignore(file, say("case.yaml names another transcript"))
        self._ignore_side_files()
