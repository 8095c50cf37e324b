"""The limits of the evidence behind a conclusion."""

from __future__ import annotations

from collections.abc import Iterator

from ..._model.results import Finding
from ..._model.text import Text, say
from .. import _wording as wording
from .._analysis.finiteness import finiteness
from .._wording import suspects
from . import Investigation

_NEAR_THE_FLOOR = 2
_NEARLY_ALL = 0.9


def risks(case: Investigation) -> Iterator[Finding]:
    for name, text in (
        *_coverage(case),
        *_comparison(case),
        *_grain(case),
        *_log_limits(case),
        *_unverified_indices(case),
        *_harmless_nonfinite(case),
    ):
        yield Finding(id=name, text=text)


def _coverage(case: Investigation) -> Iterator[tuple[str, Text]]:
    route, topology = case.symptom.route, case.topology("target")
    if route == "none" and not case.golden_compared:
        yield (
            "no_golden",
            say("Nothing was compared with a golden run, so a mismatch would pass unseen."),
        )
    elif route == "none" and not any(summary.comparison for summary in case.summaries):
        yield (
            "logs_only",
            say(
                "No step was dumped in both the target and the golden run, so only their logs "
                "were compared. A small fault can stay within the tolerance."
            ),
        )
    if case.settings.ranks and len(case.settings.ranks) < (topology.world_size or 0):
        yield (
            "some_ranks",
            say(
                "Only rank {ranks} was analysed. The fault may begin on another.",
                ranks=wording.steps(sorted(case.settings.ranks)),
            ),
        )
    elif case.outlines("target") and not topology.stated:
        yield (
            "world_size_unknown",
            say("Nothing states the number of ranks, so a missing last rank would pass unseen."),
        )
    for role in sorted(case.evidence.runs.keys() - set(case.roles_relied_on)):
        if case.damage(role):
            yield (
                "unused_dump_damaged",
                say(
                    "The dump of `{run}` is damaged. This route does not need it.",
                    run=wording.ROLES[role],
                ),
            )
    if case.symptom.origin and route != "unsupported" and case.reproduced is None:
        yield (
            "reproduction_unknown",
            say(
                "No pair of `train.log` and `dump.log` shows that the dumped run has the plain "
                "run's symptom."
            ),
        )


def _comparison(case: Investigation) -> Iterator[tuple[str, Text]]:
    route, origin = case.symptom.route, case.symptom.origin
    if route in ("E01", "E02"):
        size = origin.deviation if origin and origin.cause in ("kernel", "input") else None
        if size and size.times_floor < _NEAR_THE_FLOOR:
            yield (
                "near_the_floor",
                say(
                    "The difference is close to the noise floor. A comparison in float32 would "
                    "tell a fault from unusually large rounding."
                ),
            )
        if not case.repeat_compared:
            yield (
                "stability_unverified",
                say(
                    "Stability is unverified: without a repeat run, the mismatch could be "
                    "run-to-run variation (E08)."
                ),
            )
        if origin and all(o.summary != "tensor" for o in case.outlines("target")):
            yield (
                "statistics_only",
                say(
                    "Statistics cannot see elements that only changed places, so such a fault "
                    "could lie earlier."
                ),
            )
    if (
        route == "E08"
        and origin
        and not all(s.repetition.bitwise for s in case.summaries if s.repetition)
    ):
        yield (
            "no_digests",
            say(
                "The dumps have no digests, so a difference in the last bits could lie earlier. "
                "Dump with `summary_mode: md5`."
            ),
        )
    if (
        route == "E08"
        and (case.topology("target").world_size or 1) > 1
        and (case.target.variable("HCCL_DETERMINISTIC") or "").lower() not in ("true", "strict")
    ):
        yield (
            "hccl_unordered",
            say("Nothing shows `HCCL_DETERMINISTIC=true`; without it, reductions need not repeat."),
        )
    if route not in ("E04", "E08") and any(
        s.comparison and s.comparison.rerouted for s in case.summaries
    ):
        yield (
            "rerouted",
            say(
                "Rounding sent some tokens to other experts. After that, only gross faults show; "
                "fix the routing or compare in float32 to see more."
            ),
        )


