"""How many ranks and nodes a run had, and which node a rank ran on."""

from __future__ import annotations

import math
from dataclasses import dataclass

from .._readers.runs import Run
from .._settings import Cluster

_PARALLEL_SIZES = (
    ("data_parallel_size",),
    ("tensor_model_parallel_size", "tensor_parallel_size"),
    ("pipeline_model_parallel_size", "pipeline_parallel_size"),
    ("context_parallel_size",),
)


@dataclass(frozen=True)
class Topology:
    world_size: int | None
    # False when the size is only the highest rank seen, so that later ranks could be missing.
    stated: bool
    nodes: int | None
    node_names: dict[int, str]
    ranks_per_node: int | None

    def node(self, run: Run, rank: int) -> str | None:
        if rank in run.dump.nodes:
            return run.dump.nodes[rank]
        if self.ranks_per_node is None:
            return None
        index = rank // self.ranks_per_node
        return self.node_names.get(index, f"node{index}")


def topology(run: Run, cluster: Cluster, highest_peer: int) -> Topology:
    per_node = run.count("LOCAL_WORLD_SIZE", "NPUS_PER_NODE", "GPUS_PER_NODE", "nproc_per_node")
    stated_nodes = cluster.nodes or run.count(
        "NNODES", "GROUP_WORLD_SIZE", "SLURM_NNODES", "nnodes"
    )
    nodes = stated_nodes or len(set(run.dump.nodes.values())) or len(run.nodes) or None
    # Some schedulers set WORLD_SIZE to the number of nodes, so the largest claim counts.
    claims = [run.count("world_size"), run.count("WORLD_SIZE")]
    claims.append(per_node * stated_nodes if per_node and stated_nodes else None)
    seen = [highest_peer + 1, *(rank + 1 for rank in run.dump.ranks)]
    sharded = math.prod(run.count(*names) or 1 for names in _PARALLEL_SIZES)
    size = cluster.world_size or max([*filter(None, claims), *seen, sharded])
    folders = [path for ranks in run.dump.folders.values() for path in ranks.values()]
    single = bool(folders) and not any(
        path.name[4:].isdigit() for path in folders if path.name.startswith("rank")
    )
    stated = bool(cluster.world_size or any(claims) or run.count("data_parallel_size") or single)
    if not stated and not folders and size == 1:
        return Topology(None, False, nodes, {}, per_node)
    if size == 1:
        nodes = 1
    elif per_node:
        nodes = math.ceil(size / per_node)
    if per_node is None and nodes and size % nodes == 0:
        per_node = size // nodes
    names = {
        _node_rank(node.variables.values, index): node.name for index, node in enumerate(run.nodes)
    }
    return Topology(size, stated, nodes, names, per_node)


def _node_rank(variables: dict[str, str], default: int) -> int:
    values = (variables.get(name, "") for name in ("NODE_RANK", "GROUP_RANK", "SLURM_NODEID"))
    return next((int(value) for value in values if value.isdecimal()), default)
