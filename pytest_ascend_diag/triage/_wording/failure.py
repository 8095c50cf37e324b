"""The reading of a failure in words: what happened, whose bug it is, and where to take it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._model.text import Text, say
from .._analysis.reading import CANN, Reading
from .._analysis.stacks import USER, Frame
from .._knowledge.projects import ADAPTERS, BY_PACKAGE, PROJECTS

LONGEST_SUMMARY, _QUOTE_CHARACTERS = 500, 140
# An error from one of these says more about its caller.
_GENERAL_LIBRARIES = ("torch", "numpy", "ray", "triton", "safetensors", "huggingface_hub")


def summary(reading: Reading) -> Text:
    """Where it is too long, the longest quote gives way."""
    most = LONGEST_SUMMARY
    while len(str(text := _summary(reading, most))) > LONGEST_SUMMARY and most > 20:
        most -= 5
    for sentence in _additions(reading, str(text)):
        longer = say("{before} {after}", before=text, after=sentence)
        text = longer if len(str(longer)) <= LONGEST_SUMMARY else text
    return text


def _additions(reading: Reading, said: str) -> Iterator[Text]:
    """What is worth the room that is left, the most useful first."""
    if further := reading.further[:2]:
        yield say("The log goes on: `{detail}`.", detail=shortened("; ".join(further), 200))
    if reading.is_asynchronous or not reading.frame:
        return
    if (code := reading.code) and code[:10] not in said and not code.startswith("raise"):
        yield say("The failing line is `{code}`.", code=shortened(code))
    callers = reading.frames[: reading.frames.index(reading.frame)]
    others = [f for f in callers if not f.passes_on and f.package != reading.frame.package]
    # That a plugin was called by its host goes without saying.
    if others and others[-1].package not in (USER, reading.frame.package.partition("_")[0]):
        yield say("It was called {place}.", place=_place(others[-1], LONGEST_SUMMARY))


def brief(reading: Reading) -> Iterator[Text]:
    """The summary in lines that a terminal can hold."""
    yield say("{sentence}.", sentence=_subject(reading, 50))
    yield say("The error reads: `{error}`", error=shortened(reading.error))
    for detail in reading.details[:1]:
        yield say("The log goes on: `{detail}`", detail=shortened(detail))


def shortened(text: str, room: int = _QUOTE_CHARACTERS) -> str:
    return text if len(text) <= room else f"{text[: room - 1]}…"


def _summary(reading: Reading, most: int) -> Text:
    error = shortened(reading.error, most)
    text = say("{subject}: `{error}`", subject=_subject(reading, most), error=error)
    for index, detail in enumerate(reading.details):
        shown = shortened(detail, most // 2 if index else most)
        text = say("{before}; `{detail}`", before=text, detail=shown)
    # Python's own errors name no variable. For CANN's, the call stands in for an unnamed operator.
    adds = reading.owner != CANN or not (reading.operator or reading.is_asynchronous)
    if reading.code and adds and not reading.code.startswith("raise"):
        code = shortened(reading.code, min(most // 2, 160))
        text = say("{before}. The failing line is `{code}`", before=text, code=code)
    return say("{sentence}.", sentence=text)


def _subject(reading: Reading, most: int) -> Text:
    operator = reading.operator
    place = reading.frame and _place(reading.frame, most)
    is_memory = reading.nature == "resources" and "memory" in reading.error.lower()
    if place and is_memory:
        return say("The job ran out of memory {place}", place=place)
    if place and reading.nature == "waiting":
        return say("The job gave up waiting {place}", place=place)
    if reading.owner == CANN:
        what = (
            say("CANN failed in `{op}`", op=operator) if operator else say("CANN reported an error")
        )
        if place and reading.is_asynchronous:
            return say("{what}, which Python only noticed later, {place}", what=what, place=place)
        return say("{what} on a call {place}", what=what, place=place) if place else what
    if place and operator:
        return say("The operator `{op}` refused its inputs {place}", op=operator, place=place)
    if place:
        return say("The job failed {place}", place=place)
    if reading.nature == "installation" and reading.owner:
        return say("The installation failed")
    if operator:
        return say("The operator `{op}` failed", op=operator)
    return say("The job failed, and no Python stack shows where")


def _place(frame: Frame, most: int) -> Text:
    file = frame.file if len(frame.file) <= min(most, 70) else frame.file.rpartition("/")[2]
    line = f"{file[-most:]}:{frame.number}"
    place = say("`{value}`", value=line)
    if frame.function:
        place = say("{place} (`{function}`)", place=place, function=frame.function[:most])
    if frame.package == USER:
        return say("at {place}", place=place)
    return say("in {package}, at {place}", package=frame.package[:most], place=place)


def _project_to_ask(reading: Reading) -> str | None:
    """The import name of the project that should hear of it first."""
    packages = [frame.package for frame in reversed(reading.frames) if not frame.passes_on]
    callers = [name for name in packages if name not in (*_GENERAL_LIBRARIES, USER)]
    if reading.owner == USER:
        return None
    if reading.owner in (CANN, *_GENERAL_LIBRARIES):
        in_torch = any(frame.package.startswith("torch") for frame in reading.frames)
        fallback = ("torch_npu" if in_torch else None) if reading.owner == CANN else reading.owner
        package = next(iter(callers), fallback)
    else:
        package = reading.owner
    return ADAPTERS.get(package or "", package)


def whose_bug(reading: Reading) -> Text:
    owner, frame = reading.owner, reading.frame
    by_nature = {
        "waiting": say("This process only waited, so the fault is probably on another rank."),
        "secondary": say(
            "This error only follows from an earlier failure, which these logs do not hold."
        ),
        "resources": say(
            "This is probably not a bug: the job needs more than the machine has free."
        ),
        "installation": say("This is probably a problem with what is installed, not a bug."),
    }
    if reading.nature in by_nature:
        return by_nature[reading.nature]
    if owner == CANN:
        return say(
            "It is probably a limit or a bug in CANN, or a wrong input from the code that "
            "called it."
        )
    if owner == USER:
        return say("The fault is probably in your own code.")
    if owner is None or frame is None:
        return say("Without a stack, the logs do not say whose bug it is.")
    if owner in _GENERAL_LIBRARIES:
        return say(
            "The error came from {owner}, but the bug is probably in the code that called it.",
            owner=owner,
        )
    if reading.nature == "refused" and not reading.operator:
        return say(
            "This is a deliberate check in {owner}: either one of your settings is wrong, or "
            "the check is.",
            owner=owner,
        )
    return say("It is probably a bug in {owner}.", owner=owner)


def where_to_ask(reading: Reading) -> Iterator[Text]:
    if reading.is_effect or reading.nature == "resources":
        return
    if terms := [say("`{value}`", value=term) for term in reading.search_terms]:
        yield say("Good words to search for are {terms}.", terms=terms)
    if reading.nature == "installation":
        return
    if package := _project_to_ask(reading):
        yield say(
            "If nobody has reported it yet, report it to {tracker}.", tracker=_tracker(package)
        )
    elif reading.owner == CANN:
        yield say(
            "If nobody has reported it yet, send it to Huawei's Ascend support, with CANN's "
            "logs from `~/ascend/log/`."
        )


def first_search(reading: Reading) -> Iterator[Text]:
    package = None if reading.nature in ("installation", "resources") else _project_to_ask(reading)
    terms = [say('"`{term}`"', term=term) for term in reading.search_terms[:2]]
    if terms and package:
        yield say("Search the issues of {package} for {terms}.", package=package, terms=terms)
    elif terms:
        yield say("Search the web for {terms}.", terms=terms)


def _tracker(package: str) -> Text:
    if package in BY_PACKAGE:
        address = f"{PROJECTS[BY_PACKAGE[package]].url}/issues"
        return say("`{value}`", value=address)
    return say("the maintainers of {package}", package=package)


def bug_report(reading: Reading, symptom: str, setup: Sequence[str]) -> str:
    """In English, as the trackers are. Whatever came from the case stands in an indented block."""

    def block(lines: Sequence[str]) -> str:
        return "\n".join(f"    {piece}" for line in lines for piece in line.splitlines())

    sections = {
        "Title": block([" ".join(filter(None, ["[Bug]:", reading.operator, reading.error]))[:160]]),
        "Before you post": block(
            [str(text) for text in (whose_bug(reading), *where_to_ask(reading))]
        ),
        "What happened": block([*filter(None, [symptom]), str(summary(reading))]),
        "Environment": block(setup or ["TODO: add `pip list` and `npu-smi info`"]),
        "How to reproduce": block(["TODO: the command, the model and the smallest input"]),
        "Log": block([*reading.stack, *reading.message]),
    }
    notice = "Secrets are masked. Read it for names and paths of your own before you post it."
    parts = (f"## {title}\n\n{text}\n" for title, text in sections.items())
    return "\n".join([f"# Draft bug report\n\n{notice}\n", *parts])
