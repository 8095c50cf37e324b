"""What `ascend-diag snapshot` and `ascend-diag precision` do. Each returns its exit status."""

from __future__ import annotations

import shlex
import sys
from argparse import Namespace
from pathlib import Path

from ..._model.text import say
from ...precision._experiments import approvals, attempts, execution, handoff, processes
from ...precision._experiments.causes import TENSOR_ROW
from ...precision._experiments.matrix import Entry, Matrix
from ...precision._experiments.outcomes import TRIALS
from ...precision._experiments.replay import calls
from ...precision._investigation.diagnosis import diagnose
from ...precision._readers.runs import PERTURBED
from ...precision._wording import READINESS, ROUTE_NAMES
from ...precision.capture import _node
from ..console import language, words
from .opening import chosen, exclusively, open_case, open_matrix
from .printing import refusal, show, show_failure, show_report_command, show_row

_INTERRUPTED = 130


def perform(name: str, args: Namespace) -> int:
    commands = (_snapshot, _capture, _matrix, _approve, _run, _handoff, _receive, _replay)
    try:
        return next(c for c in commands if c.__name__ == f"_{name}")(args)
    except KeyboardInterrupt:
        show(say("Interrupted. No job is left running. Give the same command again to go on."))
        return _INTERRUPTED


def _require_empty(folder: Path) -> None:
    if folder.is_file() or any(folder.glob("*")):
        raise refusal(say("`{folder}` is not an empty folder. Choose a new one.", folder=folder))


def _snapshot(args: Namespace) -> int:
    _require_empty(args.folder)
    if missing := [str(path) for path in args.hash if not path.exists()]:
        raise refusal(say("`{path}` does not exist. Check the path.", path=missing[0]))
    facts = _node.facts_from_subprocess()
    _node.write(args.folder, facts, _node.hashes(args.hash))
    show(say("Recorded this machine in `{folder}`.", folder=args.folder))
    for name, reason in facts.reasons.items():
        show(say("{name}: unknown ({reason})", name=name, reason=reason), 1)
    if not args.hash:
        show(
            say("No file was hashed. Name code, configuration, data and weights with `--hash`."), 1
        )
    return 0


def _capture(args: Namespace) -> int:
    if args.only == PERTURBED and args.role != "golden":
        raise refusal(say("Only the golden run is perturbed. Give `golden` as the run."))
    missing = execution.missing_parts(diagnose(open_case(args.case))._found, args.role)
    parts = [part for part in missing if part in ([args.only] if args.only else ["plain", "dump"])]
    if not parts:
        raise refusal(
            say(
                "`{role}/` has that evidence already. To capture it again, move it away first.",
                role=args.role,
            )
        )
    failed = False
    for part in parts:
        how = say("without msprobe") if part == "plain" else say("under msprobe")
        show(say("Running the job for `{role}/` {how} ...", role=args.role, how=how))
        # Read anew each time: the plain run's log tells which steps to dump.
        case = diagnose(open_case(args.case))._found
        if status := execution.capture(case, args.role, part, args.job):
            show(say("The job failed with exit status {n}. Its files are kept.", n=status), 1)
            failed = True
    show_report_command(args.case)
    return int(failed)


def _matrix(args: Namespace) -> int:
    matrix = open_matrix(args.case)
    show(say("Kind of problem: {route}.", route=ROUTE_NAMES[matrix.case.symptom.route]))
    show(READINESS[matrix.readiness])
    for entry in matrix.entries.values():
        show_row(matrix, entry)
    return 0


def _approve(args: Namespace) -> int:
    matrix = open_matrix(args.case, "EXECUTION_READY")
    rows = [entry.row for entry in chosen(matrix, args.rows)]
    for row in rows:
        show(say("`{row}` would run:", row=row.id))
        for heading, lines in approvals.shown(matrix.case, row):
            show(heading, 1)
            for line in lines:
                show(line, 2)
    if not args.yes and not sys.stdin.isatty():
        raise refusal(say("Nothing was approved. Read the commands above, then add `--yes`."))
    question = words(say("Allow these commands? [y/N]"))
    if not args.yes and input(f"{question} ").strip().lower() not in ("y", "yes"):
        show(say("Nothing was approved."))
        return 1
    approvals.approve(matrix.case, rows)
    case = shlex.quote(str(args.case))
    show(say("Approved, until one of these commands changes."))
    show(say("To start them, run: `ascend-diag precision run {case}`", case=case))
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
    show_report_command(args.case)
    return int(stalled)


