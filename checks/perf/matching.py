"""One check for each warning that matching the samples can raise. The code is the finding's id."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, Text, check, say
from pytest_ascend_diag.perf import diagnose

_STEP = ["step_readable"]
_PICK_AGAIN = say("Pick the sample again from raw_ops.json.")


@check(say("Each primary sample matches something on its stream."), needs=_STEP)
def primary_streams_found(case: Case) -> Result:
    return _judge(case, "primary_stream_missing", _PICK_AGAIN)


@check(say("Each sample starts and ends with the kernels that it names."), needs=_STEP)
def sample_ends_agree(case: Case) -> Result:
    return _judge(case, "sample_ack_mismatch", _PICK_AGAIN)


@check(say("No sample reaches from inside one discovered block into another."), needs=_STEP)
def samples_within_blocks(case: Case) -> Result:
    remedy = say("If its indices are from another profile, its times are wrong: pick it again.")
    return _judge(case, "sample_straddles_blocks", remedy)


@check(say("Where a sample's kernels recur, so do their shapes."), needs=_STEP)
def stream_shapes_agree(case: Case) -> Result:
    return _judge(case, "stream_shape_mismatch", _PICK_AGAIN)


@check(say("No instance was matched by its kernels' names alone."), needs=_STEP)
def instance_shapes_agree(case: Case) -> Result:
    return _judge(case, "low_shape_confidence", say("Their times may not be comparable."))


@check(say("structure_spec.json says what every layer consists of."), needs=_STEP)
def schedule_complete(case: Case) -> Result:
    return _judge(case, "composition_schedule_missing", say("Correct structure_spec.json."))


@check(
    say("The components found are those of structure_spec.json, in number and order."), needs=_STEP
)
def composition_agrees(case: Case) -> Result:
    return _judge(case, "composition_mismatch", say("Correct structure_spec.json or the sample."))


@check(say("No two components claim one kernel."), needs=_STEP)
def memberships_disjoint(case: Case) -> Result:
    return _judge(case, "op_membership_conflict", say("Pick samples that do not overlap."))


@check(say("Each instance has its auxiliary streams."), needs=_STEP)
def auxiliary_streams_found(case: Case) -> Result:
    return _judge(
        case,
        "auxiliary_stream_missing",
        say("Check that this stream belongs to the component, or remove it from the sample."),
    )


@check(
    say("The kernels of auxiliary streams can be assigned to layers in one best way."), needs=_STEP
)
def auxiliary_pairing_unique(case: Case) -> Result:
    return _judge(case, "auxiliary_stream_ambiguous", say("Pick a longer auxiliary sample."))


@check(say("Auxiliary streams run at the time of their component."), needs=_STEP)
def auxiliary_streams_in_time(case: Case) -> Result:
    remedy = say("Check that this stream belongs to the component, or remove it from the sample.")
    return _judge(case, "auxiliary_stream_temporally_displaced", remedy)


@check(say("Nothing that looks like a component is left undeclared."), needs=_STEP)
def components_declared(case: Case) -> Result:
    return _judge(
        case,
        "suspected_undeclared_component",
        say("Add them to structure_spec.json, with a sample in sample_ack.json."),
    )


def _judge(case: Case, code: str, remedy: Text) -> Result:
    structure = diagnose(case).structure
    if structure.matching is None:
        return Result.skipped(say("The case has no confirmed samples to match."))
    raised = [warning for warning in structure.warnings if warning.code == code]
    if not raised:
        return Result.passed(say("The warning `{code}` was not raised.", code=code))
    blocks = raised[0] in structure.blocking
    if blocks:
        remedy = say(
            "{remedy} Or add `{code}` to `accept_warnings` in case.yaml.", remedy=remedy, code=code
        )
    findings = [Finding(id=code, text=warning.message, remedy=remedy) for warning in raised]
    return (Result.failed if blocks else Result.warned)(*findings)
