"""The first record that went wrong, and how to confirm it, in words."""

from __future__ import annotations

from collections.abc import Sequence

from ..._model.ranges import format_ranges
from ..._model.text import Text, say
from .._analysis.suspects import Suspect
from .._readers.records import Record
from . import PHASES, filled, percent

# By cause. Each sentence begins with the call, as `_subject` names it.
_NONFINITE = {
    "kernel": say("{call} is the first to return NaN or Inf. Its inputs have none, masks aside."),
    "communication": say("{call} returns NaN or Inf, although no dumped rank gave it any."),
    "weights": say("{call} already has NaN or Inf in its weights when the step begins."),
    "data": say("{call} is fed data that already holds NaN or Inf."),
    "input": say("{call} receives NaN or Inf from code that the dump does not record."),
    "update": say(
        "{call} has NaN or Inf in its weights, which the optimizer's last step put there."
    ),
}
_UNREPEATABLE = {
    "kernel": say("{call} gets the same inputs in both runs, but returns a different {result}."),
    "random": say("{call} draws different random numbers in the repeat."),
    "weights": say("{call} already has different weights in the two runs when the step begins."),
    "data": say("{call} is fed different data in the repeat."),
    "input": say("{call} receives a different input in the repeat, from unrecorded code."),
}
_MISMATCH = {
    "kernel": say(
        "{call} gets the same inputs as in the golden run, but returns a different {result}."
    ),
    "communication": say(
        "{call} gets the right inputs from every dumped rank, but returns a different {result}."
    ),
    "unverified": say(
        "{call} returns a different {result}. The fault is in the call, or in `{slots}`, which the "
        "dumps cannot compare."
    ),
    "buffer": say("{call} uses a buffer (a stored table) that differs from the golden run's."),
    "labels": say("{call} is given different labels than in the golden run."),
    "mask": say("{call} is not given the same mask as in the golden run."),
    "untied": say(
        "{call} gives `{tensor}` a different gradient, because only one run ties that weight to "
        "another module."
    ),
    "unreduced": say("{call} leaves a gradient of `{tensor}` that is never summed over the ranks."),
    "random": say("{call} draws different random numbers than in the golden run."),
    "weights": say("{call} starts the step with different weights than in the golden run."),
    "data": say("{call} is fed different data than in the golden run."),
    "input": say(
        "{call} receives a wrong input, from code that could not be compared with the golden run."
    ),
}
_BY_ROUTE = {"E04": _NONFINITE, "E08": _UNREPEATABLE}
_NEXT_STEPS = {
    "argument": say("Give that argument the golden run's value, change nothing else, and rerun."),
    "update": say(
        "Rerun with a plain, unfused optimizer, and check its epsilon and the gradient clipping."
    ),
    "weights": say(
        "Compare the checkpoint of `{module}` in both runs, and any script that converted it. "
        "Then rerun with the same weights."
    ),
    "data": say(
        "Save the batch of step {step} on rank {rank}, and check the data set, tokenizer, "
        "order and sharding. Then rerun on a fixed batch."
    ),
    "random": say(
        "Set dropout to 0 in both runs, or draw the numbers on the CPU from one seed, and rerun."
    ),
    "communication": say(
        "Rerun with `HCCL_DETERMINISTIC=true` and without overlapping communication and "
        "compute. If that changes nothing, reduce in float32."
    ),
    "input": say(
        "Read your code between `{previous}` and this call. `msprobe_config.json` dumps the "
        "tensors of that stretch."
    ),
    "unverified": say(
        "Use `msprobe_config.json` to dump this call's tensors in both runs, with the same "
        "padding. If the inputs are equal, the call is at fault."
    ),
    "buffer": say(
        "Compare how both runs build that buffer: settings such as `rope_theta`, and whether it "
        "was cast to half precision with the model."
    ),
    "labels": say(
        "Compare how both runs build the labels: whether they are shifted, and which positions "
        "are ignored."
    ),
    "mask": say("Compare the masks that both runs build, and pass the golden run's to this call."),
    "untied": say("Tie the weights in both runs or in neither, as with `tie_word_embeddings`."),
    "unreduced": say(
        "Find why this parameter is left out of the gradient reduction, and put it back in."
    ),
}


def place(found: Suspect, node: str | None) -> Text:
    parts = [say("step {step}", step=found.step), _rank([found.rank], node), PHASES[found.phase]]
    if found.module:
        parts.append(say("module `{module}`", module=found.module))
    parts.append(say("`{key}`, tensor `{tensor}`", key=found.key, tensor=found.tensor))
    return say("{parts}", parts=parts)


