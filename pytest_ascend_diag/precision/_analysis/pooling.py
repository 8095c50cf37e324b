"""Statistics of a tensor that was computed in pieces. Max, Min, Mean and Norm combine exactly."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, Mapping

from .._readers.records import Record, Tensor


class Pool:
    """Equal pieces are copies, as on the ranks of a tensor-parallel group, and count once."""

    __slots__ = ("_seen", "first", "high", "high_rank", "low", "low_rank", "size", "squares", "sum")

    def __init__(self, first: Tensor, rank: int = 0, batch: int = 0) -> None:
        self.first, self._seen = first, array("q")
        self.high, self.low, self.high_rank, self.low_rank = -math.inf, math.inf, rank, rank
        self.size, self.sum, self.squares = 0, 0.0, 0.0
        self.add(first, rank, batch)

    @property
    def pieces(self) -> int:
        return len(self._seen)

    def add(self, piece: Tensor, rank: int = 0, batch: int = 0) -> None:
        """Pieces of another `batch` are no copies, whatever their values."""
        if (mark := hash(piece[1:6]) ^ batch) in self._seen:
            return
        self._seen.append(mark)
        if not (size := piece.numel):
            return
        high, low, mean, norm = (math.nan if value is None else value for value in piece[2:6])
        # A NaN, once there, stays.
        if not high <= self.high and not math.isnan(self.high):
            self.high, self.high_rank = high, rank
        if not low >= self.low and not math.isnan(self.low):
            self.low, self.low_rank = low, rank
        self.size += size
        self.sum += mean * size
        self.squares += norm * norm

    def tensor(self) -> Tensor:
        first = self.first
        if self.pieces == 1:
            return first
        shape = self._shape()
        if first.max is None or not first.is_float or not self.size:
            return blank(first)._replace(shape=shape)
        mean = None if first.mean is None else self.sum / self.size
        norm = None if first.norm is None else math.sqrt(self.squares)
        return Tensor(first.dtype, shape, self.high, self.low, mean, norm, None, None, first[8])

    def _shape(self) -> tuple[int, ...]:
        """Stacked, with as many of the last dimensions as the pieces' sizes allow."""
        own = self.first.shape
        for kept in range(len(own) - 1, 0, -1):
            if (row := math.prod(own[-kept:])) and not self.size % row:
                return (self.size // row, *[1] * (len(own) - kept - 1), *own[-kept:])
        return (self.size, *[1] * (len(own) - 1))


class PooledCall:
    """The calls that together do what `first` would do on the whole."""

    __slots__ = ("calls", "first", "inputs", "outputs")

    def __init__(self, first: Record, rank: int = 0, batch: int = 0) -> None:
        self.first, self.calls = first, 1
        self.inputs = {slot: Pool(tensor, rank) for slot, tensor in first.inputs.items()}
        self.outputs = {slot: Pool(tensor, rank, batch) for slot, tensor in first.outputs.items()}

    def add(self, record: Record, rank: int = 0, batch: int = 0) -> None:
        self.calls += 1
        for slot, tensor in record.inputs.items():
            if slot in self.inputs:
                self.inputs[slot].add(tensor, rank)
        for slot, tensor in record.outputs.items():
            if slot in self.outputs:
                self.outputs[slot].add(tensor, rank, batch)

    def record(self) -> Record:
        first = self.first
        return Record(first.key, _of(self.inputs), _of(self.outputs), first.scalars, first.parent)


def pooled(records: Iterable[Record]) -> Record:
    first, *others = records
    call = PooledCall(first)
    for record in others:
        call.add(record)
    return call.record()


def blank(tensor: Tensor) -> Tensor:
    """Without its values, so that it is compared with nothing."""
    return Tensor(tensor.dtype, tensor.shape, requires_grad=tensor.requires_grad)


def scaled(tensor: Tensor, factor: float) -> Tensor:
    high, low, mean, norm = (None if value is None else value * factor for value in tensor[2:6])
    return Tensor(tensor.dtype, tensor.shape, high, low, mean, norm, None, None, tensor[8])


def _of(pools: Mapping[str, Pool]) -> dict[str, Tensor]:
    return {slot: pool.tensor() for slot, pool in pools.items()}
