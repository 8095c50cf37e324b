"""Every check on evidence that passes, on evidence that does not, and with its evidence missing."""

import json

import pytest

from ..cases import registry
from .jobs import ECC, NAN, OOM, STEP, TIMEOUT, UNKNOWN, beat, crash, entry

PAIRED = {"torch": "2.6.0", "torch_npu": "2.6.0", "cann": "8.2.RC1"}


def empty(job):
    return job


def healthy(job):
    return job.log(STEP)


def hit(job):
    return job.fails(OOM)


def miss(job):
    return job.fails(UNKNOWN, "/env/verl/worker.py")


def stating(base, **settings):
    return lambda job: base(job).set(**settings)


def knowing(*entries, **parts):
    return lambda job: miss(job).knows(*entries, **parts)


def traced(job):
    job.fails(OOM).run()
    return job


def other_trace(job):
    return hit(job).write("traces/old.yaml", f"signature: '{OOM.replace('2.00', '#.#')}'")


def checked_out(job):
    job.write("src-code/verl/v1.0/verl/worker.py", "\nwork()\n")
    return miss(job).set(versions={"verl": "1.0"})


def recorded(*counts):
    def build(job):
        for rank, count in enumerate(counts):
            call = {"process_group": ["0", ""], "profiling_name": "gloo:barrier"}
            entries = [call | {"collective_seq_id": n + 1} for n in range(count)]
            job.log(json.dumps({"version": "2.10", "entries": entries}), f"fr_trace_rank_{rank}")
        return healthy(job)

    return build


BLOCKED = ("skipped", empty)
NO_LOG = ("skipped", stating(empty, symptom="It fails."))
ASKING = {"diagnosis": [{"id": "q", "ask": "So?"}]}
FLOW = {
    "id": "p",
    "summary": "A frobnicator, a widget.",
    "flow": [{"action": "Look.", "check": ["widget"]}],
}
SCENARIOS = {
    "intake::knowledge_loaded": (
        healthy,
        ("warned", knowing(entry("e", primary=["INFO"]))),
        ("failed", stating(healthy, knowledge="nowhere")),
    ),
    "intake::evidence_found": (
        healthy,
        ("failed", lambda job: job.log(b"x", "a.gz")),
        ("failed", empty),
    ),
    "intake::files_readable": (healthy, ("failed", lambda job: hit(job).log(b"x", "a.gz")), NO_LOG),
    "intake::context_known": (hit, ("warned", miss), ("skipped", healthy)),
    "intake::versions_paired": (
        stating(healthy, versions=PAIRED),
        ("warned", stating(healthy, versions=PAIRED | {"cann": "8.0.RC1"})),
        ("skipped", healthy),
    ),
    "intake::earlier_traces": (traced, ("warned", other_trace), ("skipped", hit)),
    "logs::no_failure": (healthy, ("failed", miss), NO_LOG),
    "logs::first_rank": (
        lambda job: job.log(crash(OOM, 1)),
        ("warned", lambda job: job.log(crash(TIMEOUT, 0) + crash(TIMEOUT, 1))),
        ("skipped", hit),
    ),
    "logs::no_livelock": (
        lambda job: job.log(beat("n={s}", range(30))),
        ("failed", lambda job: job.log(beat("n=1", range(30)))),
        ("skipped", healthy),
    ),
    "logs::no_hang": (recorded(2, 2), ("failed", recorded(2, 1)), ("skipped", healthy)),
    "route::interrupt": (healthy, ("failed", hit), BLOCKED),
    "route::precision": (healthy, ("warned", lambda job: hit(job).log(NAN, "b.log")), BLOCKED),
    "route::performance": (
        stating(hit, symptom="It fails."),
        ("failed", stating(healthy, symptom="It is slow.")),
        ("skipped", healthy),
    ),
    "route::symptom_classified": (
        stating(hit, symptom="It fails."),
        ("warned", stating(healthy, symptom="Odd.")),
        ("skipped", hit),
    ),
    "lookup::candidate_1": (
        knowing(entry("e", unless=["widget"])),
        ("failed", hit),
        ("skipped", miss),
    ),
    **{
        f"lookup::candidate_{n}": (
            knowing(*(entry(f"e{i}") for i in range(n))),
            ("warned", knowing(*(entry(f"e{i}", **ASKING) for i in range(n)))),
            ("skipped", hit),
        )
        for n in range(2, 6)
    },
    "gate::fixes_left": (
        lambda job: hit(job).tried(),
        ("failed", lambda job: hit(job).tried().tried()),
        ("skipped", hit),
    ),
    "gate::severity": (hit, ("failed", lambda job: job.fails(ECC)), ("skipped", miss)),
    "gate::premises_verified": (
        hit,
        ("warned", knowing(entry("e", platforms=["310P"]))),
        ("skipped", miss),
    ),
    "gate::no_emergency": (
        stating(hit, symptom="It fails, but it is not urgent."),
        ("warned", stating(miss, symptom="Production is down.")),
        ("skipped", hit),
    ),
    "gaps::data": (hit, ("warned", lambda job: job.log(NAN)), ("skipped", healthy)),
    "gaps::judgement": (
        hit,
        ("warned", knowing(entry("e", references=["gone"]))),
        ("skipped", miss),
    ),
    "gaps::method": (knowing(references=[FLOW]), ("warned", miss), ("skipped", hit)),
    "gaps::postmortems": (
        miss,
        ("warned", lambda job: miss(job).write("postmortems/a.md", UNKNOWN)),
        ("skipped", hit),
    ),
    "gaps::source": (checked_out, ("warned", miss), ("skipped", hit)),
    "review::conclusion": (hit, ("failed", miss), BLOCKED),
}


def test_every_check_has_scenarios():
    assert list(SCENARIOS) == [check.id for check in registry().checks("triage")]


@pytest.mark.parametrize("check", SCENARIOS)
def test_passes(job, check):
    assert SCENARIOS[check][0](job).result(check).status == "passed"


@pytest.mark.parametrize("check", SCENARIOS)
@pytest.mark.parametrize("situation", [1, 2], ids=["objects", "evidence_missing"])
def test_does_not_pass(job, check, situation):
    status, build = SCENARIOS[check][situation]
    result = build(job).result(check)
    assert result.status == status
    assert str(result.message)


def test_without_evidence_the_verdict_is_unknown_and_the_report_says_why(job):
    assert "There is no log to read" in job.run()
    assert registry().skills["triage"].verdict(job.records())["status"] is None