def _approved(matrix: Matrix, names: list[str]) -> list[Entry]:
    entries = chosen(matrix, names) if names else matrix.runnable()
    states = {entry.row.id: approvals.approval(matrix.case, entry.row) for entry in entries}
    for name, state in states.items():
        if state == "lapsed":
            show(say("The commands of `{row}` have changed since you approved them.", row=name))
    approved = [entry for entry in entries if states[entry.row.id] == "approved"]
    if not approved or (names and approved != entries):
        wanted = " ".join(name for name in names if states[name] != "approved") or "NAME"
        raise refusal(
            say(
                "Nothing was run. Approve it first: `ascend-diag precision approve CASE {rows}`",
                rows=wanted,
            )
        )
    return approved


def _run_row(matrix: Matrix, entry: Entry) -> Matrix:
    """Runs the row as it was approved, even if an earlier one has since moved the baseline."""
    row = entry.row
    while entry.outcome.remaining:
        trial = entry.outcome.remaining[0]
        show(say("`{row}`: running the job {trial} ...", row=row.id, trial=TRIALS[trial]))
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
    _require_empty(args.out)
    chosen(matrix, args.rows)
    with exclusively(matrix):
        matrix = matrix.again()
        scripts = handoff.hand_off(matrix.case, chosen(matrix, args.rows), args.out, language())
    facts = {"count": len(scripts), "file": args.out / "README.txt"}
    show(say("Wrote {count} scripts. `{file}` says how to run them.", **facts))
    return 0


def _receive(args: Namespace) -> int:
    matrix = open_matrix(args.case)
    with exclusively(matrix):
        matrix = matrix.again()
        awaited = [(entry, a) for entry in matrix.entries.values() for a in entry.awaited]
        back = [(e, a, found) for e, a in awaited if (found := handoff.returned(a, args.source))]
        if not back:
            names = [attempt.record.id for _, attempt in awaited]
            if not names:
                raise refusal(say("No results are awaited. Hand an experiment off first."))
            facts = {"folder": args.source, "names": names}
            raise refusal(say("`{folder}` holds none of the awaited results: `{names}`.", **facts))
        refused = False
        for entry, attempt, found in back:
            error = handoff.receive(matrix.case.evidence.folder, attempt, found)
            name = f"{entry.row.id}/{attempt.record.id}"
            if error:
                why = {"problem": error.finding().text, "remedy": error.remedy}
                show(say("`{name}` was refused. {problem} {remedy}", name=name, **why))
            else:
                show(say("`{name}` was added to the case.", name=name))
            refused |= error is not None
    matrix = matrix.again()
    for name in dict.fromkeys(entry.row.id for entry, *_ in back):
        show_row(matrix, matrix.entries[name])
    show_report_command(args.case)
    return int(refused)


def _replay(args: Namespace) -> int:
    matrix = open_matrix(args.case)
    origin, case = matrix.origin, matrix.case.evidence.folder
    if origin is None or not calls.is_replayable(origin):
        raise refusal(say("A replay needs one suspected operator, and this case has none."))
    if args.run and matrix.readiness == "EXECUTION_BLOCKED":
        raise refusal(say("This case may run nothing (`EXECUTION_BLOCKED`). Leave out `--run`."))
    folder = attempts.writable(case, case / calls.FOLDER)
    with exclusively(matrix):
        dumps = matrix.tensor_dumps(origin)
        if not calls.write_replay(folder, origin, matrix.case.symptom.route, dumps):
            raise refusal(
                say(
                    "No dump has that call's tensors. Run the experiment `{row}` first.",
                    row=TENSOR_ROW,
                )
            )
        show(say("Wrote `{path}`.", path=folder / calls.SCRIPT))
        if not args.run:
            show(
                say(
                    "Run it on the machine that had the problem, then copy its `{file}` back here.",
                    file=calls.RESULT,
                )
            )
            return 0
        options = [f"--import={module}" for module in args.modules]
        options += [f"--device={args.device}"] if args.device else []
        command = [sys.executable, str(folder / calls.SCRIPT), *options]
        log = folder / calls.LOG
        if processes.run_all({log: command}, matrix.case.settings.launch.time_limit) != [0]:
            show_failure(log)
            return 1
    replayed = matrix.again().replay
    show(
        replayed.describe() if replayed else say("The replay left no result; see `{log}`.", log=log)
    )
    return 0 if replayed else 1
