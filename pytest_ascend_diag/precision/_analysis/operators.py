"""What we know about operators, by canonical name."""

from __future__ import annotations

import functools
import re

from ..._ascend.collectives import is_fused_collective
from .._readers.records import Record, Tensor

ATTENTION = "scaled_dot_product_attention"
_SPELLINGS = {
    ATTENTION: (
        "npu_fusion_attention npu_fusion_attention_v2 npu_fusion_attention_v3 npu_flash_attention"
    ),
    "add": "radd iadd",
    "mul": "rmul imul multiply",
    "sub": "isub subtract",
    "div": "truediv itruediv divide true_divide",
    "matmul": "mm bmm",
    "linear": "npu_linear",
    "rms_norm": "npu_rms_norm",
    "gelu": "npu_gelu fast_gelu npu_fast_gelu",
    "silu": "npu_silu",
    "cross_entropy": "npu_cross_entropy_loss",
    "to": "npu_dtype_cast",
}
_CANONICAL = {name: op for op, names in _SPELLINGS.items() for name in names.split()}


def _names(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Their first argument is only written to, and may hold anything before the call.
_FILLS_FIRST = _names(
    "recv irecv scatter all_gather all_gather_into_tensor all_gather_base reduce_scatter "
    "reduce_scatter_tensor reduce_scatter_base all_to_all all_to_all_single"
)
_OVERWRITES = _names(
    "fill zero copy foreach_copy foreach_zero normal uniform random bernoulli exponential"
)
_SCALES_FIRST_BY_BETA = _names("baddbmm addbmm addmm addmv addr")
_UNINITIALISED = _names("empty empty_like empty_strided new_empty resize empty_with_format")
# They compute nothing, and what they show may be memory that is yet to be written.
_VIEWS = _names("narrow split split_with_sizes chunk unbind select as_strided view view_as")
_MOVING = _VIEWS | _names(
    "cat concat stack reshape transpose permute contiguous clone to type type_as float expand "
    "repeat repeat_interleave squeeze unsqueeze flatten pad index_copy"
)
# Not all of their outputs are `results`.
PARTLY_MEANINGFUL = _UNINITIALISED | _VIEWS | {ATTENTION}
SATURATING = _names("softmax sigmoid tanh sin cos dropout")
_NORMS = _names("foreach_norm vector_norm norm")
RECEIVES, SENDS = _names("recv irecv"), _names("send isend")
RANDOM = _names(
    "dropout dropout1d dropout2d dropout3d alpha_dropout rand randn rand_like randn_like randint "
    "randperm bernoulli multinomial normal uniform npu_dropout_with_add_softmax"
)
# A rounding error can change which element they pick, or on which side of a kink it falls.
SELECTING = _names("topk argmax argmin sort argsort npu_moe_gating_top_k_softmax")
KINKED = _names(
    "relu relu6 leaky_relu prelu hardtanh hardswish threshold abs clamp clip max_pool1d max_pool2d "
    "max_pool3d adaptive_max_pool2d maximum minimum l1_loss"
)
COMMUTING = _names("add mul")
# A mask ends at these: they never hand its -inf on.
MASK_ENDING = _names(f"softmax exp sigmoid matmul linear npu_scaled_masked_softmax {ATTENTION}")
REDUCING = _names("sum mean adaptive_avg_pool1d adaptive_avg_pool2d")
SUMMING = _names("add sub rsub sum")
_LOOKUP = re.compile(r"(\.|Word|VocabParallel)Embedding$")
UPDATING = re.compile(
    r"lerp|addcdiv|addcmul|foreach_(?!norm|mul)\w+|fused_(adam|sgd)\w*|npu_apply_\w+"
)
# Where a dump without module records still tells a parameter from an activation.
PARAMETER_SLOTS = {
    **dict.fromkeys(
        _names("linear conv1d conv2d conv3d conv_transpose2d embedding rms_norm"),
        ("input.1", "input.2"),
    ),
    **dict.fromkeys(("layer_norm", "group_norm"), ("input.2", "input.3")),
    "batch_norm": ("input.3", "input.4"),
}


def operator(record: Record) -> str:
    """`Torch.mul`, `Tensor.mul_` and `Tensor.__rmul__` are all `mul`. Modules have none."""
    return "" if record.is_module else canonical(record.name)


@functools.cache
def canonical(api: str) -> str:
    name = api.rpartition(".")[2].strip("_")
    return _CANONICAL.get(name, name)


def communicates(record: Record) -> bool:
    return not record.is_module and is_collective(record.name)


@functools.cache
def is_collective(api: str) -> bool:
    return api.startswith("Distributed.") or is_fused_collective(api.rpartition(".")[2])


def is_fused(record: Record) -> bool:
    vendors = ("NPU.", "MindSpeed.", "Triton.")
    return record.name.startswith(vendors) or operator(record).startswith(("npu_", ATTENTION))


def only_moves_data(record: Record) -> bool:
    idle = operator(record) == "dropout" and not record.scalars.get("kwargs.p")
    return idle or operator(record) in _MOVING or record.name.startswith("Distributed.")


def takes_norm(record: Record) -> bool:
    return record.kind == "forward" and operator(record) in _NORMS


def is_triton(record: Record) -> bool:
    return record.name.startswith("Triton.")


def _changed_slots(record: Record) -> list[str]:
    """A Triton launch lists its arguments before and after; its results are those that changed."""
    before = {
        slot: record.inputs.get(slot.replace("output", "input", 1)) for slot in record.outputs
    }
    after = record.outputs.items()
    return [s for s, t in after if not (was := before[s]) or repr(was[2:7]) != repr(t[2:7])]


def is_lookup(record: Record) -> bool:
    looks_up = operator(record) == "embedding" or _LOOKUP.search(record.name) is not None
    return looks_up and record.kind == "forward"


def is_loss(record: Record) -> bool:
    named = operator(record) in ("cross_entropy", "nll_loss")
    return record.kind == "forward" and (named or record.name.endswith(".CrossEntropyLoss"))


def is_loss_or_its_mean(record: Record) -> bool:
    """Also the division of a loss by the number of tokens or of micro-batches."""
    given = record.inputs.get("input.0") if operator(record) == "div" else None
    divides = given and record.kind == "forward" and given.requires_grad and not given.shape[1:]
    return is_loss(record) or bool(divides and not record.parent)


def takes_the_batch(record: Record) -> bool:
    """Its integer inputs are the tokens or the labels, which rounding cannot change."""
    return record.kind == "forward" and (is_loss(record) or is_lookup(record))


def writes_in_place(record: Record) -> bool:
    name = record.name.rpartition(".")[2]
    return not record.is_module and (
        (name.endswith("_") and not name.endswith("__"))
        or name in ("__iadd__", "__isub__", "__imul__", "__itruediv__", "__idiv__", "__setitem__")
        or record.scalars.get("kwargs.inplace") is True
        or record.name.startswith("Distributed.")
    )


def read_inputs(record: Record) -> dict[str, Tensor]:
    """The inputs that the call reads, without buffers that it only fills."""
    written = _written_slots(record) if record.kind == "forward" else ()
    return {
        slot: tensor
        for slot, tensor in record.inputs.items()
        if slot != "kwargs.out" and not f"{slot}.".startswith(written)
    }


def _written_slots(record: Record) -> tuple[str, ...]:
    op = operator(record)
    if is_triton(record):
        return tuple(f"{slot.replace('output', 'input', 1)}." for slot in _changed_slots(record))
    if record.name.startswith("Distributed."):
        if op == "batch_isend_irecv":
            receives = (s for s, value in record.scalars.items() if str(value) in RECEIVES)
            return tuple(slot.removesuffix("op") for slot in receives)
        # A broadcast's buffer is stale everywhere but on its source, where it is the output too.
        if op in _FILLS_FIRST or op == "broadcast":
            return ("input.0.", "kwargs.tensor." if op in RECEIVES else "kwargs.output.")
        return ("input.1.",) if op == "gather" else ()
    ignores_first = op in _SCALES_FIRST_BY_BETA and record.scalars.get("kwargs.beta") == 0
    # A grouped layer scatters its results into a fresh buffer.
    ignores_first |= op in _VIEWS or op == "index_copy"
    if ignores_first or op in _OVERWRITES or op.endswith("_like") or op.startswith("new_"):
        return ("input.0.",)
    return ()


def results(record: Record) -> dict[str, Tensor]:
    """The outputs that mean something."""
    op = operator(record)
    if op in _UNINITIALISED or (op in _VIEWS and record.kind == "forward"):
        return {}
    if is_triton(record):
        return {slot: record.outputs[slot] for slot in _changed_slots(record)}
    if op == ATTENTION and record.kind == "forward":
        return {slot: tensor for slot, tensor in record.outputs.items() if slot == "output.0"}
    return dict(record.outputs)
