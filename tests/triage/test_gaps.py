"""What follows a miss: data, method, postmortems and source."""

import shlex
import shutil

import pytest

from pytest_ascend_diag._cli import main

from .jobs import NAN, OOM, STEP, UNKNOWN


def asks_for_data(job):
    return [question for question in job.verdict()["questions"] if "has_data" in question]


def fetch(job, upstream, ref):
    return main(
        [
            "triage",
            "fetch",
            "verl",
            "--ref",
            ref,
            "--url",
            upstream.as_uri(),
            "--state",
            str(job.path),
        ]
    )


@pytest.fixture
def miss(job):
    return job.fails(UNKNOWN, "/env/verl/worker.py").set(
        symptom="It fails.", versions={"verl": "1.0"}
    )


def test_data_is_asked_for_once(job):
    job.log(NAN).set(symptom="The loss is NaN.")
    assert "PrecisionDebugger" not in job.run()
    assert len(asks_for_data(job)) == 1
    report = job.set(platform="A2").run()
    assert not asks_for_data(job)
    for words in ("PrecisionDebugger", "may make the problem vanish"):
        assert words in report
    assert "keep the edit temporary" not in report
    assert "keep the edit temporary" in job.set(framework="verl").run()


def test_with_dumps_the_command_hands_them_to_precision(job, tmp_path):
    for run in ("npu run", "gpu"):
        (tmp_path / run).mkdir()
    data = {"target": str(tmp_path / "npu run"), "golden": str(tmp_path / "gpu")}
    message = str(job.log(NAN).set(data=data).result("gaps::data").message)
    words = shlex.split(message.partition("ascend-diag ")[2])
    assert words == [data["target"], "--golden", data["golden"], "--skill", "precision"]


def test_a_profile_among_the_logs_is_not_asked_for(job):
    table = "Step,Computing,Communication(Not Overlapped),Free\n1,50,40,10\n"
    report = job.log(table, "prof/step_trace_time.csv").set(symptom="It is slow.").run()
    assert not asks_for_data(job)
    assert f"ascend-diag {job.path}/logs/prof --skill perf" in report
    assert "the one that waits least" in report
    assert "The host is the limit" not in report


def test_one_procedure_is_followed_and_its_gaps_recorded(job):
    job.log("EZ9999: call aclnnOdd failed\n").run()
    (walk,) = [e for e in job.trace()["trace"] if e.get("action") == "procedure_follow"]
    assert (walk["ref_id"], walk["steps_executed"], walk["branch_taken"]) == (
        "device-error-procedure",
        [1, 2],
        [2],
    )
    assert "plog" in walk["gap"][0]


def test_a_procedure_whose_premise_fails_gives_way(job):
    job.log(STEP).set(symptom="It hangs.").run()
    (walk,) = [e for e in job.trace()["trace"] if e.get("action") == "procedure_follow"]
    assert (walk["ref_id"], walk["conflict"]) == ("exception-procedure", "waiting-ranks-procedure")


def test_no_procedure_after_a_hit(job):
    assert "Procedure" not in job.fails(OOM).run()


def test_a_postmortem_comes_before_the_source(miss, upstream):
    miss.set(source={"verl": str(upstream)}, versions={"verl": "2.0"})
    assert "verl/worker.py:3" in miss.run()
    report = miss.write("postmortems/a.md", f"# Widgets\n\n{UNKNOWN}\n").run()
    assert "postmortems/a.md:3" in report
    assert "verl/worker.py:3" not in report


def test_source_is_fetched_only_on_command_and_then_cached(miss, upstream, capsys):
    assert "triage fetch verl --ref v1.0" in miss.run()
    assert not (miss.path / "src-code").exists()
    assert (fetch(miss, upstream, "v2.0"), fetch(miss, upstream, "v1.0")) == (0, 0)
    shutil.rmtree(upstream)
    assert fetch(miss, upstream, "v1.0") == 0
    assert "Already in" in capsys.readouterr().out
    report = miss.run()
    assert "`verl/worker.py:2`: `raise ValueError" in report
    assert "The cause is still open" in report
    assert miss.trace()["trace"][-1]["action"] == "source_analysis"


def test_a_checkout_of_another_version_is_not_searched(miss, upstream):
    report = miss.set(source={"verl": str(upstream)}).run()
    assert "is at v2.0, not 1.0" in report
    assert "raise ValueError" not in report


@pytest.mark.parametrize("ref", ["v9", "../../x"])
def test_a_failed_fetch_leaves_no_checkout(miss, upstream, capsys, ref):
    assert fetch(miss, upstream, ref) == 4
    assert ref in capsys.readouterr().err
    assert not list(miss.path.glob("src-code/verl/*"))


def test_an_emergency_stabilises_and_digs_no_deeper(miss):
    report = miss.set(symptom="生产挂了，先恢复").run()
    assert "48 hours" in miss.verdict()["questions"][0]
    assert "Restore service" in report
    assert not {"procedure_follow", "tier3"} & {e.get("action") for e in miss.trace()["trace"]}


def test_an_emergency_still_takes_a_hit(job):
    verdict = job.fails(OOM).set(emergency=True).verdict()
    assert (verdict["emergency"], verdict["status"]) == (True, "hit")
