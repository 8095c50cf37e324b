"""Small msprobe-style dumps, written by hand so that a test can change one thing."""

import json
import math
import pickle
import random
from collections import Counter
from pathlib import Path

import msgspec

NAN, INF = math.nan, math.inf
STATISTICS = ("Max", "Min", "Mean", "Norm")
SILU, SILU_GRADIENT = "Functional.silu.1.forward", "Functional.silu.1.backward"
LINEAR = "Functional.linear.1.forward"


def tensor(size=1.0, shape=(64, 64), dtype="float32", **changes):
    norm = size * math.sqrt(math.prod(shape))
    values = {"Max": 4 * size, "Min": -3.5 * size, "Mean": size / 100, "Norm": norm}
    kind = {"type": "torch.Tensor", "dtype": f"torch.{dtype}", "shape": list(shape)}
    return {**kind, **values, "requires_grad": True, **changes}


def scalar(value):
    return {"type": type(value).__name__, "value": value}


def mask():
    return tensor(Max=0.0, Min=-INF, Mean=-INF, Norm=INF, requires_grad=False)


def broken(value=NAN):
    return tensor(Max=value, Mean=value, Norm=value, **({"Min": NAN} if value != INF else {}))


def call(*inputs, out, **kwargs):
    outputs = out if isinstance(out, list) else [out]
    return {"input_args": list(inputs), "input_kwargs": kwargs, "output": outputs}


def gradient(incoming, out):
    return {"input": [incoming], "output": [out]}


def indented(content):
    """As `json.dumps(indent=1)`, which is far slower. msgspec refuses NaN and Infinity."""
    text = json.dumps(content).replace("NaN", "9e901").replace("Infinity", "9e902")
    return msgspec.json.format(text, indent=1).replace("9e901", "NaN").replace("9e902", "Infinity")


class Step:
    """The records of one step of one rank, with their enclosing modules."""

    def __init__(self, records=None, parents=None, framework="pytorch"):
        self.records, self.parents = records or {}, parents or {}
        self.framework = framework

    def add(self, key, record, parent=None):
        self.records[key], self.parents[key] = pickle.loads(pickle.dumps(record)), parent

    def tensors(self, key, *fields):
        record = self.records[key]
        for field in fields or record:
            values = record.get(field, ())
            for value in values.values() if isinstance(values, dict) else values:
                if isinstance(value, dict) and "shape" in value:
                    yield value

    def spoil(self, key, factor):
        """Multiplies a record's outputs, and every activation and gradient after it."""
        keys = list(self.records)
        affected = list(self.tensors(key, "output"))
        for later in keys[keys.index(key) + 1 :]:
            affected += self.tensors(later)
        for value in affected:
            if not value.get("weight") and "float" in value["dtype"]:
                value.update({name: value[name] * factor for name in STATISTICS})
        return self

    def scale_weights(self, factor, *keys):
        for key in keys or self.records:
            for value in self.tensors(key):
                if value.get("weight"):
                    value.update({name: value[name] * factor for name in STATISTICS})
        return self

    def only(self, wanted):
        self.records = {key: record for key, record in self.records.items() if wanted(key)}
        return self

    def apis_only(self):
        self.parents = {}
        return self.only(lambda key: not key.startswith("Module."))

    def modules_only(self):
        return self.only(lambda key: key.startswith("Module."))

    def write(self, folder: Path):
        folder.mkdir(parents=True, exist_ok=True)
        content = {"task": "statistics", "framework": self.framework, "data": self.records}
        (folder / "dump.json").write_text(indented(content))
        (folder / "construct.json").write_text(json.dumps(self.parents))
        frames = [
            "File /env/site-packages/torch/nn/module.py, line 9, in call, \n return f(x)",
            "File /job/model.py, line 42, in forward, \n y = act(x)",
            "File /job/train.py, line 7, in <module>, \n main()",
        ]
        forward = [key for key in self.records if ".forward" in key]
        (folder / "stack.json").write_text(json.dumps({"0": [forward, frames]}))
        return folder


def network(layers=2, dtype="float32", extra=(), activation="silu", collective=False):
    """Embedding, then layers of linear, activation and scaling; forward, then backward.

    `extra` names calls added at the start of each layer, as an unfused implementation has.
    """
    sizes, step, counts, tape = random.Random(0), Step(), Counter(), []

    def fresh(**changes):
        return tensor(sizes.uniform(0.5, 2), dtype=dtype, **changes)

    def forward(name, parent, *inputs, out):
        key = f"{name}.{counts[name]}.forward"
        counts[name] += 1
        step.add(key, call(*inputs, out=out), parent)
        return key

    tokens = tensor(dtype="int64", shape=(64,), Max=99, Min=0, Mean=None, Norm=None)
    tokens["requires_grad"] = False
    table, x, embed = fresh(weight=True), fresh(), "Module.embed.Embedding.forward.0"
    forward("Functional.embedding", embed, tokens, table, out=x)
    step.add(embed, call(tokens, out=x) | {"parameters": {"weight": table}})
    for layer in range(layers):
        module, entry, weight = f"Module.layers.{layer}.Block", x, fresh(weight=True)
        inside, keys = f"{module}.forward.0", []
        for index, name in enumerate(extra):
            aside = tensor(10.0 + 3 * index + 50 * layer, dtype=dtype)
            forward(name, inside, aside, scalar(2.0), out=aside)
        calls = [("Functional.linear", [weight]), (f"Functional.{activation}", [])]
        calls += [("Tensor.__mul__", [scalar(0.5)])] + [("Distributed.all_reduce", [])] * collective
        for name, arguments in calls:
            given, x = x, fresh()
            keys.append(forward(name, inside, given, *arguments, out=x))
        step.add(inside, call(entry, out=x) | {"parameters": {"weight": weight}})
        tape.append((module, keys[:3]))
    grad = fresh()
    for module, keys in reversed(tape):
        entry = grad
        for key in reversed(keys):
            given, grad = grad, fresh()
            step.add(key.replace("forward", "backward"), gradient(given, grad))
        step.add(f"{module}.parameters_grad.0", {"weight": [fresh()]})
        step.add(f"{module}.backward.0", gradient(entry, grad))
    return step
