import csv
import json
import os

import pytest

from pytest_ascend_diag._files import text
from pytest_ascend_diag.perf._outputs import background, staging, trace_slices
from pytest_ascend_diag.perf._outputs.raw_ops import write_raw_ops
from tools import make_perf_fixtures
from tools.profilelab.decode import mla_moe_mtp
from tools.profilelab.dense import pipeline_training
from tools.profilelab.device import Device

from .cases import decoder, sample, spec, with_strays


def folders(case):
    case.run()
    return case.read("splits/manifest.json")["folders"]


def test_the_fixtures_are_what_the_generator_makes():
    for name, content in make_perf_fixtures.evidence().items():
        assert (make_perf_fixtures.FIXTURES / name).read_bytes() == content.encode()


def test_splits_are_named_for_components_gaps_and_stretches(case):
    names = list(folders(case.profile(pipeline_training(Device(), layers=2))))
    assert names[:2] + names[5:7] + names[10:] == [
        *("pre", "L000_forward_mb0_attn"),
        *("gap_L001_forward_mb0_mlp_to_L002_forward_mb1_attn", "L002_forward_mb1_attn"),
        *(
            "gap_after_L003_forward_mb1_mlp",
            "backward",
            "gap_after_backward",
            "backward-2",
            "optimizer",
        ),
    ]


def test_an_undeclared_component_is_a_suspected_split(case):
    case.described(spec(("main", [["attn"]] * 4)), attn=[sample(range(1, 10))])
    assert folders(case)["suspected_L000_main_attn_to_L001_main_attn"]["ops_count"] == 5


@pytest.mark.parametrize("wrap", ["{}", '{{"unit": "ns", "traceEvents": {}}}'])
def test_a_slice_has_the_lane_names_and_its_events_verbatim(case, monkeypatch, wrap):
    monkeypatch.setattr(text, "_BLOCK_BYTES", 100)
    monkeypatch.setattr(trace_slices, "_BUFFERED_BYTES", 300)
    whole = case.profile().device.trace()
    entry = folders(case.write("prof/trace_view.json", wrap.format(whole)))["L000_main_mlp"]
    assert (entry["op_range"], entry["files"]["trace_scope"]) == ([10, 14], "time_envelope_context")
    events = json.loads(whole)
    assert case.read("splits/L000_main_mlp/trace_view.json") == [*events[11:16], events[0]]


def test_a_long_span_is_clipped_to_the_slice(case):
    case.profile(decoder(jitter=0))
    span = {"ph": "X", "name": "ProfilerStep#1", "ts": "1767225600000000.000", "dur": 9e6}
    folders(case.json("prof/trace_view.json", [span]))
    [event] = case.read("splits/L000_main_mlp/trace_view.json")
    assert (event["dur"], event["args"]["unclipped_dur"]) == (296 + 2, 9e6)


def test_without_a_trace_a_slice_has_just_its_kernels(case):
    assert folders(case.profile())["L000_main_mlp"]["files"]["trace_scope"] == "op_membership_exact"
    events = case.read("splits/L000_main_mlp/trace_view.json")
    assert [event["args"]["org_index"] for event in events if event["ph"] == "X"] == [
        *range(10, 15)
    ]


def test_a_rerun_removes_its_old_splits_and_nothing_of_the_users(case):
    case.profile(decoder(layers=5)).run()
    case.write("splits/L004_main_mlp/notes.txt", "mine").profile().run()
    assert [path.name for path in case.path.glob("splits/L004*/*")] == ["notes.txt"]
    assert not list(case.path.glob(".ascend-diag-staging*"))


def test_a_dry_run_lists_the_splits_and_writes_none(case, capsys):
    case.profile().set(splits="dry_run").run()
    assert "L003_main_mlp (5), post (3)" in capsys.readouterr().out
    assert not (case.path / "splits").exists()


def test_a_partial_run_leaves_the_full_one_and_its_history(case):
    case.profile().run()
    before = {path: path.read_bytes() for path in case.path.rglob("*") if path.is_file()}
    case.run("-k", "splits or outlier")
    assert {path: path.read_bytes() for path in before} == before
    assert (case.path / "partial/splits/manifest.json").exists()


def test_a_closed_gate_still_writes_components_and_report(case):
    case.profile(with_strays()).described()
    assert case.set(accept_unmatched=False, label="a").run() == 1
    verdict = case.read("result.json")["verdict"]
    assert (verdict["failed_gates"], len(verdict["components"])) == (["few_unmatched"], 8)
    assert "in no layer or known part" in (case.path / "runs/a/index.html").read_text()


def test_where_nothing_repeats_the_run_is_green_and_shows_operators(case):
    assert case.profile(decoder(layers=1)).set(label="a").run() == 0
    assert "No layer repeats" in (case.path / "runs/a/index.html").read_text()


def test_a_refusal_has_a_report_until_it_is_answered(case):
    assert case.run() == 1
    assert "kernel_details.csv" in (case.path / "final_report.md").read_text()
    case.profile().run()
    assert not (case.path / "final_report.md").exists()


@pytest.mark.parametrize("label", ["../up", "a/b", ".", "a\n"])
def test_a_label_cannot_steer_the_output(case, label):
    assert "names a folder" in case.profile().set(label=label).said("case::case_file")


def test_a_link_cannot_steer_the_output(case, tmp_path):
    (tmp_path / "outside").mkdir()
    (case.described().path / "splits").symlink_to(tmp_path / "outside")
    assert (case.run(), list((tmp_path / "outside").iterdir())) == (1, [])


