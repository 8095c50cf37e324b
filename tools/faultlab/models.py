"""Two tiny transformers, whose dumps are small enough to be bundled."""

from __future__ import annotations

from typing import Any

import torch
from torch import distributed, nn
from torch.nn import functional

from .spec import Job

VOCABULARY, HEADS = 40, 2


class SumOverRanks(torch.autograd.Function):
    """Tensor parallelism's all-reduce, in the forward or the backward pass."""

    @staticmethod
    def forward(ctx: Any, x: Any, in_forward: bool) -> Any:
        ctx.in_forward = in_forward
        x = x.clone()
        if in_forward:
            distributed.all_reduce(x)
        return x

    @staticmethod
    def backward(ctx: Any, grad: Any) -> Any:
        if not ctx.in_forward:
            grad = grad.clone()
            distributed.all_reduce(grad)
        return grad, None


class RMSNorm(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.weight = nn.Parameter(1 + 0.05 * torch.randn(job.hidden_size))
        self.fused, self.eps = job.fused_norm, 1e-5

    def forward(self, x: Any) -> Any:
        if self.fused:
            return functional.rms_norm(x, self.weight.shape, self.weight, self.eps)
        wide = x.float()
        wide = wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + self.eps)
        return self.weight * wide.to(x.dtype)


def make_norm(job: Job) -> Any:
    return nn.LayerNorm(job.hidden_size) if job.model == "gpt" else RMSNorm(job)


class Attention(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.style = job.attention
        self.q_proj, self.k_proj, self.v_proj, self.o_proj = (
            nn.Linear(job.hidden_size, job.hidden_size, bias=job.model == "gpt") for _ in range(4)
        )

    def forward(self, x: Any, mask: Any) -> Any:
        batch, length, _ = x.shape
        q = self.q_proj(x).view(batch, length, HEADS, -1).transpose(1, 2)
        k = self.k_proj(x).view(batch, length, HEADS, -1).transpose(1, 2)
        v = self.v_proj(x).view(batch, length, HEADS, -1).transpose(1, 2)
        if self.style == "sdpa":
            mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        else:
            weights = functional.softmax(self.scores(q, k.transpose(2, 3)) + mask, dim=-1)
            mixed = torch.matmul(weights, v)
        return self.o_proj(mixed.transpose(1, 2).reshape(x.shape))

    def scores(self, q: Any, k: Any) -> Any:
        scale = q.shape[-1] ** -0.5
        if self.style == "eager":
            return torch.matmul(q, k) * scale
        length = q.shape[2]
        stale = torch.empty(q.shape[0] * HEADS, length, length, dtype=q.dtype)
        stale[0, 0, 0] = float("nan")
        scores = torch.baddbmm(stale, q.flatten(0, 1), k.flatten(0, 1), beta=0.0, alpha=scale)
        return scores.view(-1, HEADS, length, length)


class MLP(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.gated = job.model != "gpt"
        self.sharded = job.world_size > 1
        inner = job.hidden_size * 3 // 2
        self.up_proj = nn.Linear(job.hidden_size, inner, bias=not self.gated)
        if self.gated:
            self.gate_proj = nn.Linear(job.hidden_size, inner, bias=False)
        self.down_proj = nn.Linear(inner, job.hidden_size, bias=not self.gated)

    def forward(self, x: Any) -> Any:
        if self.sharded:
            x = SumOverRanks.apply(x, False)
        if self.gated:
            inner = functional.silu(self.gate_proj(x)) * self.up_proj(x)
        else:
            inner = functional.gelu(self.up_proj(x))
        out = self.down_proj(inner)
        return SumOverRanks.apply(out, True) if self.sharded else out


class DecoderLayer(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.attn_norm, self.attn = make_norm(job), Attention(job)
        self.mlp_norm = make_norm(job)
        self.mlp = MLP(job)

    def forward(self, x: Any, mask: Any) -> Any:
        x = x + self.attn(self.attn_norm(x), mask)
        return x + self.mlp(self.mlp_norm(x))


class Network(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.embed = nn.Embedding(VOCABULARY, job.hidden_size)
        self.layers = nn.ModuleList(DecoderLayer(job) for _ in range(job.num_layers))
        self.norm = make_norm(job)
        self.head = nn.Linear(job.hidden_size, VOCABULARY)

    def forward(self, x: Any) -> Any:
        x = self.embed(x)
        mask = self.causal_mask(x)
        for layer in self.layers:
            x = layer(x, mask)
        return self.head(self.norm(x))

    def causal_mask(self, x: Any) -> Any:
        length = x.shape[1]
        future = torch.ones(length, length, dtype=torch.bool).triu(1)
        return torch.zeros(length, length, dtype=x.dtype).masked_fill(future, float("-inf"))
