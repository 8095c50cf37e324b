"""What a kernel does, as far as its name tells."""

from __future__ import annotations

import enum
import functools
import re


class Role(enum.Enum):
    """A name has the first role whose pattern it holds, in any letter case."""

    # Enum's own hash is written in Python, and roles are looked up for every kernel.
    __hash__ = object.__hash__

    BACKWARD = r"grad(?!ient)|backward|backprop|bwd"
    OPTIMIZER = r"adam|^apply(?!rotary|top)|^lamb|^sgd|momentum|^foreach(?!copy)|lerp|addcdiv"
    HANDOVER = r"^(hcom|hccl)_?(batch)?(send|rec)"
    COMMUNICATION = r"^hcom|hccl|^aivkernel|^lccl|^(lcal|all_?(reduce|gather|to_?all))(?!.*matmul)"
    ROTARY = r"rotary|(?<![a-z])rope|(?-i:Rope|RoPE)"
    NORM = r"rms_?norm|layer_?norm|deepnorm"
    ATTENTION = (
        r"attention|attn|^(ring|paged)?_?mla(_?kernel|$)|delta_?rule|selective_?(scan|state)"
    )
    EXPERTS = r"grouped_?matmul|^gmm|ffn_?combine|fused_?(deep_?)?moe"
    ROUTING = r"moe|expert|^(dispatch|combine)"
    FEED_FORWARD = r"^(fused_?)?ffn"
    MATMUL = r"mat_?mul|gemm|einsum|^linear|mla_?pr(olog|eprocess)"
    SOFTMAX = r"(?<!log)softmax"
    ACTIVATION = r"glu|gelu|silu|swish|relu|^mish|^activation"
    SELECTION = r"top_?k|argmax|multinomial|^sort"
    QUANTISATION = r"quant(?!.*indexer)"
    GATHER = r"^gather|embedding"
    ADD = r"^(inplace)?add(v\d|\d*|n|_.*|bf16.*|f\d+.*)$|^axpy"
    OTHER = r""


# They multiply by weights, which is what a layer's opening norm leads to.
PROJECTIONS = frozenset({Role.MATMUL, Role.EXPERTS, Role.FEED_FORWARD})
COLLECTIVES = frozenset({Role.HANDOVER, Role.COMMUNICATION})
FUSED_EXCHANGE = r"moe_?distribute|notify_?dispatch|(dispatch|combine)_?normal"
_FUSED_EXCHANGE = re.compile(FUSED_EXCHANGE, re.IGNORECASE)


@functools.lru_cache(maxsize=1 << 14)
def role_of(name: str) -> Role:
    operator = name.rpartition("/")[2]
    return next(role for role in Role if re.search(role.value, operator, re.IGNORECASE))


@functools.lru_cache(maxsize=1 << 14)
def differentiated(name: str) -> Role | None:
    """The role of the kernel whose gradient this one computes.

    >>> differentiated("RmsNormGrad").name, differentiated("RmsNorm")
    ('NORM', None)
    """
    if role_of(name) is not Role.BACKWARD:
        return None
    return role_of(re.sub(Role.BACKWARD.value, "", name, flags=re.IGNORECASE))


@functools.lru_cache(maxsize=1 << 14)
def family_of(name: str) -> str:
    """Equal for kernels that stand in for each other from layer to layer.

    A norm's name changes with what was fused into it, and a kernel's version with its shapes.
    """
    if role_of(name) is Role.NORM:
        return "Norm"
    return re.sub(r"(V\d+|(?<=[a-zD])\d+|_\d+)$", "", name.rpartition("/")[2])


@functools.lru_cache(maxsize=1 << 14)
def is_fused_exchange(name: str) -> bool:
    """An all-to-all between expert ranks, which the profiler books as computing."""
    return bool(_FUSED_EXCHANGE.search(name))


@functools.lru_cache(maxsize=1 << 14)
def is_loss(name: str) -> bool:
    return bool(re.search(r"loss|entropy|log_?softmax|^(log|exp)$", name, re.IGNORECASE))
