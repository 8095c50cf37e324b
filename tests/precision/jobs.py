"""A small network computed with NumPy, and dumped as msprobe would under any layout."""

from collections import Counter

import numpy as np

from ..dumps import Step, call, scalar

WIDTH, LAYERS = 16, 2
MISCOUNTS = {"other_tokens": 1.1, "summed": 0.5}
_RANDOM = np.random.default_rng(0)
TABLE = _RANDOM.normal(size=(50, WIDTH)) * (np.arange(50) > 0)[:, None]
UP, DOWN = _RANDOM.normal(size=(2, LAYERS, WIDTH, WIDTH)) / 4
TOKENS = _RANDOM.integers(1, 50, size=(8, 6))


def summary(values, grad=True):
    values = np.asarray(values)
    kind = {"type": "torch.Tensor", "shape": list(values.shape), "requires_grad": grad}
    extremes = {"Max": values.max().item(), "Min": values.min().item()}
    if values.dtype.kind == "i":
        return kind | extremes | {"dtype": "torch.int64", "requires_grad": False}
    moments = {"Mean": values.mean().item(), "Norm": np.linalg.norm(values).item()}
    return kind | extremes | moments | {"dtype": "torch.float32"}


class Rank:
    def __init__(self):
        self.step, self._counts, self.gradients = Step(), Counter(), {}

    def forward(self, path, api, x, out, weight=None):
        kind = "Embedding" if api == "embedding" else "Linear" if api == "linear" else "Tanh"
        name, module = f"Functional.{api}", f"Module.{path}.{kind}"
        keys = f"{name}.{self._counts[name]}.forward", f"{module}.forward.{self._counts[module]}"
        self._counts.update([name, module])
        weights = [] if weight is None else [summary(weight)]
        self.step.add(keys[0], call(summary(x), *weights, out=summary(out)), keys[1])
        parameters = {"parameters": {"weight": weights[0]}} if weights else {}
        self.step.add(keys[1], call(summary(x), out=summary(out)) | parameters)
        return keys

    def backward(self, keys, incoming, outgoing, of_weight=None):
        record = {"input": [summary(incoming)], "output": [summary(outgoing)]}
        self.step.add(keys[0].replace("forward", "backward"), record)
        if of_weight is not None:
            total = self.gradients[keys[1][:-2]] = self.gradients.get(keys[1][:-2], 0) + of_weight
            self.step.add(
                keys[1].replace("forward", "parameters_grad"), {"weight": [summary(total)]}
            )
        self.step.add(keys[1].replace("forward", "backward"), record)


def chunked(**options):
    """One process that holds each layer in a chunk of its own, numbered from 0."""
    (step,) = job(**options)

    def renamed(key):
        chunk = int("layers.1" in key)
        return key.replace("Module.", f"Module.{chunk}.module.").replace("layers.1", "layers.0")

    parents = {renamed(key): parent and renamed(parent) for key, parent in step.parents.items()}
    return [Step({renamed(key): record for key, record in step.records.items()}, parents)]


def job(data=1, tensor=1, stages=1, micro_batches=1, padding=0, fault=None, tokens=TOKENS):
    """Each rank's step. `fault` is (layer, phase, rank or None), and scales that tanh by 1.05."""
    ranks = [Rank() for _ in range(data * tensor * stages)]
    padded = np.pad(tokens, ((0, 0), (0, padding)))
    for replica, share in enumerate(np.split(padded, data)):
        groups = [[(s * data + replica) * tensor + t for t in range(tensor)] for s in range(stages)]
        for batch in np.split(share, micro_batches):
            _micro_batch(ranks, groups, batch, data / TOKENS.size, fault)
    return [rank.step for rank in ranks]


def _micro_batch(ranks, groups, batch, scale, fault):
    def gain(layer, phase, rank):
        return 1.05 if fault in ((layer, phase, rank), (layer, phase, None)) else 1

    x, tape, per_stage = TABLE[batch], [], LAYERS // len(groups)
    for rank in groups[0]:
        ranks[rank].forward("embed", "embedding", batch, x, TABLE)
    for layer in range(LAYERS):
        group, path, out = groups[layer // per_stage], f"layers.{layer % per_stage}", x + 0.1
        shards = np.split(UP[layer], len(group), 1), np.split(DOWN[layer], len(group))
        for rank, up, down in zip(group, *shards, strict=True):
            own, inner = ranks[rank], x @ up
            active = np.tanh(inner / 2) * gain(layer, "forward", rank)
            keys = [own.forward(f"{path}.up", "linear", x, inner, up)]
            keys.append(own.forward(f"{path}.act", "tanh", inner, active))
            keys.append(own.forward(f"{path}.down", "linear", active, active @ down, down))
            tape.append((layer, rank, keys, x, up, inner, active, down))
            out = out + active @ down
        x = out
    real = x * (batch > 0)[..., None]
    for rank in groups[-1]:
        step = ranks[rank].step
        key = f"Functional.cross_entropy.{sum('entropy' in k for k in step.records)}.forward"
        loss = summary(np.square(real).sum() / 2)
        step.add(key, call(summary(x), summary(batch), out=loss, reduction=scalar("sum")))
        count = TOKENS.size * MISCOUNTS.get(fault, 1)
        mean = call(loss, summary(float(count), False), out=summary(loss["Max"] / count))
        step.add(key.replace("Functional.cross_entropy", "Tensor.__truediv__"), mean)
    incoming = real * scale / MISCOUNTS.get(fault, 1)
    for layer in reversed(range(LAYERS)):
        total = incoming
        for _, rank, keys, x, up, inner, active, down in (t for t in tape if t[0] == layer):
            middle = incoming @ down.T
            below = middle / np.cosh(inner / 2) ** 2 / 2 * gain(layer, "backward", rank)
            ranks[rank].backward(keys[2], incoming, middle, _outer(active, incoming))
            ranks[rank].backward(keys[1], middle, below)
            ranks[rank].backward(keys[0], below, below @ up.T, _outer(x, below))
            total = total + below @ up.T
        incoming = total


def _outer(x, gradient):
    return np.einsum("bti,btj->ij", x, gradient)
