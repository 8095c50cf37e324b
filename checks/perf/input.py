"""Whether the case points at exactly one profile that can be read."""

from __future__ import annotations

from pytest_ascend_diag._model.errors import shown_path
from pytest_ascend_diag.api import Case, Finding, Result, Source, check, say
from pytest_ascend_diag.perf._investigation import break_down
from pytest_ascend_diag.perf._readers.captures import lone_traces

_MOST_LISTED = 16


@check(say("The case holds a kernel table or a profile database."), gate=True)
def profile_found(case: Case) -> Result:
    profile = case.load(break_down).profile
    if profile.captures:
        return Result.passed(say("Captures found: {count}.", count=len(profile.captures)))
    text = say("There is no `kernel_details.csv`, `op_summary_*.csv` or profile database.")
    if traces := lone_traces(profile.root):
        text = say(
            "{missing} `{trace}` is not enough: it has no shapes, and mixes kernels with other "
            "tasks.",
            missing=text,
            trace=shown_path(traces[0], case.folder),
        )
    remedy = say(
        "Put the profiler's whole output folder into the case, or point to it with `profile`. If "
        "it holds only raw data, export it first: `msprof --export=on --output=DIR`."
    )
    return Result.failed(Finding(id="no_profile", text=text, remedy=remedy))


@check(say("Of several ranks or captures, the user chose one."), gate=True, needs=["profile_found"])
def profile_chosen(case: Case) -> Result:
    found = case.load(break_down)
    choices = found.profile.choices
    if len(choices) == 1:
        path = shown_path(choices[0].path, case.folder)
        return Result.passed(say("`{path}`", path=path), path=path, rank=choices[0].rank)
    listed = choices or found.profile.captures
    text = say("Which of these {count} captures should be analysed?", count=len(listed))
    if not choices:
        text = say("No capture is of that rank. {question}", question=text)
    ranks = [capture.rank for capture in found.profile.captures]
    lines = [
        f"rank: {capture.rank}"
        if capture.rank is not None and ranks.count(capture.rank) == 1
        else f"profile: {shown_path(capture.path, case.folder)}"
        for capture in listed
    ]
    remedy = say(
        "Add one of these lines to case.yaml: {lines}. For more than one, make a case each.",
        lines=[say("`{value}`", value=line) for line in lines[:_MOST_LISTED]],
    )
    sources = [Source(file=shown_path(capture.path, case.folder)) for capture in listed]
    return Result.failed(Finding(id="several_profiles", text=text, sources=sources, remedy=remedy))


@check(
    say("The step's kernels can be read, with exact times."), gate=True, needs=["profile_chosen"]
)
def step_readable(case: Case) -> Result:
    found = case.load(break_down)
    message = say("Read {count} kernels.", count=len(found.step.kernels))
    if line := found.profile.source.cut_at_line:
        cut = Finding(
            id="table_cut_short",
            text=say("The table ends in the middle of a row, which was left out."),
            sources=[
                Source(file=shown_path(found.profile.capture.files[-1], case.folder), line=line)
            ],
            remedy=say("If the step is the last one, it is incomplete: copy the file again."),
        )
        return Result.warned(cut)
    return Result.passed(message)
