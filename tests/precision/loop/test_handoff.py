import json
import shutil
import subprocess

import pytest

from ..experiments import diag, launches, nan_case, states

ROW, NODES = "task-queue-off", ["a", "b"]


@pytest.fixture
def out(case, tmp_path):
    """Scripts for two nodes, in a folder that has since been moved."""
    nan_case(case, more="--helper", execution="handoff", nodes=NODES)
    assert diag(case, "handoff", tmp_path / "out", ROW) == 0
    return (tmp_path / "out").rename(tmp_path / "集群 it's there")


def run(out, pattern="*.sh"):
    for script in sorted(out.glob(pattern)):
        for node in NODES:
            subprocess.run(["bash", script, node], check=True, capture_output=True)


def test_handing_off_runs_nothing_and_lists_what_to_bring_back(case, out):
    assert (states(case)[ROW], launches(case)) == ("handed_off", [])
    run(out)
    listed = [line.split(" ")[0] for line in (out / "bring_back.txt").read_text().splitlines()]
    assert len(listed) == 12
    assert all((out / name).exists() for name in listed)


def test_what_comes_back_verifies_the_cause_bit_by_bit(case, out):
    run(out, "01-*.sh")
    assert diag(case, "receive", out) == 0
    assert case.verdict()["root_cause"] is None
    run(out, "0[23]-*.sh")
    assert diag(case, "receive", out / "results") == 0
    assert case.verdict()["conclusion"] == "verified_root_cause"
    assert diag(case, "receive", out) == 4


def test_handing_off_again_writes_the_same_scripts(case, out, tmp_path):
    assert diag(case, "handoff", out, ROW) == 4
    assert diag(case, "handoff", tmp_path / "again", ROW) == 0
    assert [p.read_text() for p in sorted(out.iterdir())] == [
        p.read_text() for p in sorted((tmp_path / "again").iterdir())
    ]


def test_a_script_refuses_a_second_run_and_an_unknown_node(case, out):
    run(out, "01-*.sh")
    for node in ("a", "c", ""):
        script = next(out.glob("01-*.sh"))
        assert subprocess.run(["bash", script, node], capture_output=True).returncode == 2
    assert launches(case) == NODES


def lose_a_node(first, _):
    (first / "logs/b.log").unlink()


def lose_a_mark(first, _):
    (first / "marks/rank1.json").unlink()


def cut_a_log(first, _):
    log = first / "logs/a.log"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:3]))


def edit_a_file(first, _):
    (first / "env/b/env.txt").write_text("A=1")


def mix_marks(first, second):
    shutil.copy(second / "marks/rank1.json", first / "marks")


def mix_logs(first, second):
    shutil.copy(second / "logs/b.log", first / "logs")


def run_apart(first, _):
    path = first / "marks/rank1.json"
    mark = json.loads(path.read_text())
    path.write_text(json.dumps(mark | {key: mark[key] + 3600 for key in ("started", "written")}))


def link_out(first, second):
    (first / "more").symlink_to(second)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lose_a_node, "b.log: is missing"),
        (lose_a_mark, "Rank 1 of the target run did not run to its end"),
        (cut_a_log, "stops before the job's end"),
        (edit_a_file, "does not have its hash"),
        (mix_marks, "another attempt"),
        (mix_logs, "another attempt"),
        (run_apart, "another attempt"),
        (link_out, "not a regular file"),
    ],
)
def test_what_is_not_one_whole_attempt_is_refused(case, out, capsys, spoil, reason):
    run(out, "0[12]-*.sh")
    spoil(*sorted(out.glob("results/*/target")))
    assert diag(case, "receive", out) == 1
    assert reason in capsys.readouterr().out
    assert [path.parent.name[:9] for path in case.path.rglob("manifest.json")] == ["02-revert"]


def test_logs_that_passed_through_windows_are_taken_in(case, tmp_path):
    diag(nan_case(case, execution="handoff"), "handoff", tmp_path / "out", ROW)
    for script in sorted(tmp_path.glob("out/*.sh")):
        subprocess.run(["bash", script], check=True, capture_output=True)
    for log in tmp_path.glob("out/results/*/target/logs/job.log"):
        log.write_bytes(log.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    assert diag(case, "receive", tmp_path / "out") == 0
    assert states(case)[ROW] == "verified"


def test_the_commands_and_the_instructions_speak_chinese(case, tmp_path, capsys):
    nan_case(case)
    assert diag(case, "approve", "task-queue-off", "--diag-lang=zh") == 4
    assert diag(case, "handoff", tmp_path / "out", "task-queue-off", "--diag-lang=zh") == 0
    printed, refused = capsys.readouterr()
    assert "task-queue-off 将执行：\n  施加改动、修复后完整复跑：" in printed
    assert "已生成 3 个脚本" in printed
    assert "未批准任何实验" in refused
    assert (tmp_path / "out/README.txt").read_text("utf-8").startswith("请按顺序运行")
