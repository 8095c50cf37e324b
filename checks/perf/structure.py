"""Whether the user's description of the model is whole, and the structure acknowledged."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from pytest_ascend_diag.api import Case, Finding, InputError, Result, Text, check, say
from pytest_ascend_diag.perf import diagnose

_STEP = ["step_readable"]


@check(say("inputs.json names the phase, the rank and model scripts that exist."), needs=_STEP)
def inputs_complete(case: Case) -> Result:
    set_up = diagnose(case).set_up
    if set_up.inputs is None and not set_up.has_own_samples:
        return _absent("inputs.json")
    return _failed_on(case, set_up.incomplete_inputs(), say("It is complete."))


@check(say("structure_spec.json describes no layer twice."), needs=_STEP)
def layers_disjoint(case: Case) -> Result:
    set_up = diagnose(case).set_up
    if (spec := set_up.spec) is None:
        return _absent("structure_spec.json")
    return _failed_on(case, set_up.overlapping_layers(spec), spec.description)


@check(say("sample_ack.json has a sample, inside the step, of every component."), needs=_STEP)
def samples_complete(case: Case) -> Result:
    found = diagnose(case)
    if (ack := found.set_up.samples) is None:
        return _absent("sample_ack.json")
    if (spec := found.set_up.readable_spec) is None:
        return Result.failed(say("There are samples, but no readable `structure_spec.json`."))
    problems = [*found.set_up.missing_samples(spec, ack), found.structure.bad_sample]
    message = say("Samples of `{names}`.", names=list(ack.components))
    return _failed_on(case, filter(None, problems), message)


@check(say("Each component's samples have exactly one primary stream."), needs=_STEP)
def one_primary_stream(case: Case) -> Result:
    set_up = diagnose(case).set_up
    if (ack := set_up.readable_samples) is None:
        return _absent("sample_ack.json")
    return _failed_on(case, set_up.wrong_primaries(ack), say("Each has one."))


@check(say("The profile is still like the one in which the layers were confirmed."), needs=_STEP)
def samples_current(case: Case) -> Result:
    structure = diagnose(case).structure
    if (change := structure.change) is None:
        return Result.skipped(say("No earlier run used these samples on another profile."))
    text = say(
        "The change in the kernels since the layers were confirmed is {size}: {reasons}.",
        size=change.size,
        reasons=change.reasons,
    )
    if not structure.stale:
        return Result.passed(say("{change} The layers were found again.", change=text))
    remedy = say(
        "Confirm the layers again with `ascend-diag perf confirm`, or pick new samples. To keep "
        "the old ones, set `reuse: small` in case.yaml."
    )
    return Result.failed(Finding(id="samples_outdated", text=text, remedy=remedy))


@check(say("The step has layers that repeat."), needs=_STEP)
def layers_found(case: Case) -> Result:
    found = diagnose(case)
    if layers := found.structure.description:
        return Result.passed(layers)
    text = say("No layer repeats in this step, so the page lists its time by operator type.")
    if (count := len(found.step.attention_kernels)) > 1:
        text = say(
            "{text} Yet it has {count} attention kernels: layers may have been missed.",
            text=text,
            count=count,
        )
    remedy = say(
        "Only layers that have a norm are found automatically. If the model has others, describe "
        "them in structure_spec.json and sample_ack.json."
    )
    return Result.warned(Finding(id="nothing_repeats", text=text, remedy=remedy))


@check(say("The user has confirmed the model's layers."), gate=True, needs=_STEP)
def acknowledged(case: Case) -> Result:
    structure = diagnose(case).structure
    if structure.confirmed:
        return Result.passed(say("The layers are the confirmed ones."))
    if not structure.components:
        return Result.skipped(say("No layers were found in the step."))
    text = say(
        "The run is red because you have not yet confirmed the layers found in {layers}.",
        layers=structure.description,
    )
    if structure.matched:
        text = say(
            "The layers that you confirmed do not fit this profile; the other failed checks say "
            "why."
        )
    elif layers := structure.contradicted_layers:
        text = say(
            "{text} They differ from structure_spec.json, which has {layers}.",
            text=text,
            layers=layers,
        )
    remedy = _confirmation(case) if structure.proposed else None
    return Result.failed(Finding(id="structure_unconfirmed", text=text, remedy=remedy))


def _confirmation(case: Case) -> Text:
    found = diagnose(case)
    too_many = found.unmatched.percent > found.settings.unmatched_limit
    accepts = too_many and not found.settings.accept_unmatched and found.unmatched.may_be_accepted
    command = ["ascend-diag", "perf", "confirm", "DIR", *["--accept-unmatched"] * accepts]
    if not (case.folder / "case.yaml").exists():
        return say(
            "If those are your model's layers, run this again with `--keep DIR`, and then "
            "`{command}`",
            command=shlex.join(command),
        )
    command[3] = _from_here(case.folder)
    if case.output_dir != case.folder:
        command[4:4] = ["--proposal", _from_here(case.output_dir / "proposed")]
    return say(
        "If those are your model's layers, confirm them with `{command}`",
        command=shlex.join(command),
    )


def _from_here(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def _absent(name: str) -> Result:
    return Result.skipped(say("The case has no `{name}`.", name=name))


def _failed_on(case: Case, problems: Iterable[InputError], otherwise: Text | str) -> Result:
    findings = [problem.finding(case.folder) for problem in problems]
    return Result.failed(*findings) if findings else Result.passed(otherwise)
