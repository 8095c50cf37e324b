"""The few lines that a run ends with."""

import pytest

from pytest_ascend_diag._cli import main
from tools.profilelab.cluster import Job
from tools.profilelab.dense import pipeline_training
from tools.profilelab.device import Device

from .cases import decoder, with_strays


@pytest.fixture
def said(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, **tables):
        for name, device in tables.items():
            (tmp_path / name).mkdir()
            (tmp_path / name / "kernel_details.csv").write_text(device.table())
        main(list(arguments))
        return [line.strip() for line in capsys.readouterr().out.splitlines()]

    return run


def test_a_first_run_leads_with_the_answer_and_its_next_step_turns_it_green(said):
    _, answer, *_, why, step, _ = said("prof/", prof=with_strays())
    assert answer.startswith("Computing limits the step")
    assert why.endswith("not yet confirmed the layers found in main: 4 x (attn + mlp).")
    assert step.endswith("--keep DIR, and then ascend-diag perf confirm DIR --accept-unmatched")
    said("prof/", "--keep", "DIR")
    assert "are confirmed" in said(*step.partition("then ascend-diag ")[2].split())[0]
    assert main(["run", "DIR"]) == 0


def test_a_setting_that_has_no_file_yet_says_how_to_get_one(said, tmp_path):
    rows = "Device_id,Name,Start Time(us),Duration(us)\n0,Add,1,2\n1,Add,1,2\n"
    (tmp_path / "kernel_details.csv").write_text(rows)
    step = said("./kernel_details.csv")[2]
    assert step.endswith("run the same command again with --keep DIR.")


@pytest.mark.parametrize("name", ["trace_view.json", "PROF_000001_x/device_0/sample.json"])
def test_a_profile_without_kernels_is_told_to_export_them(said, tmp_path, name):
    (path := tmp_path / "prof" / name).parent.mkdir(parents=True)
    path.write_text("[]")
    *_, step, page = said("prof/")
    assert "msprof --export=on" in step
    assert "msprof --export=on" in (tmp_path / page.removeprefix("Page: ")).read_text("utf-8")


def test_only_a_case_can_be_confirmed(said, capsys):
    said("prof/", prof=decoder())
    assert main(["perf", "confirm", "prof"]) == pytest.ExitCode.USAGE_ERROR
    assert "--keep DIR" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("slower", "cause"),
    [({"gap_us": 20}, "the device waits more."), ({"slowdown": 1.3}, "the operator is MatMulV2")],
)
def test_growth_is_put_down_to_kernels_or_to_waiting(said, slower, cause):
    lines = said("now/", "--baseline", "before", before=decoder(), now=decoder(**slower))
    assert cause in lines[3]


def test_ranks_a_baseline_and_a_broken_budget_take_seven_lines(case):
    Job(4, stages=2, computing={2: 1.7, 3: 1.7}, idle={1: 3}).write(case.path / "now")
    table = "now/rank0_ascend_pt/ASCEND_PROFILER_OUTPUT/kernel_details.csv"
    case.profile(pipeline_training(Device(slowdown=2)), name=table)
    case.profile(pipeline_training(Device()), name="before/kernel_details.csv")
    case.set(baseline="before", budget="5%").run()
    lines = case.read("result.json")["summary"]
    assert (len(lines), max(map(len, lines)) <= 160) == (7, True)
    assert any(line.startswith("The part that grew most is") for line in lines)
    assert lines[-2].startswith("The budget is broken: step went from")
