"""A hang in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, Literal

from ..._model.results import Source
from ..._model.text import Text, say
from .._analysis.hangs import Hang
from .._investigation import Investigation
from .._readers.flight_recorder import Call, Recording
from .claims import Claim, inferred
from .ranks import named

State = Literal["missing", "differs", "entered", "held_up", "no_record"]


def headline(hang: Hang) -> Text:
    collective, entered = _collective(hang), named(hang.calls)
    if hang.kind == "mismatch":
        parties = [
            say("{ranks} called `{call}`", ranks=named(same), call=_shown(hang.calls[same[0]]))
            for same in hang.variants[:3]
        ]
        return say(
            "The job hangs because the ranks disagree on call {sequence} of group `{group}`: "
            "{parties}.",
            sequence=hang.sequence,
            group=hang.group,
            parties=parties,
        )
    if hang.kind == "in_flight":
        return say(
            "The job hangs in {collective}: {ranks} made the same call, and it never finished.",
            collective=collective,
            ranks=entered,
        )
    values = {"collective": collective, "missing": named(hang.missing_ranks), "ranks": entered}
    if hang.kind == "deadlock":
        return say(
            "The job is deadlocked: {ranks} entered {collective}, while {missing} waited in "
            "another group.",
            **values,
        )
    return say(
        "The job hangs because {missing} never called {collective}, which left {ranks} waiting.",
        **values,
    )


def about_hang(found: Investigation) -> Iterator[Claim]:
    hang, recordings = found.hang, found.recordings
    if hang is None:
        return
    files = {recording.rank: Source(file=recording.file) for recording in recordings}
    yield inferred(headline(hang), *(files[r] for r in [*hang.missing_ranks, *hang.calls][:3]))
    if hang.call.caller:
        yield inferred(say("The collective was called at `{place}`.", place=hang.call.caller))
    for other in hang.held_up[:3]:
        text = say(
            "That in turn holds up {ranks} in {collective}.",
            ranks=named(other.calls),
            collective=_collective(other),
        )
        yield inferred(text)
    for recording in _missing(hang, recordings)[:3]:
        yield inferred(_last_call(recording), files[recording.rank])
    if hang.ranks_without_dump:
        ranks = named(hang.ranks_without_dump)
        yield inferred(say("No record shows what {ranks} did in this group.", ranks=ranks))


def attendance(hang: Hang, recordings: Sequence[Recording]) -> dict[str, Any]:
    """For the page: the ranks, in parties that did the same about the collective."""
    last = next(map(_last_call, _missing(hang, recordings)), None)
    parties: list[tuple[State, list[int], Text | None]] = [("missing", hang.missing_ranks, last)]
    majority, *minorities = hang.variants
    parties += [("differs", ranks, _made(hang.calls[ranks[0]])) for ranks in minorities]
    entered = hang.calls.keys() - {rank for ranks in minorities for rank in ranks}
    parties.append(("entered", sorted(entered), _made(hang.calls[majority[0]])))
    placed = {*hang.calls, *hang.missing_ranks}
    for other in hang.held_up:
        parties.append(("held_up", sorted(other.calls.keys() - placed), _collective(other)))
        placed |= other.calls.keys()
    parties.append(("no_record", sorted({*hang.ranks_without_dump} - placed), None))
    return {
        "collective": _collective(hang),
        "parties": [
            {"name": named(ranks, capital=True), "state": state, "ranks": ranks, "detail": detail}
            for state, ranks, detail in parties
            if ranks
        ],
    }


def what_to_do(hang: Hang) -> Text:
    if hang.kind == "missing":
        return say(
            "Find what kept {ranks} from that call. Read the end of the log, and look for a "
            "branch, an empty data loader or a save that the others do not run.",
            ranks=named(hang.missing_ranks),
        )
    if hang.kind != "in_flight":
        return say("Make every rank call the same collectives, in the same order and sizes.")
    if hang.ranks_without_dump:
        return say(
            "Look first at {ranks}, for which there is no dump.",
            ranks=named(hang.ranks_without_dump),
        )
    return say("Check the network with `hccn_tool`, and the cards with `npu-smi info`.")


def _missing(hang: Hang, recordings: Sequence[Recording]) -> list[Recording]:
    return [r for r in recordings if r.rank in hang.missing_ranks and r.calls]


def _last_call(recording: Recording) -> Text:
    last = recording.calls[-1]
    call = " ".join(filter(None, [last.operation, last.caller]))
    return say(
        "The last call that rank {rank} recorded is `{call}`.", rank=recording.rank, call=call
    )


def _made(call: Call) -> Text:
    made = f"{_shown(call)} {call.caller}".strip()
    return say("`{value}`", value=made)


def _collective(hang: Hang) -> Text:
    values = {"name": hang.call.operation or "?", "sequence": hang.sequence, "group": hang.group}
    return say("`{name}` (call {sequence} of group `{group}`)", **values)


def _shown(call: Call) -> str:
    sizes = [str(list(size)) for size in call.sizes[:3]]
    return " ".join([call.operation, *sizes, *call.dtypes[:1]])
