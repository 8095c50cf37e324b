"""The flight recorder dumps of PyTorch and torch_npu, and torch_npu's status files."""

from __future__ import annotations

import pickle
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn

import msgspec

from ..._files.inventory import Inventory
from ..._files.text import read_text
from ..._model.errors import InputError
from ..._model.text import say

_LARGEST_MIB = 256
_NAME = re.compile(r"_trace_(?:rank_)?\d+(?:\.json|\.pkl|\.pickle)?$|^torch_hccl_status-\d")
_KEYS = re.compile(rb"pg_config|collective_seq_id|last_comm_op|record_id")
_STATUS_NAME = re.compile(r"torch_hccl_status-(\d{1,6})_.*_(\d{1,6})_\d+_\d+\.log$")
_RANK = re.compile(r"(?:^|\D)(\d{1,6})(?:\.\w+)?$")
_FAMILIES = {
    "barrier": "barrier",
    "reducescatter": "reduce_scatter",
    "allreduce": "all_reduce",
    "allgather": "all_gather",
    "alltoall": "all_to_all",
    "broadcast": "broadcast",
}
DEFAULT_GROUP = "default_pg"


@dataclass(frozen=True, slots=True)
class Call:
    group: str
    sequence: int
    operation: str
    sizes: tuple[tuple[int, ...], ...] = ()
    dtypes: tuple[str, ...] = ()
    # None: the backend does not say, as gloo does not.
    completed: bool | None = None
    retired: bool = True
    is_p2p: bool = False
    time_ns: int = 0
    # The innermost frame outside torch.
    caller: str = ""


@dataclass
class Recording:
    """One rank's calls, the oldest first."""

    file: str
    rank: int
    calls: list[Call]
    # Global ranks, by group, where the file gives them.
    members: dict[str, set[int]] = field(default_factory=dict)
    default_group: str | None = None
    # False once the ring has dropped a call, and for a status file.
    is_whole: bool = True


class _Frame(msgspec.Struct):
    name: str = ""
    filename: str = ""
    line: int = 0


class _Entry(msgspec.Struct):
    process_group: tuple[str, str]
    collective_seq_id: int
    record_id: int = 0
    profiling_name: str = ""
    input_sizes: tuple[tuple[int, ...], ...] = ()
    input_dtypes: tuple[str, ...] = ()
    state: str = "scheduled"
    retired: bool = True
    is_p2p: bool = False
    time_created_ns: int = 0
    frames: list[_Frame] = []


class _Group(msgspec.Struct):
    ranks: str | list[int] = ""
    desc: str = ""


class _Dump(msgspec.Struct):
    version: str
    entries: list[_Entry] = []
    pg_config: dict[str, _Group] = {}


class _LastCall(msgspec.Struct):
    seq: int
    op_type: str
    pg_id: str | int
    status: str
    # The group's global ranks, or `all`.
    comm_ids: str = ""


class _Status(msgspec.Struct):
    is_master: bool
    last_comm_op: list[_LastCall] = []


class _PlainUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it refers to {module}.{name}, which is never loaded")


def is_recording(path: Path) -> bool:
    """By its name too, so that a damaged one is not passed over."""
    if _NAME.search(path.name):
        return True
    try:
        with path.open("rb") as file:
            start = file.read(8192)
    except OSError:
        return False
    return start[:1] in (b"\x80", b"{") and len(set(_KEYS.findall(start))) > 1


def read_recordings(evidence: Inventory, files: Mapping[str, Path]) -> list[Recording]:
    """A file that cannot be read is left out, and the inventory reports it."""
    found = []
    for name, path in files.items():
        with suppress(InputError), evidence.reading(path):
            found.append(_read(path, name))
    return found


def _read(path: Path, name: str) -> Recording:
    remedy = say("Copy the file again, as the flight recorder wrote it.")
    try:
        if path.stat().st_size > _LARGEST_MIB << 20:
            raise InputError(path, say("is larger than {most} MiB.", most=_LARGEST_MIB), remedy)
        content = _content(path)
        if status := _STATUS_NAME.search(path.name):
            last = msgspec.convert(content, _Status, strict=False)
            return _from_status(last, name, int(status[1]), int(status[2]))
        dump = msgspec.convert(content, _Dump, strict=False)
    except InputError:
        raise
    # A damaged pickle can raise nearly anything.
    except Exception as error:
        problem = say("is not a whole flight recorder dump ({reason}).", reason=str(error)[:200])
        raise InputError(path, problem, remedy) from None
    if not (rank := _RANK.search(path.name) or re.search(r".*rank[_-]?(\d{1,6})", name)):
        problem = say("does not say which rank wrote it.")
        raise InputError(path, problem, say("End its name with the rank, as in `trace_rank_3`."))
    return _from_dump(dump, name, int(rank[1]))


def _content(path: Path) -> Any:
    with path.open("rb") as file:
        if file.peek(1)[:1] == b"\x80":
            return _PlainUnpickler(file).load()
    return msgspec.json.decode(read_text(path))


def _from_dump(dump: _Dump, name: str, rank: int) -> Recording:
    members = {group: _ranks(config.ranks) for group, config in dump.pg_config.items() if group}
    described = [(group, config.desc) for group, config in dump.pg_config.items()]
    described += [entry.process_group for entry in dump.entries]
    return Recording(
        file=name,
        rank=rank,
        calls=[_call(entry) for entry in dump.entries],
        members=members,
        default_group=next((group for group, desc in described if desc == DEFAULT_GROUP), None),
        # A recorder that was off has no entries, whatever the rank issued.
        is_whole=bool(dump.entries) and dump.entries[0].record_id == 0,
    )


def _call(entry: _Entry) -> Call:
    backend, _, named = entry.profiling_name.rpartition(":")
    outside = (frame for frame in entry.frames if not re.search("/torch(_npu)?/", frame.filename))
    caller = next(outside, None)
    # torch_npu leaves the name empty.
    named = named or next((frame.name for frame in entry.frames), "")
    return Call(
        group=entry.process_group[0],
        sequence=entry.collective_seq_id,
        operation=named if entry.is_p2p else _operation(named),
        sizes=entry.input_sizes,
        dtypes=entry.input_dtypes,
        completed=None if backend == "gloo" else entry.state == "completed",
        retired=entry.retired,
        is_p2p=entry.is_p2p,
        time_ns=entry.time_created_ns,
        caller=f"{caller.filename}:{caller.line} {caller.name}" if caller else "",
    )


def _from_status(status: _Status, name: str, rank: int, size: int) -> Recording:
    recording = Recording(name, rank, [], is_whole=False)
    for last in status.last_comm_op:
        group, operation = str(last.pg_id), _operation(last.op_type)
        is_p2p = "send" in operation or "recv" in operation
        completed = last.status == "end"
        recording.calls.append(Call(group, last.seq, operation, completed=completed, is_p2p=is_p2p))
        is_default = last.comm_ids.strip() == "all"
        recording.members[group] = set(range(size)) if is_default else _ranks(last.comm_ids)
        recording.default_group = group if is_default else recording.default_group
    return recording


def _ranks(listed: str | list[int]) -> set[int]:
    return set(map(int, re.findall(r"\d{1,9}", str(listed))))


def _operation(name: str) -> str:
    """One spelling for `_all_gather_base`, `all_gather_into_tensor` and `ALLGATHER`."""
    plain = name.lower().replace("_", "")
    return next((family for key, family in _FAMILIES.items() if key in plain), name.lower())
