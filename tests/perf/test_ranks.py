"""Who waits for whom."""

import re

import pytest

from pytest_ascend_diag.api import Text
from pytest_ascend_diag.perf._readers.rank_tables import group_hash
from tools.profilelab.cluster import Job

from .cases import decoder

OUTPUT = "prof/rank{}_ascend_pt/ASCEND_PROFILER_OUTPUT"


def job(case, **how):
    Job(**how).write(case.path / "prof")
    return case


def causes(case):
    return [(one.cause, one.slow) for one in case.diagnosis().rank_comparison.imbalances]


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({}, []),
        ({"computing": {2: 1.04}}, []),
        ({"computing": {2: 1.07}}, [("slow_card", [2])]),
        ({"ranks": 2, "computing": {0: 1.3}}, [("slow_card", [0])]),
        ({"idle": {1: 1.3}}, []),
        ({"idle": {1: 1.6}}, [("slow_host", [1])]),
        ({"bandwidth": {2: 0.8}}, []),
        ({"bandwidth": {2: 0.5}}, [("slow_link", [2, 3])]),
        ({"ranks": 8, "bandwidth": {2: 0.5, 3: 0.5}}, [("slow_link", [3])]),
        ({"ranks": 8, "stages": 2, "bandwidth": {7: 0.5}}, [("slow_link", [4, 7])]),
        ({"bandwidth": {2: 0.5}, "has_groups": False}, [("slow_link", [2])]),
        ({"stages": 2, "computing": {2: 1.08, 3: 1.08}}, []),
        ({"stages": 2, "computing": {2: 1.15, 3: 1.15}}, [("unbalanced_stages", [2, 3])]),
        ({"stages": 2, "computing": {3: 1.5}}, [("slow_card", [3])]),
        (
            {"stages": 2, "computing": {0: 1.2, 2: 1.7, 3: 1.7}},
            [("unbalanced_stages", [2, 3]), ("slow_card", [0])],
        ),
        (
            {"stages": 2, "computing": {2: 1.7, 3: 1.7}, "has_groups": False},
            [("uneven_work", [2, 3])],
        ),
    ],
    ids=str,
)
def test_the_cause_is_told_apart(case, how, expected):
    assert causes(job(case, **how)) == expected


def test_a_rank_waits_for_the_member_that_comes_last(case):
    waits = job(case, computing={2: 1.5}).diagnosis().rank_comparison.waits
    assert {
        r: (w.for_rank, w.group, round(w.time / 1e6)) for r, w in waits.items()
    } == dict.fromkeys([0, 1, 3], (2, "dp", 150))


@pytest.mark.parametrize(("group", "action"), [("dp0", "find why rank 2"), ("tp", "overlap")])
def test_a_long_collective_is_put_down_to_the_rank_that_comes_late(case, group, action):
    device = decoder()
    device.run("hcom_allReduce_", 200_000)
    table = re.sub(
        r"hcom_allReduce_\w+,", f"hcom_allReduce__{group_hash(group)[-3:]}_0_1,", device.table()
    )
    job(case, computing={2: 1.5}).write(f"{OUTPUT.format(0)}/kernel_details.csv", table)
    [advice] = [a for a in case.diagnosis().advice if a.id == "exposed_communication"]
    assert str(advice.action).startswith(action)


def test_the_page_opens_with_the_stages_and_who_waits(case, capsys):
    job(case, stages=2, computing={2: 1.7, 3: 1.7}).set(label="a")
    case.profile(name=f"{OUTPUT.format(0)}/kernel_details.csv").run()
    words = "on ranks 2-3 (last stage, with head and loss) against 300 ms. "
    words += "That keeps ranks 0-1 waiting."
    said = capsys.readouterr().out
    assert words in said
    assert "1. To save up to 105 ms, give the heavy pipeline stage fewer layers." in said
    assert words in (case.path / "runs/a/index.html").read_text().partition("</div>")[0]
    verdict = case.read("result.json")["verdict"]
    assert verdict["slow_ranks"] == [2, 3]
    assert verdict["ranks"][0] == {
        "rank": 0,
        "compute_us": 300_000,
        "communication_us": 260_000,
        "idle_us": 50_000,
    }


def test_step_tables_alone_are_compared_but_gate_nothing(case):
    assert job(case, ranks=130, idle={129: 3}).run() == 1
    assert case.read("result.json")["verdict"]["slow_ranks"] == [129]
    assert "A host is slow" in (case.path / "runs/ranks/index.html").read_text()


def test_ranks_without_step_tables_are_timed_from_their_kernels(case):
    for rank, (slowdown, wait) in enumerate([(1, 1500), (1.5, 10)]):
        device = decoder(slowdown=slowdown)
        device.run("hcom_allReduce_", wait)
        case.profile(device, name=f"{OUTPUT.format(rank)}/kernel_details.csv")
        case.json(f"prof/rank{rank}_ascend_pt/profiler_info_{rank}.json", {"rank_id": rank})
    assert causes(case) == [("slow_card", [1])]
    assert case.diagnosis().ranks["is_slow"].tolist() == [False, True]


@pytest.mark.parametrize("name", ["step_trace_time.csv", "communication.json"])
@pytest.mark.parametrize("kept", [0, -45])
def test_another_ranks_broken_table_is_not_passed_over(case, name, kept):
    path = job(case).path / OUTPUT.format(2) / name
    path.write_bytes(path.read_bytes()[: kept if name.endswith("json") else kept and -20])
    gaps = [entry.path for entry in case.evidence() if entry.is_gap]
    assert gaps == [f"{OUTPUT.format(2)}/{name}"]


def test_ranks_that_only_the_links_show_are_missed(case):
    lines = job(case, has_groups=False, without=[2, 3]).view()["headline"]
    assert "are alike, but it lacks rank 2," in str(Text.model_validate(lines[0]))
