"""The wording of the 19 types. `descriptions` fills in the fields."""

from __future__ import annotations

from typing import NamedTuple

from ..._model.text import Text, say


class Description(NamedTuple):
    title: Text
    problem: Text
    expected: Text
    advice: Text


DESCRIPTIONS = {
    "D1": Description(
        say("[Doc] {entity} is not documented"),
        say(
            "The agent looked for documentation of `{entity}` and found none. Searches "
            "that found nothing: {count}."
        ),
        say("A search of the docs for `{entity}` leads to its page."),
        say(
            "Add a page for `{entity}` with its purpose, parameters, constraints and an example. "
            "If it is not offered, say so and name the substitute."
        ),
    ),
    "D2": Description(
        say("[Doc] {entity} is incompletely documented: {gap}"),
        say(
            "The agent read the page of `{entity}`, but then had to search on or find out "
            "by trial, because {gap}."
        ),
        say("The page is enough to call `{entity}` correctly."),
        say("Add what is missing to {page}."),
    ),
    "D3": Description(
        say("[Doc] {entity} does not behave as documented"),
        say("The agent followed the page of `{entity}`, and the API behaved otherwise."),
        say("`{entity}` does what its page says."),
        say("Make {source} do what {page} says, or correct the page."),
    ),
    "D5": Description(
        say("[Doc] {entity} has no code example"),
        say("The agent needed an example of `{entity}` and found none."),
        say("The docs or the samples show `{entity}` in code that runs."),
        say("Add a complete example to {page}, with its imports, inputs and expected output."),
    ),
    "D6": Description(
        say("[Doc] {entity} has an example that does not run"),
        say("The agent ran the example in `{names}`, and it failed."),
        say("The example runs as it stands."),
        say("Correct the example in `{names}`, and run the examples in CI."),
    ),
    "A1": Description(
        say("[Bug] {entity} does not exist"),
        say("The agent used `{entity}`, which the framework does not define."),
        say("`{entity}` exists, or the docs name its substitute."),
        say(
            "Implement or export `{entity}`. Otherwise document the substitute, and remove the "
            "name from any page that uses it."
        ),
    ),
    "A2": Description(
        say("[Bug] {entity} gives wrong results"),
        say("`{entity}` ran without an error, but its result was not the expected one."),
        say("The result equals that of the reference implementation."),
        say(
            "Compare {source} with its reference on the agent's input, and keep that "
            "input as a test."
        ),
    ),
    "A3": Description(
        say("[Feature] {entity} parameter limit: {gist}"),
        say("`{entity}` refused its arguments with the error “`{message}`”."),
        say("`{entity}` accepts these arguments."),
        say(
            "Support these arguments in {source}. Until then, state the limit and a "
            "workaround in {page}."
        ),
    ),
    "A4": Description(
        say("[Bug] {entity} type mismatch"),
        say("`{entity}` failed on a dtype or a shape, with the error “`{message}`”."),
        say("The operands are converted, or the docs say which ones are accepted."),
        say("Handle this case in {source}, or list the accepted dtypes and shapes in {page}."),
    ),
    "A5": Description(
        say("[Bug] {entity} has undefined boundary behaviour"),
        say("`{entity}` failed on a boundary input, such as an empty or very large tensor."),
        say("A boundary input gives a defined result, or an error that the docs describe."),
        say("Check for this input at the start of {source}, and describe the outcome in {page}."),
    ),
    "E1": Description(
        say("[Bug] {entity} fails without an error message"),
        say("Code that uses `{entity}` ended without its result, and with no error message."),
        say("A failure raises an error that names its cause."),
        say("Find where {source} exits, crashes or waits on this input, and raise an error there."),
    ),
    "E2": Description(
        say("[Bug] {entity} has a vague error message"),
        say("`{entity}` failed with only “`{message}`”, which does not say what is wrong."),
        say("The message names the operand and the condition that it broke."),
        say("Make the error of {source} say which condition failed, and with which values."),
    ),
    "E3": Description(
        say("[Bug] {entity} has a misleading error message"),
        say("`{entity}` reported “`{message}`”, but what fixed it was to change {cure}."),
        say("The message names the real cause."),
        say("In {source}, test each condition separately and give each its own message."),
    ),
    "E4": Description(
        say("[Bug] {entity} has an error message without advice"),
        say("`{entity}` failed with “`{message}`”, which offers no fix, likely cause or link."),
        say("The message says what to change, or where to read on."),
        say(
            "Add the accepted values or a workaround to the error of {source}, or a link to {page}."
        ),
    ),
    "C1": Description(
        say("[Bug] {entity} causes repeated retries"),
        say(
            "{count} runs failed on `{entity}`. From {threshold} on, that counts as "
            "repeated retries."
        ),
        say("The first error says enough to fix the call."),
        say("Say in the error of {source} and in {page} what makes this call work."),
    ),
    "C2": Description(
        say("[Bug] {entity} lacks the information to choose an approach"),
        say("The agent left `{entity}` for {others}, met trouble there too, and came back."),
        say("The docs say which approach fits which situation."),
        say("Explain in {page} when to use `{entity}`, and when {others}."),
    ),
    "C4": Description(
        say("[Bug] {entity} has scattered information, which causes excessive exploration"),
        say("The agent read about `{entity}` {count} times; more than {threshold} is excessive."),
        say("One page answers the usual questions about `{entity}`."),
        say(
            "Put what the agent was searching for into {page}, and link to the samples from there."
        ),
    ),
    "C5": Description(
        say("[Bug] Session ended unexpectedly"),
        say("The session was cut short before the task was done."),
        say("The session ends with the task done."),
        say("Fix what stopped the agent last, and give it the task again."),
    ),
    "C6": Description(
        say("[Bug] Session needed the user to step in"),
        say("The user had to correct the agent {count} times."),
        say("The agent completes the task from the docs alone."),
        say(
            "Put the user's corrections into the docs, or into the instructions of the "
            "agent's skill."
        ),
    ),
}
# By type and form, where the form changes the problem.
PROBLEMS = {
    ("D3", "promise"): say(
        "The page of `{entity}` says “`{names}`”, but the call failed with “`{message}`”."
    ),
    ("E3", "chain"): say(
        "The error of `{entity}` ends in “`{names}`”, which is only a side effect of "
        "an earlier error. The agent acted on it, and the run failed in the same way "
        "again."
    ),
    ("E1", "hang"): say(
        "Code that uses `{entity}` hung until it was stopped, with no error message."
    ),
    ("E1", "crash"): say("Code that uses `{entity}` crashed, with no error message."),
    ("C4", "searches"): say(
        "The agent searched for `{entity}` {count} times; more than {threshold} is excessive."
    ),
    ("C5", "gave_up"): say("The user gave up before the task was done."),
    ("C5", "failing"): say("The session ended while its last run was still failing."),
    ("C5", "admitted"): say("The agent ended by saying that it had not finished."),
}
# By the form of a D2.
GAPS = {
    "parameters": say("the page does not explain `{names}`"),
    "returns": say("the page does not describe the return value"),
    "constraint": say("the page does not mention the limit “`{gist}`”"),
    "other": say("the page lacks something that the agent needed"),
}
# One line for the terminal, by type and form. For the others, the problem is short enough.
IN_SHORT = {
    ("D1", ""): say("The agent searched the docs for `{entity}`, and found nothing."),
    ("D2", ""): say("The page of `{entity}` leaves out something that the agent needed."),
    ("D3", ""): say("`{entity}` seems not to do what its page says."),
    ("D3", "promise"): say("`{entity}` refuses a call that its page seems to allow: “`{brief}`”."),
    ("D6", ""): say("The example for `{entity}` in `{names}` does not run."),
    ("A1", ""): say("The agent needed `{entity}`, which does not exist."),
    ("A2", ""): say("`{entity}` seems to give a wrong result, without any error."),
    ("A3", ""): say("`{entity}` refuses arguments that the agent needed: “`{brief}`”."),
    ("A4", ""): say("`{entity}` fails on a dtype or a shape: “`{brief}`”."),
    ("E2", ""): say("`{entity}` fails without saying what is wrong: “`{brief}`”."),
    ("E3", ""): say("The error of `{entity}` seems to point to the wrong cause: “`{brief}`”."),
    ("E3", "chain"): say(
        "The error of `{entity}` ends in a side effect, which sent the agent the wrong way."
    ),
    ("E4", ""): say("`{entity}` fails without saying what to do: “`{brief}`”."),
}
