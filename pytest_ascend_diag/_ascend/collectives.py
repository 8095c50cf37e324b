"""Operators of torch_npu and MindSpeed that compute and communicate in one call."""

from __future__ import annotations

import re

_FUSED = re.compile(
    r"npu_\w*(all_reduce|all_gather|reduce_scatter|all_to_all|alltoallv"
    r"|moe_distribute_(dispatch|combine))\w*"
)


def is_fused_collective(name: str) -> bool:
    """`name` is as in `npu_moe_distribute_dispatch_v2`."""
    return bool(_FUSED.fullmatch(name))