def test_names_from_evidence_stay_text(case):
    device, evil = decoder(), "../<script>|"
    for launch in device.launches:
        launch.name = launch.name.replace("Add", "=Add<script>")
    case.profile(device).described(spec((evil, [[evil]] * 4)), **{evil: [sample(range(1, 15))]})
    assert case.set(label="a").run() == 0
    pages = [*case.path.rglob("*.html"), *case.path.rglob("*.md")]
    assert len(pages) == 5
    assert not [p for p in pages if p.suffix == ".html" and "<script>" in p.read_text()]
    [table] = case.path.glob("splits/L000*/kernels.csv")
    assert list(csv.DictReader(table.read_text().splitlines()))[-1]["Type"] == "'=Add<script>"


@pytest.fixture
def slow(case):
    return case.profile(mla_moe_mtp(Device(), slow_layer=4)).set(label="a", chip="910B2")


def table_items(case):
    case.run()
    return case.read("runs/a/insights/main_report_insights.json")["items"]


def test_the_planted_layer_leads_the_jitter_insight_and_the_conclusions(slow):
    keys = [item["evidence"] for item in table_items(slow) if item["confidence"] == "high"]
    assert keys[0] == "cluster_jitter:moe:experts:main:4"
    jitter = slow.read("runs/a/insights/operator_jitter.json")
    assert jitter["operator_jitter_candidates"][0]["op_name"] == "GroupedMatmul"
    assert "moe/experts` takes" in (slow.path / "runs/a/insights/final_conclusions.md").read_text()
    assert len(list(slow.path.glob("runs/a/insights/*.json"))) == 6
    assert slow.read("runs/a/insights/vector_sequence_candidates.json")["patterns"]


def test_annotations_overrule_the_rules_both_ways(slow):
    reviews = {
        "cluster_jitter:moe:experts:main:4": {"confidence": "low", "summary": None},
        "persistent:mlp": {"confidence": "high", "summary": "Mine."},
    }
    items = {
        item["evidence"]: item
        for item in table_items(slow.json("annotations.json", {"annotations": reviews}))
    }
    assert "cluster_jitter:moe:experts:main:4" not in items
    assert items["persistent:mlp"]["summary"] == "Mine."


def test_the_users_own_table_items_and_taxonomy(slow):
    own = {
        "insight_category": "operator_jitter",
        "agent_review": {"confidence": "medium"},
        "reason": "Mine.",
    }
    slow.json("main_report_insights.json", [own | {"component_type": "moe", "cluster": "TOTAL"}])
    family = {"family": "quant", "ops": ["DynamicQuant"], "movement_kind": "layout"}
    slow.json("movement_taxonomy.json", {"agent_taxonomy": {"families": [family]}}).run()
    assert "Mine." in (slow.path / "runs/a/index.html").read_text()
    [found] = slow.read("runs/a/insights/data_movement_ops.json")["families"]
    assert found["by_module"][0]["top_locations"][0]["op_name"] == "DynamicQuant"


def test_vector_runs_cover_the_whole_step_and_cross_no_stream(slow):
    patterns = slow.diagnosis().insights.files["vector_sequence"].content["patterns"]
    assert [p["signature"] for p in patterns] == [
        "LayerNormV4 -> SplitV -> RotaryMul -> ConcatV2 -> DynamicQuant -> ScatterNdUpdate",
        "ArgMaxV2 -> GatherV2 -> RmsNorm x2 -> ConcatV2",
    ]


def test_two_workers_write_the_same_splits(slow, pytester):
    pytester.runpytest_inprocess(f"--case={slow.path}", "-n2", "-pno:hypothesispytest", "--tb=no")
    assert "L004_main_moe" in slow.read("splits/manifest.json")["folders"]


@pytest.mark.parametrize("limit", ["MOST_SPLITS", "LARGE_STEP_KERNELS"])
def test_a_large_step_gets_its_splits_only_on_request(case, monkeypatch, limit):
    monkeypatch.setattr(staging, limit, 9)
    case.profile().write("prof/trace_view.json", case.device.trace()).confirm()
    assert (case.run(), (case.path / "splits").exists()) == (0, False)
    assert (case.path / "raw_ops_details.json").exists()
    assert len(folders(case.set(splits="write"))) == 10


def test_details_keep_their_columns_where_rows_end_unevenly(case):
    rows = "Name,Start Time(us),Duration(us),Cores,Note,\nAdd,1,2,N/A,x,,\nMul,4,2,007,\n"
    case.write("kernel_details.csv", rows).run()
    found = case.read("raw_ops_details.json")["operators"]
    assert [(one["name"], one["cores"], one.get("note")) for one in found] == [
        ("Add", None, "x"),
        ("Mul", 7, None),
    ]


@pytest.mark.filterwarnings("ignore:.*use of fork")
@pytest.mark.parametrize("child_fails", [False, True])
def test_raw_operators_are_the_same_from_a_second_process(case, monkeypatch, child_fails):
    def raw_operators():
        case.run()
        return [case.read(name) for name in ("raw_ops.json", "raw_ops_details.json")]

    def write(*arguments):
        writers.append(os.getpid())
        if child_fails and os.getpid() != parent:
            raise MemoryError
        write_raw_ops(*arguments)

    case.profile()
    expected, parent, writers = raw_operators(), os.getpid(), []
    monkeypatch.setattr(staging, "_WORTH_A_PROCESS", 9)
    monkeypatch.setattr(staging, "write_raw_ops", write)
    monkeypatch.setattr(background, "can_fork", lambda: True)
    assert raw_operators() == expected
    assert writers == [parent] * child_fails
