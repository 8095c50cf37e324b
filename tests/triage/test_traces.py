"""Traces, and what is learnt from them."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from pytest_ascend_diag._cli import main
from pytest_ascend_diag.triage import diagnose
from pytest_ascend_diag.triage._investigation import Investigation
from pytest_ascend_diag.triage._knowledge.lint import lint
from pytest_ascend_diag.triage._state import history, learning

from .jobs import NAN, OOM, STEP, UNKNOWN, Job, entry, traceback


@pytest.fixture
def three_leads(job):
    return job.fails(UNKNOWN).knows(*(entry(f"e{n}", confidence=1 - n / 10) for n in (1, 2, 3)))


def test_the_trace_holds_every_step_and_the_evidence(job):
    log = STEP + "export HF_TOKEN=abcdef\n" + traceback(OOM)
    job.log(log).set(symptom="It died.").run()
    trace = job.trace()
    user, *events = trace["trace"]
    assert [event["action"] for event in events] == [
        *("triage", "load_index", "quickly_check", "load_full", "reference_lookup"),
        *("run_check", "hit"),
    ]
    assert (trace["schema"], trace["status"]) == ("ascend_diag.trace.v1", "resolved")
    assert user["evidence"]["inline"] == "It died."
    assert (job.path / user["evidence"]["files"][0]).read_text() == log.replace("abcdef", "***")


def test_of_a_large_log_the_trace_keeps_the_failures_and_the_path(job):
    job.log(STEP * 6000 + traceback(OOM)).run()
    evidence = job.trace()["trace"][0]["evidence"]
    assert evidence["sources"] == [str(job.path / "logs/run.log")]
    assert f"run.log:6004: {OOM}" in (job.path / evidence["files"][0]).read_text()


def test_running_again_adds_a_round_only_for_news(job):
    job.fails(UNKNOWN).run()
    first = job.trace()
    job.run()
    assert job.trace() == first
    job.fails(OOM).run()
    second = job.trace()
    assert second["trace"][: len(first["trace"])] == first["trace"]
    assert (second["rounds"], second["created_at"]) == (2, first["created_at"])
    assert UNKNOWN in (job.path / first["trace"][0]["evidence"]["files"][0]).read_text()


@pytest.mark.parametrize(("outcome", "confidence"), [("resolved", 0.84), ("partial", 0.64)])
def test_feedback_moves_the_confidence_of_later_cases(job, tmp_path, outcome, confidence):
    job.fails(OOM).tried("not_resolved").command("feedback", outcome)
    later = Job(tmp_path / "later").fails(OOM)
    assert diagnose(later.path)["hit"]["confidence"] == 0.8
    assert diagnose(later.path, job.path)["hit"]["confidence"] == confidence


def test_two_failed_fixes_escalate(three_leads):
    assert three_leads.tried().hit() == "e2"
    verdict = three_leads.tried("partial").verdict()
    assert (verdict["status"], verdict["hit"], verdict["escalated"]) == ("not_covered", None, True)
    report = three_leads.run()
    assert "Hand the case" in report
    assert "How." not in report
    assert three_leads.trace()["status"] == "escalated"


def test_excluded_candidates_are_no_failed_fixes(three_leads):
    three_leads.set(answers={"e1": False, "e2": False}).run()
    assert three_leads.hit() == "e3"


def test_a_new_failure_after_the_end_is_a_new_session(three_leads):
    ended = three_leads.tried().tried().session
    verdict = three_leads.fails(OOM).verdict()
    assert (verdict["session"], verdict["status"]) == (f"{ended}-2", "hit")


def test_a_similar_trace_is_offered_to_resume_or_to_consult(job, tmp_path):
    def note(log):
        other = Job(tmp_path / "other").log(log)
        shutil.copytree(job.path / "traces", other.path / "traces", dirs_exist_ok=True)
        return str(other.result("intake::earlier_traces").message)

    job.fails(OOM).run()
    assert f"resume: {job.session}" in note(traceback(OOM.replace("2.00", "7.50")))
    assert note(traceback(UNKNOWN)) == ""
    job.command("feedback", "resolved")
    assert "was diagnosed before" in note(traceback(OOM))


def test_resuming_from_another_case_keeps_what_was_said(job, tmp_path, capsys):
    job.log(NAN).set(symptom="The loss is NaN.", answers={"vanishes_when_synchronous": False}).run()
    assert job.command("resume") == 0
    assert "{first_nan_in_embedding_gradient: yes/no}" in capsys.readouterr().out
    other = Job(tmp_path / "other").log(NAN).set(resume=job.session)
    verdict = diagnose(other.path, job.path)
    assert verdict["session"] == job.session
    assert {"id": "cross-stream-memory-reuse", "status": "excluded"} in verdict["candidates"]
    assert "holds no record" in other.run()


def test_attribution_is_tallied_by_component(job, capsys):
    job.fails(OOM).tried().command("attribute", "case_error", "--reason", "too wide")
    job.command("attribute", "execution_error", "--component", "routing", "--reason", "misread")
    job.tried()
    capsys.readouterr()
    main(["triage", "tally", "--state", str(job.path)])
    assert sorted(line.split()[::-1] for line in capsys.readouterr().out.splitlines()) == [
        ["entry:out-of-device-memory", "case_error", "1"],
        ["reference:exception-procedure", "execution_error", "1"],
        ["routing", "execution_error", "1"],
    ]


def test_proposals_stay_off_the_trace(job):
    job.fails(OOM).run()
    before = job.trace()
    job.command("propose", "Ask sooner.")
    job.command("propose", "Ask less.")
    (note,) = job.path.glob("traces/evidence/*/*_evnote.md")
    assert "Ask sooner." in note.read_text()
    assert "Ask less." in note.read_text()
    assert job.trace() == before


def test_a_postmortem_s_draft_covers_the_next_occurrence(job, tmp_path, capsys):
    job.fails("ValueError: widget (size 12) is not *round*").set(symptom="It fails.").run()
    words = [
        "--cause",
        "A square widget.",
        "--fix",
        "Round it.",
        "--source-ref",
        "r",
        "v1",
        "w.py",
        "3",
    ]
    assert job.command("postmortem", *words) == 0
    assert job.trace()["sedimented"]["state"] == "submitted"
    draft = job.path / f"postmortems/inbox/{job.session}.yaml"
    assert lint([draft]) == (1, [])
    assert job.hit() is None
    later = Job(tmp_path / "later").fails("ValueError: widget (size 40) is not *round*")
    assert later.set(knowledge=str(draft)).verdict()["hit"]["root_cause"] == "A square widget."
    draft.write_text("# Reviewed\n")
    assert job.command("postmortem", *words) == 4
    assert draft.read_text() == "# Reviewed\n"
    assert "exists already" in capsys.readouterr().err


def test_updates_at_the_same_time_are_all_kept(job):
    job.fails(OOM).run()
    with ThreadPoolExecutor(3) as pool:
        calls = [(job.path, job.session, "case_error", f"part{n}", "x") for n in range(6)]
        list(pool.map(learning.attribute, *zip(*calls, strict=True)))
    assert len({blamed["component"] for blamed in job.trace()["attributions"]}) == 6


@pytest.mark.parametrize("content", ["schema: ascend_diag.trace.v2\n", "status: [cut"])
def test_a_trace_that_cannot_be_read_is_reported_and_kept(job, content):
    job.fails(OOM).run()
    path = job.write(f"traces/{job.session}.yaml", content).path / "traces" / f"{job.session}.yaml"
    assert "out-of-device-memory" in job.run()
    assert path.name in str(job.result("intake::earlier_traces").message)
    assert path.read_text() == content


def test_a_link_does_not_lead_a_trace_outside(job, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (job.fails(OOM).path / "traces").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(PermissionError, match="outside"):
        job.run()
    assert not list((tmp_path / "elsewhere").iterdir())


def test_an_unknown_session_is_a_usage_error(job, capsys):
    job.fails(OOM).run()
    assert main(["triage", "feedback", "../x", "resolved", "--state", str(job.path)]) == 4
    assert job.session in capsys.readouterr().err


def test_an_error_in_chinese_gets_an_id_under_an_ascii_locale(job, monkeypatch):
    monkeypatch.setattr(Investigation, "has_case_file", False)
    monkeypatch.setattr(history, "os", SimpleNamespace(fsencode=lambda text: text.encode("ascii")))
    assert job.fails("ValueError: 形状不对").verdict()["session"].startswith("c1-")


def test_without_an_error_the_symptom_finds_a_similar_trace_and_makes_the_draft(job, tmp_path):
    symptom = "Training became slow after the image upgrade."
    job.log(STEP).set(symptom=symptom).run()
    other = Job(tmp_path / "other").log(STEP).set(symptom=f"{symptom} Again.")
    assert len(diagnose(other.path, job.path).about("similar_traces")) == 1
    _, draft = learning.write_postmortem(job.path, job.session, "Why.", "How.", {})
    assert other.set(knowledge=str(draft)).hit() == job.session
