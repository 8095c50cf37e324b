"""`ascend-diag PATH…`, on files as people have them."""

import gzip
import json
import shutil
import tarfile
from pathlib import Path

import pytest
import yaml

from ..bundled import FIXTURES
from ..cases import megatron
from ..dumps import NAN, network

KERNEL = FIXTURES / "precision_diagnosis/forward_kernel"
OOM = FIXTURES / "triage/oom_on_one_rank"
PROFILE = FIXTURES / "perf/eager_unconfirmed"
SESSION = FIXTURES / "fracture/broken_promise"
CRASH = 'Traceback (most recent call last):\n  File "train.py", line 3, in <module>\nKeyError: 7\n'
TRAINING = megatron()
SILU = "Functional.silu.0.forward"


@pytest.fixture
def answer(cli):
    def of(*args):
        done = cli(*args, "--json")
        assert done.outlines, done.errlines
        return json.loads(done.stdout.str()) | {"status": done.ret, "said": done.stderr.str()}

    return of


def copied(source, name):
    stripped = shutil.ignore_patterns("case.yaml", "expected.yaml")
    return shutil.copytree(source, name, ignore=stripped)


def written(name, text):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path


def skills_run(result):
    return [
        line.split("(")[1].split(")")[0] for line in result["said"].splitlines() if line[0] != " "
    ]


@pytest.mark.parametrize(
    ("case", "skill", "packing"),
    [
        (KERNEL, "precision", "gztar"),
        (OOM, "triage", "zip"),
        (PROFILE, "perf", "xztar"),
        (SESSION, "fracture", "tar"),
    ],
)
def test_a_packed_case_without_its_case_file_gives_its_answer(answer, cli, case, skill, packing):
    copied(case, "above/job")
    archive = Path(shutil.make_archive("job", packing, ".", "above")).name
    shutil.rmtree("above")
    result = answer(archive)
    assert (skills_run(result), result["status"]) == ([skill], 1)
    assert {entry["use"] for entry in result["evidence"]} <= {"read", "ignored"}
    assert sorted(path.name for path in Path().iterdir()) == ["ascend-diag-out", archive]

    assert cli(archive, "--keep", "kept").ret == 1
    Path(archive).unlink()
    shutil.copy(case / "expected.yaml", "kept")
    assert cli("run", "kept").ret == 0


def test_the_terminal_gets_the_answer_and_the_page(cli):
    done = cli(copied(KERNEL / "target", "npu"), "--golden", copied(KERNEL / "golden", "gpu"))
    assert done.outlines[0] == "npu (precision): needs attention"
    assert done.outlines[-1] == "  Page: ascend-diag-out/npu/report.html"
    assert SILU in done.stdout.str()
    assert (len(done.outlines) <= 10, done.errlines, done.ret) == (True, [], 1)


def test_json_is_the_result_file_also_beside_pytests_output(cli):
    done = cli("--json", "-v", OOM / "logs", "--diag-out", "out")
    assert done.outlines == Path("out/logs/result.json").read_text("utf-8").splitlines()
    assert "test session starts" in done.stderr.str()
    assert json.loads(done.stdout.str())["summary"][0] in done.stderr.str()


@pytest.mark.parametrize(
    "paths",
    [["job"], ["job/train.log", "job/output/msprobe"], ["job/output/msprobe"], ["job/output"]],
)
def test_a_runs_parts_are_found_wherever_they_lie(answer, paths):
    copied(KERNEL / "target/dump", "job/output/msprobe")
    shutil.copy(KERNEL / "target/train.log", "job")
    assert answer(*paths, "--golden", KERNEL / "golden")["verdict"]["candidates"][0]["api"] == SILU


@pytest.mark.parametrize(
    ("name", "text", "options", "skills"),
    [
        ("nohup.out", TRAINING + CRASH, [], ["triage"]),
        ("nohup.out", megatron([4.0, 3.9, NAN]), [], ["precision", "triage"]),
        ("nohup.out", TRAINING, ["--symptom", "it hangs after an hour"], ["triage"]),
        ("nohup.out", TRAINING, ["--symptom", "损失偏高"], ["precision", "triage"]),
        ("nohup.out", TRAINING + CRASH, ["--skill", "precision"], ["precision"]),
        ("logs/a.log", TRAINING, [], ["triage"]),
        ("a.log", "step:  1  loss:  9.3  grad_norm:  8.6\n", [], ["precision", "triage"]),
        ("a.log", TRAINING.replace(" ", "\xa0"), [], ["precision", "triage"]),
        ("CURVE.CSV", "step , loss , lr\n1,2.5,1\n", [], ["precision"]),
        ("curve.csv", "step,loss\n1,2.5\n2,nan\n", [], ["precision"]),
    ],
)
def test_a_log_goes_to_the_skills_that_can_use_it(answer, name, text, options, skills):
    assert skills_run(answer(written(name, text).parts[0], *options)) == skills


def test_a_failure_beside_a_profile_is_not_passed_over(answer):
    copied(FIXTURES / "perf/pipeline_training", "job")
    Path("job/out.log.gz").write_bytes(gzip.compress(CRASH.encode()))
    result = answer("job")
    assert skills_run(result) == ["perf", "triage"]
    assert (result["skill"], result["status"]) == ("triage", 1)


