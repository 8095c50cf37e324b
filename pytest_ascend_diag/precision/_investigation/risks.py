"""The limits of the evidence behind a conclusion."""

from __future__ import annotations

from collections.abc import Iterator

from ..._model.ranges import format_ranges
from ..._model.results import Finding
from ..._model.text import Text, say
from .. import _wording as wording
from .._analysis.finiteness import finiteness
from .._analysis.trends import first_trouble
from .._wording import suspects, symptoms
from . import Investigation, thresholds


def risks(case: Investigation) -> Iterator[Finding]:
    for name, text in (
        *_unexplained_jump(case),
        *_coverage(case),
        *_comparison(case),
        *_work_differences(case),
        *_log_limits(case),
        *_unverified_indices(case),
        *_harmless_nonfinite(case),
    ):
        yield Finding(id=name, text=text)


def _unexplained_jump(case: Investigation) -> Iterator[tuple[str, Text]]:
    """Unless the user names it as the symptom, a jump may as well be a hard batch."""
    if case.symptom.route != "none" or case.golden_compared or not case.target.logs:
        return
    if onset := first_trouble(case.curve(case.target.logs[0]), ()):
        text = say(
            "The logged {metric} jumps or rises at iteration {iteration}. The data can do that, "
            "so it counts only if you name it with `--symptom`.",
            metric=symptoms.METRICS[onset.metric],
            iteration=onset.iteration,
        )
        yield "unexplained_jump", text


def _coverage(case: Investigation) -> Iterator[tuple[str, Text]]:
    route, topology = case.symptom.route, case.topology("target")
    if route == "none" and not case.golden_compared:
        text = say(
            "There is no golden (reference) run to compare with, so numbers that are wrong but "
            "look normal would go unnoticed."
        )
        yield "no_golden", text
    elif route == "none" and not any(summary.comparison for summary in case.summaries):
        text = say(
            "Only the logs were compared, because no step was dumped in both runs. A small "
            "fault may not show in a log."
        )
        yield "logs_only", text
    if case.settings.ranks and len(case.settings.ranks) < (topology.world_size or 0):
        text = say(
            "Only rank {ranks} was analysed. The fault may begin on another.",
            ranks=format_ranges(case.settings.ranks),
        )
        yield "some_ranks", text
    elif case.outlines("target") and not topology.stated:
        text = say(
            "The files do not say how many ranks the job had, so a missing last rank would go "
            "unnoticed."
        )
        yield "world_size_unknown", text
    for role in sorted(case.evidence.runs.keys() - set(case.roles_relied_on)):
        if case.damage(role):
            text = say(
                "The dump of {run} is damaged, but this diagnosis does not need it.",
                run=wording.RUNS[role],
            )
            yield "unused_dump_damaged", text
    if case.symptom.origin and route != "unsupported" and case.reproduced is None:
        text = say(
            "Dumping can change a run. Without both `train.log` and `dump.log`, nothing shows "
            "that the dumped run has the original symptom."
        )
        yield "reproduction_unknown", text


def _comparison(case: Investigation) -> Iterator[tuple[str, Text]]:
    route, origin = case.symptom.route, case.symptom.origin
    if route in ("E01", "E02"):
        size = origin.deviation if origin and origin.cause in ("kernel", "input") else None
        if size and size.times_floor < thresholds.NEAR_THE_FLOOR:
            text = say(
                "The difference is not much larger than rounding. Comparing both runs in "
                "float32 would show whether it is a fault."
            )
            yield "near_the_floor", text
        if not case.repeat_compared:
            text = say(
                "The target ran only once, so its numbers may also vary from run to run. A "
                "repeat run would show that."
            )
            yield "stability_unverified", text
        if origin and all(o.summary != "tensor" for o in case.outlines("target")):
            text = say(
                "The dumps hold statistics, which stay the same when elements only change "
                "places. A fault of that kind could lie earlier."
            )
            yield "statistics_only", text
    repetitions = (summary.repetition for summary in case.summaries if summary.repetition)
    if route == "E08" and origin and not all(found.bitwise for found in repetitions):
        text = say(
            "The dumps have no checksums, so the runs may differ earlier in their last bits. "
            "Dump with `summary_mode: md5`."
        )
        yield "no_digests", text
    ordered = (case.target.variable("HCCL_DETERMINISTIC") or "").lower() in ("true", "strict")
    if route == "E08" and (case.topology("target").world_size or 1) > 1 and not ordered:
        text = say(
            "Nothing shows that `HCCL_DETERMINISTIC=true` was set. Without it, sums across "
            "ranks may vary from run to run."
        )
        yield "hccl_unordered", text
    rerouted = any(s.comparison and s.comparison.rerouted for s in case.summaries)
    if rerouted and route not in ("E04", "E08"):
        text = say(
            "Rounding sent some tokens to different experts. After that, only large faults "
            "show; pin the routing or compare in float32 to see more."
        )
        yield "rerouted", text


