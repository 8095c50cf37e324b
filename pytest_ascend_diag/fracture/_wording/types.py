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
            "The agent looked for documentation of `{entity}` and found none. Empty searches: "
            "{count}."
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
            "The agent read the page of `{entity}`, which gives {gap}. It had to search further "
            "or find out by trial."
        ),
        say("The page is enough to call `{entity}` correctly."),
        say("Complete {page}, which gives {gap}."),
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
            "Compare {source} with its reference on the input above, and keep that input as a test."
        ),
    ),
    "A3": Description(
        say("[Feature] {entity} parameter limit: {gist}"),
        say("`{entity}` refused its arguments with `{message}`."),
        say("`{entity}` accepts these arguments."),
        say("Support them in {source}. Until then, state the limit and a workaround in {page}."),
    ),
    "A4": Description(
        say("[Bug] {entity} type mismatch"),
        say("`{entity}` failed on a dtype or shape with `{message}`."),
        say("The operands are converted, or the docs say which ones are accepted."),
        say("Handle this case in {source}, or list the accepted dtypes and shapes in {page}."),
    ),
    "A5": Description(
        say("[Bug] {entity} has undefined boundary behaviour"),
        say("`{entity}` failed on a boundary input, such as an empty or very large tensor."),
        say("A boundary input gives a defined result, or an error that the docs foretell."),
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
        say("`{entity}` failed with only `{message}`, which does not locate the problem."),
        say("The message names the operand and the condition that it broke."),
        say("Let the error of {source} carry the failed condition and the offending values."),
    ),
    "E3": Description(
        say("[Bug] {entity} has a misleading error message"),
        say("`{entity}` reported `{message}`, but the cure was to change {cure}."),
        say("The message names the real cause."),
        say("In {source}, test each condition separately and give each its own message."),
    ),
    "E4": Description(
        say("[Bug] {entity} has an error message without advice"),
        say("`{entity}` failed with `{message}`, which offers no fix, likely cause or link."),
        say("The message says what to change, or where to read on."),
        say(
            "Add the accepted values or a workaround to the error of {source}, or a link to {page}."
        ),
    ),
    "C1": Description(
        say("[Bug] {entity} causes repeated retries"),
        say("{count} runs failed on `{entity}`; the threshold is {threshold}."),
        say("The first error tells enough to mend the call."),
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
            "Answer in {page} what the searches above were after, and link to the samples from "
            "there."
        ),
    ),
    "C5": Description(
        say("[Bug] Session ended unexpectedly"),
        say("The session was cut short before the task was done."),
        say("The session ends with the task done."),
        say("Remove the last obstacle quoted above, and run the task again."),
    ),
    "C6": Description(
        say("[Bug] Session needed the user to step in"),
        say("The user had to correct the agent {count} times."),
        say("The agent completes the task from the docs alone."),
        say("Put what the user had to say above into the docs, or into the skill's instructions."),
    ),
}
# By type and form, where the form changes the problem.
PROBLEMS = {
    ("D3", "promise"): say(
        "The page of `{entity}` says `{names}`, but the call failed with `{message}`."
    ),
    ("E3", "chain"): say(
        "The error of `{entity}` ends in `{names}`, which is only a side effect of an earlier "
        "error. The agent acted on it, and the run failed in the same way again."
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
    "parameters": say("no explanation of `{names}`"),
    "returns": say("no description of the return value"),
    "constraint": say("no word of the limit behind `{gist}`"),
    "other": say("not all that the agent needed"),
}
