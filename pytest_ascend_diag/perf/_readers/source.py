"""What the table reader and the database reader have in common."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from operator import add
from typing import Any, Protocol

from .kernels import NO_STREAM, Kernel
from .roles import COLLECTIVES, Role, is_fused_exchange, role_of

MISSING = frozenset({"", "N/A", "n/a", "NA", "#N/A", "nan", "NaN"})
DESCRIBING = ("name", "type", "core", "stream", "input_shapes", "input_formats", "output_shapes")
LATEST_NANOSECOND = 1 << 63
_BACKWARD_NAME = re.compile("^Gradients/|^aclnn[^_]*Backward")
# A device and a step.
Place = tuple[int | None, int | None]


@dataclass
class Extent:
    """The rows of one step on one device."""

    device: int | None
    step: int | None
    first_row: int
    last_row: int = 0
    count: int = 0

    @property
    def place(self) -> Place:
        return self.device, self.step

    def add(self, last_row: int, count: int = 1) -> None:
        self.last_row = max(self.last_row, last_row)
        self.count += count


@dataclass
class Timing:
    """Of some rows, in nanoseconds: the sum of their durations, and their first and last moment."""

    summed: int = 0
    start: int = LATEST_NANOSECOND
    end: int = 0

    def add(self, start: int, duration: int) -> None:
        self.summed += duration
        self.start, self.end = min(self.start, start), max(self.end, start + duration)

    def extend(self, starts: list[int], durations: list[int]) -> None:
        self.summed += sum(durations)
        self.start = min(self.start, *starts)
        self.end = max(self.end, *map(add, starts, durations))


class Source(Protocol):
    header: list[str]
    # The line of a last row that was cut short, once `extents` has met it.
    cut_at_line: int | None

    def extents(self) -> list[Extent]:
        """To be called first."""

    def timed(self, extents: list[Extent]) -> dict[Place, Timing]: ...

    def kernels(self, extent: Extent, wanted: range) -> Iterator[Kernel]:
        """Those of `extent` whose row number is wanted."""


@functools.lru_cache(maxsize=1 << 14)
def operator_name(name: str) -> str:
    """For a row with no type.

    >>> operator_name("aclnnMatmul_MatMulCommon_MatMulV2"), operator_name("hcom_allReduce__8_0_1")
    ('MatMulV2', 'hcom_allReduce')
    >>> operator_name("Swish_16Mul_19")
    'SwishMul'
    """
    if "/" in name or "_" not in name:
        return name
    # A graph's fused kernel joins the names of its nodes, each with its number.
    pieces = re.sub(r"_\d+(?=[A-Z][a-z])", "", name).split("_")
    while len(pieces) > 1 and pieces[-1].isdigit():
        pieces.pop()
    return pieces[-1] if pieces[-1][:1].isupper() else "_".join(filter(None, pieces))


@functools.lru_cache(maxsize=1 << 14)
def described(*cells: str) -> tuple[Any, ...]:
    """The fields of a `Kernel` that rows with the same `DESCRIBING` cells share."""
    original, kind, core, stream, *tensors = (bare(cell.strip()) for cell in cells)
    name, core = kind or operator_name(original), core.upper()
    # One type stands for whatever the graph compiler fused, so only the name tells what.
    operator = operator_name(original) or name if name == "AutomaticBufferFusionOp" else name
    role = role_of(operator)
    communicates = core in ("HCCL", "COMMUNICATION") or role in COLLECTIVES
    return (
        *(original, name, kind, operator, role, core, stream.removesuffix(".0") or NO_STREAM),
        *tensors,
        communicates,
        communicates or is_fused_exchange(operator),
        communicates and original == "AivKernel",
        role is Role.BACKWARD or bool(_BACKWARD_NAME.match(original)),
    )


@functools.lru_cache(maxsize=1 << 14)
def bare(cell: str) -> str:
    """Shapes keep literal quotes after CSV decoding. The cache also shares equal strings."""
    return "" if cell in MISSING else cell.strip('"[] ')
