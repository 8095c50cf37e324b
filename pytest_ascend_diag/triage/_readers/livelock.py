"""A livelock: one line at a steady beat with frozen counters, up to the end of the log."""

from __future__ import annotations

import itertools
import re
import statistics
from collections import Counter
from dataclasses import dataclass

from ..._files.patterns import matching
from .lines import Line, parse_line, without_time
from .metrics import PROGRESS

_FEWEST_BEATS = 10
# Slower lines are status reports, such as vLLM's statistics every 10 s.
_SLOWEST_BEAT_SECONDS = 6
# A healthy, idle server prints these for ever.
_IDLE = re.compile(
    r'"(GET|HEAD) /|heart.?beat|keep.?alive|health|\bidle\b|Running: 0 reqs, Waiting: 0', re.I
)
_COUNTING = re.compile(r"\b(step|iter\w*|epoch)\W{0,12}\d|\d%\|", re.I)


@dataclass(frozen=True)
class Livelock:
    first: Line
    last: Line
    repeats: int
    beat_seconds: float


def find_livelock(name: str, end: bytes, first_number: int) -> Livelock | None:
    """`end` is the last part of a file. A line whose counters move never equals an earlier one."""
    texts = end.split(b"\n")
    # Most logs end in progress, which leaves no room for the beats.
    if any(matching((PROGRESS,), text.decode(errors="replace")) for text in texts[-_FEWEST_BEATS:]):
        return None
    timeless = without_time(end).split(b"\n")
    seen = Counter(timeless)
    common = [text for text, n in seen.most_common(8) if n >= _FEWEST_BEATS and text]
    if not common:
        return None

    def line(index: int) -> Line:
        return parse_line(name, first_number + index, texts[index][:4000].decode(errors="replace"))

    backwards = range(len(texts) - 1, -1, -1)

    def advances(index: int) -> bool:
        text = texts[index].decode(errors="replace")
        counts_on = seen[timeless[index]] == 1 and _COUNTING.search(text[:4000])
        return bool(counts_on or matching((PROGRESS,), text))

    stalled = range(next(filter(advances, backwards), -1) + 1, len(texts))
    times = (line(index).time for index in backwards[:50])
    last_time = next((time for time in times if time is not None), None)
    if last_time is None:
        return None
    for text in common:
        repeats = [line(index) for index in stalled if timeless[index] == text]
        beat = _beat(repeats, last_time)
        if beat and re.search(r"\d", repeats[0].message) and not _IDLE.search(repeats[0].message):
            return Livelock(repeats[0], repeats[-1], len(repeats), beat)
    return None


def _beat(repeats: list[Line], end_time: float) -> float | None:
    seconds = sorted({int(line.time) for line in repeats if line.time is not None})
    if len(seconds) < _FEWEST_BEATS:
        return None
    gaps = [later - earlier for earlier, later in itertools.pairwise(seconds)]
    usual = statistics.median(gaps)
    steady = sum(abs(gap - usual) <= 1 for gap in gaps) >= 0.9 * len(gaps)
    lasts = end_time - seconds[-1] <= 30
    if steady and lasts and usual <= _SLOWEST_BEAT_SECONDS:
        return max(round((seconds[-1] - seconds[0]) / (len(repeats) - 1), 2), 0.01)
    return None
