"""What kind of problem the evidence shows, and when it begins, in words."""

from __future__ import annotations

from ..._model.text import Text, say
from .._analysis.curves import Onset
from .._analysis.routing import Symptom

METRICS = {"loss": say("loss"), "grad_norm": say("gradient norm")}
UNSUPPORTED = {
    "update": (
        say(
            "The fault is in the optimizer's update of the weights, which a dump does not look "
            "inside."
        ),
        say(
            "Rerun with the golden run's optimizer, and compare learning rate, schedule, betas, "
            "epsilon, weight decay, clipping and any fused version."
        ),
    ),
    "resume": (
        say(
            "The mismatch follows a resume from a checkpoint, and this skill does not examine "
            "checkpoints."
        ),
        say(
            "Compare what the checkpoint restores: weights, optimizer state, learning-rate "
            "schedule, random state and the position in the data."
        ),
    ),
    "inference": (
        say("This skill diagnoses training, and not the accuracy of inference."),
        say("Use a tool for inference accuracy. If training is at fault, say so in the symptom."),
    ),
    "framework": (
        say("Only PyTorch training is covered."),
        say("Use msprobe's own comparison for that framework."),
    ),
    "memory": (
        say("Running out of memory is not a precision fault."),
        say("Solve the memory problem first, and come back if the numbers are wrong as well."),
    ),
    "crash": (
        say("The job crashed before training ended, so its numbers cannot show that all is well."),
        say(
            "Diagnose the crash first: run `ascend-diag --skill triage` on the same log. Then come "
            "back with the log of a whole run."
        ),
    ),
    "stopped": (
        say(
            "The target's log stops before its planned last iteration, and earlier than the golden "
            "run's."
        ),
        say(
            "Bring the whole log. If you stopped the job on purpose, cut the golden log at the "
            "same iteration."
        ),
    ),
    "unstable": (
        say(
            "The log confirms the symptom: the loss or the gradient norm jumps, rises or stalls. "
            "One run cannot show whether the device is at fault."
        ),
        say(
            "Run the same steps on a device that you trust, and give that log with `--golden`. If "
            "it looks the same, check the data and learning rate."
        ),
    ),
    "anomaly": (
        say("A step is out of line with the steps before it, or a rank with the other ranks."),
        say("Start with the earliest anomaly."),
    ),
    "speed": (
        say("Speed is not a precision fault."),
        say("Profile the job, and give the profile to `ascend-diag`."),
    ),
}


def onset(found: Onset, route: str) -> Text:
    when = say(
        "step {step} (iteration {iteration} in the log)", step=found.step, iteration=found.iteration
    )
    if found.earliest < found.step:
        when = say(
            "{when} or up to {count} steps before it", when=when, count=found.step - found.earliest
        )
    if found.metric == "abort":
        return say("The job stopped on a NaN or Inf at {when}.", when=when)
    if found.metric == "validation":
        return say("The validation loss first becomes NaN or Inf after {when}.", when=when)
    metric = METRICS[found.metric]
    if found.other is None:
        return say(
            "The logged {metric} first becomes NaN or Inf at {when}.", metric=metric, when=when
        )
    values = {
        "metric": metric,
        "when": when,
        "ours": repr(found.value),
        "theirs": repr(found.other),
    }
    if route == "E08":
        return say(
            "The logged {metric} first differs from the repeat's at {when}: {ours} against "
            "{theirs}.",
            **values,
        )
    return say(
        "The logged {metric} first differs from the golden run's at {when}: {ours} against "
        "{theirs}.",
        **values,
    )


def first_sign(symptom: Symptom) -> Text:
    """When a route's symptom begins. Where, is for the analysis to say, behind the gates."""
    if symptom.onset and (symptom.origin is None or symptom.onset.step <= symptom.origin.step):
        return onset(symptom.onset, symptom.route)
    if symptom.origin:
        return say("The dumps show it in step {step}.", step=symptom.origin.step)
    return say("You describe this symptom, but these files can neither confirm it nor rule it out.")
