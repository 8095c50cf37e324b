"""Fills the layers that the user declared with the places where their samples recur."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from ...._model.text import Text, say
from ..._readers.kernels import Kernel, Step, in_time_order
from ..._readers.user_files import SampleAck, StructureSpec
from .auxiliaries import is_displaced, pair_auxiliary
from .lanes import lanes_of
from .model import Component, StructureWarning
from .primaries import Primaries
from .samples import Pattern, Patterns, discovered_type
from .schedule import Slot, schedule_warnings, slots_of
from .stretches import find_stretches
from .windows import Slider, Window


@dataclass(eq=False)
class _Instance:
    window: Window
    # Several, where components look alike and only the schedule tells them apart.
    types: list[str] = field(default_factory=list)


class Matching:
    def __init__(
        self,
        step: Step,
        spec: StructureSpec,
        ack: SampleAck,
        patterns: Patterns,
        discovered: list[Component],
    ) -> None:
        self._step, self._slots, self._slider = step, slots_of(spec), Slider(step)
        self._patterns = {t: patterns[t] for t in spec.component_types if t in patterns}
        self.warnings = list(schedule_warnings(spec))
        self._check_ends()
        found = self._primary_windows(discovered)
        for name in spec.component_types:
            if kind := discovered_type(ack.components[name]):
                found[name] = [Window(c.kernels, 1, 1, 1) for c in discovered if c.type == kind]
        placed = self._schedule(self._without_conflicts(found))
        self._components = {
            window: Component(*slot, list(window.kernels), window.stream, scores=_scores(window))
            for slot, window in placed
        }
        taken = {kernel for window in self._components for kernel in window.kernels}
        for name, samples in self._patterns.items():
            self._add_auxiliaries(name, samples, taken)
        self.components = list(self._components.values())

    def _warn(self, code: str, message: Text, **details: object) -> None:
        self.warnings.append(StructureWarning(code, message, details))

    def _check_ends(self) -> None:
        for name, samples in self._patterns.items():
            for sample in samples:
                ends = zip(("head_op", "tail_op"), sample.expected_ends, sample.ends, strict=True)
                for key, expected, actual in ends:
                    if expected not in (None, actual):
                        text = say(
                            "In the sample of `{component}`, `{key}` is `{expected}`, but the "
                            "kernel there is `{actual}`.",
                            component=name,
                            key=key,
                            expected=expected,
                            actual=actual,
                        )
                        self._warn("sample_ack_mismatch", text, component=name)

    def _primary_windows(self, discovered: list[Component]) -> dict[str, list[Window]]:
        samples = {name: samples[0] for name, samples in self._patterns.items()}
        declared = Counter(slot.type for slot in self._slots)
        primaries = Primaries(self._slider, samples, declared)
        stretches = find_stretches(self._step, discovered)
        primaries.drop_recomputed({k for s in stretches if s.kind == "backward" for k in s.kernels})
        self.warnings += primaries.warnings()
        return primaries.found

    def _without_conflicts(self, found: dict[str, list[Window]]) -> list[_Instance]:
        owners: dict[Kernel, _Instance] = {}
        lost: Counter[tuple[str, str]] = Counter()
        claims = [(name, window) for name, windows in found.items() for window in windows]
        for name, window in sorted(claims, key=lambda claim: -claim[1].score):
            rival = next((owners[kernel] for kernel in window.kernels if kernel in owners), None)
            if rival is None:
                owners |= dict.fromkeys(window.kernels, _Instance(window, [name]))
            elif rival.window.kernels == window.kernels:
                rival.types.append(name)
            else:
                lost[name, rival.types[0]] += 1
        self._warn_of_conflicts(lost)
        order = [kernel for lane in lanes_of(self._step) for kernel in lane]
        return list(dict.fromkeys(owners[kernel] for kernel in order if kernel in owners))

    def _warn_of_conflicts(self, lost: Counter[tuple[str, str]]) -> None:
        for (loser, winner), count in lost.items():
            text = say(
                "{count} places that match the sample of `{loser}` share kernels with `{winner}`, "
                "so they were dropped.",
                count=count,
                loser=loser,
                winner=winner,
            )
            self._warn("op_membership_conflict", text, component=loser, other=winner)

    def _schedule(self, instances: list[_Instance]) -> list[tuple[Slot, Window]]:
        pairs = list(zip(self._slots, instances, strict=False))
        misplaced = [(slot, found) for slot, found in pairs if slot.type not in found.types]
        if len(instances) == len(self._slots) and not misplaced:
            return [(slot, instance.window) for slot, instance in pairs]
        self._warn_of_conflicts(Counter((t, i.types[0]) for i in instances for t in i.types[1:]))
        declared = Counter(slot.type for slot in self._slots)
        counted = Counter(instance.types[0] for instance in instances)
        for name in dict.fromkeys([*declared, *counted]):
            if declared[name] != counted[name]:
                values = {"component": name, "expected": declared[name], "found": counted[name]}
                text = say("`{component}`: {expected} declared, {found} found.", **values)
                self._warn("composition_mismatch", text, **values)
        if declared == counted:
            slot, instance = misplaced[0]
            values = {"phase": slot.phase, "layer": slot.layer, "component": slot.type}
            text = say(
                "Layer {layer} of `{phase}` should have `{component}`, but `{found}` runs there.",
                found=instance.types[0],
                **values,
            )
            self._warn("composition_mismatch", text, **values)
        queues = {name: iter([i for i in instances if i.types[0] == name]) for name in declared}
        filled = ((slot, next(queues[slot.type], None)) for slot in self._slots)
        return [(slot, instance.window) for slot, instance in filled if instance]

    def _add_auxiliaries(self, name: str, samples: list[Pattern], taken: set[Kernel]) -> None:
        own = {window: c for window, c in self._components.items() if c.type == name}
        paired: Counter[Window] = Counter()
        for sample in samples[1:]:
            partners, tied = pair_auxiliary(self._slider, sample, samples[0], [*own], taken)
            apart = sum(is_displaced(aux.kernels, main.kernels) for main, aux in partners.items())
            displaced = apart > len(partners) / 2
            for main, partner in partners.items():
                taken.update(partner.kernels)
                own[main].kernels = in_time_order(own[main].kernels + partner.kernels)
                if displaced:
                    own[main].displaced.setdefault(sample.stream, []).extend(partner.kernels)
            paired.update(partners.keys())
            self._warn_of_auxiliary(name, sample.stream, len(own) - len(partners), tied, displaced)
        for window, component in own.items():
            if samples[1:]:
                component.scores["auxiliary_stream_coverage"] = paired[window] / len(samples[1:])

    def _warn_of_auxiliary(
        self, name: str, stream: str, missing: int, tied: bool, displaced: bool
    ) -> None:
        values = {"component": name, "stream": stream}
        if missing:
            text = say(
                "{count} instances of `{component}` have nothing like the sample on stream "
                "{stream}.",
                count=missing,
                **values,
            )
            self._warn("auxiliary_stream_missing", text, count=missing, **values)
        if tied:
            text = say(
                "The kernels on stream {stream} can be assigned to the layers of `{component}` in "
                "two equally good ways.",
                **values,
            )
            self._warn("auxiliary_stream_ambiguous", text, **values)
        if displaced:
            text = say(
                "Stream {stream} runs long before or after the rest of `{component}`. Its kernels "
                "stay in the component, but do not count towards its time.",
                **values,
            )
            self._warn("auxiliary_stream_temporally_displaced", text, **values)


def _scores(window: Window) -> dict[str, float]:
    return {
        "primary_stream_sequence": window.positions,
        "stream_body": window.names,
        "stream_shape": window.shapes,
        "auxiliary_stream_coverage": 1.0,
    }
