"""How this run compares with earlier ones, and with its budget."""

from __future__ import annotations

from pytest_ascend_diag._files.paths import existing
from pytest_ascend_diag._files.validation import did_you_mean
from pytest_ascend_diag.api import Case, Finding, InputError, Result, Text, check, say
from pytest_ascend_diag.perf._analysis.budget import Item, budgeted
from pytest_ascend_diag.perf._analysis.change import Change, change_since
from pytest_ascend_diag.perf._analysis.history import METRICS, Run, comparison, read_run
from pytest_ascend_diag.perf._investigation import break_down
from pytest_ascend_diag.perf._wording.units import shown

from ._shared import STEP, current_metrics, failed_on

_REUSE = {
    "small": say("Everything is reused, and the samples are shifted."),
    "medium": say("Check the structure, and add rules for new kernels."),
    "large": say("Describe or confirm the structure again, and review each rule."),
}


def _this_run(case: Case) -> Run:
    return Run.model_validate(case.load(current_metrics))


def _baseline(case: Case) -> Run | None:
    found = case.load(break_down)
    if found.settings.baseline is None:
        return None
    path = existing(case.folder, found.settings.baseline, "baseline")
    path = path / METRICS if path.is_dir() else path
    for home in (found.history_dir, case.output_dir):
        if path.resolve() == (home / "runs" / found.label / METRICS).resolve():
            problem = say("this run has the baseline's label, and so overwrites it.")
            remedy = say("Copy the baseline elsewhere, or give this run another `label`.")
            raise InputError(case.folder / "case.yaml", problem, remedy, key="baseline")
    run = read_run(path)
    return run.model_copy(update={"label": run.label or path.parent.name})


@check(say("The profile has changed little since the previous run."), needs=STEP)
def change(case: Case) -> Result:
    found, now = case.load(break_down), case.load(_this_run)
    data = {"history_dir": found.history_dir}
    previous = next((run for run in reversed(found.history.runs) if run.fingerprint), None)
    if previous is None or previous.fingerprint is None or now.fingerprint is None:
        return Result.skipped(say("This is the first run."), **data)
    moved = change_since(previous.fingerprint, now.fingerprint, found.step)
    if found.settings.reuse:
        moved = Change(found.settings.reuse, [say("`reuse` in case.yaml says so")])
    text = say(
        "The change since {label} is {size}: {reasons}.",
        label=previous.label,
        size=moved.size,
        reasons=moved.reasons,
    )
    rebuilt = [name for name, digest in now.set_up.items() if previous.set_up.get(name) != digest]
    told = {"verdict": {"change": moved.tier}, "rebuilt": rebuilt, **data}
    if moved.tier == "small":
        return Result.passed(say("{text} {reuse}", text=text, reuse=_REUSE["small"]), **told)
    return Result.warned(
        Finding(id="profile_changed", text=text, remedy=_REUSE[moved.tier]), **told
    )


@check(say("The earlier runs can be read and compared with this one."), needs=STEP)
def comparable(case: Case) -> Result:
    found, now = case.load(break_down), case.load(_this_run)
    runs = [*(run for run in found.history.runs if run.label != now.label), now]
    by_label, view = {run.label: run for run in runs}, found.settings.history
    if view.baseline is not None and view.baseline not in by_label:
        problem = say("no run is called `{label}`.", label=view.baseline)
        remedy = did_you_mean(view.baseline, by_label)
        raise InputError(case.folder / "case.yaml", problem, remedy, key="history.baseline")
    baseline = by_label[view.baseline] if view.baseline else case.load(_baseline) or runs[0]
    runs = [
        run
        for run in runs
        if (run.label, run.generated_at) != (baseline.label, baseline.generated_at)
    ]
    table = comparison([baseline, *runs], baseline, view.metric)
    if not runs and not found.history.problems:
        return Result.skipped(say("There is no other run."), comparison=table)
    message = say("Runs compared with {label}: {count}.", count=len(runs), label=baseline.label)
    return failed_on(case, found.history.problems, message, comparison=table)


@check(say("No component is slower than its baseline by more than the budget."), needs=STEP)
def within_budget(case: Case) -> Result:
    budget = case.load(break_down).settings.budget
    if budget is None:
        return Result.skipped(say("The case sets no `budget`."))
    if (baseline := case.load(_baseline)) is None:
        remedy = say("Set `baseline` to the metrics.json of an earlier run.")
        text = say("There is a budget, but no baseline.")
        return Result.failed(Finding(id="baseline_missing", text=text, remedy=remedy))
    if not (items := list(budgeted(budget, baseline, case.load(_this_run)))):
        return Result.failed(say("Neither run has a component to hold to the budget."))
    if findings := [_broken(item) for item in items if item.is_over or item.percent is None]:
        return Result.failed(*findings)
    return Result.passed(say("{words}", words=list(map(_moved, items))))


def _broken(item: Item) -> Finding:
    if item.is_over:
        remedy = say("See in history.html which cluster grew.")
        return Finding(id="over_budget", text=_moved(item), remedy=remedy)
    text = say("`{type}` is not in both this run and the baseline.", type=item.name)
    remedy = say("Correct its name, or record a new baseline.")
    return Finding(id="baseline_missing", text=text, remedy=remedy)


def _moved(item: Item) -> Text:
    return say(
        "`{type}` went from {was} to {now}: {delta}, with a budget of {allowed}%",
        type=" ".join(filter(None, [item.phase, item.name])),
        was=shown((item.before or 0) * 1e6),
        now=shown((item.now or 0) * 1e6),
        delta=format(item.percent, "+.1f") + "%",
        allowed=item.allowed_percent,
    )
