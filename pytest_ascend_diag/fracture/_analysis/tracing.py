"""One pass over the timeline, which files each event under the entities that it concerns."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable

from .._readers.events import Event
from . import attribution, corrections, cues, words
from .examples import Examples
from .framework import Framework, in_docs, in_examples, is_document, short_name
from .history import Activity, Failure, History, Reading, Remark
from .pages import Page, parse_page, without_line_numbers
from .runs import Runs
from .searches import Search, Subjects
from .switches import Switches
from .workspace import Workspace

# Words further than this from an entity's last event are no longer about it.
_FOCUS_EVENTS = 8


def trace(events: list[Event], framework: Framework, documented: Iterable[str]) -> History:
    """`documented` holds the APIs that have a page, so that a bare name can be recognised."""
    # In other work, `add` and `shape` are not the framework's.
    texts = (text for event in events for text in (event.text, event.path, event.output))
    history = History(events, any(map(framework.is_mentioned, texts)))
    subjects = Subjects(framework, events if history.uses_framework else [], documented)
    _Tracer(history, framework, subjects).run()
    return history


class _Tracer:
    def __init__(self, history: History, framework: Framework, subjects: Subjects) -> None:
        self._history, self._framework, self._subjects = history, framework, subjects
        self._workspace, self._examples = Workspace(framework), Examples(framework)
        self._runs = Runs(history, framework, self._workspace, self._examples)
        self._switches = Switches()
        self._seen: set[tuple[str, str]] = set()
        self._written: set[str] = set()
        # The entity that the work is on, and the place of its last event.
        self._focus: tuple[Activity, int] | None = None
        self._last_failures: list[Failure] = []
        # From a failure, an empty search or an interruption until the next passing run.
        self._in_trouble = False
        acts = (event.index for event in history.events if event.kind not in ("human", "prompt"))
        self._first_act = next(acts, len(history.events))

    def run(self) -> None:
        handlers = {"human": self._human, "run": self._run}
        if self._history.uses_framework:
            handlers |= {"agent": self._said, "search": self._search}
            handlers |= {"read": self._read, "write": self._write}
        for event in self._history.events:
            if handler := handlers.get(event.kind):
                handler(event)
            if event.kind == "stop" or event.status == "aborted":
                self._in_trouble = True
        for failure in self._runs.concluded():
            self._activity(failure.blame.entity).failures.append(failure)
        for activity in self._history.activities.values():
            activity.cleared = activity.entity in self._runs.cleared
            activity.torch_calls = self._torch_calls(activity)

    def _activity(self, entity: str, event: Event | None = None) -> Activity:
        activities = self._history.activities
        if entity not in activities:
            is_file = "/" in entity or entity.endswith((".py", ".md"))
            kind = "file" if is_file else "api" if self._framework.is_api(entity) else "concept"
            activities[entity] = Activity(entity, kind)
        if event:
            self._focus = activities[entity], event.index
        return activities[entity]

    def _in_focus(self, event: Event) -> list[Activity]:
        near = self._focus and event.index - self._focus[1] <= _FOCUS_EVENTS
        return [self._focus[0]] if self._focus and near else []

    def _human(self, event: Event) -> None:
        # Before the agent has done anything, there is nothing to correct.
        if event.index < self._first_act:
            return
        events = self._history.events
        correction = corrections.correction(event, events, self._in_trouble, self._written)
        if correction:
            self._history.corrections.append(correction)
            self._switches.corrected(event)
            self._in_trouble = True
        if remark := correction or words.remark_with(cues.COMPLAINT, event):
            for activity in self._in_focus(event):
                activity.feedback.append(remark)

    def _said(self, event: Event) -> None:
        for cue, remark in words.remarks(event):
            activities = self._named_in(remark) or self._in_focus(event)
            for activity in activities:
                activity.remarks[cue].append(remark)
            self._in_trouble |= cue in ("no_docs", "no_example", "docs_gap")
            entities = {activity.entity for activity in activities}
            for failure in self._last_failures:
                latest = failure.passed or failure.run
                about = cue == "own_mistake" or failure.blame.entity in entities
                if about and event.index - latest.index <= _FOCUS_EVENTS:
                    failure.remarks.setdefault(cue, remark)
                    if cue == "example_fails" and not failure.example:
                        failure.example = self._activity(failure.blame.entity).page

    def _named_in(self, remark: Remark) -> list[Activity]:
        """A bare name counts only for an API that the work has touched."""
        activities, by_name = self._history.activities, self._subjects.by_name
        bare = (by_name.get(word, "") for word in re.findall(r"\w+", remark.text, re.A))
        named = self._framework.apis(remark.text) or [api for api in bare if api in activities]
        working = [api for api in named if not self._framework.is_helper(api)]
        focused = [a for a in self._in_focus(remark.event) if a.entity in named]
        return focused or [self._activity(api) for api in working[:1]]

    def _search(self, event: Event) -> None:
        if event.status in ("error", "aborted"):
            return
        focus = self._in_focus(event)
        entities, search = self._subjects.of_search(event, [a.entity for a in focus])
        # A search for a parameter of the page just read is about that page's API.
        about = (a.entity for a in focus if a.page and {*search.words} & {*a.page.page.parameters})
        for entity in entities or about:
            activity = self._activity(entity, event)
            activity.searches.append(search)
            self._in_trouble |= search.empty and search.scope != "code"
            activity.example_seen |= not search.empty and search.scope == "examples"
        if "def " in event.output:
            self._history.sources.append(event)

    def _read(self, event: Event) -> None:
        framework, path = self._framework, event.path
        api = framework.page_api(path)
        if event.status == "missing" and api:
            presumed = short_name(api) not in self._subjects.by_name
            self._activity(api, event).searches.append(Search(event, "docs", True, (), presumed))
        if event.status != "ok":
            return
        if (path, event.output) not in self._seen:
            self._seen.add((path, event.output))
            self._first_sight(event, api)
        elif framework.is_source(path):
            self._history.sources.append(event)
        if entity := api or self._subjects.of_file(path):
            self._activity(entity, event if api else None).reads.append(event)

    def _first_sight(self, event: Event, api: str | None) -> None:
        framework, path = self._framework, event.path
        if is_document(path):
            self._page(event, api)
        elif framework.is_source(path):
            self._history.sources.append(event)
        elif path.endswith(".py"):
            self._workspace.read(event)
            for used in framework.calls(event.output) if in_examples(path) else ():
                self._activity(used).example_seen = True
        # A tutorial, sample or source file is read for the sake of the API being looked into.
        reference = in_docs(path) or in_examples(path) or framework.is_source(path)
        general = reference and not api and self._subjects.of_file(path) in (None, path)
        for activity in self._in_focus(event) if general else ():
            marks = (activity.entity, f"def {short_name(activity.entity)}(")
            if activity.kind == "api" and any(mark in event.output for mark in marks):
                self._activity(activity.entity, event).reads.append(event)

    def _page(self, event: Event, api: str | None) -> None:
        reading = Reading(event, parse_page(event.path, without_line_numbers(event.output)))
        self._subjects.parameters.update(reading.page.parameters)
        if api:
            self._activity(api).page = self._activity(api).page or reading
        about = defaultdict(list)
        for statement in () if api else reading.page.statements:
            for named in set(self._framework.apis(statement.text)):
                about[named].append(statement)
        for named, statements in about.items():
            excerpt = Reading(event, Page(event.path, statements=statements))
            self._activity(named).tutorial = self._activity(named).tutorial or excerpt
        for used in self._examples.add(reading):
            if not self._framework.is_helper(used) or used == api:
                self._activity(used).example_seen = True

    def _write(self, event: Event) -> None:
        if event.status != "ok" or not event.path.endswith(".py"):
            return
        self._written.add(event.path)
        known = self._workspace.files.get(event.path)
        self._runs.edited((known.text if known else "") if event.old is None else event.old, event)
        gained, lost = self._workspace.write(event)
        for api, comeback in self._switches.write(event, gained, lost):
            self._activity(api).returns.append(comeback)
        for api in gained:
            self._activity(api).folders.add(posixpath.dirname(event.path))
        if len(gained) == 1 and not self._runs.open.get(event.path):
            self._activity(min(gained), event)

    def _run(self, event: Event) -> None:
        history = self._history
        failures = self._runs.follow(event)
        for failure in failures:
            self._activity(failure.blame.entity, event)
        if api := attribution.found_absent(event, self._framework):
            self._activity(api, event).absent = event
        if event.index in history.failed:
            self._last_failures, self._in_trouble = failures, True
            self._switches.failed(failures)
        elif event.index not in history.trials:
            self._in_trouble = False
        elif len(probed := set(self._framework.calls(event.text))) == 1:
            self._activity(min(probed), event)

    def _torch_calls(self, activity: Activity) -> int | None:
        """From the API's own golden function, or that of the operator that uses it."""
        if activity.kind != "api":
            return None
        workspace = self._workspace
        if (own := workspace.golden.get(short_name(activity.entity))) is not None:
            return own
        folders = activity.folders | {posixpath.dirname(f.file) for f in activity.failures}
        counts = workspace.golden_in_folder
        return max((counts[folder] for folder in folders & counts.keys()), default=None)
