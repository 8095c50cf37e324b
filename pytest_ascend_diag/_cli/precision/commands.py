"""What `ascend-diag snapshot` and `ascend-diag precision` do. Each returns its exit status."""

from __future__ import annotations

import sys
from argparse import Namespace

from pytest import UsageError  # noqa: PT013

from ...precision._experiments import approvals, attempts, execution, handoff, processes
from ...precision._experiments.causes import TENSOR_ROW
from ...precision._experiments.matrix import Entry, Matrix
from ...precision._experiments.replay import calls
from ...precision._investigation.diagnosis import diagnose
from ...precision.capture import _node
from .console import (
    chosen,
    diagnose_hint,
    exclusively,
    open_case,
    open_matrix,
    show,
    show_failure,
    show_row,
)

_INTERRUPTED = 130


def perform(name: str, args: Namespace) -> int:
    commands = (_snapshot, _capture, _matrix, _approve, _run, _handoff, _receive, _replay)
    try:
        return next(c for c in commands if c.__name__ == f"_{name}")(args)
    except KeyboardInterrupt:
        show("Interrupted. No job is left running; give the same command again to go on.")
        return _INTERRUPTED


def _snapshot(args: Namespace) -> int:
    if args.folder.is_file() or any(args.folder.glob("*")):
        raise UsageError(f"{args.folder} is not an empty folder. Give each node a new one.")
    if missing := [str(path) for path in args.hash if not path.exists()]:
        raise UsageError(f"{missing[0]} does not exist. Check the path.")
    facts = _node.facts_from_subprocess()
    _node.write(args.folder, facts, _node.hashes(args.hash))
    show(f"Recorded this node in {args.folder}.")
    for name, reason in facts.reasons.items():
        show(f"  {name}: unknown ({reason})")
    if not args.hash:
        show("  hashes: unknown (name code, configuration, data and weights with --hash)")
    return 0


def _capture(args: Namespace) -> int:
    missing = execution.missing_parts(diagnose(open_case(args.case))._found, args.role)
    parts = [part for part in missing if part in ([args.only] if args.only else ["plain", "dump"])]
    if not parts:
        raise UsageError(f"{args.role} has that evidence already. Move aside what you want anew.")
    failed = False
    for part in parts:
        show(f"{args.role}: {'plain run' if part == 'plain' else 'run under msprobe'} ...")
        # Read anew each time: the plain run's log tells which steps to dump.
        case = diagnose(open_case(args.case))._found
        if status := execution.capture(case, args.role, part, args.job):
            show(f"  The job ended with status {status}. What it left is kept.")
            failed = True
    show(diagnose_hint(args.case))
    return int(failed)


def _matrix(args: Namespace) -> int:
    matrix = open_matrix(args.case)
    show(f"{matrix.case.symptom.route}, {matrix.readiness}")
    for entry in matrix.entries.values():
        show_row(matrix, entry)
    return 0


def _approve(args: Namespace) -> int:
    matrix = open_matrix(args.case, "EXECUTION_READY")
    rows = [entry.row for entry in chosen(matrix, args.rows)]
    for row in rows:
        for line in (f"{row.id} would run:", *approvals.shown(matrix.case, row)):
            show(line)
    if not args.yes and not sys.stdin.isatty():
        raise UsageError("Nothing was approved. Read the commands above, then add --yes.")
    if not args.yes and input("Allow these commands? [y/N] ").strip().lower() not in ("y", "yes"):
        show("Nothing was approved.")
        return 1
    approvals.approve(matrix.case, rows)
    show("Approved, until one of these commands changes.")
    return 0


def _run(args: Namespace) -> int:
    matrix = open_matrix(args.case, "EXECUTION_READY")
    with exclusively(matrix):
        matrix = matrix.again()
        entries = _approved(matrix, args.rows)
        stalled = False
        for planned in entries:
            if matrix.having("verified") and not args.rows:
                break
            matrix = _run_row(matrix, planned)
            entry = matrix.entries.get(planned.row.id, planned)
            show_row(matrix, entry)
            stalled |= entry.outcome.state in ("unclear", "damaged", "invalid")
    show(diagnose_hint(args.case))
    return int(stalled)


