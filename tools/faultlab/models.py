"""Four tiny architectures, each of which can be split into pipeline stages."""

from __future__ import annotations

from typing import Any

import torch
from torch import distributed, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from .spec import Job

VOCABULARY, HEADS, EXPERTS, CHANNELS, IMAGE = 40, 2, 3, 8, 12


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
        self.sharded = job.parallel == "tensor" and job.world_size > 1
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


class Experts(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.router = nn.Linear(job.hidden_size, EXPERTS, bias=False)
        self.experts = nn.ModuleList(MLP(job) for _ in range(EXPERTS))

    def forward(self, x: Any) -> Any:
        tokens = x.flatten(0, 1)
        weights, chosen = torch.topk(functional.softmax(self.router(tokens), dim=-1), 2)
        out = torch.zeros_like(tokens)
        for number, expert in enumerate(self.experts):
            rows, choice = torch.where(chosen == number)
            out = out.index_add(0, rows, expert(tokens[rows]) * weights[rows, choice, None])
        return out.view(x.shape)


class DecoderLayer(nn.Module):
    def __init__(self, job: Job) -> None:
        super().__init__()
        self.attn_norm, self.attn = make_norm(job), Attention(job)
        self.mlp_norm = make_norm(job)
        self.mlp = Experts(job) if job.model == "moe" else MLP(job)

    def forward(self, x: Any, mask: Any) -> Any:
        x = x + self.attn(self.attn_norm(x), mask)
        return x + self.mlp(self.mlp_norm(x))


class ResidualBlock(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.conv2 = (nn.Conv2d(CHANNELS, CHANNELS, 3, padding=1) for _ in range(2))
        self.bn1, self.bn2 = nn.BatchNorm2d(CHANNELS), nn.BatchNorm2d(CHANNELS)

    def forward(self, x: Any, _: Any) -> Any:
        inner = functional.relu(self.bn1(self.conv1(x)))
        out = self.bn2(self.conv2(inner)) + x
        return functional.relu(out, inplace=True)


class Network(nn.Module):
    """The layers that `rank` holds: all of them, unless the job is a pipeline."""

    def __init__(self, job: Job, rank: int) -> None:
        super().__init__()
        stages, stage = (job.world_size, rank) if job.parallel == "pipeline" else (1, 0)
        self.job, self.conv = job, job.model == "conv"
        self.first, self.last = stage == 0, stage == stages - 1
        if self.first:
            self.embed = (
                nn.Conv2d(3, CHANNELS, 3, padding=1)
                if self.conv
                else nn.Embedding(VOCABULARY, job.hidden_size)
            )
        self.layers = nn.ModuleList(
            ResidualBlock() if self.conv else DecoderLayer(job) for _ in range(job.num_layers)
        )
        if self.last:
            self.norm = nn.MaxPool2d(2) if self.conv else make_norm(job)
            width = CHANNELS * (IMAGE // 2) ** 2 if self.conv else job.hidden_size
            self.head = nn.Linear(width, VOCABULARY)

    def forward(self, x: Any) -> Any:
        if self.first:
            x = self.embed(x)
        mask = None if self.conv else self.causal_mask(x)
        for layer in self.layers:
            if self.job.recompute:
                x = checkpoint(layer, x, mask, use_reentrant=True)
            else:
                x = layer(x, mask)
        if not self.last:
            return x
        x = self.norm(x)
        return self.head(x.flatten(1) if self.conv else x)

    def causal_mask(self, x: Any) -> Any:
        length = x.shape[1]
        future = torch.ones(length, length, dtype=torch.bool).triu(1)
        return torch.zeros(length, length, dtype=x.dtype).masked_fill(future, float("-inf"))
