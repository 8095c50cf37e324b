"""The bundled knowledge, joined with what teams, plugins and ascend-sleuth checkouts add."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..._ascend.versions import TORCH_NPU_BY_CANN
from ..._files.patterns import search
from ..._files.validation import read_mapping, validated
from ..._model.errors import InputError
from ..._model.text import Text, say
from ..._workers import without_collection
from .._analysis.failures import LineClasses
from .bundled import BUNDLED, bundled_files
from .schema import (
    Alternative,
    Branch,
    Code,
    Entry,
    Feature,
    Gate,
    KnowledgeFile,
    Matrix,
    Reference,
    Signal,
    signals_in,
)

_CANN_MATRIX = Matrix(
    component="cann",
    rows={cann: {"torch_npu": builds} for cann, builds in TORCH_NPU_BY_CANN.items()},
)


@dataclass
class Knowledge:
    entries: dict[str, Entry] = field(default_factory=dict)
    references: dict[str, Reference] = field(default_factory=dict)
    # In the order in which they are tried. A tree of ascend-sleuth is only a second opinion.
    branches: list[Branch] = field(default_factory=list)
    sleuth_branches: list[Branch] = field(default_factory=list)
    gates: dict[str, Gate] = field(default_factory=dict)
    features: dict[str, Feature] = field(default_factory=dict)
    codes: dict[str, Code] = field(default_factory=dict)
    matrices: list[Matrix] = field(default_factory=lambda: [_CANN_MATRIX])
    files: dict[Path, KnowledgeFile] = field(default_factory=dict)
    # By entry id, the file of each that is not bundled.
    origins: dict[str, Path] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)
    # What was left out, and why.
    remarks: list[InputError] = field(default_factory=list)

    def active(self, ids: Iterable[str]) -> list[Reference]:
        found = (self.references.get(name) for name in dict.fromkeys(ids))
        return [reference for reference in found if reference and reference.status == "active"]

    @functools.cached_property
    def classes(self) -> LineClasses:
        lists = [file.lines for file in self.files.values()]
        alone = (a[0] for entry in self.entries.values() for a in entry.primary if len(a) == 1)
        grave = (entry for entry in self.entries.values() if entry.severity == "data-loss-risk")
        return LineClasses(
            grave=frozenset(a[0].value for entry in grave for a in entry.primary),
            harmless=frozenset(pattern for lines in lists for pattern in lines.harmless),
            waiting=frozenset(pattern for lines in lists for pattern in lines.waiting),
            consequence=frozenset(pattern for lines in lists for pattern in lines.consequence),
            teardown=frozenset(pattern for lines in lists for pattern in lines.teardown),
            signatures=frozenset(signal.value for signal in alone if signal.kind == "error"),
        )

    def signals(self) -> list[Signal]:
        signals = [signal for entry in self.entries.values() for signal in entry.signals()]
        signals += signals_in(*(feature.shown_by for feature in self.features.values()))
        for reference in self.references.values():
            signals += signals_in(reference.when, reference.unless)
            signals += signals_in(*(step.check + step.unless for step in reference.flow))
        return signals

    @functools.cached_property
    def patterns(self) -> list[str]:
        """All that a scan must look for."""
        found = {s.pattern for s in self.signals() if s.pattern and s.kind != "symptom"}
        found |= {s.assignment for e in self.entries.values() for s in e.diagnosis if s.expected}
        classes = self.classes
        found |= classes.harmless | classes.waiting | classes.consequence | classes.teardown
        return sorted(found)

    def add(self, path: Path, file: KnowledgeFile, *, is_sleuth: bool = False) -> None:
        """What comes later replaces what has the same id."""
        self.files[path] = file
        self.references |= {reference.id: reference for reference in file.references}
        self.gates |= {gate.category: gate for gate in file.gates}
        self.features |= {feature.id: feature for feature in file.features}
        self.codes |= {name: code for code in file.codes for name in code.codes}
        self.matrices += file.matrices
        (self.sleuth_branches if is_sleuth else self.branches)[:0] = file.branches
        for entry in file.entries:
            # Vetting is slow, so the bundled entries get it only from the lint.
            if path.is_relative_to(BUNDLED):
                self.entries[entry.id] = entry
            else:
                self.entries[entry.id] = self.vetted(entry, path, self.remarks)
                self.origins[entry.id] = path

    def _objection(self, alternative: Alternative) -> tuple[str, Text] | None:
        """Whether the signals also hold on a healthy log, or on a code that has many causes."""
        patterns = [signal.pattern for signal in alternative if signal.pattern]
        tests = ("symptom", "metric")
        if not patterns or any(signal.kind in tests for signal in alternative):
            return None
        for name, text in healthy_logs().items():
            if all(search(pattern, text) is not None for pattern in patterns):
                return "healthy", say(
                    "`{pattern}` matches the healthy log `{name}`.", pattern=patterns[0], name=name
                )
        vague = (name for name, c in self.codes.items() if c.role in ("wrapper", "ambiguous"))
        for code in vague if len(patterns) == len(alternative) else ():
            if all(search(pattern, f"error code is {code}") is not None for pattern in patterns):
                return "vague", say(
                    "`{pattern}` rests on `{code}` alone, which has many causes.",
                    pattern=patterns[0],
                    code=code,
                )
        return None

    def vetted(self, entry: Entry, path: Path, remarks: list[InputError]) -> Entry:
        """Drops what would fire on a healthy log, and demotes what is vague to a fallback."""
        kept: dict[str, list[Alternative]] = {"primary": [], "fallback": []}
        for part, alternatives in (("primary", entry.primary), ("fallback", entry.fallback)):
            for alternative in alternatives:
                kind, reason = self._objection(alternative) or ("", None)
                if reason and (kind == "healthy" or part == "primary"):
                    remedy = say("Narrow the pattern. Until then, it cannot name a cause.")
                    remarks.append(InputError(path, reason, remedy, key=entry.id))
                if kind != "healthy":
                    kept["fallback" if kind else part].append(alternative)
        return entry.model_copy(update={part: tuple(found) for part, found in kept.items()})


def load_knowledge(folders: Sequence[Path] = ()) -> Knowledge:
    if not folders:
        return _bundled()
    from . import sleuth

    knowledge = Knowledge()
    for path, file in _bundled().files.items():
        knowledge.add(path, file)
    for folder in folders:
        if folder.resolve() == BUNDLED:
            continue
        if not folder.exists():
            problem, remedy = say("does not exist."), say("Correct the path to the knowledge.")
            raise InputError(folder, problem, remedy)
        knowledge.folders.append(folder)
        is_sleuth = sleuth.is_checkout(folder)
        files = dict(
            sleuth.read_checkout(folder, knowledge.remarks) if is_sleuth else _read(folder)
        )
        if not files and not (folder / "postmortems").is_dir():
            remedy = say("Point to a folder of knowledge files, or to an ascend-sleuth checkout.")
            raise InputError(folder, say("holds no knowledge file."), remedy)
        for path, file in files.items():
            knowledge.add(path, file, is_sleuth=is_sleuth)
    return knowledge


@functools.cache
def healthy_logs() -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in sorted(BUNDLED.glob("healthy/*.log"))}


@functools.cache
def _bundled() -> Knowledge:
    knowledge = Knowledge()
    with without_collection():
        for path, file in bundled_files().items():
            knowledge.add(path, file)
    return knowledge


def _read(folder: Path) -> Iterator[tuple[Path, KnowledgeFile]]:
    paths = sorted(p for p in folder.rglob("*.y*ml") if p.suffix in (".yaml", ".yml"))
    for path in paths if folder.is_dir() else [folder]:
        parts = path.relative_to(folder).parts
        # Drafts wait among the postmortems until someone has read them.
        if not any(part.startswith((".", "_")) or part == "postmortems" for part in parts):
            yield path, validated(KnowledgeFile, read_mapping(path), path)
