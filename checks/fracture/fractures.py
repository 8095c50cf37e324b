"""The 19 types of fracture. Each is judged in the same way, under an id of its own."""

from __future__ import annotations

import functools

from pytest_ascend_diag.api import Case, Result, check, say
from pytest_ascend_diag.fracture import diagnose

_OF_ANY_SESSION = ("C5", "C6")
_documentation, _api, _messages, _behaviour = (
    functools.partial(check, stage=stage, needs=("transcript_readable", "docs_readable"))
    for stage in ("documentation", "api", "messages", "behaviour")
)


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


@_documentation(say("Every API or concept that the agent looked up is documented."))
def d1_missing_docs(case: Case) -> Result:
    return _none_of(case, "D1")


@_documentation(say("The pages that the agent read told it what it needed."))
def d2_incomplete_docs(case: Case) -> Result:
    return _none_of(case, "D2")


@_documentation(say("What the agent did by the docs worked as they say."))
def d3_misleading_docs(case: Case) -> Result:
    return _none_of(case, "D3")


@_documentation(say("The agent found the examples that it looked for."))
def d5_missing_example(case: Case) -> Result:
    return _none_of(case, "D5")


@_documentation(say("The examples that the agent ran work."))
def d6_broken_example(case: Case) -> Result:
    return _none_of(case, "D6")


@_api(say("Every API that the agent called exists."))
def a1_missing_api(case: Case) -> Result:
    return _none_of(case, "A1")


@_api(say("No API silently gave a wrong result."))
def a2_wrong_result(case: Case) -> Result:
    return _none_of(case, "A2")


@_api(say("No API refused a reasonable combination of arguments."))
def a3_parameter_limit(case: Case) -> Result:
    return _none_of(case, "A3")


@_api(say("No call failed on a dtype or a shape."))
def a4_type_mismatch(case: Case) -> Result:
    return _none_of(case, "A4")


@_api(say("No API broke on a boundary input."))
def a5_undefined_boundary(case: Case) -> Result:
    return _none_of(case, "A5")


@_messages(say("Every failure came with a message."))
def e1_silent_failure(case: Case) -> Result:
    return _none_of(case, "E1")


@_messages(say("Every error message locates its problem."))
def e2_vague_message(case: Case) -> Result:
    return _none_of(case, "E2")


@_messages(say("No error message pointed to the wrong cause."))
def e3_misleading_message(case: Case) -> Result:
    return _none_of(case, "E3")


@_messages(say("Every error message offers a fix, a likely cause or a link."))
def e4_no_advice(case: Case) -> Result:
    return _none_of(case, "E4")


@_behaviour(say("No API made the agent retry again and again."))
def c1_repeated_retries(case: Case) -> Result:
    return _none_of(case, "C1")


@_behaviour(say("The agent did not switch back and forth between approaches."))
def c2_wavering(case: Case) -> Result:
    return _none_of(case, "C2")


@_behaviour(say("No API took the agent too many searches or reads."))
def c4_over_exploration(case: Case) -> Result:
    return _none_of(case, "C4")


@_behaviour(say("The session ended with its task done."))
def c5_unfinished_task(case: Case) -> Result:
    return _none_of(case, "C5")


@_behaviour(say("The user had to correct the agent at most once."))
def c6_user_intervention(case: Case) -> Result:
    return _none_of(case, "C6")
