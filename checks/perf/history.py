"""How this run compares with earlier ones, and with its budget."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, Text, check, say
from pytest_ascend_diag.perf import BudgetItem, diagnose, format_time

_STEP = ["step_readable"]
_REUSE = {
    "small": say("The layers and rules still apply."),
    "medium": say(
        "Check on the page that the layers are still right, and add cluster rules for new kernels."
    ),
    "large": say("Confirm or describe the layers again, and review your cluster rules."),
}
# With a baseline but no budget, this much growth is still worth a warning.
_NOTABLE_PERCENT = 5


@check(say("The profile has changed little since the previous run."), needs=_STEP)
def change(case: Case) -> Result:
    past = diagnose(case).past
    if past.previous is None or (moved := past.change) is None:
        return Result.skipped(say("This is the first run."))
    text = say(
        "The change in the kernels since {label} is {size}: {reasons}.",
        label=past.previous.label,
        size=moved.size,
        reasons=moved.reasons,
    )
    if moved.tier == "small":
        return Result.passed(say("{text} {reuse}", text=text, reuse=_REUSE["small"]))
    return Result.warned(Finding(id="profile_changed", text=text, remedy=_REUSE[moved.tier]))


@check(say("The earlier runs can be read and compared with this one."), needs=_STEP)
def comparable(case: Case) -> Result:
    past = diagnose(case).past
    first, *others = past.comparison["labels"]
    if problems := past.history.problems:
        return Result.failed(*(problem.finding(case.folder) for problem in problems))
    if not others:
        return Result.skipped(say("There is no other run."))
    return Result.passed(
        say("Runs compared with {label}: {count}.", count=len(others), label=first)
    )


@check(say("The step, its parts and its components are within the budget."), needs=_STEP)
def within_budget(case: Case) -> Result:
    found = diagnose(case)
    if found.settings.budget is None:
        return _without_a_budget(case)
    if found.past.baseline is None:
        remedy = say(
            "Give an earlier profile with `--baseline`, or set `baseline` in case.yaml to one, or "
            "to the metrics.json of an earlier run."
        )
        text = say("The case sets a `budget`, but no baseline to measure it from.")
        return Result.failed(Finding(id="baseline_missing", text=text, remedy=remedy))
    if not (items := found.past.held_to(found.settings.budget)):
        return Result.failed(say("Neither run has a component to hold to the budget."))
    if findings := [_broken(item) for item in items if item.is_over or item.percent is None]:
        return Result.failed(*findings)
    if unclear := [_within_noise(item) for item in items if item.is_above_budget]:
        return Result.warned(*unclear)
    return Result.passed(say("{words}", words=list(map(_moved, items))))


def _without_a_budget(case: Case) -> Result:
    # `comparable` names a baseline that cannot be read.
    is_sound = case.record("history::comparable").result.status != "failed"
    step = is_sound and diagnose(case).past.step_against_baseline(_NOTABLE_PERCENT)
    if not (step and step.is_over):
        return Result.skipped(say("The case sets no `budget`."))
    text = say(
        "The step is {delta} longer than its baseline. That does not fail the run, because no "
        "`budget` is set.",
        delta=format(step.percent, ".1f") + "%",
    )
    remedy = say("Set `budget: 5%` in case.yaml to make it fail.")
    return Result.warned(Finding(id="slower_than_baseline", text=text, remedy=remedy))


def _broken(item: BudgetItem) -> Finding:
    if item.is_over:
        remedy = say("Open the page, which ranks what grew by part, layer and operator.")
        return Finding(id="over_budget", text=_moved(item), remedy=remedy)
    text = say(
        "`{type}` cannot be held to the budget, because it is not in both this run and the "
        "baseline.",
        type=item.name,
    )
    remedy = say("Correct its name, or record a new baseline.")
    return Finding(id="baseline_missing", text=text, remedy=remedy)


def _within_noise(item: BudgetItem) -> Finding:
    text = say(
        "{moved} But the steps differ so much among themselves that {noise} could be chance.",
        moved=_moved(item),
        noise=format(item.noise_percent, ".1f") + "%",
    )
    return Finding(id="within_noise", text=text, remedy=say("Capture more steps to tell."))


def _moved(item: BudgetItem) -> Text:
    return say(
        "`{type}` went from {was} to {now}: {delta}, with a budget of {allowed}%.",
        type=" ".join(filter(None, [item.phase, item.name])),
        was=format_time((item.before or 0) * 1e6),
        now=format_time((item.now or 0) * 1e6),
        delta=format(item.percent, "+.1f") + "%",
        allowed=item.allowed_percent,
    )