def location(found: Suspect, ranks: Sequence[int], node: str | None) -> Text:
    """`ranks` are all on which it begins. Their `node` is named only for a single one."""
    return say(
        "This first happens in step {step}, on {rank}. In the dump, see `{tensor}` of `{key}`.",
        step=found.step,
        rank=_rank(ranks, node),
        tensor=found.tensor,
        key=found.key,
    )


def explanation(found: Suspect, route: str) -> Text:
    """What is wrong at the place."""
    cause = _cause(found)
    if cause == "update" and route != "E04":
        return say("The runs agree until the update before step {step}.", step=found.step)
    if found.argument and route not in _BY_ROUTE:
        slot, ours, theirs = found.argument
        return say(
            "{call} is given `{ours}` for its argument `{slot}`, but `{theirs}` in the golden run.",
            call=_subject(found),
            slot=slot,
            ours=repr(ours),
            theirs=repr(theirs),
        )
    sentences = _BY_ROUTE.get(route, _MISMATCH)
    return filled(
        sentences.get(cause, sentences["kernel"]),
        call=_subject(found),
        result=say("result") if found.phase == "forward" else say("gradient"),
        tensor=found.tensor,
        slots=found.unverified,
    )


def deviation(found: Suspect) -> Text | None:
    measured = found.deviation
    if measured is None:
        return None
    values = {"name": measured.statistic, "error": percent(measured.relative)}
    if measured.statistic == "elements":
        size = say("That tensor's elements differ by {error} (relative L2 distance)", **values)
    elif measured.statistic == "shape":
        size = say("That tensor's number of elements differs by {error}", **values)
    elif measured.statistic == "Mean":
        size = say("That tensor's Mean differs by {error} of a typical element", **values)
    else:
        size = say("That tensor's {name} differs by {error}", **values)
    if measured.times_floor <= 1:
        return say("{sentence}.", sentence=size)
    times = (
        f"{measured.times_floor:,.0f}"
        if measured.times_floor > 10
        else f"{measured.times_floor:.1f}"
    )
    return say(
        "{size}, which is {times} times the noise floor (the most that rounding explains).",
        size=size,
        times=times,
    )


def next_step(found: Suspect, route: str) -> Text:
    """The smallest experiment that would confirm or clear the suspect."""
    module, operator = found.module or found.key, _operator(found)
    if advice := _NEXT_STEPS.get(_cause(found)):
        previous = found.previous_key or "-"
        return filled(advice, module=module, step=found.step, rank=found.rank, previous=previous)
    if route == "E04":
        return say(
            "Check on the page whether its inputs are too large or out of range. If not, rerun "
            "with only `{name}` in higher precision or on the CPU.",
            name=operator or module,
        )
    if operator is None:
        return say(
            "Rerun with only `{module}` in higher precision or on the CPU. If the problem goes "
            "away, this module is the cause.",
            module=module,
        )
    if route == "E08":
        return say(
            "Run twice with `torch.use_deterministic_algorithms(True)`, or with only `{name}` on "
            "the CPU. If the runs then agree, it is the cause.",
            name=operator,
        )
    return say(
        "Rerun with only this `{name}` call in higher precision, on the CPU or unfused. If the "
        "problem goes away, it is the cause.",
        name=operator,
    )


def _rank(ranks: Sequence[int], node: str | None) -> Text:
    if node and len(ranks) == 1:
        return say("rank {rank} (node `{node}`)", rank=ranks[0], node=node)
    return say("rank {rank}", rank=format_ranges(ranks))


def _cause(found: Suspect) -> str:
    return "update" if found.phase == "update" else found.cause


def _operator(found: Suspect) -> str | None:
    """`add` for `Tensor.__add__.7.forward`; None for a module."""
    record = Record(found.key)
    return None if record.is_module else (record.name.partition(".")[2] or record.name).strip("_")


def _subject(found: Suspect) -> Text:
    operator, module = _operator(found), found.module
    name = say("`{value}`", value=operator or module or Record(found.key).path)
    if operator and module:
        name = say("{name} in `{module}`", name=name, module=module)
    if found.phase == "backward":
        return say("The backward pass of {name}", name=name)
    return (
        say("The operator {name}", name=name) if operator else say("The module {name}", name=name)
    )
