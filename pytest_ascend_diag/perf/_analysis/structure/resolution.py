"""Settles which structure a run uses, whether it is confirmed, and what to propose if not."""

from __future__ import annotations

import functools
from collections.abc import Iterator

from ...._model.errors import InputError
from ...._model.text import say
from ..._readers.kernels import Kernel, Step
from ..._readers.user_files import SampleAck, StructureSpec
from ..._settings import PerfSettings
from ..change import Change, change_since, fingerprint
from ..history import Basis, Run
from ..set_up import SetUp
from . import proposal
from .discovery import discover
from .matching import Matching
from .model import Component, Part, Stretch, StructureWarning
from .parts import find_parts
from .repeats import find_repeats
from .samples import digest, read_patterns
from .stretches import find_stretches

NOT_BLOCKING = (
    "auxiliary_stream_missing",
    "low_shape_confidence",
    "sample_straddles_blocks",
    "suspected_undeclared_component",
)


class Resolution:
    def __init__(self, step: Step, set_up: SetUp, settings: PerfSettings, runs: list[Run]) -> None:
        self._step, self._set_up, self._settings = step, set_up, settings
        self.discovered = discover(step)
        self._spec, self._ack = set_up.sound_spec(), set_up.sound_ack()
        self.matching: Matching | None = None
        self.bad_sample: InputError | None = None
        self.basis: Basis | None = None
        # Since the profile on which the samples were acknowledged.
        self.change: Change | None = None
        if self._spec and self._ack:
            try:
                self._match(self._spec, self._ack, runs)
            except InputError as problem:
                self.bad_sample = problem

    def _match(self, spec: StructureSpec, ack: SampleAck, runs: list[Run]) -> None:
        identity = digest(ack.model_dump(mode="json"))
        earlier = (run.acknowledged for run in runs if run.acknowledged)
        self.basis = next((basis for basis in earlier if basis.ack == identity), None)
        path = self._set_up.path(SampleAck)
        patterns = self.basis.patterns if self.basis else read_patterns(ack, self._step, path)
        self.matching = Matching(self._step, spec, ack, patterns, self.discovered)
        now = fingerprint(self._step, self.matching.components)
        if self.basis and self.basis.fingerprint.digest != now.digest:
            reuse = self._settings.reuse
            self.change = change_since(self.basis.fingerprint, now, self._step, reuse)
        elif not self.basis and self.confirmed:
            self.basis = Basis(ack=identity, fingerprint=now, patterns=patterns)

    @property
    def stale(self) -> bool:
        """Discovery picks its samples anew in each profile, so they outlast a medium change."""
        outdating = ("medium", "large") if self._set_up.has_own_samples else ("large",)
        return self.change is not None and self.change.tier in outdating

    @property
    def blocking(self) -> list[StructureWarning]:
        accepted = (*NOT_BLOCKING, *self._settings.accept_warnings)
        return (
            [w for w in self.matching.warnings if w.code not in accepted] if self.matching else []
        )

    @property
    def matched(self) -> list[Component]:
        return self.matching.components if self.matching else []

    @property
    def confirmed(self) -> bool:
        sound = bool(self.matched) and not self.blocking and not self.stale
        return sound and self._set_up.inputs_suffice()

    @property
    def accepted_unmatched_percent(self) -> float:
        return (self._ack and self._ack.accepted_unmatched_percent) or 0.0

    @functools.cached_property
    def _named(self) -> tuple[StructureSpec, list[Component]] | None:
        """What discovery found, in the user's words if they describe it."""
        if not self.discovered:
            return None
        if self._spec and (renamed := proposal.in_users_words(self.discovered, self._spec)):
            return self._spec, renamed
        return proposal.proposed_spec(self.discovered), self.discovered

    @property
    def components(self) -> list[Component]:
        return self.matched or (self._named[1] if self._named else [])

    @functools.cached_property
    def stretches(self) -> list[Stretch]:
        return find_stretches(self._step, self.components)

    @functools.cached_property
    def parts(self) -> list[Part]:
        return find_parts(self._step, self.components, self.stretches)

    @functools.cached_property
    def repeats(self) -> list[list[Kernel]]:
        # A marked training step is one iteration, however alike its micro-batches are.
        if self._step.id is not None and (self.stretches or not self.components):
            return []
        return find_repeats(self._step, self.components)

    @property
    def description(self) -> str | None:
        """Such as `main: 3 x (attn + mlp)`; None where no layer repeats."""
        return self.used[0].description if self.used else None

    @functools.cached_property
    def suspected(self) -> list[Component]:
        """Discovered components that the user's structure leaves out."""
        if not self.matched:
            return []
        held = {kernel for component in self.components for kernel in component.kernels}
        return [found for found in self.discovered if held.isdisjoint(found.kernels)]

    @functools.cached_property
    def warnings(self) -> list[StructureWarning]:
        warnings = list(self.matching.warnings) if self.matching else []
        warnings += self._straddling()
        for kind in dict.fromkeys(component.type for component in self.suspected):
            alike = [component for component in self.suspected if component.type == kind]
            text = say(
                "{count} blocks that look like `{type}` are in no component; the first starts at "
                "index {index}.",
                count=len(alike),
                type=kind,
                index=alike[0].kernels[0].index,
            )
            warnings.append(StructureWarning("suspected_undeclared_component", text))
        return warnings

    def _straddling(self) -> Iterator[StructureWarning]:
        """Indices from another profile still match something: any stretch of layers repeats."""
        if not self.matched:
            return
        owners = {kernel: found for found in self.discovered for kernel in found.kernels}
        for name, component in {c.type: c for c in reversed(self.matched)}.items():
            primary = [k for k in component.kernels if k.stream == component.primary_stream]
            touched = {owners[kernel] for kernel in primary if kernel in owners}
            if len(touched) > 1 and primary[0] not in (found.kernels[0] for found in touched):
                text = say(
                    "The sample of `{component}` starts at `{kernel}`, inside one block, and ends "
                    "in another.",
                    component=name,
                    kernel=primary[0].name,
                )
                yield StructureWarning("sample_straddles_blocks", text, {"component": name})

    @property
    def contradicted_layers(self) -> str | None:
        """The user's spec in words, if it has no samples yet and discovery finds other layers."""
        named = self._named
        differs = not self.matched and named and named[0] is not self._spec
        return self._spec.description if self._spec and differs else None

    @functools.cached_property
    def proposed(self) -> tuple[StructureSpec, SampleAck] | None:
        if self.confirmed:
            return None
        found = self._named
        if self._spec and self.matched and not self.blocking:
            found = self._spec, self.matched
        return found and (found[0], proposal.proposed_ack(self._step, found[1], self.discovered))

    @property
    def used(self) -> tuple[StructureSpec, SampleAck] | None:
        """What describes `components`."""
        return (
            (self._spec, self._ack) if self.matched and self._spec and self._ack else self.proposed
        )
