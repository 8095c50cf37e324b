"""One case in a run: its skill, its checks and their results."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import pluggy

from .._case import CASE_FILE, OpenCase, case_file_content
from .._files.inventory import Inventory
from .._files.secrets import masked_json
from .._files.structured import yaml_line
from .._files.validation import did_you_mean
from .._model.checks import CASE_STAGE, Check, Settings
from .._model.errors import InputError
from .._model.results import CheckRecord, EvidenceEntry, Finding, Result, as_json
from .._model.skills import Skill
from .._model.text import say
from .outcomes import record_of, run_check
from .registry import Registry

_CASE_GATE = "case_file"


class Case(OpenCase):
    """What a check receives. `folder` holds case.yaml; `hooks` calls the plugins' hooks."""

    def __init__(
        self,
        folder: Path,
        registry: Registry,
        state_dir: Path,
        output_dir: Path | None = None,
        *,
        _given: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(folder, Settings, state_dir, output_dir)
        self._given = _given or {}
        self.hooks: pluggy.HookRelay = registry.hooks
        self._registry = registry
        self._records: dict[str, CheckRecord] = {}
        self._skill: Skill | None = None
        # Why the case cannot be opened, if that is known before case.yaml is read.
        self._refusal: InputError | None = None
        checks = [CASE_FILE_GATE]
        with suppress(InputError):
            self._skill = self.load(_named_skill)
            self._model = self._skill.settings
            checks += [*registry.checks(self._skill.name), ALL_READ]
        self._checks = {check.id: check for check in checks}
        self._gates = {check.name: check.id for check in checks if check.gate}

    def record(self, check_id: str) -> CheckRecord:
        """Another check's result. It runs now if it has not yet, selected or not."""
        if check_id not in self._records:
            self._records[check_id] = self._run(self._checks[check_id])
        return self._records[check_id]

    def closed_gates(self) -> list[CheckRecord]:
        gates = map(self.record, self._gates.values())
        return [gate for gate in gates if gate.result.status == "failed"]

    def _offered(self, what: str) -> list[Any]:
        offers = getattr(self.hooks, f"pytest_ascend_diag_{what}")()
        return [item for offer in offers for item in offer]

    def _all_records(self) -> dict[str, CheckRecord]:
        return {check_id: self.record(check_id) for check_id in self._checks}

    def _view(self) -> dict[str, Any]:
        """Computed once, so ask only after the last check that is to run."""
        return self.load(_view)

    def _evidence_entries(self) -> list[EvidenceEntry]:
        return self.load(_evidence_entries)

    def _run(self, check: Check) -> CheckRecord:
        for name in () if check is CASE_FILE_GATE else (_CASE_GATE, *check.needs):
            gate = self.record(self._gates[name])
            if closed := (name if gate.result.status == "failed" else gate.blocked_by):
                reason = say("The gate `{gate}` is closed.", gate=closed)
                return record_of(check, Result.skipped(reason), blocked_by=closed)
        return run_check(check, self)


def _named_skill(case: Case) -> Skill:
    path, skills = case.folder / CASE_FILE, case._registry.skills
    content = case.load(case_file_content)
    if "skill" not in content:
        remedy = say("Add `skill:` with one of: `{skills}`.", skills=sorted(skills))
        raise InputError(path, say("the key `skill` is missing."), remedy, line=1)
    name = str(content["skill"])
    if name not in skills:
        problem = say("no installed skill is called `{name}`.", name=name)
        raise InputError(path, problem, did_you_mean(name, skills), yaml_line(path, ("skill",)))
    return skills[name]


def _view(case: Case) -> dict[str, Any]:
    if not (case._skill and case._skill.view and _is_open(case)):
        return {}
    ran = {
        check_id: case._records[check_id] for check_id in case._checks if check_id in case._records
    }
    try:
        view = as_json(case._skill.view(case, ran))
    except (InputError, MemoryError, OSError):
        # The check that met it first has said so.
        if any(record.result.status == "failed" for record in ran.values()):
            return {}
        raise
    return {
        key: value if key == "attachments" else masked_json(value) for key, value in view.items()
    }


def _evidence_entries(case: Case) -> list[EvidenceEntry]:
    if case._skill and _is_open(case):
        entries = case.evidence._entries(case._skill.recognises)
    else:
        # Nothing was read, so whatever is not plainly something else is unread.
        untouched = Inventory(case.folder, (), (case.output_dir, case.state_dir))
        entries = untouched._entries(lambda _: True)
    return [EvidenceEntry.model_validate(masked_json(entry.model_dump())) for entry in entries]


def _is_open(case: Case) -> bool:
    return case.record(CASE_FILE_GATE.id).result.status != "failed"


def _case_file(case: Case) -> Result:
    if case._refusal:
        raise case._refusal
    case.load(_named_skill)
    return Result.passed(say("This is a `{skill}` case.", skill=case.settings.skill))


def _all_read(case: Case) -> Result:
    others = [case.record(check_id) for check_id in case._checks if check_id != ALL_READ.id]
    entries = case._evidence_entries()
    if not (gaps := list(_gaps(entries))):
        return Result.passed(say("No evidence was left unread."))
    # A run that is red anyway keeps its failures, and so its pins.
    is_red = any(record.result.status == "failed" for record in others)
    return Result.warned(*gaps) if is_red else Result.failed(*gaps)


def _gaps(entries: list[EvidenceEntry]) -> Iterator[Finding]:
    for entry in entries:
        if entry.is_gap:
            yield Finding(id=entry.use, text=entry.describe(), remedy=entry.remedy)


CASE_FILE_GATE = Check(
    CASE_STAGE, _CASE_GATE, say("case.yaml names a skill and only its keys."), _case_file, gate=True
)
ALL_READ = Check(
    "evidence",
    "all_read",
    say("All evidence that the case holds or points at was read."),
    _all_read,
)
