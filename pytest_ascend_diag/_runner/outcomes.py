"""Runs one check, and turns whatever it returns or raises into a record."""

from __future__ import annotations

import traceback
from contextlib import suppress

import pytest

from .._case import OpenCase
from .._files.secrets import masked_json
from .._model.checks import Check
from .._model.errors import InputError
from .._model.results import CheckRecord, Finding, Result
from .._model.text import Text, as_text, say
from .plugin_reads import noting_reads

OUT_OF_MEMORY = "out_of_memory"


def run_check(check: Check, case: OpenCase) -> CheckRecord:
    try:
        with noting_reads(check, case):
            result = check.function(case)
        if not isinstance(result, Result | None):
            raise TypeError(f"a check returns a Result or nothing, not {result!r}")
        return record_of(check, result or Result.passed())
    except InputError as error:
        with suppress(InputError):
            case.evidence.unread(error)
        return record_of(check, Result.failed(error.finding(case.folder)))
    except MemoryError as error:
        traceback.clear_frames(error.__traceback__)
        remedy = say("Run with more memory or fewer `--diag-workers`, or give less evidence.")
        return failure(check, OUT_OF_MEMORY, say("The memory ran out."), remedy)
    except OSError as error:
        text = say("The system refused a file: {error}.", error=error)
        remedy = say("Check its permissions and the free space, or use another `--diag-out`.")
        return failure(check, "system_error", text, remedy)
    except pytest.skip.Exception as skip:
        return record_of(check, Result.skipped(skip.msg or ""))
    except (AssertionError, pytest.fail.Exception) as error:
        text = as_text(str(error)) if str(error) else say("An assertion failed.")
        return failure(check, check.name, text)
    except (Exception, SystemExit) as error:
        text = say("The check itself broke: {error}.", error=repr(error))
        return failure(check, "check_crashed", text, traceback=traceback.format_exc())


def failure(
    check: Check, finding_id: str, text: Text, remedy: Text | None = None, **more: str
) -> CheckRecord:
    return record_of(check, Result.failed(Finding(id=finding_id, text=text, remedy=remedy)), **more)


def record_of(check: Check, result: Result, **more: str) -> CheckRecord:
    """Every result passes through here, so no output or terminal line shows a secret."""
    shown = masked_json({"result": result.model_dump(), **more})
    if "attachments" in result.data:
        shown["result"]["data"]["attachments"] = result.data["attachments"]
    fields = {"id": check.id, "purpose": check.purpose, "gate": check.gate}
    return CheckRecord.model_validate(fields | shown)
