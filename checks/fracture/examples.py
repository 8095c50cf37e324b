"""Would the docs' examples run? Asked of the source, before any agent finds out."""

from __future__ import annotations

from pytest_ascend_diag.api import Case, Finding, Result, Source, check, say
from pytest_ascend_diag.fracture import read_docs


@check(say("The docs' examples use the real names and signatures."), needs=["docs_readable"])
def match_source(case: Case) -> Result:
    docs = read_docs(case)
    if docs.examples_checked is None:
        return Result.skipped(
            say(
                "To check the docs' examples, give the framework's wheel too, or set `source` "
                "in case.yaml."
            )
        )
    if not docs.examples_checked:
        text = say("No example in the docs uses {name}.", name=docs.framework)
        remedy = say(
            "Add the folder of the framework's docs to the command, or to the case as `docs`."
        )
        return Result.failed(Finding(id="no_examples", text=text, remedy=remedy))
    findings = [
        Finding(
            id=example.problem,
            text=say("`{entity}`: {reason}", entity=example.entity, reason=example.reason),
            sources=[Source(file=example.file, line=example.line)],
            remedy=say("Correct the example, or the API."),
        )
        for example in docs.broken_examples
    ]
    if findings:
        return Result.failed(*findings)
    return Result.passed(
        say("Examples compared with the source: {count}.", count=docs.examples_checked)
    )
