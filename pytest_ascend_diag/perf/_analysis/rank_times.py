"""What each rank did in the step. A worker reads a rank, and returns a small summary."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..._files.inventory import Inventory
from ..._model.errors import InputError
from ..._workers import Workers
from .._readers.captures import Capture
from .._readers.kernels import Step, times_of
from .._readers.rank_tables import Metadata, read_communication, read_links, read_metadata
from .._readers.side_tables import read_step_times, row_of
from .._settings import PerfSettings
from . import intervals, steps
from .profile import Profile
from .ranks import RankComparison, RankTimes


@dataclass(frozen=True)
class RankJob:
    capture: Capture
    step: int | None
    device: int | None
    # The kernels of the rank analysed are at hand already.
    is_analysed: bool
    reads_traffic: bool

    @property
    def files(self) -> list[Path]:
        capture = self.capture
        tables = capture.rank_tables if self.reads_traffic else filter(None, [capture.step_times])
        return [*tables, *([] if capture.step_times or self.is_analysed else capture.files)]


def compare_ranks(
    profile: Profile, settings: PerfSettings, evidence: Inventory, workers: Workers
) -> RankComparison:
    chosen = profile.capture if profile.captures else None
    captures = profile.all_captures if profile.is_one_job else [chosen] if chosen else []
    step = profile.step.id if chosen else _middle_step(captures, settings)
    jobs = [
        RankJob(
            one,
            step,
            profile.extent.device if one is chosen else None,
            one is chosen,
            len(captures) > 1,
        )
        for one in captures
    ]
    ranks = workers.map(read_rank, jobs, [file for job in jobs for file in job.files])
    for job, times in zip(jobs, ranks, strict=True):
        for file in job.files:
            evidence.read(file)
        for problem in times.problems:
            evidence.unread(problem)
        if job.is_analysed and not times.span:
            _count(profile.step, times)
    return RankComparison(ranks)


def _middle_step(captures: list[Capture], settings: PerfSettings) -> int | None:
    """Where no rank has kernels: after the warm-up, the step of median length on the first."""
    if settings.step is not None or not (captures and captures[0].step_times):
        return settings.step
    rows = read_step_times(captures[0].step_times)
    later = sorted(rows[1:] or rows, key=lambda row: row.busy + row.idle)
    step = later[(len(later) - 1) // 2].step if later else None
    return None if step is None else int(step)


def _count(step: Step, times: RankTimes) -> None:
    dropped = step.ai_cpu + step.covered_fragments
    everything, spans = step.kernels + dropped, np.vstack([step.times, times_of(dropped)])
    active = intervals.Coverage(spans)
    busy, (start, end) = active.length, active.envelope
    times.computing = intervals.Coverage(spans[[not k.is_communication for k in everything]]).length
    times.communicating, times.idle = busy - times.computing, end - start - busy


def read_rank(job: RankJob) -> RankTimes:
    capture, metadata = job.capture, Metadata()
    times = RankTimes(capture.rank or 0)

    @contextmanager
    def noting_problems() -> Iterator[None]:
        try:
            yield
        except InputError as problem:
            times.problems.append(problem)

    with noting_problems():
        if capture.step_times:
            if row := row_of(read_step_times(capture.step_times), job.step, job.device):
                times.computing, times.communicating = row.computing, row.communicating
                times.idle = row.idle
        elif not job.is_analysed and (step := steps.read_step(capture.files, job.step)):
            _count(step, times)
    if not job.reads_traffic:
        return times
    if capture.metadata:
        with noting_problems():
            metadata = read_metadata(capture.metadata)
    times.stage = metadata.stage_of(times.rank)
    times.world_size = metadata.world_size
    if capture.communication:
        with noting_problems():
            times.traffic = read_communication(
                capture.communication, job.step, times.rank, metadata
            )
    if capture.matrix:
        with noting_problems():
            links, largest_group = read_links(capture.matrix, job.step, times.rank, metadata)
            times.traffic.keep(links)
            times.world_size = max(times.world_size, largest_group)
    return times