def _work_differences(case: Investigation) -> Iterator[tuple[str, Text]]:
    if case.symptom.route in ("E04", "E08"):
        return
    comparisons = [summary.comparison for summary in case.summaries if summary.comparison]
    if key := next((found.harmless for found in comparisons if found.harmless), None):
        text = say(
            "`{key}` differs from the golden run, but that affects neither the loss nor a "
            "gradient, so it was ignored.",
            key=key,
        )
        yield "difference_set_aside", text
    if any(found.grain.padding for found in comparisons):
        text = say(
            "The runs pad differently. The loss and the gradients were compared in full, and "
            "activations only by their Max and Min."
        )
        yield "other_padding", text
    if any(found.grain.pooled for found in comparisons):
        text = say(
            "The runs split the work differently, so the statistics of micro-batches and ranks "
            "were combined. Partial sums were not compared."
        )
        yield "pooled", text


def _log_limits(case: Investigation) -> Iterator[tuple[str, Text]]:
    if case.symptom.route == "none" and any(d.beyond_tolerance for d in case.drift.values()):
        text = say(
            "The loss is outside the default tolerance, but is as far off where the dumps "
            "agree, so rounding explains it. Set `tolerance` to enforce a limit."
        )
        yield "rounding_exceeds_tolerance", text
    ends = [max(run.logs[0].points, default=0) for run in (case.target, case.golden) if run.logs]
    ends_early = case.drift and min(ends) < thresholds.NEARLY_ALL * max(ends) - 1
    if case.symptom.route == "none" and ends_early:
        text = say(
            "The target's log ends at iteration {ours} and the golden run's at {theirs}. Only "
            "the steps in both were compared.",
            ours=ends[0],
            theirs=ends[1],
        )
        yield "log_ends_early", text
    logs = [log for run in case.evidence.runs.values() for log in run.logs]
    if log := next((log for log in logs if log.ambiguous is not None), None):
        text = say(
            "`{file}` logs iteration {iteration} with several values, as after a restart or "
            "from several ranks. Their mean was used.",
            file=case.evidence.source(log.path).file,
            iteration=log.ambiguous,
        )
        yield "iterations_repeated", text
    guessed = (
        log for log in case.target.logs if log.counted and not case.target.count("logging_steps")
    )
    if case.symptom.onset and case.symptom.origin is None and (log := next(guessed, None)):
        text = say(
            "`{file}` prints no step numbers, so each line was counted as one step. If that is "
            "wrong, give `logging_steps` in the run's config, or use `trainer_state.json`.",
            file=case.evidence.source(log.path).file,
        )
        yield "iterations_counted", text
    for log in case.golden.logs[:1]:
        if onset := finiteness(case.curve(log), None).onset:
            text = say(
                "The golden run itself has NaN or Inf from iteration {iteration}, so those "
                "steps were not compared.",
                iteration=onset.iteration,
            )
            yield "golden_nonfinite", text


def _unverified_indices(case: Investigation) -> Iterator[tuple[str, Text]]:
    origin = case.symptom.origin
    if (
        origin is None
        or origin.cause not in ("kernel", "unverified")
        or case.symptom.route == "E04"
    ):
        return
    unverified = [
        s.name for s in origin.slots if not (s.tensor.is_float or s.tensor.digest or s.tensor.file)
    ]
    if unverified:
        text = say(
            "Statistics cannot show that the integers in `{slots}`, such as labels, are the "
            "same. Compare them first.",
            slots=unverified,
        )
        yield "indices_unverified", text


def _harmless_nonfinite(case: Investigation) -> Iterator[tuple[str, Text]]:
    lone = (s.scan.suspect for s in case.summaries if s.scan and s.scan.only_flagged)
    flagged = case.symptom.origin if case.symptom.route == "E04" else next(lone, None)
    if flagged and any(outline.summary == "nan_check" for outline in case.outlines("target")):
        text = say(
            "`nan_check` flags `{key}` in step {step}, but a harmless overflow inside a kernel "
            "does that too. Dump that step with the task `statistics`.",
            key=flagged.key,
            step=flagged.step,
        )
        yield "flags_only", text
        return
    transient = (s.scan.suspect for s in case.summaries if s.scan and s.scan.transient)
    if found := next(filter(None, transient), None):
        text = say(
            "A NaN or Inf ({place}) was ignored, because it is gone by the end of that step.",
            place=suspects.place(found, None),
        )
        yield "transient_nonfinite", text
