"""Lines, files and facts."""

import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_ascend_diag._ascend.versions import in_range, parse_version
from pytest_ascend_diag.triage._knowledge.base import load_knowledge
from pytest_ascend_diag.triage._knowledge.lint import try_sample
from pytest_ascend_diag.triage._knowledge.schema import Sample
from pytest_ascend_diag.triage._readers.lines import parse_line

from .jobs import ECC, OOM, STEP, TIMEOUT, UNKNOWN, beat, crash, traceback


@pytest.mark.parametrize(
    ("prefix", "rank", "pid"),
    [
        ("", None, None),
        ("[rank3]: ", 3, None),
        ("[parser] [rank3]: ", 3, None),
        ("node7: [rank12]: ", 12, None),
        ("2026-01-05T10:00:00.123Z [default2]:", 2, None),
        (" 5: ", 5, None),
        ("trainer-1  | [rank4]: ", 4, None),
        ("[Stage-1] ERROR 01-05 10:00:00 [a.py:8] ", None, None),
        ("[rank0]:[E105 10:00:00.123456789 compiler_depend.ts:444] ", 0, None),
        ("(Server pid=1, ip=192.0.2.1) (Worker_TP1 pid=22) ERROR 01-05 10:00:00 [a.py:8] ", 1, 22),
        ("(Worker_DP1_TP1_EP5 pid=22) ", 5, 22),
        ("(Worker_DP1_TP1 pid=22) ", None, 22),
        ("(VllmWorker rank=2 pid=22) ERROR 01-05 10:00:00 a.py:8] ", 2, 22),
        ("(EngineCore_DP0 pid=22) ", None, 22),
        ("[2026-01-05 10:00:00 TP3] ", 3, None),
        ("[ERROR] RUNTIME(42,python):2026-01-05-10:00:00.100.200 [api.cc:92]58 ", None, 42),
    ],
)
def test_prefixes_come_off(prefix, rank, pid):
    line = parse_line("a", 1, prefix + OOM)
    assert (line.message, line.kind, line.rank, line.pid) == (OOM, "error", rank, pid)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: f"训练开始\n{text}".encode("gbk"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("NPU out", "\x1b[31mNPU\x1b[0m out").encode(),
        lambda text: b"\xff\x00\xfe junk\n" + text.encode(),
    ],
)
def test_a_log_as_people_save_it(job, save):
    verdict = job.log(save(crash(OOM, 2)), "第 1 次/run.log").verdict()
    assert (verdict["hit"]["id"], verdict["first_rank"]) == ("out-of-device-memory", 2)


def test_a_pasted_log(job):
    pasted = traceback(OOM, prefix="^[[36m(Worker_TP3 pid=9)^[[0m ").replace(" ", "\xa0")
    verdict = job.log(pasted).verdict()
    assert (verdict["hit"]["id"], verdict["first_rank"]) == ("out-of-memory-in-vllm", 3)


def test_a_compressed_log(job):
    assert (
        job.log(gzip.compress(crash(OOM, 2).encode()), "a.log.gz").hit() == "out-of-device-memory"
    )


def test_an_error_deep_in_a_large_noisy_log(job):
    noise = "[ERROR] GE(1,python):2026-01-05-09:00:00.100.200 [a.cc:1]1 optional plugin absent\n"
    job.log(noise * 20_000 + STEP + crash(OOM, 0) + "shutting down\n" * 100_000)
    hit = job.verdict().hit
    assert (hit.id, hit.sources[0].line) == ("out-of-device-memory", 20005)


def test_an_early_plog_error_does_not_hide_the_exception(job):
    job.log(
        "[ERROR] GE(7,python):2026-01-05-09:00:00.100.200 [a.cc:1]7 no plugin\n", "plog-7_1.log"
    )
    assert job.log(traceback(OOM, prefix="[rank0]: ")).hit() == "out-of-device-memory"


def test_logs_that_cannot_be_read_get_no_all_clear(job):
    job.log(STEP).log(b"PK", "more.zip")
    assert job.verdict()["status"] == "not_covered"
    assert "more.zip" in job.run()


def test_earlier_output_is_not_evidence(job):
    job.write("run.log", traceback(OOM)).set(logs=".").run()
    assert job.write("run.log", STEP).verdict()["status"] == "healthy"


@pytest.mark.parametrize(
    "log",
    [
        f"WARNING 01-05 10:00:00 [a.py:1] retrying after {OOM}\n",
        traceback(UNKNOWN).replace("work()", 'print("NPU out of memory")'),
        "EZ9999: Inner Error!\n   Possible Cause: 1. x\n   2. A multi-bit ECC error.\n",
        "EZ9999: it broke. Solution: see whether there is a multi-bit ECC error\n",
        "[ERROR] 2026-01-05-10:00:00 (PID:1, Device:0, RankID:0) ERR99999 UNKNOWN\n",
        "RuntimeError: NPU function error: sync, error code is 507015\n",
    ],
    ids=["warning", "source", "advice", "inline_advice", "wrapper", "ambiguous_code"],
)
def test_what_never_decides(job, log):
    verdict = job.log(log).set(symptom="It crashed.").verdict()
    assert (verdict["status"], verdict["hit"]) == ("not_covered", None)


