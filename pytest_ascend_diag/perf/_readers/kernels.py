"""One step of a profile, with times in integer nanoseconds."""

from __future__ import annotations

import functools
import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from .roles import COLLECTIVES, Role, is_fused_exchange, role_of

NO_STREAM = "N/A"
MISSING = frozenset({"", "N/A", "n/a", "NA", "#N/A", "nan", "NaN"})
DESCRIBING = ("name", "type", "core", "stream", "input_shapes", "input_formats", "output_shapes")
LATEST_NANOSECOND = 1 << 63
_BACKWARD_NAME = re.compile("^Gradients/|^aclnn[^_]*Backward")
Interval = tuple[int, int]


# A struct is quicker to make than a dataclass, and the garbage collector need not visit it.
class Kernel(msgspec.Struct, eq=False, gc=False):
    """One row of the kernel table. Times are in nanoseconds."""

    # The 0-based data row of the whole table.
    org_index: int
    start: int
    end: int
    duration: int
    has_task: bool
    packed_cells: str
    # From here on, the fields are those of `shared_fields`.
    original_name: str
    # The operator type, from the name where the profile gives none.
    name: str
    type: str
    # `name`, unless that is only the compiler's word for a fusion.
    operator: str
    role: Role
    core: str
    stream: str
    input_shapes: str
    input_formats: str
    output_shapes: str
    is_communication: bool
    # A collective, or a kernel that does the same work on the vector cores.
    is_exchange: bool
    is_fragment: bool
    is_backward: bool
    # Its place among the kept kernels of the step.
    index: int = -1

    @property
    def cells(self) -> list[str]:
        """The whole row, under `Step.header`."""
        return list(map(str.strip, self.packed_cells.split("\n")))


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
def shared_fields(*cells: str) -> tuple[Any, ...]:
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


@dataclass(frozen=True)
class Step:
    """`kernels` are in the table's order, without `ai_cpu` and `covered_fragments`."""

    id: int | None
    kernels: list[Kernel]
    ai_cpu: list[Kernel]
    covered_fragments: list[Kernel]
    header: list[str]

    @functools.cached_property
    def by_time(self) -> list[Kernel]:
        return sorted(self.kernels, key=attrgetter("start"))

    @functools.cached_property
    def times(self) -> NDArray[np.int64]:
        """`times_of` its kernels."""
        return times_of(self.kernels)

    @functools.cached_property
    def summed(self) -> int:
        """Its kernels' durations."""
        return sum([kernel.duration for kernel in self.kernels])

    @property
    def kept_fragments(self) -> list[Kernel]:
        """The `AivKernel` rows that no collective's summary row stands for."""
        return [kernel for kernel in self.kernels if kernel.is_fragment]

    @property
    def attention_kernels(self) -> list[Kernel]:
        return [kernel for kernel in self.kernels if kernel.role is Role.ATTENTION]

    @functools.cached_property
    def by_stream(self) -> dict[str, list[Kernel]]:
        return streams_of(self.by_time)

    @functools.cached_property
    def digest(self) -> str:
        """Tells this step from every other, however its file was saved."""
        listing = "".join([f"{k.name},{k.start},{k.end};" for k in self.kernels])
        return hashlib.sha256(listing.encode()).hexdigest()[:16]


def pack(cells: list[str]) -> str:
    """One string takes a tenth of the memory of a row's fifty."""
    packed = "\n".join(cells)
    if packed.count("\n") >= len(cells):
        return "\n".join(cell.replace("\n", " ") for cell in cells)
    return packed


def times_of(kernels: list[Kernel]) -> NDArray[np.int64]:
    """A row for each: its start and its end."""
    return np.array([[k.start for k in kernels], [k.end for k in kernels]], np.int64).T


def in_time_order(kernels: Iterable[Kernel]) -> list[Kernel]:
    return sorted(sorted(kernels, key=attrgetter("org_index")), key=attrgetter("start"))


def streams_of(kernels: Iterable[Kernel]) -> dict[str, list[Kernel]]:
    streams: dict[str, list[Kernel]] = {}
    for kernel in kernels:
        streams.setdefault(kernel.stream, []).append(kernel)
    return streams


@functools.lru_cache(maxsize=1 << 12)
def tensor_shapes(cell: str) -> list[list[int]]:
    """A scalar and an absent input both have no dimensions.

    >>> tensor_shapes("4,512;;512")
    [[4, 512], [], [512]]
    """
    return [
        [int(d) for d in shape.split(",") if d.strip().isdecimal()] for shape in cell.split(";")
    ]


def microseconds(nanoseconds: int) -> str:
    """Exact, which a float is not for a time since the epoch."""
    return f"{nanoseconds // 1000}.{nanoseconds % 1000:03}"