def test_a_stray_dump_keeps_a_folder_from_being_green(answer):
    copied(FIXTURES / "precision_diagnosis/healthy_bf16", "job")
    assert answer("job")["status"] == 0
    copied(KERNEL / "target/dump", "job/second_try")
    result = answer("job")
    assert result["status"] == 1
    assert "second_try" in result["said"]
    assert "--keep" in result["said"]


def test_a_baseline_is_compared_with(answer):
    result = answer(PROFILE / "prof", "--baseline", copied(PROFILE / "prof", "before"))
    assert any(e["use"] == "read" and "before" in e["path"] for e in result["evidence"])


def test_the_ranks_of_a_profile_may_be_listed_one_by_one(answer, cli):
    table = next(PROFILE.rglob("kernel_details.csv")).read_text("utf-8")
    ranks = [f"prof/host_{rank}_ascend_pt" for rank in range(3)]
    for number, rank in enumerate(ranks):
        written(f"{rank}/ASCEND_PROFILER_OUTPUT/kernel_details.csv", table)
        written(f"{rank}/profiler_info_{number}.json", json.dumps({"rank_id": number}))
    assert [rank["rank"] for rank in answer(*ranks)["verdict"]["ranks"]] == [0, 1, 2]
    assert "--baseline" in cli(*ranks[:2]).stderr.str()


def test_each_transcript_is_a_case_of_its_own(cli):
    transcript = next(SESSION.glob("session/*.jsonl"))
    done = cli(*(shutil.copy(transcript, f"{name}.jsonl") for name in "ab"), SESSION / "docs")
    done.stdout.fnmatch_lines(["a (fracture)*", "b (fracture)*"])


def test_a_case_keeps_its_settings_and_is_left_untouched(answer):
    shutil.copytree(KERNEL, "case")
    before = sorted(Path("case").rglob("*"))
    assert answer("case")["status"] == 0
    assert sorted(Path("case").rglob("*")) == before


def test_a_kept_case_points_at_the_evidence_and_is_never_overwritten(cli):
    copied(OOM / "logs", "job/logs")
    assert cli("job/logs", "--symptom", "it stops", "--keep", "mine").ret == 1
    kept = yaml.safe_load(Path("mine/case.yaml").read_text("utf-8"))
    assert (kept["logs"], kept["symptom"]) == (["../job/logs"], "it stops")
    assert Path("mine/result.json").exists()
    again = cli("job/logs", "--keep", "mine")
    assert (again.ret, "is a case already" in again.stderr.str()) == (4, True)


@pytest.mark.parametrize(
    ("args", "status", "says"),
    [
        (["missing.log"], 4, "missing.log: does not exist."),
        (["notes.txt"], 4, "--skill"),
        (["a.log", "--skill", "trage"], 4, "Did you mean triage?"),
        (["a.log", "b.log"], 4, "--golden"),
        (["runs"], 4, "runs/gpu/dump, runs/npu/dump"),
        (["a.log", "--skill", "triage", "--golden", "b.log"], 4, "only for the skill precision"),
        ([PROFILE / "prof", "notes.txt"], 4, "notes.txt"),
        ([FIXTURES / "triage"], 4, "ascend-diag run"),
        (["pointer.log"], 1, "git lfs pull"),
        (["cut.tar"], 1, "cut.tar: cannot be unpacked"),
    ],
)
def test_what_cannot_be_decided_or_read_is_said(cli, args, status, says):
    for name in "ab":
        written(f"{name}.log", TRAINING)
    written("notes.txt", "Buy milk.\n")
    written("pointer.log", "version https://git-lfs.github.com/spec/v1\n")
    for name in ("npu", "gpu"):
        written(f"runs/{name}/dump/step0/rank0/dump.json", "{}")
    with tarfile.open("cut.tar", "w") as archive:
        archive.add("a.log")
    Path("cut.tar").write_bytes(Path("cut.tar").read_bytes()[:700])
    done = cli(*args)
    assert (done.ret, done.outlines) == (status, [])
    assert says in done.stderr.str()
    assert not Path("ascend-diag-out").exists()


def test_a_command_wins_over_a_folder_of_its_name(cli):
    written("checks/a.log", CRASH)
    assert cli("checks").ret == 0
    assert cli("./checks").outlines[0].startswith("checks (triage)")


def test_a_second_run_does_not_read_the_first_ones_output(answer):
    written("train.log", megatron([4.0, 3.9, NAN]))
    first, second = answer("."), answer(".")
    assert second["evidence"] == first["evidence"]
    assert skills_run(second) == ["precision", "triage"]


@pytest.mark.parametrize("paths", [["job"], ["job/monitor", "job/train.log"]])
def test_a_monitors_output_is_a_run(answer, paths):
    rows = [f"0,fc.output,{step},0,{norm}\n" for step, norm in enumerate([1, 1.2, 0.9, 1.1, 90])]
    header = "vpp_stage,name,step,micro_step,norm\n"
    written("job/monitor/Jan05_10-00-00-rank0-ab12/actv_0-4.csv", header + "".join(rows))
    written("job/train.log", megatron([4.0, 3.9, 3.8, 3.7, 9.0]))
    (leap,) = answer(*paths)["verdict"]["anomalies"]
    assert (leap["kind"], leap["step"], leap["module"]) == ("spike", 4, "fc")


def test_the_dumps_of_two_nodes_are_one_run(answer):
    for rank in (0, 1):
        network().write(Path(f"job/node{rank}/step0/rank{rank}"))
    result = answer("job")
    assert result["skill"] == "precision"
    assert {entry["use"] for entry in result["evidence"]} == {"read"}
