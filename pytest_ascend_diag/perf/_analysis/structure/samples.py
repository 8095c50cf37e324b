"""The acknowledged samples, as patterns that outlast the profile they were picked from."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from ...._model.errors import InputError
from ...._model.text import say
from ..._readers.kernels import Kernel, Step, in_time_order
from ..._readers.roles import Role, family_of
from ..._readers.user_files import ComponentAck, SampleAck, StreamSample

# A kernel's family and input shapes.
Token = tuple[str, str]


def tokens(kernels: list[Kernel]) -> list[Token]:
    # What is fused into a norm changes its inputs too.
    return [(family_of(k.name), "" if k.role is Role.NORM else k.input_shapes) for k in kernels]


class Pattern(BaseModel):
    """A sample by its kernels' names and shapes, in place of their indices."""

    stream: str
    role: Literal["primary", "auxiliary"]
    tokens: list[Token]
    # The names at its ends, and the streams that its kernels are really on.
    ends: tuple[str, str]
    found_on: list[str]
    expected_ends: tuple[str | None, str | None]


Patterns = dict[str, list[Pattern]]


def samples_digest(samples: list[StreamSample]) -> str:
    return digest([[s.stream_id, s.role, s.op_indices, s.head_op, s.tail_op] for s in samples])


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def discovered_type(entry: ComponentAck) -> str | None:
    """What discovery calls the component, while its sample is the proposed one."""
    if entry.discovered and entry.discovered.digest == samples_digest(entry.stream_samples):
        return entry.discovered.type
    return None


def read_patterns(ack: SampleAck, step: Step, path: Path) -> Patterns:
    """Of the samples that the user picked; the primary one comes first."""
    patterns: Patterns = {}
    for name, entry in ack.components.items():
        if discovered_type(entry):
            continue
        for sample in sorted(entry.stream_samples, key=lambda sample: sample.role != "primary"):
            if sample.role == "unknown":
                continue
            if max(sample.op_indices) >= len(step.kernels):
                problem = say(
                    "index {index} is past the step's {count} kernels.",
                    index=max(sample.op_indices),
                    count=len(step.kernels),
                )
                remedy = say("Use `index` values from raw_ops.json, not CSV row numbers.")
                raise InputError(path, problem, remedy, key=f"components.{name}")
            kernels = in_time_order(step.kernels[index] for index in set(sample.op_indices))
            pattern = Pattern(
                stream=sample.stream_id,
                role=sample.role,
                tokens=tokens(kernels),
                ends=(kernels[0].name, kernels[-1].name),
                found_on=sorted({kernel.stream for kernel in kernels}),
                expected_ends=(sample.head_op, sample.tail_op),
            )
            patterns.setdefault(name, []).append(pattern)
    return patterns
