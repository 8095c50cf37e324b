"""Remake the bundled cases: python -m tools.make_fixtures [NAME...]

Each keeps its expected.yaml, so `pytest --case fixtures` then shows whether the verdicts hold.
"""

from __future__ import annotations

import json
import re
import shutil
import sys
import sysconfig
import tempfile
from dataclasses import replace
from pathlib import Path

from tools.faultlab.cases import make_case
from tools.faultlab.spec import Capture, Fault, Job, Recipe

_ROOT = Path(__file__).resolve().parent.parent
_TINY = Job(num_layers=1, hidden_size=16, seq_length=8, micro_batch_size=2)
_FIRST_STEP = Capture(steps=(0,))
_PAIR = ("target", "golden")

RECIPES = {
    "forward_kernel": (
        "silu returns 5% too much. Fused attention and norms shift the target's counters.",
        Recipe(
            replace(_TINY, attention="sdpa", fused_norm=True),
            _FIRST_STEP,
            (Fault("scale", "silu", size=0.05),),
            unfused_golden=True,
        ),
    ),
    "backward_kernel": (
        "The gradient of softmax is 20% too large. The dump holds APIs only.",
        Recipe(
            _TINY,
            Capture("L1", steps=(0,), log_format="hf"),
            (Fault("scale", "softmax", phase="backward", size=0.2),),
            _PAIR,
        ),
    ),
    "permuted_rows": (
        "A matmul returns its rows in reverse, which only the tensor files show.",
        Recipe(
            replace(_TINY, model="gpt", hidden_size=8, seq_length=4),
            Capture("L0", "tensor", (0,)),
            (Fault("permute", "linear", call=4),),
            _PAIR,
        ),
    ),
    "nan_on_one_rank": (
        "In step 1, silu makes a NaN on rank 1 of 2. A mask and a stale buffer come before it.",
        Recipe(
            replace(_TINY, attention="baddbmm", fused_norm=True, world_size=2),
            Capture(steps=(1,)),
            (Fault("nan", "silu", step=1, rank=1),),
            ("target",),
        ),
    ),
    "unrepeatable_gradient": (
        "The embedding's gradient varies in its last bit from run to run.",
        Recipe(
            replace(_TINY, attention="sdpa", fused_norm=True),
            Capture(summary="md5", steps=(0,), log_format="hf"),
            (Fault("jitter", "embedding", phase="backward"),),
            ("target", "repeat"),
        ),
    ),
    "onset_not_dumped": (
        "A NaN is born in step 1, but only step 3 was dumped.",
        Recipe(
            _TINY,
            Capture("L0", steps=(3,)),
            (Fault("nan", "softmax", phase="backward", step=1),),
            ("target",),
        ),
    ),
    "optimizer_step": (
        "The optimizer takes steps three times too long.",
        Recipe(_TINY, Capture("L0"), (Fault("update"),), _PAIR),
    ),
    "healthy_bf16": (
        "No fault: the target only sums in another order.",
        Recipe(replace(_TINY, dtype="bf16", model="gpt"), Capture("L0"), (), _PAIR),
    ),
}


def main() -> None:
    for name in sys.argv[1:] or RECIPES:
        notes, recipe = RECIPES[name]
        folder = _ROOT / "fixtures" / "precision_diagnosis" / name
        with tempfile.TemporaryDirectory() as scratch:
            make_case(recipe, Path(scratch))
            _tidy(Path(scratch))
            for role in ("target", "repeat", "golden"):
                shutil.rmtree(folder / role, ignore_errors=True)
            shutil.copytree(scratch, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        (folder / "case.yaml").write_text(f"skill: precision\nnotes: {json.dumps(notes)}\n")


def _tidy(case: Path) -> None:
    """Shrinks the files and drops the local paths. No recorded value changes."""
    local = {
        str(case): "/workspace/case",
        sysconfig.get_path("purelib"): "site-packages",
        str(_ROOT): "/workspace",
    }
    for path in [*case.rglob("*.json"), *case.rglob("*.log")]:
        text = path.read_text()
        if path.name == "stack.json":
            stacks = json.loads(text)
            for _, frames in stacks.values():
                frames[:] = [f for f in frames if re.search(r"faultlab/(models|train)\.py", f)]
            text = _one_entry_per_line(stacks)
        elif path.name == "dump.json":
            content = json.loads(text)
            records = _one_entry_per_line(content.pop("data"))
            text = f'{json.dumps(content)[:-1]}, "data": {records}}}'
        for old, new in local.items():
            text = text.replace(old, new)
        path.write_text(text.rstrip() + "\n")


def _one_entry_per_line(entries: dict[str, object]) -> str:
    lines = (f"{json.dumps(k)}:{json.dumps(v, separators=(',', ':'))}" for k, v in entries.items())
    return "{\n" + ",\n".join(lines) + "\n}"


if __name__ == "__main__":
    main()
