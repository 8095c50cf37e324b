"""The 19 types of fracture. Each is judged in the same way, under an id of its own."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Result, check, say
from pytest_ascend_diag.fracture import diagnose

_NEEDS = ("transcript_readable", "docs_readable")
_OF_ANY_SESSION = ("C5", "C6")


def _none_of(case: Case, code: str) -> Result:
    found = diagnose(case)
    if not found.transcript.sessions:
        return Result.skipped(say("The case has no transcript."))
    if not found.uses_framework and code not in _OF_ANY_SESSION:
        return Result.skipped(say("The session does not involve {name}.", name=found.framework))
    seen = [candidate for candidate in found.candidates if candidate.type == code]
    if fractures := [candidate.finding for candidate in seen if candidate.status == "fracture"]:
        return Result.failed(*fractures)
    if seen:
        return Result.passed(
            say(
                "None was found, apart from the model's own faults, guesses and dismissed findings."
            )
        )
    return Result.passed(say("None was found."))


@check(
    say("Every API or concept that the agent looked up is documented."),
    stage="documentation",
    needs=_NEEDS,
)
def d1_missing_docs(case: Case) -> Result:
    return _none_of(case, "D1")


@check(
    say("The pages that the agent read told it what it needed."),
    stage="documentation",
    needs=_NEEDS,
)
def d2_incomplete_docs(case: Case) -> Result:
    return _none_of(case, "D2")


@check(
    say("What the agent did by the docs worked as they say."), stage="documentation", needs=_NEEDS
)
def d3_misleading_docs(case: Case) -> Result:
    return _none_of(case, "D3")


@check(say("The agent found the examples that it looked for."), stage="documentation", needs=_NEEDS)
def d5_missing_example(case: Case) -> Result:
    return _none_of(case, "D5")


@check(say("The examples that the agent ran work."), stage="documentation", needs=_NEEDS)
def d6_broken_example(case: Case) -> Result:
    return _none_of(case, "D6")


@check(say("Every API that the agent called exists."), stage="api", needs=_NEEDS)
def a1_missing_api(case: Case) -> Result:
    return _none_of(case, "A1")


@check(say("No API silently gave a wrong result."), stage="api", needs=_NEEDS)
def a2_wrong_result(case: Case) -> Result:
    return _none_of(case, "A2")


@check(say("No API refused a reasonable combination of arguments."), stage="api", needs=_NEEDS)
def a3_parameter_limit(case: Case) -> Result:
    return _none_of(case, "A3")


@check(say("No call failed on a dtype or a shape."), stage="api", needs=_NEEDS)
def a4_type_mismatch(case: Case) -> Result:
    return _none_of(case, "A4")


@check(say("No API broke on a boundary input."), stage="api", needs=_NEEDS)
def a5_undefined_boundary(case: Case) -> Result:
    return _none_of(case, "A5")


@check(say("Every failure came with a message."), stage="messages", needs=_NEEDS)
def e1_silent_failure(case: Case) -> Result:
    return _none_of(case, "E1")


@check(say("Every error message locates its problem."), stage="messages", needs=_NEEDS)
def e2_vague_message(case: Case) -> Result:
    return _none_of(case, "E2")


@check(say("No error message pointed to the wrong cause."), stage="messages", needs=_NEEDS)
def e3_misleading_message(case: Case) -> Result:
    return _none_of(case, "E3")


@check(
    say("Every error message offers a fix, a likely cause or a link."),
    stage="messages",
    needs=_NEEDS,
)
def e4_no_advice(case: Case) -> Result:
    return _none_of(case, "E4")


@check(
    say("No API made the agent retry again and again."),
    stage="behaviour",
    needs=_NEEDS,
)
def c1_repeated_retries(case: Case) -> Result:
    return _none_of(case, "C1")


@check(
    say("The agent did not switch back and forth between approaches."),
    stage="behaviour",
    needs=_NEEDS,
)
def c2_wavering(case: Case) -> Result:
    return _none_of(case, "C2")


@check(
    say("No API took the agent too many searches or reads."),
    stage="behaviour",
    needs=_NEEDS,
)
def c4_over_exploration(case: Case) -> Result:
    return _none_of(case, "C4")


@check(say("The session ended with its task done."), stage="behaviour", needs=_NEEDS)
def c5_unfinished_task(case: Case) -> Result:
    return _none_of(case, "C5")


@check(say("The user had to correct the agent at most once."), stage="behaviour", needs=_NEEDS)
def c6_user_intervention(case: Case) -> Result:
    return _none_of(case, "C6")
