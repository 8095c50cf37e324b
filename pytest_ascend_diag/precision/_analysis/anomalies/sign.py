"""What each of these analyses produces."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Kind = Literal["collective_disagrees", "replicas_differ", "spike", "nonfinite"]
# Within a step, an earlier kind can cause a later one.
KINDS: tuple[Kind, ...] = ("collective_disagrees", "replicas_differ", "spike", "nonfinite")
# A dump's file and a record's key, or a table and its line.
Place = tuple[Path, str | int]


@dataclass(frozen=True)
class Sign:
    kind: Kind
    step: int
    rank: int
    place: Place
    module: str | None
    tensor: str
    phase: str = "forward"
    # Of a spike: how many times its usual size, and whether its input had leapt already.
    times: float = 0.0
    handed_in: bool = False
    # How far through its rank's step it lies, from 0 to 1.
    progress: float = 0.0
    # Of a disagreement: a rank with the other value, and how many tensors differ in that step.
    peer: int | None = None
    count: int = 1

    @property
    def api(self) -> str | None:
        return self.place[1] if isinstance(self.place[1], str) else None

    @property
    def precedence(self) -> tuple[float, ...]:
        phase = ("forward", "backward", "parameters_grad").index(self.phase)
        kind = KINDS.index(self.kind)
        return self.step, kind, phase, self.handed_in, self.progress, -self.times, self.rank
