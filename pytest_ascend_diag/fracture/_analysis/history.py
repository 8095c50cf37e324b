"""What happened around one entity, and around the session as a whole."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .._readers.events import Event
from .attribution import Blame
from .calls import Call, calls_in
from .catalogue import Limits, limits
from .errors import Error
from .framework import Framework, short_name
from .pages import Page
from .searches import Search


class Remark(NamedTuple):
    """One sentence or line of an event."""

    event: Event
    text: str


class Reading(NamedTuple):
    """A page of the docs as the agent saw it."""

    event: Event
    page: Page


@dataclass(slots=True, eq=False)
class Failure:
    run: Event
    error: Error
    blame: Blame
    # The file that was exercised, or "?"; its code, if it is short; and the APIs that it used.
    file: str
    code: str = ""
    calls: frozenset[str] = frozenset()
    # The latest write with a call of the entity.
    written: Event | None = None
    # The script that was run, if the transcript shows it and it is another file.
    driver: str = ""
    # The example that was run: a page that it was copied from, or an untouched sample's path.
    example: Reading | str | None = None
    # What the agent said about it, by the cue's name.
    remarks: dict[str, Remark] = field(default_factory=dict)
    # The agent then ran the API by itself.
    probed: bool = False
    # For the last failure before a pass: that run, the edits between, and the code then.
    passed: Event | None = None
    fix: list[tuple[str, Event]] = field(default_factory=list)
    code_after: str = ""
    calls_after: frozenset[str] = frozenset()
    # If the file passed in the end: the last code that had this error, and the first without it.
    cure: tuple[str, str] | None = None
    # The failing call on one line, if the code spreads it over several.
    joined_call: str = ""
    # What the agent said straight afterwards.
    next_words: str = ""
    # A mistake in the agent's own Python, which counts only if the error misled it.
    slip: bool = False
    # The agent acted on the chain's last error, and met the same failure again.
    misled: bool = False
    # The agent soon got past the error by mending its call, and not by avoiding the API.
    corrected: bool = False
    # Nothing shows that the framework or its docs were at fault.
    unproven: bool = False

    @property
    def is_guess(self) -> bool:
        """Nothing but its presence in the code points to the entity."""
        return self.blame.by == "guess" and not self.is_suspected

    @property
    def is_suspected(self) -> bool:
        """The agent went on to name the entity, or to run it alone."""
        named = any(short_name(self.blame.entity) in said.text for said in self.remarks.values())
        sample = isinstance(self.example, str)
        return (self.probed or named or sample) and not self.blame.missing

    def parsed_call(self, framework: Framework) -> Call | None:
        """The call that failed, with all its lines. None if the code has several that may be it."""
        frame, entity = self.blame.frame, self.blame.entity
        source = frame.source if frame else ""
        found = [c for c in calls_in(self.code or source, framework) if c.api == entity]
        if len(found) > 1 and frame:
            whole = [c for c in calls_in(frame.marked or source, framework) if c.api == entity]
            found = whole or [c for c in found if c.line <= frame.line <= c.last_line]
        return found[0] if len({call.text for call in found}) == 1 else None

    @property
    def call(self) -> str:
        """The line that made the call, or the call on one line if it spans several."""
        if self.joined_call:
            return self.joined_call
        if self.blame.frame and self.blame.frame.source:
            return self.blame.frame.source
        name = f"{short_name(self.blame.entity)}("
        lines = (line.strip() for line in self.code.split("\n") if name in line)
        return next((line for line in lines if not line.startswith(("def ", "#"))), "")


class Return(NamedTuple):
    """The writes that dropped an API and brought it back, and what stood in for it."""

    left: Event
    back: Event
    others: frozenset[str]


@dataclass(eq=False)
class Activity:
    entity: str
    # "api", "file" or "concept".
    kind: str
    searches: list[Search] = field(default_factory=list)
    reads: list[Event] = field(default_factory=list)
    # The first reading of its own page.
    page: Reading | None = None
    # The agent saw it in use, on any page or in a sample.
    example_seen: bool = False
    # The sentences about it in the first other page that has any.
    tutorial: Reading | None = None
    failures: list[Failure] = field(default_factory=list)
    # A run that asked whether it exists, and was told that it does not.
    absent: Event | None = None
    returns: list[Return] = field(default_factory=list)
    remarks: dict[str, list[Remark]] = field(default_factory=lambda: defaultdict(list))
    # Corrections and complaints that the user made while the work was on this entity.
    feedback: list[Remark] = field(default_factory=list)
    # Taking it out of the code left an error as it was.
    cleared: bool = False
    torch_calls: int | None = None
    # Where the agent wrote calls of it.
    folders: set[str] = field(default_factory=set)

    @property
    def limits(self) -> Limits:
        return limits(self.torch_calls or 0)

    @property
    def cost(self) -> int:
        """Tool calls that went into it."""
        return len(self.failures) + len(self.searches) + len(self.reads)


@dataclass(eq=False)
class History:
    events: list[Event]
    uses_framework: bool
    activities: dict[str, Activity] = field(default_factory=dict)
    # Runs that failed, slips included, and those that passed, by their place in `events`.
    failed: dict[int, Error] = field(default_factory=dict)
    passed: list[int] = field(default_factory=list)
    # Runs that tried something out, and so say nothing about the task's state.
    trials: set[int] = field(default_factory=set)
    # Runs of code that uses the framework.
    exercising: set[int] = field(default_factory=set)
    corrections: list[Remark] = field(default_factory=list)
    # Where the agent saw the framework's own source.
    sources: list[Event] = field(default_factory=list)

    def failures(self) -> Iterator[Failure]:
        """Entity by entity."""
        return (failure for activity in self.activities.values() for failure in activity.failures)
