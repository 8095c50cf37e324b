"""The files beside case.yaml, and what must hold of them before their samples are used."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..._files.paths import existing
from ..._model.errors import InputError
from ..._model.text import say
from .._readers.user_files import (
    File,
    Inputs,
    NetworkSpec,
    SampleAck,
    StructureSpec,
    UserFile,
    read_user_file,
)
from .._settings import PerfSettings
from .structure.samples import discovered_type
from .structure.schedule import claimed_twice


class SetUp:
    def __init__(self, folder: Path, settings: PerfSettings) -> None:
        self.folder, self._settings = folder, settings
        self._read: dict[type[UserFile], Any] = {}

    def path(self, model: type[UserFile]) -> Path:
        return self._rules_path() if model is NetworkSpec else self.folder / model.NAME

    def read(self, model: type[File]) -> File | None:
        """None if there is no such file."""
        if model not in self._read:
            path = self.path(model)
            present = path.exists() or path.is_symlink()
            self._read[model] = read_user_file(model, path) if present else None
        found: File | None = self._read[model]
        return found

    def usable(self, model: type[File]) -> File | None:
        """Also None for a bad file: its own check says why, and the breakdown does without."""
        try:
            return self.read(model)
        except InputError:
            return None

    def _rules_path(self) -> Path:
        if given := self._settings.cluster_rules:
            return existing(self.folder, given, "cluster_rules")
        found = sorted(
            p for p in self.folder.glob("[!.]*_spec.json") if p.name != StructureSpec.NAME
        )
        if len(found) > 1:
            problem = say("there are several rule files: `{names}`.", names=[p.name for p in found])
            remedy = say("Name one under `cluster_rules`.")
            raise InputError(self.folder / "case.yaml", problem, remedy)
        return found[0] if found else self.folder / NetworkSpec.NAME

    @property
    def has_own_samples(self) -> bool:
        ack = self.usable(SampleAck)
        return ack is not None and not all(map(discovered_type, ack.components.values()))

    def incomplete_inputs(self) -> Iterator[InputError]:
        path, inputs = self.path(Inputs), self.read(Inputs)
        if inputs is None:
            if self.has_own_samples:
                remedy = say(
                    "Samples of your own need it: `model_script_paths`, `phase` and `rank`."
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
                    "in `{phase}`, several compositions claim the layers {layers}.",
                    phase=phase.name,
                    layers=layers[:20],
                )
                remedy = say("Give each layer to one; `layer_indices` lists layers that alternate.")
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

    def spec(self) -> StructureSpec | None:
        spec = self.usable(StructureSpec)
        return None if spec is None or any(self.overlapping_layers(spec)) else spec

    def ack(self) -> SampleAck | None:
        spec, ack = self.spec(), self.usable(SampleAck)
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
