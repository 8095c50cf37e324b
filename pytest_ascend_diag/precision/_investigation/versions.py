"""Releases of torch, torch_npu and CANN on the target's nodes that do not belong together."""

from __future__ import annotations

from collections.abc import Iterator

from ..._ascend import versions
from ..._model.results import Finding
from ..._model.text import Text, say
from .._readers.nodes import Node
from ..capture._node import UNKNOWN
from . import Investigation
from .results import Difference


def version_conflicts(case: Investigation) -> list[Difference] | None:
    nodes = [node for node in case.target.nodes if "torch-npu" in node.software.values]
    found = {
        (key, value): Finding(
            id="version_pairing",
            text=text,
            sources=[case.evidence.source(node.software.files["torch-npu"])],
        )
        for node in reversed(nodes)
        for key, value, text in _misfits(node)
    }
    conflicts = [
        Difference("version_pairing", key, value, None, True, False, None, finding)
        for (key, value), finding in found.items()
    ]
    return conflicts if nodes else None


def _misfits(node: Node) -> Iterator[tuple[str, str, Text]]:
    known = {name: value for name, value in node.software.values.items() if value != UNKNOWN}
    torch, npu, cann = (known.get(name) for name in ("torch", "torch-npu", "cann"))
    if torch and npu and versions.torch_fits(torch, npu) is False:
        text = say("torch_npu `{npu}` was not built for torch `{torch}`.", npu=npu, torch=torch)
        yield "torch/torch-npu", f"{torch}/{npu}", text
    if cann and npu and not versions.cann_fits(cann, npu):
        text = say(
            "CANN `{cann}` and torch_npu `{npu}` are not a known tested pair. That CANN is "
            "listed with torch_npu `{listed}`.",
            cann=cann,
            npu=npu,
            listed=versions.builds_for(cann) or "-",
        )
        yield "cann/torch-npu", f"{cann}/{npu}", text