def test_the_cause_in_a_chain_beats_its_wrapper(job):
    chained = "\nThe above exception was the direct cause of the following exception:\n\n"
    first = traceback("ImportError: libatb.so: cannot open shared object file")
    job.log(first + chained + traceback("RuntimeError: Failed to infer device type"))
    assert job.hit() == "atb-not-loaded"
    assert job.statuses()["vllm-finds-no-platform"] == "outranked"


def test_an_error_that_the_job_survived_is_not_the_cause(job):
    job.log(traceback("ModuleNotFoundError: No module named 'wandb'") + STEP + traceback(UNKNOWN))
    assert job.statuses() == {"python-module-missing": "excluded"}


def test_an_exception_in_clean_up_is_not_the_cause(job):
    ignored = "Exception ignored in: <function close>\n" + traceback("KeyError: 1")
    assert job.log(STEP + ignored).set(symptom="It finished.").verdict()["status"] == "healthy"


def test_an_error_pasted_into_the_symptom(job):
    assert job.set(symptom=f"启动报错：{OOM}").hit() == "out-of-device-memory"


def test_facts_from_the_files(job):
    job.fails(UNKNOWN, "/env/verl/a.py", "/env/vllm/b.py")
    job.log("| npu-smi 24.1.rc1   Version: 24.1.rc1 |\n| 3     910B4     | Alarm  | 88.2 |", "smi")
    job.log("# version: 1.0\ntoolkit_running_version=[7.3.0.1.231:8.0.RC2]\n", "version.cfg")
    job.log("torch==2.1.0\ntorch-npu     2.1.0.post6\nsglang 0.5.0\n", "pip.txt")
    verdict = job.set(versions={"SGLang": "0.4.0"}, symptom="It crashed.").verdict()
    assert (verdict["framework"], verdict["platform"]) == ("verl", "A2")
    assert verdict["versions"] == {
        "sglang": "0.4.0",
        "torch": "2.1.0",
        "torch_npu": "2.1.0.post6",
        "driver": "24.1.rc1",
        "cann": "8.0.RC2",
    }
    assert [q.partition("?")[0] for q in verdict["questions"]] == [
        "Which version of verl is installed"
    ]
    assert "NPU 3 as `Alarm`" in job.run()


@pytest.mark.parametrize(
    ("name", "line", "versions"),
    [
        ("driver/version.info", "Version=23.0.7", {"driver": "23.0.7"}),
        ("firmware/version.info", "Version=7.1.0.5", {}),
        ("ascend_toolkit_install.info", "version=8.3.RC2", {"cann": "8.3.RC2"}),
        ("env.txt", "CANN: 8.3.0.2.220:8.3.RC2", {"cann": "8.3.RC2"}),
        ("env.txt", "- PyTorch version: 2.5.1 (NPU)", {"torch": "2.5.1"}),
        ("env.txt", "vLLM Ascend Version: 0.12.0rc1", {"vllm-ascend": "0.12.0rc1"}),
    ],
)
def test_version_files(job, name, line, versions):
    assert job.log(f"{line}\n", name).verdict()["versions"] == versions


@pytest.mark.parametrize(
    ("chip", "family"), [("910B", "910"), ("Ascend910", "A3"), ("310P3", "310P")]
)
def test_chips_in_npu_smi(job, chip, family):
    assert job.log(f"| 0     {chip}    | OK   | 70.3 |\n").verdict()["platform"] == family


def test_ascend_versions_are_in_order():
    ordered = "8.0.T63 8.0.RC2.alpha003 8.0.RC2 8.0.RC2.2 8.0.RC3 8.0.0.beta1 8.0.0 8.1.RC1"
    ordered += " 9.1.0-beta.1 9.1.0.beta2 9.1.0 24.1.rc2.2 24.1.0 24.1.0.3 26.1.0.b087"
    parsed = [parse_version(version) for version in ordered.split()]
    assert sorted(set(parsed)) == parsed


