"""The lines in the terminal."""

import pytest

from pytest_ascend_diag._cli import main

from .jobs import ECC, NAN, OOM, STEP, TIMEOUT, UNKNOWN, beat, crash, entry, traceback

LATE = "RuntimeError: ACL stream synchronize failed, error code:507035"
LIBRARY = "/env/site-packages/verl/worker.py"


def test_an_error_on_one_rank(job):
    for rank in range(4):
        job.log(crash(*((OOM, 2, "10:00:00") if rank == 2 else (TIMEOUT, rank))), f"{rank}.log")
    *answer, step = job.summary()
    assert answer == [
        "The job ran out of memory at train.py:2 (run).",
        f"The error reads: {OOM}",
        "Rank 2 failed first; ranks 0-1, 3 only timed out while waiting.",
        "Cause: The NPU ran out of memory: weights, activations and buffers together exceed the "
        "card.",
    ]
    assert step.startswith("Next step: Reduce the batch size")


@pytest.mark.parametrize(
    ("log", "step"),
    [
        (traceback(UNKNOWN), "Read the code at train.py:2"),
        (traceback(UNKNOWN, LIBRARY), 'Search the issues of verl for "the frobnicator refused'),
        (traceback(LATE, LIBRARY), "Run again with ASCEND_LAUNCH_BLOCKING=1"),
        (f"[rank1]: {STEP}" + crash(TIMEOUT, 0), "Read the end of rank 1's log"),
        (traceback(ECC), "Halt the job"),
    ],
)
def test_the_next_step_is_something_to_do(job, log, step):
    assert job.log(log).summary()[-1].startswith(f"Next step: {step}")


def test_an_error_code_is_explained_where_no_cause_is_known(job):
    assert any("error code 507035: " in line for line in job.fails(LATE).summary())


def test_a_version_that_speaks_against_the_cause_is_named(job):
    job.fails(UNKNOWN).knows(entry("e", versions={"cann": "<8.0"})).set(versions={"cann": "8.3"})
    assert "But this problem was seen with cann <8.0, and yours is 8.3." in job.summary()


def test_a_question_says_how_to_answer_it(job):
    *_, step, how = job.log(STEP + NAN).set(symptom="The loss is NaN.").summary()
    assert step.endswith("?")
    assert how.startswith("To answer, write answers: {")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    "log",
    [
        traceback(f"{LATE} {'x' * 900}\nEZ9999: {'y' * 900}", LIBRARY + "/deep" * 40 + ".py"),
        "".join(crash(TIMEOUT, rank) for rank in range(0, 40, 2)) + crash(OOM, 1, "10:00:00"),
        beat("request 7 waits " * 40, range(30)),
    ],
    ids=["long_error", "many_ranks", "livelock"],
)
def test_the_answer_is_short(job, log, language):
    lines = job.log(log).log(b"x", "broken.gz").summary(language)
    assert len(lines) <= 7
    assert max(map(len, lines)) <= 180
    assert any("broken.gz" in line for line in lines)


def test_the_commands_speak_chinese(job, capsys):
    job.fails(OOM).run()
    assert job.command("feedback", "resolved", "--diag-lang=zh") == 0
    assert main(["triage", "show", "--diag-lang=zh"]) == 0
    said = capsys.readouterr().out
    assert said.startswith("已记录")
    assert "NPU 显存不足" in said


def test_files_with_no_case_keep_their_diagnosis_and_are_not_sent_to_case_yaml(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "job.log").write_text(STEP + NAN)
    for _ in range(2):
        assert main(["job.log", "--skill=triage", "--symptom=The loss is NaN."]) == 1
    assert "run again with --keep DIR" in capsys.readouterr().out
    (trace,) = tmp_path.glob("ascend-diag-out/*/traces/*.yaml")
    assert "`case.yaml`" not in (trace.parent.parent / "final_report.md").read_text("utf-8")
