"""Checks knowledge before anyone relies on it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..._model.errors import InputError
from ..._model.text import Text, say
from .._analysis.lookup import Candidate, look_up
from .._analysis.observations import Observations, scan_budgets
from .._analysis.routing import choose_route
from .._readers.metrics import NAMES
from .._readers.scan import scan_blocks
from .._settings import TriageSettings
from .._state.history import History
from .base import Knowledge, load_knowledge
from .bundled import BUNDLED
from .schema import Entry, KnowledgeFile, Sample
from .sleuth import is_checkout

Fault = tuple[str, Text, Text]


def lint(folders: Sequence[Path]) -> tuple[int, list[InputError]]:
    """How many entries there are, and their faults. Without folders, of the bundled knowledge."""
    knowledge = load_knowledge(folders)
    foreign = [folder for folder in folders if is_checkout(folder)]
    roots = [BUNDLED if folder.resolve() == BUNDLED else folder for folder in folders or [BUNDLED]]
    faults, seen = list(knowledge.remarks), set()
    for path, file in knowledge.files.items():
        if not any(map(path.is_relative_to, roots)):
            continue
        found = list(_links(file, knowledge))
        for entry in file.entries:
            # Loading has vetted all others.
            if path.is_relative_to(BUNDLED):
                knowledge.vetted(entry, path, faults)
            if entry.id in seen:
                found.append((entry.id, say("this id is used twice."), say("Rename one.")))
            elif not any(map(path.is_relative_to, foreign)):
                found += _entry_faults(entry, knowledge)
            seen.add(entry.id)
        faults += [InputError(path, problem, remedy, key=key) for key, problem, remedy in found]
    return len(seen), faults


def try_sample(sample: Sample, knowledge: Knowledge) -> list[Candidate]:
    fields = sample.model_dump(exclude={"log"})
    settings = TriageSettings.model_validate({"skill": "triage", **fields})
    scan = scan_blocks([sample.log.encode(errors="replace")], "sample.log", scan_budgets(knowledge))
    observed = Observations([scan], settings, knowledge)
    route = choose_route(observed, knowledge, None)
    return look_up(observed, route, knowledge, settings.answers, History())


def _links(file: KnowledgeFile, knowledge: Knowledge) -> Iterator[Fault]:
    users = [(entry.id, entry.references) for entry in file.entries]
    users += [
        (gate.category, (*gate.has_data, *gate.no_data, *gate.caveats)) for gate in file.gates
    ]
    for user, names in users:
        for name in names:
            if not knowledge.active([name]):
                problem = say("the reference `{name}` is missing or not active.", name=name)
                yield user, problem, say("Correct the id, or add it.")
    for code in file.codes:
        for name in set(code.see) - knowledge.entries.keys():
            problem = say("there is no entry `{name}`.", name=name)
            yield code.codes[0], problem, say("Correct the id, or add it.")


def _entry_faults(entry: Entry, knowledge: Knowledge) -> Iterator[Fault]:
    for alternative in entry.primary:
        kinds = {signal.kind for signal in alternative}
        if entry.category != "interrupt" and not kinds & {"metric", "symptom"}:
            problem = say("a line in a log cannot show a precision or performance problem.")
            yield entry.id, problem, say("Add a `metric` or a `symptom` to each alternative.")
    supplied = {*NAMES, *(entry.sample.metrics if entry.sample else ())}
    for signal in entry.signals():
        if signal.metric and signal.metric not in supplied:
            problem = say("`{test}` names no metric that is measured.", test=signal.value)
            yield entry.id, problem, say("Use one of: `{choices}`.", choices=NAMES)
    if not entry.sources:
        yield entry.id, say("it has no source."), say("Say under `sources` where it is from.")
    if entry.sample is None:
        yield entry.id, say("it has no sample."), say("Add a `sample` that it must match.")
        return
    hit = next((c.entry.id for c in try_sample(entry.sample, knowledge) if c.status == "hit"), "-")
    if hit != entry.id:
        problem = say("its own sample matches `{hit}` instead.", hit=hit)
        yield entry.id, problem, say("Correct its signals, its `breadth` or the sample.")