def _approved(matrix: Matrix, names: list[str]) -> list[Entry]:
    entries = chosen(matrix, names) if names else matrix.runnable()
    states = {entry.row.id: approvals.approval(matrix.case, entry.row) for entry in entries}
    for name, state in states.items():
        if state == "lapsed":
            show(f"{name}: its commands have changed since you approved them.")
    approved = [entry for entry in entries if states[entry.row.id] == "approved"]
    if not approved or (names and approved != entries):
        wanted = " ".join(name for name in names if states[name] != "approved") or "ROW"
        raise UsageError(f"Nothing was run. First: ascend-diag precision approve CASE {wanted}")
    return approved


def _run_row(matrix: Matrix, entry: Entry) -> Matrix:
    """Runs the row as it was approved, even if an earlier one has since moved the baseline."""
    row = entry.row
    while entry.outcome.remaining:
        trial = entry.outcome.remaining[0]
        show(f"{row.id}: {trial} ...")
        execution.run_trial(matrix.case, row, trial)
        matrix = matrix.again()
        latest = matrix.entries.get(row.id)
        if latest is None or latest.row != row or latest.observed[-1:] == entry.observed[-1:]:
            break
        entry = latest
        if entry.outcome.state == "unclear":
            break
    return matrix


def _handoff(args: Namespace) -> int:
    matrix = open_matrix(args.case, "HANDOFF_READY", "EXECUTION_READY")
    if args.out.is_file() or any(args.out.glob("*")):
        raise UsageError(f"{args.out} is not an empty folder. Choose a new one.")
    chosen(matrix, args.rows)
    with exclusively(matrix):
        matrix = matrix.again()
        scripts = handoff.hand_off(matrix.case, chosen(matrix, args.rows), args.out)
    show(f"Wrote {len(scripts)} scripts. {args.out / 'README.txt'} says how to run them.")
    return 0


def _receive(args: Namespace) -> int:
    matrix = open_matrix(args.case)
    with exclusively(matrix):
        matrix = matrix.again()
        awaited = [(entry, a) for entry in matrix.entries.values() for a in entry.awaited]
        back = [(e, a, found) for e, a in awaited if (found := handoff.returned(a, args.source))]
        if not back:
            names = ", ".join(attempt.record.id for _, attempt in awaited) or "none"
            raise UsageError(f"{args.source} holds no attempt that is awaited. Awaited: {names}.")
        refused = False
        for entry, attempt, found in back:
            error = handoff.receive(matrix.case.evidence.folder, attempt, found)
            outcome = f"refused. {error}" if error else "taken in"
            show(f"{entry.row.id}/{attempt.record.id}: {outcome}")
            refused |= error is not None
    matrix = matrix.again()
    for name in dict.fromkeys(entry.row.id for entry, *_ in back):
        show_row(matrix, matrix.entries[name])
    show(diagnose_hint(args.case))
    return int(refused)


def _replay(args: Namespace) -> int:
    matrix = open_matrix(args.case)
    origin, case = matrix.origin, matrix.case.evidence.folder
    if origin is None or not calls.is_replayable(origin):
        raise UsageError("A replay needs a candidate that blames one API call; this case has none.")
    if args.run and matrix.readiness == "EXECUTION_BLOCKED":
        raise UsageError("The case is EXECUTION_BLOCKED. Leave out --run to write the script only.")
    folder = attempts.writable(case, case / calls.FOLDER)
    with exclusively(matrix):
        if not calls.write_replay(folder, origin, matrix.case.symptom.route, matrix.tensor_dumps()):
            raise UsageError(f"No dump has that call's tensors. Run the row {TENSOR_ROW} first.")
        show(f"Wrote {folder / calls.SCRIPT}.")
        if not args.run:
            show(f"Run it where the symptom showed, and put its {calls.RESULT} beside it here.")
            return 0
        options = [f"--import={module}" for module in args.modules]
        options += [f"--device={args.device}"] if args.device else []
        command = [sys.executable, str(folder / calls.SCRIPT), *options]
        log = folder / calls.LOG
        if processes.run_all({log: command}, matrix.case.settings.launch.time_limit) != [0]:
            show_failure(log)
            return 1
    replayed = matrix.again().replay
    show(str(replayed.describe()) if replayed else f"The replay left no result; see {log}.")
    return 0 if replayed else 1
