"""The files beside case.yaml, and what must hold of them before their samples are used."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._files.inventory import Inventory
from ..._files.paths import existing
from ..._model.errors import InputError
from ..._model.text import say
from .._readers.user_files import (
    Annotations,
    Decisions,
    File,
    Inputs,
    NetworkSpec,
    SampleAck,
    StructureSpec,
    TableInsights,
    Taxonomy,
    UserFile,
    read_user_file,
)
from .._settings import PerfSettings
from .structure.samples import discovered_type
from .structure.schedule import claimed_twice


class SetUp:
    def __init__(self, folder: Path, settings: PerfSettings, evidence: Inventory) -> None:
        self.folder, self._settings, self._evidence = folder, settings, evidence
        self._read: dict[type[UserFile], Any] = {}

    def path(self, model: type[UserFile]) -> Path:
        """Where the file is, or would be."""
        return self._found(model) or self.folder / model.NAME

    def read(self, model: type[File]) -> File | None:
        """None if there is no such file."""
        if model not in self._read and (path := self._found(model)):
            with self._evidence.reading(path):
                self._read[model] = read_user_file(model, path)
        found: File | None = self._read.get(model)
        return found

    @property
    def inputs(self) -> Inputs | None:
        """Like the following, None without the file, and an `InputError` for a bad one."""
        return self.read(Inputs)

    @property
    def spec(self) -> StructureSpec | None:
        return self.read(StructureSpec)

    @property
    def samples(self) -> SampleAck | None:
        return self.read(SampleAck)

    @property
    def readable_spec(self) -> StructureSpec | None:
        return self.usable(StructureSpec)

    @property
    def readable_samples(self) -> SampleAck | None:
        return self.usable(SampleAck)

    @property
    def rules(self) -> NetworkSpec | None:
        return self.read(NetworkSpec)

    @property
    def decisions(self) -> Decisions | None:
        return self.read(Decisions)

    @property
    def annotations(self) -> list[UserFile]:
        """The files that overrule insights."""
        files = self.read(TableInsights), self.read(Annotations), self.read(Taxonomy)
        return [file for file in files if file]

    def usable(self, model: type[File]) -> File | None:
        """Also None for a bad file: its own check says why, and the breakdown does without."""
        try:
            return self.read(model)
        except InputError:
            return None

    def _found(self, model: type[UserFile]) -> Path | None:
        if model is not NetworkSpec:
            return next(iter(self._evidence.find(self.folder, model.NAME)), None)
        found = self._evidence.find(self.folder, "*_spec.json")
        found = [path for path in found if path.name != StructureSpec.NAME]
        if given := self._settings.cluster_rules:
            return self._evidence.named(given, "cluster_rules")
        if len(found) > 1:
            problem = say("there are several rule files: `{names}`.", names=[p.name for p in found])
            remedy = say("Name one with `cluster_rules` in case.yaml.")
            raise InputError(self.folder / "case.yaml", problem, remedy)
        return next(iter(found), None)

    @property
    def has_own_samples(self) -> bool:
        ack = self.usable(SampleAck)
        return ack is not None and not all(map(discovered_type, ack.components.values()))

    def incomplete_inputs(self) -> Iterator[InputError]:
        path, inputs = self.path(Inputs), self.read(Inputs)
        if inputs is None:
            if self.has_own_samples:
                remedy = say(
                    "Samples that you picked yourself need this file. Write it with "
                    "`model_script_paths`, `phase` and `rank`."
                )
                yield InputError(path, say("the file is missing."), remedy)
            return
        for key in ("model_script_paths", "phase", "rank"):
            if getattr(inputs, key) in (None, "", []):
                yield InputError(path, say("has no value."), say("Fill it in."), key=key)
        for script in inputs.model_script_paths:
            try:
                existing(self.folder, script, "model_script_paths", Inputs.NAME)
            except InputError as problem:
                yield problem

    def overlapping_layers(self, spec: StructureSpec) -> Iterator[InputError]:
        for number, phase in enumerate(spec.phases):
            if layers := claimed_twice(phase):
                problem = say(
                    "in `{phase}`, the layers {layers} are in more than one entry of "
                    "`layer_compositions`.",
                    phase=phase.name,
                    layers=layers[:20],
                )
                remedy = say(
                    "Keep each layer in one entry. For layers that alternate, list them with "
                    "`layer_indices`."
                )
                yield InputError(self.path(StructureSpec), problem, remedy, key=f"phases.{number}")

    def missing_samples(self, spec: StructureSpec, ack: SampleAck) -> Iterator[InputError]:
        if missing := [name for name in spec.component_types if name not in ack.components]:
            problem = say("has no sample of `{names}`.", names=missing)
            remedy = say("Add one for every component in structure_spec.json.")
            yield InputError(self.path(SampleAck), problem, remedy, key="components")

    def wrong_primaries(self, ack: SampleAck) -> Iterator[InputError]:
        for name, entry in ack.components.items():
            primary = [s.stream_id for s in entry.stream_samples if s.role == "primary"]
            if len(primary) != 1:
                problem = say("has {count} primary samples.", count=len(primary))
                remedy = say("Mark exactly one `primary`, and the others `auxiliary`.")
            elif entry.primary_stream_id not in (None, primary[0]):
                problem = say("its primary sample is on stream {stream}.", stream=primary[0])
                remedy = say("Correct `primary_stream_id`, or remove it.")
            else:
                continue
            yield InputError(self.path(SampleAck), problem, remedy, key=f"components.{name}")

    def sound_spec(self) -> StructureSpec | None:
        spec = self.usable(StructureSpec)
        return None if spec is None or any(self.overlapping_layers(spec)) else spec

    def sound_ack(self) -> SampleAck | None:
        spec, ack = self.sound_spec(), self.usable(SampleAck)
        if spec is None or ack is None:
            return None
        return (
            None if any(self.missing_samples(spec, ack)) or any(self.wrong_primaries(ack)) else ack
        )

    def inputs_suffice(self) -> bool:
        try:
            return not any(self.incomplete_inputs())
        except InputError:
            return False
