import json
import re

import pytest

from pytest_ascend_diag._cli import main

from .jobs import OOM, STEP, TIMEOUT, UNKNOWN, crash, entry, traceback

PARTS = ["Conclusion", "Chain of evidence", "Fix", "Reliability and remaining risk"]
READ = "What was read"


def headings(report):
    return re.findall(r"^## (.*)", report, re.M)


def test_a_plain_hit_has_four_parts_and_every_claim_is_marked(job):
    report = job.fails(OOM).run()
    assert headings(report) == [*PARTS, READ]
    claims = re.findall(r"^- (.*)", report.split("## ")[2], re.M)
    marks = {claim.split()[0] for claim in claims}
    assert marks == {"**[Verified]**", "**[Inferred]**", "**[Historical]**"}
    for words in ("Rollback:", "Side effects:", "To verify:", "right 0 times and wrong 0"):
        assert words in report


def test_the_conclusion_names_the_switch(job):
    conclusion = job.fails(OOM, "/env/sglang/a.py").run().split("## ")[1]
    assert "`--mem-fraction-static`" in conclusion


def test_the_timeline_appears_when_order_decides(job):
    for rank in range(4):
        job.log(crash(*((OOM, 2, "10:00:00") if rank == 2 else (TIMEOUT, rank))), f"{rank}.log")
    report = job.run()
    assert headings(report) == [*PARTS, "Timeline", READ]
    assert re.findall(r"^\| 2026\S+ \| (.*?) \|", report, re.M) == ["2", "0-1, 3"]


def test_the_stack_is_trimmed_to_its_end(job):
    report = job.fails(OOM, *(f"/job/layer{n}.py" for n in range(40))).run()
    assert re.findall(r"> .*layer(\d+)", report) == [str(n) for n in range(32, 40)]


@pytest.mark.parametrize(
    ("confidence", "band"), [(0.8, "High"), (0.79, "Medium"), (0.5, "Medium"), (0.49, "Low")]
)
def test_confidence_bands(job, confidence, band):
    report = job.fails(UNKNOWN).knows(entry("e", confidence=confidence)).run()
    assert f"{band} confidence" in report
    assert ("Plan B:" in report) is (band != "High")


def test_chinese_includes_the_knowledge(job):
    report = job.fails(OOM).run("zh")
    assert headings(report)[:4] == ["结论", "依据链", "修复方案", "可靠度与残余风险"]
    assert "NPU 显存不足" in report
    assert "Reduce the batch" not in report


def test_foreign_text_stays_text_and_secrets_are_masked(job):
    job.knows(entry("e", cause="<img src=x> [a](b)\n# Own heading", fix="Run `x`."))
    report = job.log(traceback(f"{UNKNOWN} `` <b> --api-key hunter2")).run()
    assert headings(report) == [*PARTS, READ]
    assert r"\<img src=x\> \[a\](b)" in report
    assert "hunter2" not in report + (job.path / "result.json").read_text()


def test_from_a_log_to_a_result_in_two_commands(tmp_path, pytester):
    (tmp_path / "ok.log").write_text(STEP)
    (tmp_path / "bad.log").write_text(traceback(OOM))
    for name in ("ok", "bad"):
        assert main(["new", "triage", f"c/{name}", "--logs", str(tmp_path / f"{name}.log")]) == 0
    result = pytester.runpytest_inprocess("--case=c", "--diag-out=out", "--diag-state=state")
    result.stdout.fnmatch_lines(["c/bad", "  Cause: The NPU ran out*", "c/ok", "*looks healthy*"])
    for name, fails in (("ok", False), ("bad", True)):
        checks = json.loads((pytester.path / "out" / name / "result.json").read_text())["checks"]
        assert any(check["outcome"] == "failed" for check in checks) is fails
    assert len(list(pytester.path.glob("state/traces/*.yaml"))) == 2


# Names of products, and the words that Chinese engineers leave in English.
NAMES = """rank checkpoint plog dump case skill yaml yes no python huawei loss gradnorm profiling
runner nan inf npu cann hccl torch vllm ascend verl bug issue msprobe"""


@pytest.mark.parametrize(
    ("log", "settings"),
    [
        (traceback(UNKNOWN), {"emergency": True}),
        (traceback(UNKNOWN, "/env/verl/main.py"), {}),
        (crash(UNKNOWN, 1) + crash(TIMEOUT, 0, "11:00:00"), {"symptom": "卡住"}),
        (STEP, {"symptom": "精度不对", "has_data": False}),
        (STEP, {"symptom": "很慢", "has_data": True}),
        (traceback("ValueError: ours"), {"versions": {"driver": "24.1"}}),
    ],
)
def test_no_value_of_ours_reaches_a_chinese_report_in_english(job, log, settings):
    words = {"cause": "原因。", "fix": "办法。", "versions": {"driver": ">25"}, "platforms": "A2"}
    report = job.knows(entry("e", primary=["ours"], **words)).log(log).set(**settings).run("zh")
    prose = re.sub(r"`[^`]*`|^- \S+ 环境：.*", "", report, flags=re.M)
    assert set(re.findall("[a-z]{3,}", prose.lower())) <= set(NAMES.split())
    assert not set(re.findall("`([^`]*)`", report)) & {"errors", "traceback", "steps", "ranks"}
