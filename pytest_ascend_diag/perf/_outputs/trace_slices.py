"""Cuts the profiler's trace into one window for each split, in a single pass."""

from __future__ import annotations

import itertools
import json
import math
from decimal import Decimal
from pathlib import Path

import numpy as np

from .._analysis import intervals
from .._readers.kernels import Interval, microseconds
from .._readers.trace import read_events
from .._wording.units import us
from .split_plan import Split
from .splits import TRACE

_BUFFERED_BYTES = 1 << 25
# Events are placed by float microseconds, which are this coarse at the epoch's distance.
_SLACK_US = 0.5
# Wider than the slack, so that what is clipped still holds what is not.
_MARGIN_NS = 1000


def slice_traces(traces: list[Path], splits: list[Split], folder: Path) -> int:
    """Returns how many timed events fell into some window."""
    windows = [intervals.envelope(split.kernels) for split in splits]
    opens, closes = (np.array(windows) / 1000 + [-_SLACK_US, _SLACK_US]).T
    output = _Slices([folder / split.name / TRACE for split in splits])
    lane_names: list[bytes] = []
    placed = 0
    for events, texts in itertools.chain.from_iterable(map(read_events, traces)):
        lane_names += [bytes(texts[n]) for n, event in enumerate(events) if event.ph == "M"]
        starts = np.array([math.nan if event.ph == "M" else event.ts for event in events])
        with np.errstate(all="ignore"):
            ends = starts + np.array([event.dur for event in events])
        if not len(timed := np.flatnonzero(np.isfinite(ends))):
            continue
        starts, ends = starts[timed], ends[timed]
        for window in np.flatnonzero((opens <= ends.max()) & (closes >= starts.min())).tolist():
            touches = (starts <= closes[window]) & (ends >= opens[window])
            inside = (starts >= opens[window]) & (ends <= closes[window])
            found = [
                texts[n] if whole else _clipped(bytes(texts[n]), windows[window])
                for n, whole in zip(timed[touches].tolist(), inside[touches].tolist(), strict=True)
            ]
            if found:
                output.add(window, b",\n".join(found))
                placed += len(found)
    output.finish(lane_names)
    return placed


def _clipped(text: bytes, window: Interval) -> bytes:
    """Else a span such as the whole step would leave the window a sliver in the viewer."""
    event = json.loads(text)
    start = round(Decimal(str(event["ts"])) * 1000)
    end = min(start + round(float(event.get("dur", 0)) * 1000), window[1] + _MARGIN_NS)
    start = max(start, window[0] - _MARGIN_NS, 0)
    facts = event["args"] if isinstance(event.get("args"), dict) else {}
    whole = {"unclipped_ts": event["ts"], "unclipped_dur": event.get("dur")}
    times = {"ts": microseconds(start), "dur": us(max(0, end - start))}
    return json.dumps(event | times | {"args": facts | whole}).encode()


class _Slices:
    """Buffers, because there may be more slices than a process can hold open."""

    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths
        self._waiting: list[list[bytes]] = [[] for _ in paths]
        self._begun = [False] * len(paths)
        self._size = 0

    def add(self, window: int, text: bytes) -> None:
        self._waiting[window].append(text)
        self._size += len(text)
        if self._size > _BUFFERED_BYTES:
            for number in range(len(self._paths)):
                self._flush(number)
            self._size = 0

    def finish(self, lane_names: list[bytes]) -> None:
        for window in range(len(self._paths)):
            self._waiting[window] += lane_names
            self._flush(window, closing=b"]\n")

    def _flush(self, window: int, closing: bytes = b"") -> None:
        events, begun = self._waiting[window], self._begun[window]
        if events or closing:
            opening = b"," * bool(events) if begun else b"["
            with self._paths[window].open("ab" if begun else "wb") as file:
                file.write(opening + b",\n".join(events) + closing)
            self._waiting[window], self._begun[window] = [], True
