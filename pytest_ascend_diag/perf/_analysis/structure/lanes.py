"""Kernels in the order in which one thread of the model's work ran them."""

from __future__ import annotations

import itertools
from collections import Counter

from ..._readers.kernels import Kernel, Step
from ..._readers.roles import Role

# Of the attention kernels, those after which the stream changes when two batches overlap.
_TAKING_TURNS = 0.7


def lanes_of(step: Step) -> list[list[Kernel]]:
    """One lane for all streams, as their ids say little; but one each for overlapped batches."""
    attention = [kernel.stream for kernel in step.by_time if kernel.role is Role.ATTENTION]
    switches = sum(first != second for first, second in itertools.pairwise(attention))
    mains = [
        stream
        for stream, count in Counter(attention).items()
        if count > 1 and any(kernel.role is Role.NORM for kernel in step.by_stream[stream])
    ]
    if len(mains) < 2 or switches < _TAKING_TURNS * len(attention):
        return [step.by_time]
    lanes: dict[str, list[Kernel]] = {stream: [] for stream in mains}
    current = lanes[mains[0]]
    for kernel in step.by_time:
        current = lanes.get(kernel.stream, current)
        current.append(kernel)
    return list(lanes.values())
