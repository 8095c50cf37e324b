"""From each rank's first bad record to the rank on which the trouble began."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .._readers.records import Record
from . import operators
from .structure import Trace
from .suspects import Suspect
from .thresholds import ERROR_DECIMALS


class Exchange(NamedTuple):
    """One rank's part in a collective or a transfer."""

    position: int
    gives: bool
    takes: bool


# By (channel, order within the channel): raw counters differ between pipeline stages.
Exchanges = dict[Hashable, Exchange]


def exchanges(trace: Trace, rank: int) -> Exchanges:
    found: Exchanges = {}
    counts: Counter[Hashable] = Counter()
    for record in trace.communications:
        if record.kind == "forward":
            for channel, gives, takes in _channels(record, rank):
                found[channel, counts[channel]] = Exchange(trace.position(record), gives, takes)
                counts[channel] += 1
    return found


def _channels(record: Record, rank: int) -> Iterator[tuple[Hashable, bool, bool]]:
    op, scalars = operators.operator(record), record.scalars
    if op == "batch_isend_irecv":
        slots = [slot.removesuffix("op") for slot in scalars if slot.endswith(".op")]
        transfers = [(scalars[f"{slot}op"], scalars.get(f"{slot}peer")) for slot in slots]
    elif op in operators.SENDS | operators.RECEIVES:
        named = scalars.get("kwargs.dst", scalars.get("kwargs.src"))
        transfers = [(op, scalars.get("input.1", named))]
    else:
        yield ("group", scalars.get("group")), True, True
        return
    for kind, peer in transfers:
        sends = str(kind) in operators.SENDS
        ends = (str(rank), str(peer)) if sends else (str(peer), str(rank))
        yield ends, sends, not sends


def by_origin(
    suspects: Sequence[Suspect], traffic: Mapping[int, Exchanges]
) -> tuple[list[Suspect], list[Suspect]]:
    """Splits one step's suspects into origins, best first, and those that only inherited."""
    # The update happened before anything in this step did.
    if updated := [s for s in suspects if s.cause == "update"]:
        return updated, [s for s in suspects if s not in updated]
    spoilt = _spoilt_exchanges(suspects, traffic)
    origins = [s for s in suspects if not _took_any(s, traffic.get(s.rank, {}), spoilt)]
    origins = origins or list(suspects)
    # Without communication records, a pass that opens on a bad input was handed it by a peer.
    arising = [s for s in origins if not (s.cause in ("input", "communication") and s.opens_pass)]
    # Ranks that run one program meet again and again: only the earliest place is independent.
    earliest = {s.program: s.position for s in sorted(arising, key=lambda s: -s.position)}
    arising = [s for s in arising if s.position == earliest[s.program]]
    origins = sorted(arising or origins, key=lambda s: _precedence(s, pipeline=not arising))
    best = origins[0]
    origins = [s for s in origins if (s.phase, s.cause) == (best.phase, best.cause)]
    return origins, [s for s in suspects if s not in origins]


def _spoilt_exchanges(
    suspects: Sequence[Suspect], traffic: Mapping[int, Exchanges]
) -> dict[Hashable, set[int]]:
    """Exchanges that some rank fed after it had gone bad, with those ranks."""
    spoilt: dict[Hashable, set[int]] = {}
    for found in suspects:
        for name, exchange in traffic.get(found.rank, {}).items():
            arrived_bad = exchange.position == found.position and found.cause != "communication"
            if exchange.gives and (exchange.position > found.position or arrived_bad):
                spoilt.setdefault(name, set()).add(found.rank)
    return spoilt


def _took_any(found: Suspect, own: Exchanges, spoilt: dict[Hashable, set[int]]) -> bool:
    for name, exchange in own.items():
        received_here = exchange.position == found.position and found.cause == "communication"
        before = exchange.position < found.position or received_here
        if exchange.takes and before and spoilt.get(name, set()) - {found.rank}:
            return True
    return False


def _precedence(found: Suspect, pipeline: bool) -> tuple[float, ...]:
    backward = found.phase != "forward"
    # Gradients travel from the last stage to the first.
    stage = (-found.rank if backward else found.rank) if pipeline else found.position
    error = found.deviation.relative if found.deviation else 0.0
    return backward, found.cause == "input", stage, -round(error, ERROR_DECIMALS), found.rank
