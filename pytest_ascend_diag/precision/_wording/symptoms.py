"""What kind of problem the evidence shows, and when it begins, in words."""

from __future__ import annotations

from ..._model.text import Text, say
from .._analysis.curves import Onset
from .._analysis.routing import Symptom

_METRICS = {"loss": say("loss"), "grad_norm": say("gradient norm")}
UNSUPPORTED = {
    "update": (
        say("The fault is in the parameter update, which no route covers."),
        say(
            "Compare the optimizers: learning rate and its schedule, betas, epsilon, weight "
            "decay, clipping, and any fused implementation. Then rerun the target with the golden "
            "run's optimizer."
        ),
    ),
    "resume": (
        say("A mismatch after resuming from a checkpoint is not covered."),
        say(
            "Compare what the checkpoint restores: weights, optimizer state, learning-rate "
            "schedule, random state and the position in the data."
        ),
    ),
    "inference": (
        say("Inference accuracy is not covered: this skill diagnoses training."),
        say(
            "Use a tool for inference accuracy. If training is at fault, describe that in "
            "`symptom`."
        ),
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
        say("The target crashed before its training ended, so its numbers clear nothing."),
        say("Diagnose the crash with the `triage` skill, then run the case on a whole log."),
    ),
    "stopped": (
        say("The target's log stops before its last iteration, and before the golden run's."),
        say(
            "Bring the whole log. If you stopped the job on purpose, cut the golden log at the "
            "same iteration."
        ),
    ),
    "unstable": (
        say(
            "The log bears the symptom out: the loss or the gradient norm leaps, rises or stalls. "
            "No other run shows that to be a fault of the device."
        ),
        say(
            "Run the same steps on a reference device, or once more, and dump both runs around "
            "that step. If they agree, look at the data and the learning rate."
        ),
    ),
    "anomaly": (
        say("The target is at odds with its own earlier steps, or its ranks with each other."),
        say("Follow up the first anomaly."),
    ),
    "speed": (
        say("Speed is not a precision fault."),
        say("Profile the job instead."),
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
        return say("The job stopped on a non-finite value at {when}.", when=when)
    if found.metric == "validation":
        return say("The validation loss is first non-finite after {when}.", when=when)
    metric = _METRICS[found.metric]
    if found.other is None:
        return say("The logged {metric} is first non-finite at {when}.", metric=metric, when=when)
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
        "The logged {metric} first parts from the golden run's at {when}: {ours} against {theirs}.",
        **values,
    )


def first_sign(symptom: Symptom) -> Text:
    """When a route's symptom begins. Where, is for the analysis to say, behind the gates."""
    if symptom.onset and (symptom.origin is None or symptom.onset.step <= symptom.origin.step):
        return onset(symptom.onset, symptom.route)
    if symptom.origin:
        return say("The dumps show it in step {step}.", step=symptom.origin.step)
    return say("case.yaml describes this symptom, and the evidence cannot test it.")
