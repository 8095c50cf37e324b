"""The reading of a failure in words: what happened, whose bug it is, and where to take it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ..._model.text import Text, say
from .._analysis.reading import CANN, Reading
from .._analysis.stacks import USER
from .._knowledge.projects import ADAPTERS, BY_PACKAGE, PROJECTS

LONGEST_SUMMARY = 500
# An error from one of these says more about its caller.
_GENERAL_LIBRARIES = ("torch", "numpy", "ray", "triton", "safetensors", "huggingface_hub")


def summary(reading: Reading) -> Text:
    """Where it is too long, the longest quote gives way."""
    most = LONGEST_SUMMARY
    while len(str(text := _summary(reading, most))) > LONGEST_SUMMARY and most > 20:
        most -= 5
    return text


def _summary(reading: Reading, most: int) -> Text:
    def cut(text: str, room: int = most) -> str:
        return text if len(text) <= room else f"{text[: room - 1]}…"

    text = say("{subject}: `{error}`", subject=_subject(reading, most), error=cut(reading.error))
    for index, detail in enumerate(reading.details):
        shown = cut(detail, most // 2 if index else most)
        text = say("{before}; `{detail}`", before=text, detail=shown)
    # Python's own errors name no variable, while CANN's say more than the call does.
    if reading.code and reading.owner != CANN and not reading.code.startswith("raise"):
        code = cut(reading.code, min(most // 2, 160))
        text = say("{before}, at `{code}`", before=text, code=code)
    return say("{sentence}.", sentence=text)


def _subject(reading: Reading, most: int) -> Text:
    frame, operator, place = reading.frame, reading.operator, None
    if frame:
        file = frame.file if len(frame.file) <= min(most, 70) else frame.file.rpartition("/")[2]
        who = say("your own code") if frame.package == USER else frame.package[:most]
        values = {"who": who, "file": file[-most:], "line": frame.number}
        place = say("{who} (`{file}:{line}`, `{name}`)", name=frame.function[:most], **values)
    if reading.owner == CANN:
        what = say("CANN failed in `{op}`", op=operator) if operator else say("CANN failed")
        if place and not reading.is_asynchronous:
            return say("{what}, called from {place}", what=what, place=place)
        return say("{what}, noticed in {place}", what=what, place=place) if place else what
    if place and operator:
        return say("`{op}` refused a call from {place}", op=operator, place=place)
    if place:
        return say("It failed in {place}", place=place)
    if reading.nature == "installation" and reading.owner:
        return say("The installation failed")
    return say("`{op}` failed", op=operator) if operator else say("The first error, with no stack")


def project_to_ask(reading: Reading) -> str | None:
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
        "secondary": say("That only follows from an earlier failure, which the logs lack."),
        "resources": say("That is probably no bug: the job wants more than the machine has free."),
        "installation": say("That is probably a matter of what is installed, and no bug."),
    }
    if reading.nature in by_nature:
        return by_nature[reading.nature]
    if owner == CANN:
        return say("It is probably a limit or a bug of CANN, or a wrong input from its caller.")
    if owner == USER:
        return say("The fault is probably in your own code.")
    if owner is None or frame is None:
        return say("Without a stack, the logs do not say whose bug it is.")
    if owner in _GENERAL_LIBRARIES:
        return say("{owner} raised it, but the bug is probably its caller's.", owner=owner)
    if reading.nature == "refused" and not reading.operator:
        return say(
            "{owner} checks this on purpose: either a setting is wrong, or its check is.",
            owner=owner,
        )
    return say("It is probably a bug of {owner}.", owner=owner)


def where_to_ask(reading: Reading) -> Iterator[Text]:
    if reading.nature in ("waiting", "secondary", "resources"):
        return
    if terms := [say("`{value}`", value=term) for term in reading.search_terms]:
        yield say("Search for {terms}.", terms=terms)
    if reading.nature == "installation":
        return
    if package := project_to_ask(reading):
        yield say("If it is new, report it to {tracker}.", tracker=_tracker(package))
    elif reading.owner == CANN:
        yield say("If it is new, report it to Huawei's Ascend support, with the plog.")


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
        "Log": block(reading.quoted),
    }
    notice = "Secrets are masked. Read it for names and paths of your own before you post it."
    parts = (f"## {title}\n\n{text}\n" for title, text in sections.items())
    return "\n".join([f"# Draft bug report\n\n{notice}\n", *parts])
