"""Whether the user's description of the model is whole, and the structure acknowledged."""

from __future__ import annotations

import shlex
from pathlib import Path

from pytest_ascend_diag._model.errors import shown_path
from pytest_ascend_diag.api import Case, Finding, Result, Text, check, say
from pytest_ascend_diag.perf._analysis import intervals
from pytest_ascend_diag.perf._analysis.structure.model import Component
from pytest_ascend_diag.perf._analysis.structure.schedule import describe
from pytest_ascend_diag.perf._confirm import PROPOSED, proposal_files
from pytest_ascend_diag.perf._investigation import Breakdown, break_down
from pytest_ascend_diag.perf._outputs.draft import structure_draft
from pytest_ascend_diag.perf._readers.roles import Role
from pytest_ascend_diag.perf._readers.user_files import Inputs, SampleAck, StructureSpec
from pytest_ascend_diag.perf._wording.units import us

from ._shared import NO_COMPONENTS, STEP, absent, failed_on


@check(say("inputs.json names the phase, the rank and model scripts that exist."), needs=STEP)
def inputs_complete(case: Case) -> Result:
    set_up = case.load(break_down).set_up
    if set_up.read(Inputs) is None and not set_up.has_own_samples:
        return absent(Inputs.NAME)
    return failed_on(case, set_up.incomplete_inputs(), say("It is complete."))


@check(say("structure_spec.json gives each layer to one composition at most."), needs=STEP)
def layers_disjoint(case: Case) -> Result:
    set_up = case.load(break_down).set_up
    if (spec := set_up.read(StructureSpec)) is None:
        return absent(StructureSpec.NAME)
    return failed_on(case, set_up.overlapping_layers(spec), say("{words}", words=describe(spec)))


@check(say("sample_ack.json has a sample, inside the step, of every component."), needs=STEP)
def samples_complete(case: Case) -> Result:
    found = case.load(break_down)
    set_up = found.set_up
    if (ack := set_up.read(SampleAck)) is None:
        return absent(SampleAck.NAME)
    if (spec := set_up.usable(StructureSpec)) is None:
        return Result.failed(say("There are samples, but no readable `structure_spec.json`."))
    problems = [*set_up.missing_samples(spec, ack), *filter(None, [found.structure.bad_sample])]
    return failed_on(case, problems, say("Samples of `{names}`.", names=list(ack.components)))


@check(say("Each component's samples have exactly one primary stream."), needs=STEP)
def one_primary_stream(case: Case) -> Result:
    set_up = case.load(break_down).set_up
    if (ack := set_up.usable(SampleAck)) is None:
        return absent(SampleAck.NAME)
    return failed_on(case, set_up.wrong_primaries(ack), say("Each has one."))


@check(say("The profile has not outgrown the one that the samples were picked from."), needs=STEP)
def samples_current(case: Case) -> Result:
    structure = case.load(break_down).structure
    if (change := structure.change) is None:
        return Result.skipped(say("No earlier run used these samples on another profile."))
    text = say(
        "The change since the samples were acknowledged is {size}: {reasons}.",
        size=change.size,
        reasons=change.reasons,
    )
    if not structure.stale:
        return Result.passed(say("{change} They were found again.", change=text))
    remedy = say("Confirm the new proposal, pick samples again, or overrule with `reuse: small`.")
    return Result.failed(Finding(id="samples_outdated", text=text, remedy=remedy))


@check(say("The step has layers that repeat."), needs=STEP)
def layers_found(case: Case) -> Result:
    found = case.load(break_down)
    structure = found.structure
    if not structure.used:
        text = say("No layer repeats in this step, so it is shown by operator type.")
        if (count := sum(k.role is Role.ATTENTION for k in found.step.kernels)) > 1:
            text = say(
                "{text} Yet it has {count} attention kernels: layers may have been missed.",
                text=text,
                count=count,
            )
        remedy = say("Only transformer layers are discovered. Describe others with samples.")
        return Result.warned(Finding(id="nothing_repeats", text=text, remedy=remedy))
    return Result.passed(
        say("{words}", words=describe(structure.used[0])),
        verdict={"components": list(map(_published, structure.components))},
        draft=structure_draft(found.step, structure, *structure.used),
    )


@check(say("The user has acknowledged the structure."), gate=True, needs=STEP)
def acknowledged(case: Case) -> Result:
    found = case.load(break_down)
    structure = found.structure
    if structure.confirmed:
        return Result.passed(
            say("The samples fill the declared layers."), verdict={"confirmed": True}
        )
    if not structure.components:
        return Result.skipped(NO_COMPONENTS)
    text = say("The structure was discovered from the kernels, and is not confirmed.")
    if structure.matched:
        text = say("The acknowledged structure does not hold as it is; other checks say why.")
    elif spec := structure.contradicted_spec:
        text = say(
            "{text} It differs from structure_spec.json, which has {layers}.",
            text=text,
            layers=describe(spec),
        )
    remedy = _confirmation(case, found) if structure.proposed else None
    finding = Finding(id="structure_unconfirmed", text=text, remedy=remedy)
    return Result.failed(finding, proposal=proposal_files(found))


def _confirmation(case: Case, found: Breakdown) -> Text:
    command = ["ascend-diag", "perf", "confirm", shown_path(case.folder, Path.cwd())]
    if case.output_dir != case.folder:
        command += ["--proposal", shown_path(case.output_dir / PROPOSED, Path.cwd())]
    left_open = found.too_many_unmatched and not found.settings.accept_unmatched
    if left_open and not found.unmatched.hold_layers:
        command.append("--accept-unmatched")
    return say(
        "If the layers in `proposed/` are right, run `{command}`", command=shlex.join(command)
    )


def _published(component: Component) -> dict[str, object]:
    total = intervals.span(component.timed)
    return {
        "type": component.type,
        "phase": component.phase,
        "layer": component.layer,
        "rows": sorted(kernel.org_index for kernel in component.kernels),
        "total_us": us(total),
        "bubble_us": us(total - intervals.busy(component.timed)),
    }
