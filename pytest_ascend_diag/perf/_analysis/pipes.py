"""How busy an operator keeps the AI Core's pipes, by the counters of PipeUtilization."""

from __future__ import annotations

import math
import re
from contextlib import suppress
from dataclasses import dataclass

from .._readers.kernels import Kernel

# Times, not ratios: a ratio is of a cycle count that some captures get wrong a thousandfold.
_COLUMN = re.compile(r"(?:ai[cv])?(mac|vec|scalar|mte1|mte2|mte3|fixpipe)timeus")
_MOST_SAMPLED = 64
# A pipe's time may pass its kernel's by rounding, but not by more.
_MOST_BUSY = 1.1


@dataclass(frozen=True)
class PipeUse:
    # The busiest pipe, and the share of the operator's time in which it works.
    pipe: str
    busy: float
    # The same share for the busiest pipe that computes or moves data, which `scalar` does not.
    working: float


def pipe_use(header: list[str], kernels: list[Kernel]) -> PipeUse | None:
    """None where the profile has no such counters for these kernels."""
    names = (re.sub("[^a-z0-9]", "", cell.lower()) for cell in header)
    columns = {i: found[1] for i, name in enumerate(names) if (found := _COLUMN.fullmatch(name))}
    times: dict[int, float] = dict.fromkeys(columns, 0.0)
    whole = 0.0
    for kernel in kernels[:: math.ceil(len(kernels) / _MOST_SAMPLED)] if columns else ():
        cells = kernel.cells
        with suppress(ValueError):
            own = {i: float(cells[i].replace(",", ".")) * 1000 for i in columns}
            if 0 < max(own.values()) <= _MOST_BUSY * kernel.duration and sum(own.values()) > 0:
                times = {i: time + own[i] for i, time in times.items()}
                whole += kernel.duration
    if not whole:
        return None
    shares = {i: min(1.0, time / whole) for i, time in times.items()}
    busiest = max(shares, key=shares.__getitem__)
    working = max((share for i, share in shares.items() if columns[i] != "scalar"), default=0.0)
    return PipeUse(columns[busiest], shares[busiest], working)
