"""Cases whose launch command starts a stand-in job, and the commands that work on them."""

import json
import shlex
import sys
from pathlib import Path

from pytest_ascend_diag._cli import main
from pytest_ascend_diag.precision import diagnose
from pytest_ascend_diag.precision._experiments.execution import run_trial
from pytest_ascend_diag.precision._experiments.replay.calls import CALL_SCHEMA
from pytest_ascend_diag.precision.capture._marks import sha256

from ..cases import off_from
from ..dumps import NAN

JOB = Path(__file__).with_name("stand_ins") / "job.py"
QUEUE = "env.get('TASK_QUEUE_ENABLE') != '0'"


def command(bad=QUEUE, more=""):
    return f"{shlex.join([sys.executable, str(JOB), '--bad', bad])} {more}".strip()


def launching(case, bad=QUEUE, more="", **launch):
    known = {"execution": "direct", "entry_point": "job.py", "environment": "venv"}
    nodes = len(launch.get("nodes", "1"))
    cluster = {"nodes": nodes, "world_size": nodes, "shared_storage": True, "scheduler": "none"}
    return case.set(launch=known | {"command": command(bad, more)} | launch, cluster=cluster)


def nan_case(case, bad=QUEUE, more="", **launch):
    """Logs only. The loss is NaN from step 1."""
    return launching(case.logs("target", off_from(1, NAN)), bad, more, **launch)


def mismatch_case(case, bad=QUEUE, more="", **launch):
    """Logs only. The loss is 5% high from step 1."""
    case.logs("target", off_from(1)).logs("golden")
    return launching(case, bad, f"--factor 1.05 {more}", **launch)


def matrix(case):
    return diagnose(case.open())._matrix


def states(case):
    return {name: entry.outcome.state for name, entry in matrix(case).entries.items()}


def outcome(case, row):
    found = matrix(case).entries[row].outcome
    return found.state, str(found.detail)


def tried(case, row="task-queue-off", trials=("change", "revert", "fix")):
    """Runs the trials whatever they show, as a handoff would."""
    found = matrix(case)
    for trial in trials:
        run_trial(found.case, found.entries[row].row, trial)
    return case


def diag(case, verb, *words):
    return main(["precision", verb, str(case.path), *map(str, words)])


def approve_and_run(case, *rows):
    assert diag(case, "approve", *rows, "--yes") == 0
    return diag(case, "run")


def launches(case):
    path = case.path / "launches.txt"
    return path.read_text().split() if path.exists() else []


def replayed(case, error, **measured):
    """Puts a replay's result for the case's candidate where the script leaves it."""
    first = case.verdict()["candidates"][0]
    place = {"step": first["step"], "rank": first["rank"], "key": first["api"]}
    call = {"schema": CALL_SCHEMA, "place": place, "route": case.verdict()["route"]}
    case.file("experiments/replay/call.json", json.dumps(call))
    result = {"call": sha256(case.path / "experiments/replay/call.json"), "device": "cpu"}
    result |= {"tolerance": 1e-4, "replayed": error, "target": 0.05, "other": 1e-7}
    result |= {"varies": False, "out_of_range": False} | measured
    return case.file("experiments/replay/result.json", json.dumps(result))
