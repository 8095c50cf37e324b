"""The least time in which a chip could run a kernel, from its shapes: an estimate."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..._ascend.chips import CHIPS, Chip, chip_named
from ..._files.validation import did_you_mean
from ..._model.errors import InputError
from ..._model.text import say
from .._readers.kernel_csv import letters
from .._readers.kernels import Kernel, Step, tensor_shapes
from .._readers.roles import Role
from .._readers.side_tables import THEORY
from .._settings import Peaks

_READS_A_PART = re.compile("gather|slice|index(?!er|put)|asstrided|embedding$", re.IGNORECASE)
_WRITES_A_PART = re.compile("scatter|cache|indexput", re.IGNORECASE)
_NOT_FROM_SHAPES = re.compile("conv|mla|indexer|ffn|dispatch|combine|all_?(gather|reduce|to)", re.I)
# The fixed mask by which the fused attention kernels are told that attention is causal.
_CAUSAL_MASK = [2048, 2048]
_BACKWARD_FLOPS = 2.5


@dataclass(frozen=True)
class _Tensor:
    shape: list[int]
    dtype: str
    is_blocked: bool

    @property
    def elements(self) -> int:
        return math.prod(self.shape) if self.shape else 0

    @property
    def bits(self) -> int:
        if found := re.search(r"[A-Z](\d+)", self.dtype):
            return int(found[1])
        return {"FLOAT": 32, "DOUBLE": 64, "BOOL": 8}.get(self.dtype.removeprefix("DT_"), 0)

    @property
    def size(self) -> float:
        return self.elements * self.bits / 8


def peaks_of(chip: str | None, own: Peaks, case_file: Path) -> Peaks:
    """The chip's, with the user's `own` figures over them."""
    known, given = chip_named(chip or "") or Chip(), own.model_dump(exclude_none=True)
    if own.cube_tflops:
        given.setdefault("cube_fp16_tflops", own.cube_tflops)
    peaks = Peaks.model_validate(known._asdict() | given)
    if missing := [key for key in ("cube_tflops", "memory_tb_per_s") if not getattr(peaks, key)]:
        problem = say(
            "the roofline estimate needs `{keys}`, which is not known for `{chip}`.",
            keys=missing,
            chip=chip or "peaks",
        )
        remedy = say("Give it under `peaks` in case.yaml.")
        if chip and peaks == Peaks():
            remedy = did_you_mean(chip, CHIPS)
        raise InputError(case_file, problem, remedy, key="chip")
    return peaks


def estimate(step: Step, peaks: Peaks) -> dict[int, dict[str, Any]]:
    """The theory columns, by kernel index."""
    columns = [letters(cell) for cell in step.header]
    estimates = {}
    for kernel in step.kernels:
        cell = dict(zip(columns, kernel.cells, strict=False))
        inputs = _tensors(kernel.input_shapes, cell, "input")
        outputs = _tensors(kernel.output_shapes, cell, "output")
        estimates[kernel.index] = _columns(kernel, inputs, outputs, peaks)
    return estimates


def _tensors(shapes: str, cell: dict[str, str], side: str) -> list[_Tensor]:
    dtypes, formats = (cell.get(side + key, "").split(";") for key in ("datatypes", "formats"))
    return [
        _Tensor(shape, "".join(dtypes[i : i + 1]).upper(), "NZ" in "".join(formats[i : i + 1]))
        for i, shape in enumerate(tensor_shapes(shapes))
    ]


def _columns(
    kernel: Kernel, inputs: list[_Tensor], outputs: list[_Tensor], peaks: Peaks
) -> dict[str, Any]:
    tensors = [tensor for tensor in inputs + outputs if tensor.elements]
    known = tensors and all(tensor.bits for tensor in tensors) and not kernel.is_exchange
    flops = _flops(kernel, inputs, outputs) if known else None
    rates = {8: peaks.cube_int8_tops, 16: peaks.cube_tflops, 32: peaks.cube_fp32_tflops}
    if flops and inputs[0].dtype.endswith(("FLOAT16", "FP16")) and "BF" not in inputs[0].dtype:
        rates[16] = peaks.cube_fp16_tflops
    rate = rates.get(inputs[0].bits) if flops else 1.0
    if flops is None or not rate or not peaks.memory_tb_per_s:
        return {"theory_supported": False}
    compute = flops / rate / 1e6
    memory = _traffic(kernel, inputs, outputs) / peaks.memory_tb_per_s / 1e6
    return {
        THEORY: round(max(compute, memory) + peaks.overhead_us, 3),
        "fixed_overhead_us": peaks.overhead_us,
        "theoretical_compute_time_us": round(compute, 3),
        "theoretical_memory_time_us": round(memory, 3),
        "bound_type": "compute" if compute > memory else "memory",
        "theory_supported": True,
    }


def _flops(kernel: Kernel, inputs: list[_Tensor], outputs: list[_Tensor]) -> float | None:
    """On the cube units. None where the work depends on values that shapes do not show."""
    if kernel.role is Role.EXPERTS or _NOT_FROM_SHAPES.search(kernel.name):
        return None
    if "attention" in kernel.name.lower():
        return _attention(kernel, inputs, outputs)
    if kernel.role is Role.MATMUL:
        return _matmul(inputs, outputs[0])
    return None if kernel.role is Role.ATTENTION else 0


def _matmul(inputs: list[_Tensor], result: _Tensor) -> float | None:
    """Either input may be transposed, and a weight may be blocked, so N is the result's."""
    if len(inputs) < 2 or not result.elements:
        return None
    if result.is_blocked and len(result.shape) >= 4:
        columns = result.shape[-4] * result.shape[-1]
    else:
        columns = result.shape[-1]
    return 2 * inputs[0].elements * columns


def _attention(kernel: Kernel, inputs: list[_Tensor], outputs: list[_Tensor]) -> float | None:
    """The layout is not recorded, but the softmax statistics [B, N, S, 8] give it away."""
    statistics = [t.shape for t in outputs + inputs[3:] if len(t.shape) == 4 and t.shape[3] == 8]
    if len(inputs) < 3 or not statistics or len(inputs[0].shape) != len(inputs[1].shape):
        return None
    query, key = inputs[:2]
    lengths = [k for q, k in zip(query.shape, key.shape, strict=True) if q == statistics[0][2]]
    if not lengths:
        return None
    causal = any(tensor.shape == _CAUSAL_MASK for tensor in inputs[3:])
    flops = 4 * query.elements * lengths[0] / (2 if causal else 1)
    return flops * (_BACKWARD_FLOPS if kernel.role is Role.BACKWARD else 1)


def _traffic(kernel: Kernel, inputs: list[_Tensor], outputs: list[_Tensor]) -> float:
    read, written = [t.size for t in inputs], sum(t.size for t in outputs)
    if _WRITES_A_PART.search(kernel.name):
        caches = {tuple(tensor.shape) for tensor in outputs}
        return 2 * sum(tensor.size for tensor in inputs if tuple(tensor.shape) not in caches)
    if _READS_A_PART.search(kernel.name) and kernel.role is not Role.ROTARY:
        return 2 * written
    return sum(read) + written