@pytest.mark.parametrize(
    ("version", "wanted", "holds"),
    [
        ("2.9.0.post1+gitee7ba04", ">=2.4.0,<2.10.0", True),
        ("2.10.0+cpu", "2.10.0", True),
        ("0.23.0rc1", "<0.23.0", True),
        ("0.23.0rc1", "=0.23.0rc1-310p-openeuler", True),
        ("0.18.2", "~=0.18.0", True),
        ("0.19.0", "~=0.18.0", False),
        ("0.7.3.post1", "<=0.7.x", True),
        ("8.0.RC3", ">=8.0", True),
        ("0.22.2", "0.22.1rc1 \u2013 0.23.0rc1", True),
        ("0.22.2", "54503ecec0f3", None),
        ("0.22.2", "含该改动的构建", None),
        ("master", ">=1.0", None),
    ],
)
def test_version_ranges(version, wanted, holds):
    assert in_range(version, wanted) is holds


def test_an_unquoted_version_is_refused(job):
    job.write("case.yaml", "skill: triage\nversions: {torch: 2.10}\n")
    assert "in quotes" in str(job.result("case::case_file").message)


@pytest.mark.parametrize(
    ("log", "is_livelock"),
    [
        (beat("retry req=7 need=512", range(60)), True),
        (beat("retry req=7 need=512", range(0, 120, 3)), True),
        (beat("retry req=7 need={s}", range(60)), False),
        (beat("retry req=7", [s * s for s in range(30)]), False),
        (beat("retry req=7", range(60)) + STEP, False),
        (beat("retry req=7", range(60)) + beat("moved on", [200]), False),
        (beat("heartbeat from node 1", range(60)), False),
        ("".join(beat("lr 0.1", [s]) + beat("step {s} done", [s]) for s in range(60)), False),
    ],
    ids=["1s", "3s", "counting", "backing_off", "recovered", "ended", "heartbeat", "working"],
)
def test_livelock(job, log, is_livelock):
    verdict = job.log(log).verdict()
    assert verdict["livelock"] is is_livelock
    assert ("upstream" in (verdict["hit"] or {}).get("root_cause", "")) is is_livelock


def test_a_livelock_asks_about_the_control_loop_first(job):
    verdict = job.log(beat("KV pool load spec created req=7", range(60))).verdict()
    assert verdict["hit"]["id"] == "livelock"
    assert "preemption" in verdict["questions"][0]
    assert job.set(answers={"preemption_disabled": True}).hit() == "prefill-livelock"


PIECES = [
    *crash(f"{OOM}\n{ECC}\n{TIMEOUT}", 1).split(" "),
    "\n",
    "\r",
    "\x00",
    "9" * 30,
    STEP,
    "\ud800",
]
PIECES += ["loss: 1e999", "99-99 99:99:99", "(W_TP pid=1) ", "torch 1.", "remote rank [3]"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=60))
def test_no_log_breaks_the_analysis(pieces):
    log = " ".join(pieces).encode(errors="replace").decode()
    assert len(try_sample(Sample(log=log, symptom=log[:80]), load_knowledge())) <= 5


@pytest.mark.parametrize("content", [gzip.compress(bytes(range(256)), mtime=0), bytes(range(256))])
def test_a_log_that_is_not_text_is_never_healthy(job, content):
    job.log(STEP).log(content, "events.out.tfevents.1")
    assert job.verdict()["status"] == "healthy"
    assert job.log(content, "rank1.log").verdict()["status"] == "not_covered"
    assert "is not text" in job.run()


def test_the_hole_that_a_crash_leaves_in_a_log_is_no_fault(job):
    assert job.log(b"\0" * 9000 + STEP.encode()).verdict()["status"] == "healthy"


def test_a_file_that_shows_no_job_is_questioned(job):
    assert "the right files" in job.log('{"hidden_size": 8}').run()
    assert job.verdict()["status"] == "not_covered"
    assert job.log(STEP).verdict()["status"] == "healthy"


def test_an_empty_log_is_named(job):
    assert "Every log is empty: `logs/run.log`" in job.log("").run()


def test_a_stack_that_was_cut_short_asks_for_the_rest(job):
    report = job.log(traceback("").rstrip()).run()
    assert "stack breaks off before it names its error" in report
    assert "Where is the first error?" in report


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("Computing,Free\n1,9\n", "has no rows under"),
        ("Computing,Communication(Not Overlapped),Free\n,1,9\n", "is not a number"),
        ("Computing,Communication(Not Overlapped),Free\nnan,1,9\n", "is not a number"),
    ],
)
def test_no_share_is_computed_from_part_of_a_table(job, table, complaint):
    assert complaint in job.log(table, "step_trace_time.csv").set(symptom="It is slow.").run()


def test_versions_that_conflict_or_do_not_pair_are_doubted(job):
    job.log("torch 2.6.0\ntorch 2.6.0+cpu\ntorch 2.5.1\ntorch_npu 2.7.1\n", "pip.txt")
    conflict, pair = (str(claim.text) for claim in job.verdict().about("versions"))
    assert "torch: 2.6.0, 2.5.1." in conflict
    assert "torch_npu 2.7.1 is not made for torch 2.6.0" in pair
