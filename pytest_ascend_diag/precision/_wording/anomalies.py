"""What the run shows against itself, in words."""

from __future__ import annotations

from ..._model.text import Text, say
from .._analysis.anomalies.sign import Sign
from . import filled

_RESULTS = {
    "forward": say("the output of `{name}`"),
    "backward": say("the gradient that `{name}` passes back"),
    "parameters_grad": say("the gradient of `{tensor}` in `{name}`"),
}


def explanation(sign: Sign) -> Text:
    name, where = sign.module or sign.api, {"step": sign.step, "rank": sign.rank}
    if sign.kind == "collective_disagrees":
        return say(
            "In step {step}, the collective `{key}` gives rank {rank} a different result from rank "
            "{peer}. They should be equal.",
            key=sign.api,
            peer=sign.peer,
            **where,
        )
    if sign.kind == "replicas_differ":
        return _replicas(sign)
    what = filled(_RESULTS[sign.phase], name=name, tensor=sign.tensor)
    if sign.kind == "nonfinite":
        return say(
            "In step {step} on rank {rank}, the first NaN or Inf is in {what}.",
            what=what,
            **where,
        )
    times = f"{sign.times:,.0f}" if sign.times < 1e6 else f"{sign.times:.1e}"
    text = say(
        "In step {step} on rank {rank}, the first value to jump is {what}: it is {times} times its "
        "size in earlier steps.",
        what=what,
        times=times,
        **where,
    )
    if not sign.handed_in:
        return text
    earlier = say("Its input had already jumped, in unrecorded code.")
    return say("{first} {second}", first=text, second=earlier)


def _replicas(sign: Sign) -> Text:
    parameter = f"{sign.module}.{sign.tensor}"
    name = say("`{value}`", value=parameter)
    if sign.phase != "forward":
        name = say("the reduced gradient of {name}", name=name)
    return say(
        "In step {step}, {name} differs between rank {rank} and rank {peer}, but should be equal. "
        "Parameters affected: {count}.",
        step=sign.step,
        name=name,
        rank=sign.rank,
        peer=sign.peer,
        count=sign.count,
    )


def next_step(sign: Sign) -> Text:
    if sign.kind == "collective_disagrees":
        return say(
            "Rerun without overlapping communication: if that helps, a buffer is reused too early. "
            "If not, move rank {rank} to another device.",
            rank=sign.rank,
        )
    if sign.kind == "replicas_differ":
        return say(
            "Check that the gradient of `{module}` is all-reduced over its ranks, and that they "
            "start from the same weights.",
            module=sign.module,
        )
    return say(
        "Rerun step {step} from a checkpoint. If it is fine now, suspect rank {rank}'s device. If "
        "not, try it on a GPU or CPU, to tell bad data from a bad kernel.",
        step=sign.step,
        rank=sign.rank,
    )
