"""Notices when code drops an API after trouble, meets more trouble, and returns to it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from .._readers.events import Event
from .history import Failure, Return


@dataclass(slots=True)
class _Dropped:
    write: Event
    others: frozenset[str]
    # A failure had been tied to it.
    suspected: bool


class Switches:
    def __init__(self) -> None:
        # By file: the APIs that were dropped, the last failure's place, and its entities.
        self._dropped: dict[str, dict[str, _Dropped]] = defaultdict(dict)
        self._failed_at: dict[str, int] = {}
        self._suspects: dict[str, set[str]] = {}
        self._corrected_at = -1

    def failed(self, failures: list[Failure]) -> None:
        for failure in failures:
            self._failed_at[failure.file] = failure.run.index
            self._suspects[failure.file] = {f.blame.entity for f in failures}

    def corrected(self, correction: Event) -> None:
        self._corrected_at = correction.index

    def write(self, write: Event, gained: set[str], lost: set[str]) -> list[tuple[str, Return]]:
        if not gained and not lost:
            return []
        dropped = self._dropped[write.path]
        trouble = max(self._failed_at.get(write.path, -1), self._corrected_at)
        back = {api: dropped.pop(api) for api in sorted(gained) if api in dropped}
        suspects = self._suspects.pop(write.path, set())
        for api in lost if trouble >= 0 else ():
            suspected = api in suspects or (bool(suspects) and len(lost) == 1)
            dropped[api] = _Dropped(write, frozenset(gained), suspected)
        # Taking a line out and putting it back is debugging. A switch gives the stand-in up.
        return [
            (api, Return(was.write, write, was.others))
            for api, was in back.items()
            if was.suspected and trouble > was.write.index and (not was.others or was.others & lost)
        ]
