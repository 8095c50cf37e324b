"""The first record that went wrong, and how to confirm it, in words."""

from __future__ import annotations

from ..._model.text import Text, say
from .._analysis.suspects import Suspect
from . import PHASES, percent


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
