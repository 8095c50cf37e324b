"""The step and communication tables of a make-believe job, as torch_npu exports them."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_ascend_diag.perf._readers.rank_tables import group_hash

_COMPUTING_MS, _IDLE_MS, _SENT_MB, _GB_PER_S = 300.0, 50.0, 1000.0, 20.0
_HEADER = "Step,Computing,Communication(Not Overlapped),Overlapped,Communication,Free,Stage"


@dataclass
class Job:
    """Each stage's ranks form a ring. All end the step together, so the quick ones wait."""

    ranks: int = 4
    stages: int = 1
    # Factors, by rank.
    computing: dict[int, float] = field(default_factory=dict)
    idle: dict[int, float] = field(default_factory=dict)
    # Of the link from a rank to the next.
    bandwidth: dict[int, float] = field(default_factory=dict)
    has_groups: bool = True
    without: Sequence[int] = ()
    collectives: int = 4

    def write(self, folder: Path) -> None:
        slowest = max(map(self._own_ms, range(self.ranks)))
        step = slowest + _SENT_MB / _GB_PER_S / min([1, *self.bandwidth.values()])
        for rank in (rank for rank in range(self.ranks) if rank not in self.without):
            for name, content in self._files(rank, step).items():
                path = folder / f"rank{rank}_ascend_pt" / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(content if isinstance(content, str) else json.dumps(content))

    def _own_ms(self, rank: int) -> float:
        return _COMPUTING_MS * self.computing.get(rank, 1) + _IDLE_MS * self.idle.get(rank, 1)

    def _files(self, rank: int, step: float) -> dict[str, object]:
        width, waiting = self.ranks // self.stages, step - self._own_ms(rank)
        stage, place = divmod(rank, width)
        groups = {
            f"dp{stage}": ("dp", range(stage * width, (stage + 1) * width)),
            f"pp{place}": ("pp", range(place, self.ranks, width)),
        }
        times = _COMPUTING_MS * self.computing.get(rank, 1), waiting, 0, waiting
        cells = [1, *(ms * 1000 for ms in (*times, _IDLE_MS * self.idle.get(rank, 1), step))]
        transit, ring = _SENT_MB / _GB_PER_S / self.bandwidth.get(rank, 1), group_hash(f"dp{stage}")
        sent = {"Transit Size(MB)": _SENT_MB, "Transit Time(ms)": transit}
        operation = {
            "Communication Time Info": {"Elapse Time(ms)": waiting / self.collectives},
            "Communication Bandwidth Info": {
                transport: {key: value / self.collectives for key, value in sent.items()}
                for transport in ("HCCS", "SDMA")
            },
        }
        operations = {f"hcom_allReduce__1_{n}_1@{ring}": operation for n in range(self.collectives)}
        links = {f"{place}-{(place + 1) % width}": sent | {"Transport Type": "HCCS"}}
        info = {
            name: {"group_name": kind, "global_ranks": list(members)}
            for name, (kind, members) in groups.items()
        }
        metadata = {"parallel_group_info": info, "distributed_args": {"world_size": self.ranks}}
        output = "ASCEND_PROFILER_OUTPUT"
        return {
            f"profiler_info_{rank}.json": {"rank_id": rank},
            "profiler_metadata.json": metadata if self.has_groups else {},
            f"{output}/step_trace_time.csv": f"{_HEADER}\n{','.join(map(str, cells))}\n",
            f"{output}/communication.json": {"step1": {"collective": operations, "p2p": {}}},
            f"{output}/communication_matrix.json": {
                "step1": {"collective": {f"allreduce-total@{ring}": links}}
            },
        }
