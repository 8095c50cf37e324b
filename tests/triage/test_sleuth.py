"""ascend-sleuth checkouts, in files of our own that have the shapes of theirs."""

import pytest
import yaml

from pytest_ascend_diag.triage._knowledge.grep import grep_patterns

from .jobs import STEP, UNKNOWN, traceback

EARLY_TREE = """\
branches:
  - id: training_precision
    category: precision
    symptoms:
      - "inf" | "wobbl.*curve"
    search_namespaces: [common/]
"""
LATE_TREE = "natures:\n- {id: precision, category: precision, symptoms: [[inf, wobbl.*curve]]}\n"


def grep(command, expected="regex:^[1-9]"):
    return {"command_template": f"{command} {{{{log_path}}}}", "expected": expected}


def checkout(job, folder="training/verl/interrupt", **fields):
    case = {
        "id": "S-1",
        "category": "interrupt",
        "tags": [507015],
        "root_cause": "根因",
        "fix": "修复",
    }
    case |= {"quickly_check": {"primary": grep("grep -c frobnicator")}, **fields}
    job.write("sleuth/knowledge/_index.yaml", "cases: [broken")
    job.write(f"sleuth/knowledge/{folder}/S-1.yaml", yaml.safe_dump({"cases": [case]}))
    return job.set(knowledge="sleuth")


@pytest.mark.parametrize(
    ("command", "patterns"),
    [
        ("grep -E 'a|b(c|d)' {{log_path}}", [["a", "b(c|d)"]]),
        (r"grep 'f(x)\|a|b' {{log_path}}", [[r"f\(x\)", r"a\|b"]]),
        ("grep -ci 'a|b' {{log_path}}", [["(?i)a", "(?i)b"]]),
        ("grep -F -A 3 a.b {{log_path}} | grep -e c | tail -1", [[r"a\.b"], ["c"]]),
        ("grep -rn x verl/", None),
        ("grep -v x {{log_path}}", None),
        ("grep x {{log_path}}; reboot", None),
        ("对比 reserved 的趋势", None),
        ("grep 'x {{log_path}}", None),
    ],
)
def test_grep_commands(command, patterns):
    assert grep_patterns(command) == patterns


@pytest.mark.parametrize("folder", ["inference/sglang", "common/interrupt"])
def test_a_case_is_a_hit_and_its_prose_steps_are_premises(job, folder):
    steps = [{"step": 1, "check": "是否偶发", "expected": "偶发"}]
    checkout(job, folder, diagnosis=steps).fails(UNKNOWN)
    assert job.verdict()["hit"]["root_cause"] == "根因"
    assert "Check this first" in job.run()
    assert job.set(answers={"S-1.1": False}).statuses() == {"S-1": "excluded"}


def test_commands_are_never_run(job, tmp_path):
    touch = f"touch {tmp_path}/ran"
    checks = {"primary": grep(f"grep frobnicator $({touch})"), "fallback": grep(touch)}
    checkout(job, quickly_check=checks, diagnosis=[{"command_template": touch}]).fails(UNKNOWN)
    assert "S-1" in job.run()
    assert not (tmp_path / "ran").exists()


def test_a_comparable_step_needs_its_value(job):
    step = {"command_template": "env | grep HCCL_BUFFSIZE", "expected": ">= 400"}
    checkout(job, diagnosis=[step | {"fix_on_mismatch": "调大", "rollback": "调回"}]).fails(UNKNOWN)
    assert job.statuses() == {"S-1": "provisional"}
    assert "Rollback: 调回" in job.set(answers={"HCCL_BUFFSIZE": "200"}).run()


def test_wide_patterns_make_no_hit(job):
    checkout(job, quickly_check={"primary": grep("grep -iE 'nan|inf|507015|Frob_V3'")})
    assert job.log("INFO fine\n").set(symptom="It fails.").statuses() == {}
    assert job.fails("RuntimeError: code 507015").statuses()["S-1"] == "provisional"
    assert job.fails("RuntimeError: Frob_V3, code 507015").hit() == "S-1"


def test_a_precision_case_is_not_settled_by_a_grep(job):
    checkout(job, category="precision").log("frobnicator\n").set(symptom="The loss diverges.")
    assert job.statuses()["S-1"] == "provisional"


@pytest.mark.parametrize(
    ("fields", "confidence"),
    [
        ({}, 0.1),
        ({"confidence": {"hits": 2, "score": 0.86}}, 0.86),
        ({"investigation_quality": "high", "verification": {"source": "engineer-report"}}, 0.85),
        ({"confidence": {"score": 0.3}, "score_override": {"score": 0.9}}, 0.9),
    ],
)
def test_confidence(job, fields, confidence):
    assert checkout(job, **fields).fails(UNKNOWN).verdict()["hit"]["confidence"] == confidence


@pytest.mark.parametrize("tree", [EARLY_TREE, LATE_TREE], ids=["early", "late"])
def test_the_tree(job, tree):
    checkout(job).write("sleuth/triage-tree.yaml", tree).log(STEP)
    assert job.set(symptom="A wobbly curve.").verdict()["category"] == "precision"
    assert job.set(symptom="Inference finished.").verdict()["status"] == "healthy"


def test_a_broken_case_is_left_out_with_a_remark(job):
    checkout(job).write("sleuth/knowledge/common/bad.yaml", "cases: [{id: x}]").fails(UNKNOWN)
    assert job.hit() == "S-1"
    assert "bad.yaml" in str(job.result("intake::knowledge_loaded").message)


def test_references_procedures_gates_and_postmortems(job):
    def reference(name, status="active", **more):
        content = {
            "id": name,
            "type": "tool",
            "status": status,
            "summary": f"About {name}.",
            **more,
        }
        job.write(f"sleuth/references/tools/{name}.yaml", yaml.safe_dump(content))

    checkout(job, ref_knowledge=[{"ref": "ripe"}, {"ref": "green"}]).fails(UNKNOWN)
    reference("ripe")
    reference("green", "draft")
    report = job.run()
    assert ("About ripe" in report, "About green" in report) == (True, False)

    reference("gizmo-flow", content={"flow": [{"step": 1, "action": "Turn the gizmo."}]})
    gate = {"category": "interrupt", "branches": [{"when": "gap", "refs": ["ripe"]}]}
    job.write(
        "sleuth/skills/diagnose/references/collect-gates.yaml", yaml.safe_dump({"gates": [gate]})
    )
    job.write("sleuth/postmortems/2026-Q1/G.md", "# Gizmos\nthe gizmo has come loose again\n")
    report = job.log(traceback("EZ9999: x\nKeyError: the gizmo has come loose again")).run()
    assert "About ripe" in report
    assert "postmortems/2026-Q1/G.md:2" in report
    assert "Turn the gizmo" in job.log("KeyError: gizmo\n").run()


def test_an_expected_pattern_narrows_the_grep(job):
    checkout(job, quickly_check={"primary": grep("grep frobnicator", "regex:.*widget")})
    assert [job.fails(error).hit() for error in (UNKNOWN, "OSError: frobnicator")] == ["S-1", None]


def test_another_version_than_a_case_names_lowers_its_confidence(job):
    compat = [{"framework": "verl", "ranges": ["<0.5"], "cann": "*"}]
    checkout(job, compat=compat, confidence={"score": 1}).fails(UNKNOWN)
    hits = [job.set(versions={"verl": version}).verdict()["hit"] for version in ("0.4", "0.6")]
    assert [hit["confidence"] for hit in hits] == [1, 0.6]
