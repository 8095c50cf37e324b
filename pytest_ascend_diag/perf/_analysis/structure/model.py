"""What both ways of finding the structure arrive at."""

from __future__ import annotations

import functools
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from ...._model.text import Text
from ..._readers.kernels import Interval, Kernel
from .. import intervals

BACKWARD, RECOMPUTE, PIPELINE = "backward", "recompute", "pipeline"


class _Timed:
    # In time order.
    kernels: list[Kernel]

    @functools.cached_property
    def timed(self) -> list[Kernel]:
        """The kernels that count towards its times."""
        return self.kernels

    @functools.cached_property
    def window(self) -> Interval:
        """Its first start and last end."""
        return intervals.envelope(self.timed)

    @property
    def total(self) -> int:
        return self.window[1] - self.window[0]

    @functools.cached_property
    def bubble(self) -> int:
        return self.total - intervals.busy_in_order(self.timed)


@dataclass(eq=False)
class Component(_Timed):
    """One half of one layer in the forward pass, such as its attention."""

    type: str
    phase: str
    # Counted within the phase, and on across phases.
    layer: int
    global_layer: int
    # Of this type within the layer.
    occurrence: int
    kernels: list[Kernel]
    primary_stream: str
    # Auxiliary kernels that run far from the rest, by the stream id of their sample.
    displaced: dict[str, list[Kernel]] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)

    @functools.cached_property
    def id(self) -> str:
        return f"{self.phase}.L{self.global_layer:03}.{self.type}.{self.occurrence}"

    @property
    def place(self) -> str:
        """Such as `main L3`."""
        return f"{self.phase} L{self.layer}"

    @functools.cached_property
    def position(self) -> dict[str, Any]:
        """As the JSON files give it: `layer_idx` runs on across phases, `layer` within one."""
        return {"phase": self.phase, "layer_idx": self.global_layer, "layer": self.layer}

    @property
    def untimed(self) -> list[Kernel]:
        """All that are `displaced`."""
        return [kernel for kernels in self.displaced.values() for kernel in kernels]

    @functools.cached_property
    def timed(self) -> list[Kernel]:
        if not (displaced := set(self.untimed)):
            return self.kernels
        return [kernel for kernel in self.kernels if kernel not in displaced]


@dataclass(eq=False)
class Part(_Timed):
    """What a step runs besides its components, such as a backward layer, the head or the loss."""

    type: str
    phase: str
    # Of a backward layer: the forward one's.
    layer: int | None
    kernels: list[Kernel]

    @property
    def kind(self) -> str:
        """What like parts are summed under."""
        is_gradient = self.phase.startswith(BACKWARD) and self.type not in (BACKWARD, RECOMPUTE)
        return f"{BACKWARD}/{self.type}" if is_gradient else self.type


@dataclass(frozen=True)
class Stretch:
    """A whole backward pass or optimizer step, which `Part`s divide further."""

    kind: Literal["backward", "optimizer"]
    kernels: list[Kernel]


@dataclass(frozen=True)
class StructureWarning:
    code: str
    message: Text
    details: dict[str, Any] = field(default_factory=dict)


def jaccard(first: Iterable[Hashable], second: Iterable[Hashable]) -> float:
    """Of two multisets."""
    ours, theirs = Counter(first), Counter(second)
    return (ours & theirs).total() / ((ours | theirs).total() or 1)
