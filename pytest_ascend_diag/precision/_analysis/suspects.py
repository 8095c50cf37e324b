"""The first bad record on one rank: what all three analyses produce."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from .._readers.records import Record, Tensor
from . import operators
from .structure import Trace

Cause = Literal[
    "kernel",  # its inputs are sound, its output is not
    "communication",  # the same, in a collective or a transfer
    "random",  # the same, in an operator that draws random numbers
    "unverified",  # the same, but an input such as a mask or the labels could not be compared
    "buffer",  # a stored table differs, such as `inv_freq`
    "labels",
    "mask",
    "untied",  # only one run shares this weight between two modules
    "unreduced",  # a gradient was not summed over the ranks
    "argument",  # a scalar argument differs
    "weights",  # a parameter is already wrong in the first dumped step
    "update",  # a parameter is wrong although the step before was sound
    "data",  # an input from outside the model differs
    "input",  # an input is already bad, and no record made it so
]


@dataclass(frozen=True)
class Slot:
    """One tensor of a record, beside its counterpart in the other run if there is one."""

    name: str
    tensor: Tensor
    other: Tensor | None = None
    bad: bool = False


@dataclass(frozen=True)
class Deviation:
    """The statistic that differs most, and how many times the noise floor that is."""

    statistic: str
    relative: float
    times_floor: float


@dataclass(frozen=True)
class Suspect:
    file: Path
    key: str
    forward_key: str
    position: int
    phase: str
    module: str | None
    cause: Cause
    # The tensor that went wrong: an output, or the input that arrived wrong.
    tensor: str
    slots: tuple[Slot, ...]
    # Nothing on this rank precedes it in its pass, so a bad input came from elsewhere.
    opens_pass: bool
    previous_key: str | None
    # Equal on ranks that run the same program.
    program: str
    other_file: Path | None = None
    other_key: str | None = None
    argument: tuple[str, Any, Any] | None = None
    deviation: Deviation | None = None
    # The inputs that could not be compared.
    unverified: tuple[str, ...] = ()
    # Filled in by `summarise_rank`.
    step: int = 0
    rank: int = 0

    @property
    def wrong_slot(self) -> Slot:
        return next(slot for slot in self.slots if slot.name == self.tensor)

    @property
    def blames_the_call(self) -> bool:
        return self.cause in ("kernel", "unverified")


def suspect(
    trace: Trace, record: Record, cause: Cause, tensor: str, slots: list[Slot], **more: Any
) -> Suspect:
    position, phase = trace.position(record), trace.phase(record)
    previous = trace.records[position - 1] if position else None
    if cause == "kernel" and operators.communicates(record):
        cause = "communication"
    elif cause == "kernel" and _draws_random_numbers(record):
        cause = "random"
    modules = (other.path for other in trace.records if other.is_module)
    fields: dict[str, Any] = {
        "file": trace.dump.file,
        "key": record.key,
        "forward_key": record.forward_key,
        "position": position,
        "phase": phase,
        "module": trace.module(record),
        "opens_pass": _opens_pass(trace, position),
        "previous_key": previous.key if previous else None,
        "program": f"{trace.records[0].key} {next(modules, '')} {trace.records[-1].key}",
    }
    return Suspect(cause=cause, tensor=tensor, slots=tuple(slots), **fields | more)


def _opens_pass(trace: Trace, position: int) -> bool:
    earlier = (r for r in reversed(trace.records[:position]) if r.kind != "parameters_grad")
    previous = next(earlier, None)
    return previous is None or trace.phase(previous) != trace.phase(trace.records[position])


def _draws_random_numbers(record: Record) -> bool:
    if record.kind != "forward":
        return False
    return operators.operator(record) in operators.RANDOM or record.name.endswith("Dropout")
