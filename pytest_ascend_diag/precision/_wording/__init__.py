"""What the analysis found, in words that an engineer can act on."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from ..._model.text import Text, say
from .._analysis.curves import Onset
from .._analysis.routing import Symptom
from .._analysis.suspects import Suspect

ROUTE_NAMES = {
    "E01": say("E01, forward mismatch with the golden run"),
    "E02": say("E02, backward mismatch with the golden run"),
    "E04": say("E04, NaN, Inf or overflow"),
    "E08": say("E08, repeated runs differ"),
    "unsupported": say("unsupported, a problem that no route covers"),
    "none": say("none, no anomaly"),
}
READINESS = {
    "EXECUTION_READY": say("Experiments can run from here once you approve them."),
    "HANDOFF_READY": say("Experiments can be written as scripts for someone else to run."),
    "OFFLINE_ONLY": say(
        "To have these experiments run and judged, give `launch.command` and `launch.execution` in "
        "case.yaml."
    ),
    "EXECUTION_BLOCKED": say("No experiment can run, so no cause can be confirmed."),
}
PHASES = {"forward": say("forward"), "backward": say("backward"), "update": say("parameter update")}
_METRICS = {"loss": say("loss"), "grad_norm": say("gradient norm")}
ROLES = {"target": say("target"), "repeat": say("repeat"), "golden": say("golden")}
GRANULARITIES = {
    "tensor": say("a tensor"),
    "api": say("an API"),
    "module": say("a module"),
    "interval": say("an interval"),
    "step": say("a step"),
    "node": say("a node"),
    "environment": say("the environment"),
    "configuration": say("the configuration"),
}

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


def spans(numbers: list[int] | range) -> list[list[int]]:
    """The first and last of each run of consecutive numbers."""
    if isinstance(numbers, range) and numbers:
        # A step misread from a log can make it endless.
        return [[numbers[0], numbers[-1]]]
    found: list[list[int]] = []
    for number in numbers:
        if found and number == found[-1][1] + 1:
            found[-1][1] = number
        else:
            found.append([number, number])
    return found


def steps(numbers: list[int] | range) -> str:
    """`0-2, 5`."""
    return ", ".join(str(a) if a == b else f"{a}-{b}" for a, b in spans(numbers)) or "-"


def listed(words: Iterable[Text]) -> Text:
    """Nouns, which Chinese joins with another comma than clauses."""
    return functools.reduce(lambda a, b: say("{first}, {second}", first=a, second=b), words)


def runs(roles: Iterable[str]) -> Text:
    return listed(ROLES[role] for role in roles)


def percent(share: float) -> str:
    return f"{share * 100:.3g}%"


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


def place(found: Suspect, node: str | None) -> Text:
    parts = [say("step {step}", step=found.step), say("rank {rank}", rank=found.rank)]
    if node:
        parts[1] = say("rank {rank} on `{node}`", rank=found.rank, node=node)
    parts.append(PHASES[found.phase])
    if found.module:
        parts.append(say("module `{module}`", module=found.module))
    parts.append(say("`{key}`, tensor `{tensor}`", key=found.key, tensor=found.tensor))
    return say("{parts}", parts=parts)


def explanation(found: Suspect, route: str) -> Text:
    """What is wrong at the place."""
    names: dict[str, object] = {"key": found.key, "tensor": found.tensor}
    names |= {"slots": list(found.unverified)} if found.unverified else {}
    if found.cause == "update" or found.phase == "update":
        if route == "E04":
            return say(
                "The parameter `{tensor}` of `{key}` is non-finite although the step before was "
                "finite: the update made it so.",
                **names,
            )
        return say(
            "The runs agree until the update, and then differ, first at `{key}` in step {step}.",
            key=found.key,
            step=found.step,
        )
    if route == "E04":
        return _NONFINITE.get(found.cause, _NONFINITE["kernel"]).model_copy(
            update={"values": names}
        )
    if route == "E08":
        return _UNREPEATABLE.get(found.cause, _UNREPEATABLE["kernel"]).model_copy(
            update={"values": names}
        )
    if found.argument:
        slot, ours, theirs = found.argument
        return say(
            "`{key}` is called with `{slot}` = `{ours}`, and in the golden run with `{theirs}`.",
            key=found.key,
            slot=slot,
            ours=repr(ours),
            theirs=repr(theirs),
        )
    return _MISMATCH[found.cause].model_copy(update={"values": names})


_NONFINITE = {
    "kernel": say(
        "`{key}` makes a non-finite `{tensor}` from inputs that are finite or only masked."
    ),
    "communication": say(
        "`{key}` returns a non-finite `{tensor}`, although no dumped rank gave it one."
    ),
    "weights": say(
        "The parameter `{tensor}` of `{key}` is already non-finite when the step begins."
    ),
    "data": say("The model's input `{tensor}` is already non-finite at `{key}`."),
    "input": say(
        "`{key}` is handed a non-finite `{tensor}` by an operation that the dump does not record."
    ),
}
_UNREPEATABLE = {
    "kernel": say("`{key}` gets equal inputs in both runs and returns an unequal `{tensor}`."),
    "random": say("`{key}` draws other random numbers in the repeat."),
    "weights": say("The parameter `{tensor}` of `{key}` already differs when the step begins."),
    "data": say("The repeat feeds `{key}` other data in `{tensor}`."),
    "input": say(
        "`{key}` is handed an unequal `{tensor}` by an operation that the dump does not record."
    ),
}
_MISMATCH = {
    "kernel": say(
        "`{key}` gets the same inputs as in the golden run and returns a different `{tensor}`."
    ),
    "communication": say(
        "`{key}` returns a different `{tensor}`, although what the dumped ranks gave it agrees."
    ),
    "unverified": say(
        "`{key}` returns a different `{tensor}`. The dumps cannot show that its `{slots}` is the "
        "same in both runs, so the fault is there or in the call."
    ),
    "buffer": say(
        "`{key}` works from a buffer that differs from the golden run's, as `{tensor}` shows."
    ),
    "labels": say("`{key}` is given other labels in `{tensor}` than in the golden run."),
    "mask": say("`{key}` is not given the same mask as in the golden run, as `{tensor}` shows."),
    "untied": say(
        "`{key}` has another gradient of `{tensor}`: only one of the runs shares that weight "
        "between two modules."
    ),
    "unreduced": say(
        "The gradient `{tensor}` of `{key}` reaches clipping as this rank computed it: it was not "
        "reduced over the ranks."
    ),
    "random": say("`{key}` draws other random numbers than in the golden run."),
    "weights": say(
        "The parameter `{tensor}` of `{key}` differs from the golden run's when the step begins."
    ),
    "data": say("`{key}` is fed other data in `{tensor}` than in the golden run."),
    "input": say(
        "`{key}` is handed a different `{tensor}` by an operation that the dump does not pair "
        "with the golden run's."
    ),
}


def deviation(found: Suspect) -> Text | None:
    measured = found.deviation
    if measured is None:
        return None
    values = {"name": measured.statistic, "error": percent(measured.relative)}
    if measured.statistic == "elements":
        size = say("Its elements differ by {error} (relative L2 distance)", **values)
    elif measured.statistic == "shape":
        size = say("Its number of elements differs by {error}", **values)
    elif measured.statistic == "Mean":
        size = say("Its Mean differs by {error} of a typical element", **values)
    else:
        size = say("Its {name} differs by {error}", **values)
    if measured.times_floor <= 1:
        return say("{sentence}.", sentence=size)
    times = (
        f"{measured.times_floor:,.0f}"
        if measured.times_floor > 10
        else f"{measured.times_floor:.1f}"
    )
    return say("{size}, which is {times} times the noise floor.", size=size, times=times)


_STEPS = {
    "argument": say("Give that argument the golden run's value, change nothing else, and rerun."),
    "unverified": say(
        "Dump this call's tensors with `msprobe_config.json` in both runs, with the same padding. "
        "If its inputs are equal, rerun with only that call unfused or on the CPU."
    ),
    "buffer": say(
        "Compare how the buffer is made: its settings, such as `rope_theta`, and whether it was "
        "cast to half precision with the model."
    ),
    "labels": say("Compare how the labels are made: their shift, and what is ignored."),
    "mask": say("Compare the masks that both runs build, and pass the golden run's to this call."),
    "untied": say("Tie the weights in both runs or in neither, as with `tie_word_embeddings`."),
    "unreduced": say(
        "Find why this parameter is left out of the gradient reduction, and put it back in."
    ),
}


def next_step(found: Suspect, route: str) -> Text:
    """The smallest experiment that would confirm or clear the suspect."""
    key, module = found.key, found.module or found.key
    if found.cause == "update" or found.phase == "update":
        return say(
            "Rerun with a plain, unfused optimizer, and check its epsilon and the gradient "
            "clipping."
        )
    if found.cause in _STEPS:
        return _STEPS[found.cause]
    if found.cause == "weights":
        return say(
            "Compare the checkpoint and its conversion for `{module}`; load verified weights and "
            "rerun.",
            module=module,
        )
    if found.cause == "data":
        return say(
            "Save the batch of step {step} on rank {rank} and inspect it: data set, tokenizer, "
            "order and sharding. Then rerun on a fixed batch.",
            step=found.step,
            rank=found.rank,
        )
    if found.cause == "random":
        return say(
            "Set dropout to 0 in both runs, or draw the numbers on the CPU from one seed, and "
            "rerun."
        )
    if found.cause == "communication":
        return say(
            "Rerun with `HCCL_DETERMINISTIC=true` and no overlap of communication. If that "
            "changes nothing, reduce in float32."
        )
    if found.cause == "input":
        return say(
            "Read the code between `{previous}` and `{key}`, and dump that stretch with "
            "`msprobe_config.json`.",
            previous=found.previous_key or "-",
            key=key,
        )
    if key.startswith("Module."):
        return say(
            "Rerun with only `{module}` in higher precision or on the CPU. If the symptom goes, "
            "that module is the cause; `msprobe_config.json` dumps its tensors.",
            module=module,
        )
    if route == "E08":
        return say(
            "Run twice with `torch.use_deterministic_algorithms(True)`, or with only `{key}` on "
            "the CPU. If the runs then agree, that call is the cause.",
            key=key,
        )
    return say(
        "Rerun with only `{key}` unfused, in higher precision or on the CPU. If the symptom goes, "
        "that call is the cause; `msprobe_config.json` dumps its tensors.",
        key=key,
    )


def first_sign(symptom: Symptom) -> Text:
    """When a route's symptom begins. Where, is for the analysis to say, behind the gates."""
    if symptom.onset and (symptom.origin is None or symptom.onset.step <= symptom.origin.step):
        return onset(symptom.onset, symptom.route)
    if symptom.origin:
        return say("The dumps show it in step {step}.", step=symptom.origin.step)
    return say("case.yaml describes this symptom, and the evidence cannot test it.")
