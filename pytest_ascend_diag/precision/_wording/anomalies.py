"""What the run shows against itself, in words."""

from __future__ import annotations

from ..._model.text import Text, say
from .._analysis.anomalies.sign import Sign

_RESULTS = {
    "forward": say("the output of `{name}`"),
    "backward": say("the gradient that `{name}` hands back"),
    "parameters_grad": say("the gradient of `{tensor}` in `{name}`"),
}


def explanation(sign: Sign) -> Text:
    name, where = sign.module or sign.api, {"step": sign.step, "rank": sign.rank}
    if sign.kind == "collective_disagrees":
        return say(
            "In step {step}, `{key}` leaves rank {rank} with another result than rank {peer}.",
            key=sign.api,
            peer=sign.peer,
            **where,
        )
    if sign.kind == "replicas_differ":
        return _replicas(sign)
    what = _RESULTS[sign.phase].model_copy(update={"values": {"name": name, "tensor": sign.tensor}})
    if sign.kind == "nonfinite":
        return say(
            "In step {step} on rank {rank}, the first value that is not finite is {what}.",
            what=what,
            **where,
        )
    times = f"{sign.times:,.0f}" if sign.times < 1e6 else f"{sign.times:.1e}"
    text = say(
        "In step {step} on rank {rank}, the first value to leap is {what}: {times} times its size "
        "in the steps before.",
        what=what,
        times=times,
        **where,
    )
    if not sign.handed_in:
        return text
    earlier = say("Its input had leapt already, in code that was not recorded.")
    return say("{first} {second}", first=text, second=earlier)


def _replicas(sign: Sign) -> Text:
    parameter = f"{sign.module}.{sign.tensor}"
    name = say("`{value}`", value=parameter)
    if sign.phase != "forward":
        name = say("the reduced gradient of {name}", name=name)
    return say(
        "In step {step}, {name} differs between rank {rank} and rank {peer}, which should hold "
        "the same. Parameters that differ so: {count}.",
        step=sign.step,
        name=name,
        rank=sign.rank,
        peer=sign.peer,
        count=sign.count,
    )


def next_step(sign: Sign) -> Text:
    if sign.kind == "collective_disagrees":
        return say(
            "Rerun with no overlap of communication, then with rank {rank} on another device. If "
            "the first helps, a buffer is reused too early; if the second, suspect the hardware.",
            rank=sign.rank,
        )
    if sign.kind == "replicas_differ":
        return say(
            "Check that the gradient of `{module}` is reduced over every rank that holds it, and "
            "that all start from the same weights.",
            module=sign.module,
        )
    return say(
        "Rerun step {step} from the checkpoint before it, and dump it. If it does not recur, "
        "suspect the device of rank {rank}. If it does, run it on a reference device, which tells "
        "a kernel from the batch.",
        step=sign.step,
        rank=sign.rank,
    )
