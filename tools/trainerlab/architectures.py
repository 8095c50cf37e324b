"""The architectures, and the names of the modules that a fault may strike."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

VOCABULARY, LONGEST, IMAGE = 128, 48, 16
_SIZES = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
_TEXT = _SIZES | {"vocab_size": VOCABULARY, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
_DECODER = _TEXT | {"intermediate_size": 96, "num_key_value_heads": 2, "head_dim": 16}
_EXPERTS = {"num_experts_per_tok": 2}
_NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}


@dataclass(frozen=True)
class Architecture:
    config: dict[str, Any]
    # The path of a layer, and below it the attention and (operator, module) of other calls.
    layer: str = "model.layers.{}"
    attention: str = "self_attn"
    calls: tuple[tuple[str, str], ...] = ()
    head: str = "CausalLM"
    traits: frozenset[str] = field(default_factory=frozenset)


def _linears(*names: str) -> tuple[tuple[str, str], ...]:
    return tuple(("linear", name) for name in names)


_PROJECTIONS = _linears("self_attn.q_proj", "self_attn.v_proj", "self_attn.o_proj")
_GATED = (*_PROJECTIONS, *_linears("mlp.up_proj", "mlp.down_proj"))
_LLAMA = (*_GATED, *[("silu", "mlp.act_fn")] * 2, ("rsqrt", "post_attention_layernorm"))
_MOE = (*_PROJECTIONS, ("silu", "mlp.experts.act_fn"), ("rsqrt", "input_layernorm"))
_ROPE, _SHARDABLE = frozenset({"rope", "lora"}), frozenset({"rope", "lora", "shardable"})

ARCHITECTURES = {
    "llama": Architecture(_DECODER, calls=_LLAMA, traits=_SHARDABLE),
    "mistral": Architecture(_DECODER, calls=_LLAMA, traits=_SHARDABLE),
    "qwen2": Architecture(_DECODER, calls=_LLAMA, traits=_SHARDABLE),
    "qwen3": Architecture(_DECODER, calls=_LLAMA, traits=_ROPE),
    "gemma3_text": Architecture(_DECODER, calls=_GATED, traits=frozenset({"tied", "lora"})),
    "phi3": Architecture(
        _DECODER,
        calls=(*_linears("self_attn.qkv_proj", "mlp.down_proj"), ("silu", "mlp.activation_fn")),
        traits=frozenset({"rope"}),
    ),
    "qwen3_moe": Architecture(
        _DECODER | _EXPERTS | {"num_experts": 4, "moe_intermediate_size": 32},
        calls=_MOE,
        traits=frozenset({"rope", "experts"}),
    ),
    "mixtral": Architecture(
        _DECODER | _EXPERTS | {"num_local_experts": 4},
        calls=_MOE,
        traits=frozenset({"rope", "experts"}),
    ),
    "gpt2": Architecture(
        _TEXT | {"n_positions": 64, "resid_pdrop": 0.0, "embd_pdrop": 0.0, "attn_pdrop": 0.0},
        "transformer.h.{}",
        "attn",
        (("layer_norm", "ln_1"), ("layer_norm", "ln_2")),
        traits=frozenset({"tied"}),
    ),
    "gpt_neox": Architecture(
        _TEXT | {"intermediate_size": 96},
        "gpt_neox.layers.{}",
        "attention",
        (("layer_norm", "input_layernorm"), *_linears("attention.dense", "mlp.dense_h_to_4h")),
    ),
    "bert": Architecture(
        _TEXT | _NO_DROPOUT | {"intermediate_size": 96},
        "bert.encoder.layer.{}",
        "attention.self",
        (("layer_norm", "output.LayerNorm"), *_linears("attention.self.value", "output.dense")),
        "SequenceClassification",
    ),
    "vit": Architecture(
        _SIZES | _NO_DROPOUT | {"intermediate_size": 96, "image_size": IMAGE, "patch_size": 4},
        "vit.layers.{}",
        "attention",
        (("layer_norm", "layernorm_after"), *_linears("mlp.fc1", "mlp.fc2")),
        "ImageClassification",
    ),
}
ARCHITECTURES["bert"].config["classifier_dropout"] = 0.0
