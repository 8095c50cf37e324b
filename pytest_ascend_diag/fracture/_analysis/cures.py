"""What the runs of one file, from a first failure to the next pass, show about each error.

The edit after which an error is gone is the best evidence of its cause, and an edit that left it
unchanged clears whatever that edit took out.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable
from dataclasses import replace

from .attribution import EVERYDAY, Blame
from .calls import Call, assignments, calls_in
from .framework import Framework, short_name
from .history import Failure
from .topics import name_topics, topics

_UNPLACED = ("code", "guess")
_FEW_TRIES = 2
# After one of these, another API is no workaround: the first was not meant for such arguments.
_MISUSE = ("TypeError", "AttributeError")
_COMPUTED = re.compile(r"\w\[[^]]*:|[<>]")


def revise(failures: list[Failure], passing: str | None, framework: Framework) -> set[str]:
    """Revises `failures`, given the code that passed at last. Returns the APIs that are cleared."""
    if len(failures) > 1:
        _complete_the_cut(failures)
    grouped = itertools.groupby(failures, lambda failure: _sameness(failure, framework))
    alike = [list(group) for _, group in grouped]
    cleared: set[str] = set()
    for group, following in itertools.zip_longest(alike, alike[1:]):
        for failure, again in itertools.pairwise(group):
            failure.misled = _followed_the_ending(failure, again.code, framework)
        before, after = group[-1].code, following[0].code if following else passing or ""
        for failure in group:
            failure.cure = (before, after) if passing is not None and before and after else None
        innocent = _taken_out_in_vain(group)
        cleared |= innocent
        if all(f.blame.by in _UNPLACED and not f.blame.missing for f in group):
            _blame_again(group, innocent, framework)
        edited = after and (after != before or failures[-1].fix)
        for failure in group if edited and len({f.code for f in group}) <= _FEW_TRIES else ():
            kept = failure.blame.entity in framework.apis(after)
            failure.corrected = kept or failure.error.name in _MISUSE
    return cleared


def changed_calls(before: str, after: str, framework: Framework) -> list[Call]:
    """The calls of `before` that `after` lacks or gives other values, without those around them."""
    old, new = calls_in(before, framework), calls_in(after, framework)
    kept = {call.text for call in new}
    values = assignments(after)
    names = {name for name, value in assignments(before).items() if values.get(name) != value}
    # A result that is computed otherwise does not make suspects of the calls that use it.
    names -= {call.target for call in old}
    names |= {c.target for c in old if c.text not in kept and framework.is_helper(c.api)}
    changed = [c for c in old if c.text not in kept or names & {*re.findall(r"\w+", c.text)}]
    pairs = itertools.zip_longest(changed, changed[1:])
    return [call for call, inner in pairs if not (inner and inner.span[0] < call.span[1])]


def _sameness(failure: Failure, framework: Framework) -> tuple[str, str, str]:
    error = failure.error
    said = framework.reason(error.message) or error.message
    return error.nature, said, error.ending * (error.nature == "unseen")


def _complete_the_cut(failures: list[Failure]) -> None:
    """Output that `tail` cut is the failure that a run next to it shows whole, if it ends alike."""
    for order in (failures, failures[::-1]):
        for whole, failure in itertools.pairwise(order):
            seen, error = whole.error, failure.error
            end = error.ending or error.message
            alike = end == (seen.ending or seen.message) if end else seen.nature == "exception"
            if error.cut and not seen.cut and alike and (end or _near(whole, failure)):
                failure.error = replace(seen, excerpt=error.excerpt)
                failure.blame, failure.slip = whole.blame, whole.slip
                failure.example = whole.example


def _near(whole: Failure, failure: Failure) -> bool:
    """With no message to compare, the same code or an error that names no place must do."""
    return whole.code == failure.code or whole.blame.by in _UNPLACED


def _followed_the_ending(failure: Failure, edited: str, framework: Framework) -> bool:
    """The agent's edit answered the last error of the chain, and not the first."""
    about = topics(framework.reason(failure.error.ending))
    if not about or edited == failure.code:
        return False
    real = topics(framework.reason(failure.error.message))
    if about - real and about <= topics(failure.next_words):
        return True
    old, new = (
        [call.text for call in calls_in(code, framework) if name_topics(call.api) & about]
        for code in (failure.code, edited)
    )
    return len(new) > len(old) or (old != new and len(new) == len(old) and not about & real)


def _taken_out_in_vain(group: list[Failure]) -> set[str]:
    present = [failure.calls for failure in group if failure.calls]
    # A wrong result looks the same whichever call makes it wrong.
    tested = group[-1].error.nature != "mismatch" and present
    tried = frozenset.union(*present) - frozenset.intersection(*present) if tested else frozenset()
    return set(tried) - {f.blame.entity for f in group if f.blame.by not in _UNPLACED}


def _blame_again(group: list[Failure], cleared: set[str], framework: Framework) -> None:
    last, blame = group[-1], None
    if last.cure and last.cure[0] != last.cure[1]:
        blame = _by_cure(last, *last.cure, cleared, framework)
    for failure in group:
        if blame:
            failure.blame = blame
        elif failure.blame.entity in cleared:
            failure.blame = Blame(failure.file, "guess")


def _only_an_operand(changed: list[Call], after: Iterable[Call]) -> bool:
    """The edit was to a slice or a comparison in the arguments, which can fail by itself."""
    old, new = (
        {text for call in calls for _, text in call.arguments} for calls in (changed, after)
    )
    return any(map(_COMPUTED.search, old - new))


def _by_cure(
    last: Failure, before: str, after: str, cleared: set[str], framework: Framework
) -> Blame | None:
    changed = changed_calls(before, after, framework)
    remaining = set(framework.calls(after))
    touched = {api for call in changed for api in framework.apis(call.api)} - cleared
    working = {api for api in touched if not framework.is_helper(api)}
    settings = {c.api for c in changed if not c.target and framework.is_helper(c.api)}
    if last.error.nature == "mismatch":
        settings = set()
    gone = {api for api in last.calls - cleared if api not in remaining}
    working |= framework.operators(before) - framework.operators(after)
    suspects = gone or working or settings
    while_reading = last.error.cut or last.blame.frame
    if while_reading and not gone and _only_an_operand(changed, calls_in(after, framework)):
        return last.blame._replace(by="guess")
    if len(suspects) == 1:
        return Blame(min(suspects), "cure")
    if last.blame.by == "code" and last.blame.entity in suspects:
        return None
    if len(rare := [api for api in suspects if short_name(api) not in EVERYDAY]) == 1:
        return Blame(rare[0], "code")
    # The cure rewrote other lines than the suspect's, as when an operator was at fault.
    rewritten = set(before.split("\n")) - set(after.split("\n"))
    unrelated = not changed and any(map(str.strip, rewritten))
    return last.blame._replace(by="guess") if unrelated or suspects else None
