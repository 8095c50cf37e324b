"""How much a profile has changed, which decides how much of a set-up still holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pydantic import BaseModel

from ..._model.text import Text, say
from .._readers.kernels import Step
from .._settings import Tier
from .structure.model import Component

_LARGE_ANCHOR_MOVE, _LARGE_COUNT_MOVE, _SMALL_SHIFT = 0.1, 0.3, 5


class Fingerprint(BaseModel):
    digest: str
    kernel_types: dict[str, int]
    # The longest kernel of each component, with its three commonest input shapes.
    anchors: dict[str, list[str]]
    # Where each component first occurs on its stream.
    positions: dict[str, int]


@dataclass(frozen=True)
class Change:
    tier: Tier
    reasons: list[Text]

    @property
    def size(self) -> Text:
        sizes = {
            "small": say("a small one"),
            "medium": say("a medium one"),
            "large": say("a large one"),
        }
        return sizes[self.tier]


def fingerprint(step: Step, components: list[Component]) -> Fingerprint:
    anchors, positions = {}, {}
    for component in components:
        if component.type not in positions:
            on_stream = [k for k in component.kernels if k.stream == component.primary_stream]
            positions[component.type] = step.by_stream[component.primary_stream].index(on_stream[0])
            computing = [k for k in on_stream if not k.is_communication] or on_stream
            anchor = max(computing, key=lambda kernel: kernel.duration).name
            anchors[anchor] = _usual_shapes(step, anchor)
    types = Counter(kernel.name for kernel in step.kernels)
    return Fingerprint(digest=step.digest, kernel_types=types, anchors=anchors, positions=positions)


def _usual_shapes(step: Step, name: str) -> list[str]:
    shapes = Counter(kernel.input_shapes for kernel in step.kernels if kernel.name == name)
    return sorted(shape for shape, _ in shapes.most_common(3))


def change_since(before: Fingerprint, now: Fingerprint, step: Step, reuse: Tier | None) -> Change:
    if reuse:
        return Change(reuse, [say("`reuse` in case.yaml says so")])
    if before.digest == now.digest:
        return Change("small", [say("it is the same profile")])
    if reasons := list(_large(before, now)):
        return Change("large", reasons)
    if reasons := list(_medium(before, now, step)):
        return Change("medium", reasons)
    return Change("small", [say("the kernels and their places are the same")])


def _counts(before: Fingerprint, now: Fingerprint, beyond: float) -> Iterator[Text]:
    for name in before.anchors:
        was, count = before.kernel_types.get(name, 0), now.kernel_types.get(name, 0)
        if abs(count - was) > beyond * was:
            yield say("`{name}` went from {was} to {now} kernels", name=name, was=was, now=count)


def _large(before: Fingerprint, now: Fingerprint) -> Iterator[Text]:
    yield from _counts(before, now, _LARGE_ANCHOR_MOVE)
    was, count = sum(before.kernel_types.values()), sum(now.kernel_types.values())
    if abs(count - was) > _LARGE_COUNT_MOVE * was:
        yield say("the step went from {was} to {now} kernels", was=was, now=count)


def _medium(before: Fingerprint, now: Fingerprint, step: Step) -> Iterator[Text]:
    if added := sorted(now.kernel_types.keys() - before.kernel_types.keys()):
        yield say("new kernels: `{names}`", names=added[:8])
    if gone := sorted(before.kernel_types.keys() - now.kernel_types.keys()):
        yield say("kernels gone: `{names}`", names=gone[:8])
    yield from _counts(before, now, 0)
    for name, position in before.positions.items():
        if abs(shift := now.positions.get(name, position) - position) > _SMALL_SHIFT:
            yield say("`{name}` moved by {shift} kernels", name=name, shift=shift)
    for name, shapes in before.anchors.items():
        if _usual_shapes(step, name) != shapes:
            yield say("`{name}` has other input shapes", name=name)
