"""Whether the case points at exactly one profile that can be read."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, check, say
from pytest_ascend_diag.perf import diagnose

_MOST_LISTED = 16


@check(say("The case holds a kernel table or a profile database."), gate=True)
def profile_found(case: Case) -> Result:
    found = diagnose(case)
    if found.profile.captures:
        return Result.passed(say("Captures found: {count}.", count=len(found.profile.captures)))
    text = say("There is no `kernel_details.csv`, `op_summary_*.csv` or profile database.")
    if traces := found.profile.lone_traces:
        text = say(
            "{missing} `{trace}` is not enough: it has no shapes, and mixes kernels with other "
            "tasks.",
            missing=text,
            trace=found.source(traces[0]).file,
        )
    remedy = say(
        "Give the profiler's whole output folder. If it holds only raw data, export it first with "
        "`msprof --export=on --output=DIR`."
    )
    return Result.failed(Finding(id="no_profile", text=text, remedy=remedy))


@check(say("It is clear whose kernels to analyse."), gate=True, needs=["profile_found"])
def profile_chosen(case: Case) -> Result:
    found = diagnose(case)
    choices = found.profile.choices
    if len(choices) == 1:
        return Result.passed(say("`{path}`", path=found.source(choices[0].path).file))
    listed = choices or found.profile.captures
    text = say("Which of these {count} captures should be analysed?", count=len(listed))
    if not choices:
        text = say("No capture is of that rank. {question}", question=text)
    ranks = [capture.rank for capture in found.profile.captures]
    sources = [found.source(capture.path) for capture in listed]
    lines = [
        f"rank: {capture.rank}"
        if capture.rank is not None and ranks.count(capture.rank) == 1
        else f"profile: {source.file}"
        for capture, source in zip(listed, sources, strict=True)
    ]
    remedy = say(
        "Add one of these lines to case.yaml: {lines}. For more than one, make a case each.",
        lines=[say("`{value}`", value=line) for line in lines[:_MOST_LISTED]],
    )
    if not (case.folder / "case.yaml").exists():
        remedy = say("Give just one of them as the path, such as `{path}`.", path=listed[0].path)
    return Result.failed(Finding(id="several_profiles", text=text, sources=sources, remedy=remedy))


@check(
    say("The step's kernels can be read, with exact times."), gate=True, needs=["profile_chosen"]
)
def step_readable(case: Case) -> Result:
    found = diagnose(case)
    message = say("Read {count} kernels.", count=len(found.step.kernels))
    if line := found.profile.cut_at_line:
        cut = Finding(
            id="table_cut_short",
            text=say("The table ends in the middle of a row, which was left out."),
            sources=[found.source(found.profile.capture.files[-1], line)],
            remedy=say("Copy or export it again."),
        )
        return Result.warned(cut)
    return Result.passed(message)
