"""The first candidate's records and tensors, as the report shows them."""

from __future__ import annotations

from typing import Any

from ..._files.secrets import masked
from .._analysis.suspects import Suspect
from .._investigation import Investigation
from .._readers.msprobe import line_of
from .._readers.records import Tensor
from .._readers.stacks import source_line
from .._wording import suspects

_MOST_SLOTS = 12


def details(case: Investigation, found: Suspect) -> dict[str, Any]:
    """What a reader needs to check the claim against the files."""
    source = case.evidence.source
    # A gradient's record has no stack, so the call is found through its forward pass.
    key = found.forward_key.rpartition(".parameters_grad")[0]
    code = source_line(found.file.parent, f"{key}.forward.0" if key else found.forward_key)
    other = None
    if found.other_file and found.other_key:
        other = source(
            found.other_file, line_of(found.other_file, found.other_key), found.other_key
        )
    slots = [slot for index, slot in enumerate(found.slots) if slot.bad or index < _MOST_SLOTS]
    topology = case.topology("target")
    node = topology.node(case.target, found.rank) if topology.nodes != 1 else None
    ranks = [origin.rank for origin in case.symptom.origins if origin.key == found.key]
    return {
        "location": suspects.location(found, ranks, node),
        "record": source(found.file, line_of(found.file, found.key), found.key),
        "other_record": other,
        "other_role": case.roles[-1],
        "code": code
        and {
            "place": f"{code.file}:{code.line}",
            "function": code.function,
            "text": masked(code.code),
        },
        "deviation": suspects.deviation(found),
        "previous": found.previous_key,
        # Between two devices, digests always differ.
        "digests": case.roles[-1] == "repeat" and any(slot.tensor.digest for slot in slots),
        "tensors": [
            {
                "slot": s.name,
                "bad": s.bad,
                "ours": _cells(s.tensor),
                "theirs": s.other and _cells(s.other),
            }
            for s in slots[: 2 * _MOST_SLOTS]
        ],
    }


def _cells(tensor: Tensor) -> dict[str, str]:
    values = {name: getattr(tensor, name) for name in ("max", "min", "mean", "norm")}
    return {
        "type": f"{tensor.dtype}{list(tensor.shape)}".replace(" ", ""),
        "digest": tensor.digest or "",
        **{name: "" if value is None else f"{value:.7g}" for name, value in values.items()},
    }
