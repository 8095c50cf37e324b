"""A hang in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._model.results import Source
from ..._model.text import Text, say
from .._analysis.hangs import Hang
from .._readers.flight_recorder import Call, Recording
from .claims import Claim, inferred, ranges


def headline(hang: Hang) -> Text:
    values = {
        "collective": _collective(hang),
        "missing": ranges(hang.missing_ranks),
        "ranks": ranges(sorted(hang.calls)),
    }
    if hang.kind == "mismatch":
        parties = [
            say("rank {ranks} `{call}`", ranks=ranges(ranks), call=_shown(hang.calls[ranks[0]]))
            for ranks in hang.variants[:3]
        ]
        return say(
            "The ranks disagree on collective {sequence} of group `{group}`: {parties}.",
            sequence=hang.sequence,
            group=hang.group,
            parties=parties,
        )
    if hang.kind == "deadlock":
        return say(
            "A deadlock: rank {ranks} waits in {collective} for rank {missing}, which waits in "
            "another group.",
            **values,
        )
    if hang.kind == "missing":
        return say(
            "Rank {missing} never issued {collective}, in which rank {ranks} waits.", **values
        )
    return say("Rank {ranks} issued {collective} alike, and it did not complete.", **values)


def about_hang(hang: Hang | None, recordings: Sequence[Recording]) -> Iterator[Claim]:
    if hang is None:
        return
    files = {recording.rank: Source(file=recording.file) for recording in recordings}
    yield inferred(headline(hang), *(files[r] for r in [*hang.missing_ranks, *hang.calls][:3]))
    if hang.call.caller:
        yield inferred(say("It was called at `{place}`.", place=hang.call.caller))
    for other in hang.held_up[:3]:
        text = say(
            "That holds up rank {ranks} in {collective}.",
            ranks=ranges(sorted(other.calls)),
            collective=_collective(other),
        )
        yield inferred(text)
    for recording in [r for r in recordings if r.rank in hang.missing_ranks and r.calls][:3]:
        last = recording.calls[-1]
        text = say(
            "The last call that rank {rank} recorded is `{call}`.",
            rank=recording.rank,
            call=" ".join(filter(None, [last.operation, last.caller])),
        )
        yield inferred(text, files[recording.rank])
    if absent := ranges(hang.ranks_without_dump):
        yield inferred(
            say("Rank {ranks} left no record of the group, so is a suspect.", ranks=absent)
        )


def what_to_do(hang: Hang) -> Text:
    if hang.kind == "missing":
        return say(
            "Find what kept rank {ranks} from the call: read the end of its log, and look for a "
            "branch, an empty data loader or a save that only it runs.",
            ranks=ranges(hang.missing_ranks),
        )
    if hang.kind != "in_flight":
        return say("Make every rank issue the same collectives, in the same order and sizes.")
    if hang.ranks_without_dump:
        return say("Look at rank {ranks} first.", ranks=ranges(hang.ranks_without_dump))
    return say("The calls agree, so check the links and the cards: `hccn_tool` and `npu-smi info`.")


def _collective(hang: Hang) -> Text:
    values = {"name": hang.call.operation or "?", "sequence": hang.sequence, "group": hang.group}
    return say("`{name}` number {sequence} of group `{group}`", **values)


def _shown(call: Call) -> str:
    sizes = [str(list(size)) for size in call.sizes[:3]]
    return " ".join([call.operation, *sizes, *call.dtypes[:1]])
