import concurrent.futures
import shutil

import pytest
from pytest_ascend_diag._reports.perf.output import append_to_log

from tools.profilelab.decode import mla_moe_mtp
from tools.profilelab.dense import Decoder
from tools.profilelab.device import Device

from .cases import PerfCase, decoder, spec


def shifted(by, **model):
    device = Device(seed=1)
    for _ in range(by):
        device.run("Add")
    return Decoder(device, **{"layers": 12} | model).forward()


@pytest.fixture(scope="module")
def after_one_run(tmp_path_factory):
    case = PerfCase(tmp_path_factory.mktemp("baseline")).profile(decoder(layers=12))
    case.described(spec(("main", [["attn", "mlp"]] * 12)))
    assert case.set(label="baseline", splits="dry_run").run() == 0
    return case


@pytest.fixture
def baseline(case, after_one_run):
    shutil.copytree(after_one_run.path, case.path, dirs_exist_ok=True)
    return case.set(**after_one_run.settings | {"label": "next"})


@pytest.mark.parametrize(
    ("device", "tier"),
    [
        (shifted(5), "small"),
        (shifted(6), "medium"),
        (shifted(0, activation="Gelu"), "medium"),
        (shifted(0, tokens=1024), "medium"),
        (shifted(0, layers=13), "medium"),
        (shifted(0, layers=14), "large"),
        (shifted(52), "large"),
        (shifted(0, attention="OtherAttention"), "large"),
    ],
)
def test_the_size_of_a_change_decides_what_is_reused(baseline, device, tier):
    verdict = baseline.profile(device).verdict()
    assert (verdict["change"], verdict["confirmed"]) == (tier, tier == "small")


def test_a_small_change_shifts_the_samples(baseline):
    assert baseline.profile(shifted(3)).found() == baseline.device.truth()


def test_outdated_samples_stay_outdated_until_confirmed_or_overruled(baseline):
    assert [baseline.profile(shifted(9)).run(), baseline.run()] == [1, 1]
    assert baseline.set(reuse="small").verdict()["confirmed"]
    assert baseline.set(reuse=None).confirm() == 0
    assert baseline.run() == 0


def test_a_confirmed_discovery_outlasts_a_medium_change_but_not_other_layers(case):
    case.profile(shifted(0)).set(accept_unmatched=True, splits="dry_run").confirm()
    assert [case.run(), case.profile(shifted(9, activation="Gelu")).run()] == [0, 0]
    assert "12 declared, 13 found" in case.profile(shifted(0, layers=13)).said(
        "matching::composition_agrees"
    )


def test_history_only_grows_and_keeps_the_users_notes(baseline):
    log = baseline.path / "HISTORY.md"
    log.write_bytes(before := log.read_bytes() + "我的笔记\r\n".encode("gbk"))
    baseline.rules(attn={"all": [{"catch_all": True}]}).run()
    added = log.read_bytes().removeprefix(before).decode()
    assert added.startswith("\n## next — ")
    assert "differ from that run's: `rules`" in added


def test_two_runs_at_once_both_reach_the_log(tmp_path):
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        entries = [f"## a — 2026-01-01 00:00\n\n- Profile: `{n}`\n" for n in range(24)]
        list(pool.map(lambda entry: append_to_log(tmp_path, "", entry), entries))
    logged = (tmp_path / "HISTORY.md").read_text("utf-8").split("`")[1::2]
    assert sorted(map(int, logged)) == list(range(24))


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_history_of_the_users_own_is_left_alone(case, language):
    case.profile().write("HISTORY.md", mine := "# History\n\n## 1.0\n\n- First `release`\n")
    for label in "ab":
        case.set(label=label).run(f"--diag-lang={language}")
    assert (case.path / "HISTORY.md").read_text() == mine
    assert (case.path / "ascend-diag-HISTORY.md").read_text("utf-8").count("\n## ") == 2


def test_a_state_folder_carries_the_history_to_new_output_folders(case, tmp_path):
    for label, slowdown in (("a", 1), ("b", 1.5)):
        case.profile(decoder(slowdown=slowdown, gap_us=0, jitter=0)).set(label=label)
        case.run(f"--diag-out={tmp_path / label}", f"--diag-state={tmp_path / 'state'}")
    assert "+50.0%" in (tmp_path / "b/c1/history.html").read_text()
    assert (tmp_path / "b/c1/HISTORY.md").read_text().count("\n## ") == 2
    assert sorted(path.name for path in case.path.iterdir()) == ["case.yaml", "prof"]


def test_the_comparison_takes_the_chosen_metric_and_baseline_and_shows_new_outliers(baseline):
    baseline.run()
    device = shifted(0)
    device.components[11][2][-1].end += 100_000
    baseline.profile(device).set(label="third", history={"metric": "max_ms", "baseline": "next"})
    table = baseline.view()["history"]["comparison"]
    assert table["labels"] == ["next", "baseline", "third"]
    cell = table["sections"]["mlp"][-1]["cells"][-1]
    assert (cell["new"], cell["delta"]) == (["main.L5"], pytest.approx(33, abs=2))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"budget": 5}, "a budget, but no baseline"),
        ({"budget": 5, "baseline": "gone.json"}, "gone.json does not exist"),
        ({"budget": 5, "baseline": "inputs.json"}, "sections: is missing"),
        ({"budget": {"atn": 5}, "baseline": "runs/baseline"}, "atn cannot be held"),
        ({"budget": 5, "baseline": "runs/baseline", "label": "baseline"}, "overwrites it"),
    ],
)
def test_a_budget_never_passes_for_want_of_a_baseline(baseline, settings, words):
    assert words in baseline.set(**settings).said("history::within_budget")


def test_budgets_by_component_against_the_original_scripts_metrics(case):
    sections = [
        {"component_type": t, "total": {"metric": {"median_ms": 0.25}}} for t in ("attn", "mlp")
    ]
    case.profile(decoder(jitter=0)).json("old.json", {"sections": sections})
    case.set(baseline="old.json", budget={"attn": 50, "default": 18})
    assert case.said("history::within_budget").startswith("mlp went from 250 µs to 296 µs: +18.4%")
    assert (
        case.set(budget={"attn": 50, "default": 18.4}).result("history::within_budget").status
        == "passed"
    )


def test_metrics_of_a_newer_release_are_refused(case):
    case.profile().json("new.json", {"schema": "ascend_diag.perf_metrics.v2", "sections": []})
    assert "Upgrade" in case.set(baseline="new.json", budget=5).said("history::within_budget")


def test_a_slow_phase_and_a_slow_step_break_their_budgets(case):
    case.profile(mla_moe_mtp(Device(), moe=6)).set(label="a").run()
    device = mla_moe_mtp(Device(), moe=6)
    for kind, phase, launches in device.components:
        launches[-1].end += 900_000 * ((kind, phase) == ("attn", "mtp"))
    device.run("ArgMaxV2", 5000)
    case.profile(device).set(label="b", baseline="runs/a", budget={"default": 5, "step": 20})
    broken = [str(finding.text) for finding in case.result("history::within_budget").findings]
    assert [text.partition(" went")[0] for text in broken] == ["step", "mtp attn", "sampling"]
    assert [(layer["type"], layer["phase"]) for layer in case.verdict()["slow_layers"]] == [
        ("attn", "mtp")
    ] * 3
