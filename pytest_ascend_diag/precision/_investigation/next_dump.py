"""The msprobe configuration for the dump that would take the diagnosis further."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from .._analysis.suspects import Suspect
from . import Investigation

_LISTED_STEPS = 8
_FIRST_STEPS = range(2)


def window(case: Investigation) -> range:
    return case.window or _FIRST_STEPS


def for_onset(case: Investigation) -> dict[str, Any]:
    """Statistics of every rank around the onset."""
    # Runs that differ in the last bits look alike without digests.
    summary = "md5" if case.symptom.route == "E08" else "statistics"
    steps = window(case)
    listed = list(steps) if len(steps) <= _LISTED_STEPS else [f"{steps[0]}-{steps[-1]}"]
    config = _config("statistics", listed, [], summary_mode=summary)
    # A synchronous dump can hide a race. The asynchronous one cannot compute digests.
    return config | {"async_dump": case.reproduced is False and case.symptom.route != "E08"}


def for_capture(case: Investigation) -> dict[str, Any]:
    """What case.yaml asks for; where it is silent, the window around the onset."""
    wanted = case.settings.capture
    summary = wanted.summary or ("md5" if case.symptom.route == "E08" or case.repeat.exists else "")
    steps = wanted.steps or case.target.dump.steps or window(case)
    return _summarised(summary or "statistics", steps, case.settings.ranks, wanted.level)


def like_target(case: Investigation, last_step: int) -> dict[str, Any]:
    """A dump that compares with the case's own, up to the step in which they show the symptom."""
    outline = case.outlines("target")[0]
    steps = [step for step in case.shared_steps(*case.roles) if step <= last_step]
    return _summarised(outline.summary, steps, case.settings.ranks, outline.level)


def lighter(case: Investigation) -> dict[str, Any]:
    """Modules only, and without waiting for the device, so that a race has room to happen."""
    return for_onset(case) | {"level": "L0"}


def _summarised(
    summary: str, steps: Iterable[int], ranks: Iterable[int], level: str
) -> dict[str, Any]:
    task, options = (
        ("tensor", {}) if summary == "tensor" else ("statistics", {"summary_mode": summary})
    )
    return _config(task, list(steps), list(ranks), **options) | {"level": level}


def for_suspect(found: Suspect, single_process: bool) -> dict[str, Any]:
    """The tensors of one call, or of the stretch in which the bad input arose."""
    ranks = [] if single_process else [found.rank]
    ends = [found.previous_key or "", found.key]
    # msprobe takes only forward and backward records as the ends of a scope.
    if found.cause == "input" and all(end and "parameters_grad" not in end for end in ends):
        return _config("tensor", [found.step], ranks, scope=ends)
    keys = list(dict.fromkeys([found.forward_key, found.key]))
    if module := found.key.rpartition(".parameters_grad")[0]:
        keys = [module]
    return _config("tensor", [found.step], ranks, list=keys)


def _config(task: str, steps: list[Any], ranks: list[int], **options: Any) -> dict[str, Any]:
    return {
        "task": task,
        "dump_path": "./dump",
        "rank": ranks,
        "step": steps,
        "level": "mix",
        task: {"scope": [], "list": [], "data_mode": ["all"], **options},
    }