def _grain(case: Investigation) -> Iterator[tuple[str, Text]]:
    if case.symptom.route in ("E04", "E08"):
        return
    comparisons = [summary.comparison for summary in case.summaries if summary.comparison]
    if key := next((found.harmless for found in comparisons if found.harmless), None):
        text = say(
            "`{key}` differs from the golden run, but that reaches neither the loss nor a "
            "gradient, so it was set aside.",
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
            "Micro-batches and ranks were pooled. Partial sums, such as a gradient before it is "
            "reduced, were not compared."
        )
        yield "pooled", text


def _log_limits(case: Investigation) -> Iterator[tuple[str, Text]]:
    if case.symptom.route == "none" and any(d.beyond_tolerance for d in case.drift.values()):
        yield (
            "rounding_exceeds_tolerance",
            say(
                "The loss is outside the default tolerance, but is about as far off in steps whose "
                "dumps agree, so rounding explains it. Set `tolerance` to make the limit binding."
            ),
        )
    ends = [max(run.logs[0].points, default=0) for run in (case.target, case.golden) if run.logs]
    if case.symptom.route == "none" and case.drift and min(ends) < _NEARLY_ALL * max(ends) - 1:
        yield (
            "log_ends_early",
            say(
                "The target's log ends at iteration {ours} and the golden run's at {theirs}. Only "
                "the steps in both were compared.",
                ours=ends[0],
                theirs=ends[1],
            ),
        )
    logs = [log for run in case.evidence.runs.values() for log in run.logs]
    if log := next((log for log in logs if log.ambiguous is not None), None):
        yield (
            "iterations_repeated",
            say(
                "`{file}` logs iteration {iteration} with several values, as after a restart or "
                "from several ranks. Their mean was used.",
                file=case.evidence.source(log.path).file,
                iteration=log.ambiguous,
            ),
        )
    guessed = (
        log for log in case.target.logs if log.counted and not case.target.count("logging_steps")
    )
    if case.symptom.onset and case.symptom.origin is None and (log := next(guessed, None)):
        yield (
            "iterations_counted",
            say(
                "`{file}` prints no step numbers, so each line was counted as one step. If it is "
                "not, give `logging_steps` in the run's config, or use `trainer_state.json`.",
                file=case.evidence.source(log.path).file,
            ),
        )
    for log in case.golden.logs[:1]:
        if onset := finiteness(case.curve(log), None).onset:
            yield (
                "golden_nonfinite",
                say(
                    "The golden run is itself non-finite from iteration {iteration}; those steps "
                    "were not compared.",
                    iteration=onset.iteration,
                ),
            )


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
        yield (
            "indices_unverified",
            say(
                "Statistics cannot show that the integers in `{slots}`, such as labels, are the "
                "same. Compare them first.",
                slots=unverified,
            ),
        )


def _harmless_nonfinite(case: Investigation) -> Iterator[tuple[str, Text]]:
    lone = (s.scan.suspect for s in case.summaries if s.scan and s.scan.only_flagged)
    flagged = case.symptom.origin if case.symptom.route == "E04" else next(lone, None)
    if flagged and any(outline.summary == "nan_check" for outline in case.outlines("target")):
        text = say(
            "`nan_check` flags `{key}` in step {step}, but records no values, and an overflow "
            "inside a kernel sets the flag too. Dump that step with the task `statistics`.",
            key=flagged.key,
            step=flagged.step,
        )
        yield "flags_only", text
        return
    transient = (s.scan.suspect for s in case.summaries if s.scan and s.scan.transient)
    if found := next(filter(None, transient), None):
        yield (
            "transient_nonfinite",
            say(
                "A non-finite value at {place} was set aside, because that step ends finite.",
                place=suspects.place(found, None),
            ),
        )
