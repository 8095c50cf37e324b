"""Follows the runs: each failure gets its entity, and later the fix that ended it."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict, deque
from dataclasses import replace

from .._readers.events import Event
from . import attribution, cues, cures
from .attribution import Blame, reclassified
from .errors import Error, errors_of
from .examples import Examples
from .framework import Framework, in_examples, is_document
from .history import Failure, History
from .tracebacks import passes_through
from .words import remarks
from .workspace import Code, Workspace

_EVENTS_AHEAD = 6
_EDITS_IN_A_FIX = 6
_SHORTENED = re.compile(r"FAILED .*\.\.\.$", re.M)
_CLASSES = re.compile(r"(\w+Error: ?)*")
_FILTER = re.compile(r"\| ?(?:e?grep|rg) (.*)")
# One grep, which names errors or only drops other lines.
_KEEPS_ERRORS = re.compile(
    r"(?!.*\| ?(e?grep|rg) )(-\w*v\w* (?!.*rror)|(?!-\w*v)(.*Error|-\w*i.*error))"
)


class Runs:
    def __init__(
        self, history: History, framework: Framework, workspace: Workspace, examples: Examples
    ) -> None:
        self._history, self._framework = history, framework
        self._workspace, self._examples = workspace, examples
        # By the file exercised: the failures of its latest run, until one passes.
        self.open: dict[str, list[Failure]] = defaultdict(list)
        # By the file too: all its failures since it last passed.
        self._unresolved: dict[str, list[Failure]] = defaultdict(list)
        # And its code, if a filter hid how its latest run ended.
        self._unjudged: dict[str, str | None] = {}
        self._failures: list[Failure] = []
        self.cleared: set[str] = set()
        self._suspects: dict[str, Failure] = {}
        self._edits: deque[tuple[str, Event]] = deque(maxlen=_EDITS_IN_A_FIX)
        # Agents repeat themselves, and so do their errors.
        self._parsed: dict[tuple[object, ...], list[Error] | None] = {}
        self._blames: dict[Error, Blame | None] = {}
        # What followed `| grep` in the runs that showed a failure.
        self._filters_with_failures: set[str] = set()

    def edited(self, before: str, write: Event) -> None:
        self._edits.append((before, write))

    def follow(self, run: Event) -> list[Failure]:
        """The run's failures that concern the framework, one for each entity."""
        history, code = self._history, self._workspace.subject(run)
        errors = self._errors(run, code)
        if run.text:
            history.trials.add(run.index)
        elif code:
            history.exercising.add(run.index)
        if code and len(code.calls) == 1 and (suspect := self._suspects.get(min(code.calls))):
            suspect.probed |= code.path != suspect.file and not suspect.passed
        if errors == []:
            history.passed.append(run.index)
            self._close(run, code)
        if code and (errors is not None or run.filtered):
            self._unjudged[code.path] = code.text if errors is None else None
        if not errors:
            return []
        history.failed[run.index] = errors[0]
        self._filters_with_failures.add(_filter_of(run))
        found = (self._failure(run, error, code) for error in errors if history.uses_framework)
        failures = list({f.blame.entity: f for f in reversed(list(filter(None, found)))}.values())
        self._failures += failures
        for failure in failures:
            self._unresolved[failure.file].append(failure)
        if failures := [failure for failure in failures if not failure.slip]:
            self.open[failures[0].file] = failures
            self._suspects |= {failure.blame.entity: failure for failure in failures}
        if any(failure.example for failure in failures):
            history.trials.add(run.index)
        return failures

    def concluded(self) -> list[Failure]:
        """All failures in order, each with the entity that the runs after it point to."""
        for path, failures in self._unresolved.items():
            self.cleared |= cures.revise(failures, self._unjudged.get(path), self._framework)
        for failure in self._failures:
            if failure.blame.by == "cure" and not failure.example:
                failure.example = self._examples.source_of(failure)
        return [failure for failure in self._failures if failure.misled or not failure.slip]

    def _errors(self, run: Event, code: Code | None) -> list[Error] | None:
        key = run.output, run.exit, run.status, run.redirected, "$?" in run.command
        if key not in self._parsed:
            found = errors_of(run, self._framework)
            self._parsed[key] = found and [reclassified(e, self._framework) for e in found]
        errors = self._parsed[key]
        if errors is None and self._hung(run):
            return [Error("hang")]
        # A filter that lets failures through shows none, so the run has passed.
        if errors is None and run.filtered and run.status == "ok" and not run.exit:
            grep = _filter_of(run)
            return [] if grep in self._filters_with_failures or _KEEPS_ERRORS.match(grep) else None
        if errors == [] and code and self._lacks_its_output(run):
            return [Error("silent", exit=0)]
        return errors

    def _hung(self, run: Event) -> bool:
        """The transcript has no end for it, and somebody says why."""
        after = self._history.events[run.index + 1 : run.index + _EVENTS_AHEAD]
        said = (event.text[:1000] for event in after if event.kind in ("agent", "human"))
        return run.status in ("unfinished", "aborted") and any(map(cues.HANGING.search, said))

    def _lacks_its_output(self, run: Event) -> bool:
        if run.redirected or run.output.strip():
            return False
        if re.search(r"(^|;\s*)print\(", run.text, re.M):
            return True
        after = self._history.events[run.index + 1 : run.index + 2]
        said = {name for event in after if event.kind == "agent" for name, _ in remarks(event)}
        return "no_output" in said and "test" in run.command

    def _close(self, run: Event, code: Code | None) -> None:
        for failure in self.open.pop(code.path if code else "?", ()):
            failure.passed = run
            failure.fix = [edit for edit in self._edits if edit[1].index > failure.run.index]
            failure.code_after = code.text_if_short if code else ""
            failure.calls_after = frozenset(code.calls if code else ())
        if code and (failures := self._unresolved.pop(code.path, None)):
            self.cleared |= cures.revise(failures, code.text, self._framework)

    def _failure(self, run: Event, error: Error, code: Code | None) -> Failure | None:
        code = self._in_traceback(error, code)
        blame = self._by_error(error, code)
        slip = not (blame and blame.missing) and attribution.is_slip(error, run.command)
        if slip and (copied := self._slip_of_an_example(error, code)):
            blame, slip = copied, False
        if slip and not error.ending:
            return None
        error = self._unless_cut_short(run, error, blame)
        if not blame and code and error.nature == "exception" and run.exit is None:
            blame = attribution.by_banner(run, code, self._framework)
        blame = blame or self._by_code(run, error, code)
        if blame is None:
            return None
        failure = Failure(run, error, blame, code.path if code else "?", slip=slip)
        failure.next_words = self._next_words(run) if error.ending else ""
        if code:
            failure.calls, failure.written = frozenset(code.calls), code.writes.get(blame.entity)
            failure.code = code.text_if_short
        if (script := self._workspace.files.get(run.path)) and script is not code:
            failure.driver = script.text_if_short
        failure.example = self._sample(run) or self._examples.source_of(failure)
        line = failure.call
        if line.count("(") != line.count(")") and (call := failure.parsed_call(self._framework)):
            failure.joined_call = call.text
        return failure

    def _unless_cut_short(self, run: Event, error: Error, blame: Blame | None) -> Error:
        """An error whose cause a pipe or pytest's summary has dropped is not vague, but unseen."""
        framework, message = self._framework, error.message
        if error.nature == "exception" and _SHORTENED.match(error.excerpt):
            return replace(error, nature="unseen", message="")
        piped = run.filtered or (error.cut and run.exit is None)
        bare = piped and message and _CLASSES.fullmatch(framework.reason(message))
        spurious = (error.cut or run.filtered) and not blame and framework.side_effect(message)
        if bare or spurious:
            return replace(error, nature="unseen", message="", ending=message)
        return error

    def _by_error(self, error: Error, code: Code | None) -> Blame | None:
        if error not in self._blames:
            self._blames[error] = attribution.by_traceback(error, self._framework)
        blame = self._blames[error]
        if not (error.cut and code) or (blame and (blame.frame or blame.missing)):
            return blame
        # What is left of the traceback may lie below the function that the agent called.
        if blame and blame.entity in code.calls:
            return blame
        return attribution.by_source(error, code, self._framework)

    def _slip_of_an_example(self, error: Error, code: Code | None) -> Blame | None:
        """Examples leave out their imports, but their variables must be defined."""
        if code and error.name == "SyntaxError" and (api := self._examples.misordered(code.text)):
            return Blame(api, "traceback")
        line = error.frames[-1].source if error.frames else ""
        if not code or re.search(rf"name '(torch|np|{self._framework.module})'", error.message):
            return None
        calls = self._framework.calls(line) if self._examples.copied(line, code.text) else []
        return Blame(calls[0], "traceback", error.frames[-1]) if calls else None

    def _in_traceback(self, error: Error, subject: Code | None) -> Code | None:
        """The innermost frame in known code says more than the command line does."""
        for frame in reversed(error.frames):
            path = frame.path
            while path:
                if (code := self._workspace.files.get(path)) and code.calls:
                    return code
                path = path.partition("/")[2]
        return subject

    def _by_code(self, run: Event, error: Error, code: Code | None) -> Blame | None:
        framework = self._framework
        if code and (api := attribution.by_signature(error, code)):
            return Blame(api, "message")
        if not attribution.comes_from_framework(error, framework):
            return None
        if code:
            earlier = next((f.blame for f in self.open.get(code.path, ())), None)
            if blame := attribution.by_code(error, code, self._next_words(run), earlier):
                # The code's only API is not alone if an operator calls another.
                rivalled = blame.by == "code" and len(code.calls) == 1
                rivalled = rivalled and bool(framework.operators(code.text))
                return blame._replace(by="guess") if rivalled else blame
        inside = passes_through(error.frames, framework)
        coded = framework.error_code(error.message)
        if inside or (error.nature == "exception" and (code or coded)):
            words = re.findall(r"[a-z]\w+", error.message.lower())
            if concept := next((word for word in words if word in framework.concepts), None):
                return Blame(concept, "guess" if code and code.calls else "code")
        if code and code.path:
            return Blame(code.path, "guess")
        own = inside or error.nature != "exception" or coded
        script = next(filter(framework.is_entity_file, run.paths), None) if own else None
        return Blame(script, "guess") if script else None

    def _next_words(self, run: Event) -> str:
        """What the agent said and tried straight after the run."""
        words = []
        for event in self._history.events[run.index + 1 : run.index + _EVENTS_AHEAD]:
            if event.kind == "write" or event.session != run.session:
                break
            if event.kind in ("agent", "search", "run"):
                words.append(event.text[:1000])
        return " ".join(words)

    def _sample(self, run: Event) -> str | None:
        """A sample is the framework's only while the agent has written nothing beside it."""
        samples = (path for path in run.paths if in_examples(path) or is_document(path))
        changed = self._workspace.changed_folders
        return next((p for p in samples if not {p, posixpath.dirname(p)} & changed), None)


def _filter_of(run: Event) -> str:
    found = _FILTER.search(run.command) if run.filtered else None
    return found[1] if found else run.command
