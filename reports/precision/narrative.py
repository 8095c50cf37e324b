"""What the final report, the page and the terminal all tell, from the view and the checks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pytest_ascend_diag.api import CheckRecord, Finding, Report, Source, Text, say
from pytest_ascend_diag.precision._wording import ROUTE_NAMES

from ..common import failed_checks, has_case_file

_PROBLEMS = {
    "E01": say("The forward pass differs from the golden (reference) run"),
    "E02": say("The gradients differ from the golden (reference) run"),
    "E04": say("Training produces NaN or Inf"),
    "E08": say("Two runs of the same job give different numbers"),
}
_CONCLUSIONS = {
    "verified_root_cause": say("verified root cause"),
    "strong_candidate": say("strong candidate, which no experiment has confirmed yet"),
    "insufficient_evidence": say("insufficient evidence"),
    "no_anomaly": say("no anomaly"),
    None: say("none yet"),
}
_ANALYSES = ("nonfinite_origin", "first_unrepeatable", "first_divergence")
_ANOMALY_CHECKS = ("steps_steady", "replicas_agree", "collectives_agree")
_BRING_A_GOLDEN_RUN = say(
    "If you still doubt the numbers, run the same job on a device that you trust, such as a GPU, "
    "and give its log with `--golden`."
)


class Narrative:
    def __init__(self, report: Report) -> None:
        self._checks, self._verdict = report.checks, report.verdict
        self.stages: dict[str, list[CheckRecord]] = {}
        for record in report.checks.values():
            self.stages.setdefault(record.stage, []).append(record)
        self.view = report.view
        self.has_case_file = has_case_file(report)
        failed = failed_checks(report)
        # The check that verified a root cause.
        self.proof = self._checks.get("review::root_cause") if self._verdict["root_cause"] else None
        # The check whose findings explain the conclusion.
        self.main = self._main(failed)
        self.findings = self.main.result.findings if self.main else []
        self.details: dict[str, Any] | None = self.view.get("details") if self.main else None
        # Checks that failed for reasons of their own, such as a plugin's.
        others = [r for r in failed if r is not self.main and not _restates_verdict(r)]
        # That nothing can be confirmed without evidence goes without saying.
        unfounded = "evidence_found" in self._verdict["failed_gates"]
        self.other_failures = [r for r in others if not (unfounded and r.id == "gate::readiness")]
        experiment = None if self.proof else self.view.get("next_experiment")
        experiment = experiment and Text.model_validate(experiment)
        self.next_step = self._next_step(experiment)
        self.next_experiment: Text | None = None if experiment == self.next_step else experiment

    @property
    def headline(self) -> Text:
        conclusion, route = self._verdict["conclusion"], self._verdict["route"]
        if conclusion == "no_anomaly":
            return say("No precision problem was found.")
        if self._rests_on_anomaly:
            return say(
                "Something goes wrong in this run. With no other run to compare, these files show "
                "where, but not why."
            )
        if self.proof and route not in _PROBLEMS:
            return say("Experiments have verified the cause.")
        if route == "unsupported":
            return say("There is a problem, but not one whose cause this skill can locate.")
        if route not in _PROBLEMS:
            return say("There is not enough evidence for an answer.")
        problem = _PROBLEMS[route]
        if self.proof:
            return say("{problem}, and experiments have verified the cause.", problem=problem)
        if conclusion == "strong_candidate":
            return say("{problem}, and the dumps point to a likely cause.", problem=problem)
        if not self.view.get("symptom_seen"):
            return say(
                "These files can neither confirm nor rule out the symptom that you describe."
            )
        return say("{problem}, but more evidence is needed to say why.", problem=problem)

    @property
    def classification(self) -> Text:
        """The verdict in the terms of result.json."""
        route = self._verdict["route"]
        text = say("Conclusion: {words}.", words=_CONCLUSIONS[self._verdict["conclusion"]])
        if route in (None, "none"):
            return text
        kind = say("Kind of problem: {route}.", route=ROUTE_NAMES[route])
        return say("{first} {second}", first=kind, second=text)

    @property
    def _rests_on_anomaly(self) -> bool:
        return self.main is not None and self.main.name in _ANOMALY_CHECKS

    @property
    def claim(self) -> list[Text]:
        """What is wrong at the candidate, where, and by how much. The most needed comes first."""
        if self.details is None:
            return []
        told = [self.details["location"], self.details["deviation"]]
        lines = [self.findings[0].text, *map(Text.model_validate, filter(None, told))]
        if code := self.details["code"]:
            lines.append(say("Your code makes this call at `{place}`.", place=code["place"]))
        return lines

    @property
    def onset(self) -> list[Text]:
        """When the logs show it, for a case whose dumps give no place."""
        if self.details or self._verdict["route"] not in _PROBLEMS:
            return []
        logs = map(Finding.model_validate, self.view.get("logs", []))
        return [fact.text for fact in logs if fact.id == "onset"]

    @property
    def advice(self) -> Text:
        healthy = self._verdict["conclusion"] == "no_anomaly"
        idle = say("None is needed.") if healthy else say("Run every check of the case.")
        return self.next_step or idle

    def clearances(self, *analyses: str) -> list[Text]:
        """What the analyses, or those that are named, looked at and found sound."""
        names = analyses or (*_ANALYSES, *_ANOMALY_CHECKS)
        return self._passed(*(f"analysis::{name}" for name in names))

    @property
    def reach(self) -> Text | None:
        """How much the evidence says about the place, or why none is named."""
        granularity = self._verdict["granularity"]
        if self.details is None:
            closed = self.main and self.main.gate and self.main.name
            return _withheld(closed) if closed else None
        if not self.proof:
            return _reach(granularity, self.details["previous"] or "-")
        if granularity in ("api", "module"):
            return None
        return say(
            "The dumps show the symptom first at this place. The experiments verified the change, "
            "and not the place."
        )

    @property
    def second_faults(self) -> list[Text]:
        again = say("Fix the first problem, then diagnose again.")
        anomalous = self._ran(*(f"analysis::{name}" for name in _ANOMALY_CHECKS))
        return [r.result.findings[0].text for r in anomalous if r.result.status == "warned"] + [
            say("{first} {second}", first=record.result.message, second=again)
            for record in self.stages.get("route", [])
            if record.result.status == "warned" and record.name != "chosen"
        ]

    @property
    def evidence(self) -> Iterator[Text]:
        if self.details:
            yield from _citations(self.details)
        for source in self.findings[0].sources if self._rests_on_anomaly else ():
            yield say("The anomaly is recorded at {source}.", source=source.describe())
        yield from self._passed("experiment::replay")
        for fact in map(Finding.model_validate, self.view.get("logs", [])):
            cited = [source.describe() for source in fact.sources]
            yield (
                say("{fact} See {sources}.", fact=fact.text, sources=cited) if cited else fact.text
            )
        if self.details:
            yield from self._passed("gate::runs_comparable")
        yield from self._passed("analysis::origin_rank")
        for record in self._ran("analysis::origin_rank"):
            if record.result.status == "warned":
                finding = record.result.findings[0]
                yield say("{first} {second}", first=finding.text, second=finding.remedy)

    @property
    def risks(self) -> list[Finding]:
        noted = [
            finding
            for stage in ("analysis", "scope", "experiment", "review")
            for record in self.stages.get(stage, [])
            if record.result.status == "warned"
            and record.name not in ("origin_rank", *_ANOMALY_CHECKS)
            for finding in record.result.findings
        ]
        caveat = self._caveat(bool(noted))
        return [*noted, Finding(id="caveat", text=caveat)] if caveat else noted

    def _ran(self, *ids: str) -> list[CheckRecord]:
        return [self._checks[name] for name in ids if name in self._checks]

    def _passed(self, *ids: str) -> list[Text]:
        """What those of these checks that passed have to say."""
        return [r.result.message for r in self._ran(*ids) if r.result.status == "passed"]

    def _main(self, failed: list[CheckRecord]) -> CheckRecord | None:
        if self._verdict["conclusion"] == "no_anomaly":
            return self._checks.get("route::chosen")
        if self.proof:
            locating = (r for r in failed if r.name in _ANALYSES)
            return next(locating, None) if self._verdict["candidates"] else None
        for first in self._verdict["anomalies"][:1]:
            found = (r for r in failed if any(f.id == first["kind"] for f in r.result.findings))
            if record := next(found, None):
                return record
        deciding = [r for r in failed if r.gate or r.name in _ANALYSES]
        routes = [record for record in failed if record.stage == "route"]
        return next(iter(self._ran(self.view.get("obstacle") or "") or deciding or routes), None)

    def _next_step(self, experiment: Text | None) -> Text | None:
        """What experiments have shown outdates the advice of the analysis."""
        if self.proof:
            return Text.model_validate(self.view["remedy"])
        tried = any(line["attempts"] for line in self.view.get("rows", ()))
        advice = [
            *_remedies(self._ran("scope::reduced", "experiment::replay")),
            experiment if tried else None,
            *_remedies([*filter(None, [self.main]), *self.other_failures]),
        ]
        if any(risk.id == "no_golden" for risk in self.risks):
            advice.append(_BRING_A_GOLDEN_RUN)
        return next(filter(None, advice), None)

    def _caveat(self, others_noted: bool) -> Text | None:
        if self._verdict["conclusion"] == "no_anomaly":
            return say("This holds for the logged and dumped steps only.")
        if self.proof:
            return say(
                "The rerun is clean for the steps that it logged and dumped. Another fault may "
                "show later."
            )
        if self.details and self._verdict["candidates"][0]["cause"] in ("kernel", "unverified"):
            return say(
                "The call may misbehave only in the whole model, so a passing single-operator test "
                "does not clear it."
            )
        if self.details:
            return say("Another fault may hide behind this first one.")
        if all(record.blocked_by for record in self._ran("review::open_risks")):
            return say("The review of risks did not run.")
        if self._rests_on_anomaly:
            return say(
                "This is where it shows first among what was recorded; it may begin earlier."
            )
        if self._verdict["route"] == "unsupported":
            return say(
                "The dumps were not searched for a faulty call, so there may be one as well."
            )
        return (
            None if others_noted else say("Until the evidence is complete, any cause is possible.")
        )


def _remedies(records: list[CheckRecord]) -> list[Text | None]:
    return [finding.remedy for record in records for finding in record.result.findings]


def _restates_verdict(record: CheckRecord) -> bool:
    ids = (finding.id for finding in record.result.findings)
    return all(
        name.startswith(("route_", "unsupported_anomaly", "insufficient_evidence")) for name in ids
    )


def _withheld(gate: str) -> Text:
    return say(
        "The evidence failed the check `{gate}`, so no module or operator is named: a guess could "
        "mislead you.",
        gate=gate,
    )


def _reach(granularity: str, previous: str) -> Text:
    reach = {
        "api": say("The evidence singles out this call."),
        "module": say("The evidence singles out this module, but no call inside it."),
        "tensor": say("The evidence singles out this tensor; the call itself is not at fault."),
        "interval": say(
            "The evidence shows only that it happens after `{previous}` and before this call.",
            previous=previous,
        ),
    }
    return reach[granularity]


def _citations(details: dict[str, Any]) -> Iterator[Text]:
    yield say("Dump record: {source}", source=Source(**details["record"]).describe())
    if details["other_record"]:
        yield say("Compared with: {source}", source=Source(**details["other_record"]).describe())
    if details["code"]:
        yield say("Source line: `{place}` in `{function}`: `{text}`", **details["code"])
    else:
        yield say(
            "Source line: unknown, as `stack.json` has no frame of your code for this record."
        )
