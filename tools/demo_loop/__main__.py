"""python -m tools.demo_loop OUT: every step is a command that a user would type."""

from __future__ import annotations

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import yaml

JOB = Path(__file__).with_name("job")
# The ranks meet through files: torch's TCP store would listen on every interface.
TORCHRUN = (
    "torchrun --nnodes 1 --nproc-per-node 2 --rdzv-backend c10d --rdzv-conf store_type=file "
    "--local-addr 127.0.0.1"
)
GOLDEN = f"{TORCHRUN} train.py --num-layers 2 --train-iters 6"
TARGET = f"{GOLDEN} --kernels biased_silu"
# A harmless difference between the runs, for the experiments to rule out.
DECOY = {"TASK_QUEUE_ENABLE": "2"}
CASE = {
    "skill": "precision",
    "notes": "Made by `make demo-loop`, on the CPU. The target's silu returns 5% too much.",
    "capture": {"seed": 1234, "steps": [0, 1]},
    "launch": {
        "execution": "direct",
        "entry_point": "train.py",
        "environment": "the project's .venv",
        "directory": "job",
        "command": TARGET,
        "golden_command": GOLDEN,
        "env": DECOY,
        "time_limit": "5m",
    },
    "experiments": {"declined": {"blocking-launch": "a CPU has no launch queue"}},
}


def environment(state: Path | str) -> dict[str, str]:
    """This environment's programs, the CPU and loopback only, and approvals of its own."""
    path = os.pathsep.join((sysconfig.get_path("scripts"), os.environ["PATH"]))
    own = {"GLOO_SOCKET_IFNAME": "lo", "OMP_NUM_THREADS": "1", "XDG_STATE_HOME": str(state)}
    own |= {"CUDA_VISIBLE_DEVICES": "", "ASCEND_RT_VISIBLE_DEVICES": ""}
    own |= {"TORCH_DISABLE_SHARE_RDZV_TCP_STORE": "1"}
    return os.environ | own | {"PATH": path}


def demonstrate(case: Path, state: str) -> None:
    def step(title: str, *words: str, statuses: tuple[int, ...] = (0,), **more: str) -> None:
        command = ["ascend-diag", *words]
        print(f"\n# {title}\n$ {shlex.join(command)}", flush=True)
        done = subprocess.run(command, cwd=case / "job", env=environment(state) | more, check=False)
        if done.returncode not in statuses:
            sys.exit(f"That step ended with status {done.returncode}.")

    def diagnose(title: str) -> None:
        step(title, "run", "..", statuses=(1,))

    capture = ("precision", "capture", "..")
    step("Collect the run that goes wrong", *capture, "target", "--", *TARGET.split(), **DECOY)
    step("Collect the reference", *capture, "golden", "--", *GOLDEN.split())
    diagnose("The evidence gives a candidate")
    step("See what could be tried", "precision", "matrix", "..")
    rows = ("match-task-queue-enable", "tensor-dump")
    step(
        "Approve the preflight difference and a dump", "precision", "approve", "..", *rows, "--yes"
    )
    step("Run them", "precision", "run", "..")
    replay = ("precision", "replay", "..", "--run", "--import", "biased_silu")
    step("Replay the call alone", *replay)
    step("Approve the decisive row", "precision", "approve", "..", "higher-precision", "--yes")
    step("Change, revert, rerun", "precision", "run", "..")
    diagnose("The review")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    case = parser.parse_args().out.absolute()
    if case.exists():
        sys.exit(f"{case} exists. Remove it, or choose another folder.")
    shutil.copytree(JOB, case / "job", ignore=shutil.ignore_patterns("__pycache__"))
    (case / "case.yaml").write_text(yaml.safe_dump(CASE, sort_keys=False, width=200))
    with tempfile.TemporaryDirectory() as state:
        demonstrate(case, state)
    conclusion = json.loads((case / "result.json").read_text())["verdict"]["conclusion"]
    sys.exit(0 if conclusion == "verified_root_cause" else f"The conclusion is {conclusion}.")


if __name__ == "__main__":
    main()
