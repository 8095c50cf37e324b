"""One rank's dump of one step, whatever tool wrote it."""

from __future__ import annotations

import functools
import math
import random
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

_KINDS = {kind: kind for kind in ("forward", "backward", "parameters_grad")}
MODULES = ("Module.", "Cell.")
_SAMPLED = 2000


class Tensor(NamedTuple):
    """A tensor's summary. `dtype` is spelt as in `bfloat16`; what was not recorded is None."""

    dtype: str
    shape: tuple[int, ...]
    max: float | None = None
    min: float | None = None
    mean: float | None = None
    norm: float | None = None
    digest: str | None = None
    file: Path | None = None
    requires_grad: bool = False

    @property
    def numel(self) -> int:
        return math.prod(self.shape)

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype


@dataclass(slots=True, eq=False)
class Record:
    """One call, named as msprobe names it: `Torch.add.3.forward`, `Module.fc.Linear.backward.0`.

    Tensors and scalars are keyed by slot: `input.0`, `kwargs.dim`, `parameters.weight`,
    `output.0`. `parent` is the key of the enclosing module's record.
    """

    key: str
    inputs: Mapping[str, Tensor] = field(default_factory=dict)
    outputs: Mapping[str, Tensor] = field(default_factory=dict)
    scalars: Mapping[str, Any] = field(default_factory=dict)
    parent: str | None = None
    # Parts of the key: `Torch.add` or `Module.fc.Linear`; the pass; the counter.
    name: str = field(init=False)
    kind: str = field(init=False)
    call: int = field(init=False)
    is_module: bool = field(init=False)

    def __post_init__(self) -> None:
        # Modules put the counter after the pass and APIs before it; old releases have none on
        # gradients.
        key = self.key
        rest, _, last = key.rpartition(".")
        name, _, before = rest.rpartition(".")
        if last in _KINDS and name and before.isdecimal():
            self.name, self.kind, self.call = sys.intern(name), _KINDS[last], int(before)
        elif before in _KINDS and name and last.isdecimal():
            self.name, self.kind, self.call = name, _KINDS[before], int(last)
        elif last in _KINDS and rest:
            self.name, self.kind, self.call = rest, _KINDS[last], 0
        else:
            self.name, self.kind, self.call = key, "forward", 0
        self.is_module = key.startswith(MODULES)

    @property
    def path(self) -> str:
        """A module's attribute path, without its class, which differs between frameworks."""
        return self.name.partition(".")[2].rpartition(".")[0] or self.name.partition(".")[2]

    @property
    def forward_key(self) -> str:
        if self.kind != "backward":
            return self.key
        before, _, after = self.key.rpartition("backward")
        return f"{before}forward{after}"


@dataclass(eq=False)
class Dump:
    """Records in the order in which they completed. `file` is what reports cite."""

    file: Path
    records: Sequence[Record]
    framework: str = "pytorch"
    # What a reader may know without decoding every record: the only ones that can have a NaN or
    # an infinite extreme, and some of each rare kind.
    _nonfinite: Sequence[Record] | None = field(default=None, init=False)
    _unusual: Sequence[Record] | None = field(default=None, init=False)
    # By key, whether the chip flagged an overflow, in a dump that has such flags.
    _overflows: Mapping[str, bool] | None = field(default=None, init=False)
    # Gives all results' statistics at once; see `figures`.
    _figures: Callable[[], tuple[Any, Any]] | None = field(default=None, init=False)

    @functools.cached_property
    def _sample(self) -> Sequence[Record]:
        """Enough to tell what the dump is like: all of it, unless it is large."""
        if self._unusual is None or len(self.records) <= 2 * _SAMPLED:
            return self.records
        drawn = sorted(random.Random(0).sample(range(len(self.records)), _SAMPLED))
        return list(dict.fromkeys([*(self.records[i] for i in drawn), *self._unusual]))

    @functools.cached_property
    def by_key(self) -> dict[str, Record]:
        return {record.key: record for record in self.records}

    @functools.cached_property
    def positions(self) -> dict[str, int]:
        return {record.key: index for index, record in enumerate(self.records)}


# Given a rank's folder: its dump, or None if the folder is in another reader's format.
DumpReader = Callable[[Path], Dump | None]
