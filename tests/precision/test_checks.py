"""Every check on evidence that passes, on evidence that does not, and with its evidence missing."""

import shutil

import pytest

from ..cases import CaseFolder, megatron, off_from, registry
from ..dumps import NAN, SILU, SILU_GRADIENT, network
from .experiments import nan_case, replayed, tried

healthy, mismatch = CaseFolder.healthy, CaseFolder.mismatch
nan, unrepeatable = CaseFolder.nan, CaseFolder.unrepeatable
SHA_A, SHA_B = "a" * 64, "b" * 64


def empty(case):
    return case


def log_only(case):
    return case.logs("target")


def dump_only(case):
    return case.dump("target")


def stating(base=log_only, **settings):
    return lambda case: base(case).set(**settings)


def with_file(name, content, base=healthy):
    return lambda case: base(case).file(name, content)


def four_steps(factor):
    def build(case):
        for step in range(4):
            case.dump("target", network().spoil(SILU, factor if step == 3 else 1), step)
        return case

    return build


def beside_a_replica(second):
    first = network(collective=any(key.startswith("Distributed") for key in second.records))
    return lambda case: case.dump("target", first, rank=0).dump("target", second, rank=1)


def two_nodes(second="A=1"):
    def build(case):
        log_only(case).config("target", world_size=2).node("target", "env.txt", "A=1")
        return case.node("target", "env.txt", second, "node1")

    return build


def two_ranks(*faulty):
    def build(case):
        for rank in (0, 1):
            first_bad = SILU if rank in faulty else "Distributed.all_reduce.1.forward"
            case.dump("target", network(collective=True).spoil(first_bad, NAN), rank=rank)
        return case

    return build


def unpaired(case):
    return (
        healthy(case).dump("target", network().apis_only()).dump("golden", network().modules_only())
    )


def preflight(name, same, other):
    def build(content):
        return lambda case: (
            healthy(case).file(f"target/{name}", same).file(f"golden/{name}", content)
        )

    return build(same), ("warned", build(other)), ("skipped", healthy)


NODE = "env/node0"
BLOCKED = ("skipped", empty)
SKIPS = " loss scale: 1024.0 | number of skipped iterations: 0 |"

# check: (passes, (status, evidence that it objects to), (status, evidence missing))
SCENARIOS = {
    "intake::evidence_found": (
        log_only,
        ("failed", with_file("target/train.log", "?", empty)),
        ("failed", empty),
    ),
    "intake::files_readable": (healthy, ("failed", with_file("target/config.json", "{")), BLOCKED),
    "intake::topology": (dump_only, ("warned", log_only), ("warned", empty)),
    "intake::launch": (
        stating(dump_only, launch={"command": "sh run.sh"}),
        ("skipped", dump_only),
        BLOCKED,
    ),
    "intake::runtime_environment": (
        with_file(f"target/{NODE}/env.txt", "CONDA_DEFAULT_ENV=npu"),
        ("skipped", healthy),
        BLOCKED,
    ),
    "intake::symptom": (nan, ("warned", log_only), ("skipped", healthy)),
    "intake::reproducibility": (healthy, ("warned", nan), ("warned", empty)),
    "intake::baseline": (healthy, ("warned", log_only), ("skipped", nan)),
    "intake::shared_storage": (
        stating(two_nodes(), cluster={"shared_storage": False}),
        ("skipped", two_nodes()),
        ("skipped", healthy),
    ),
    "intake::scheduler": (
        two_nodes("SLURM_JOB_ID=4"),
        ("skipped", two_nodes()),
        ("skipped", healthy),
    ),
    "route::nonfinite": (healthy, ("failed", nan), BLOCKED),
    "route::unrepeatable": (healthy, ("failed", unrepeatable), ("skipped", log_only)),
    "route::forward_mismatch": (healthy, ("failed", mismatch), ("skipped", log_only)),
    "route::backward_mismatch": (
        healthy,
        ("failed", lambda case: case.mismatch(SILU_GRADIENT)),
        ("skipped", log_only),
    ),
    "route::unsupported": (healthy, ("failed", stating(symptom="OOM at step 3")), BLOCKED),
    "route::chosen": (mismatch, ("warned", stating(healthy, symptom="loss is NaN")), BLOCKED),
    "preflight::data": preflight("config.yaml", "data_path: /a", "data_path: /b"),
    "preflight::software_stack": preflight(f"{NODE}/pip_freeze.txt", "torch==2.1", "torch==2.10"),
    "preflight::load_paths": preflight(f"{NODE}/load_paths.txt", "torch=/a", "torch=/b"),
    "preflight::code_hashes": preflight(f"{NODE}/hashes.txt", f"{SHA_A}  m.py", f"{SHA_B}  m.py"),
    "preflight::model_config": preflight("config.json", '{"num_layers": 2}', '{"num_layers": 3}'),
    "preflight::training_config": preflight("config.toml", "lr = 1e-3", "lr = 2e-3"),
    "preflight::environment": preflight(f"{NODE}/env.txt", "TASK_QUEUE_ENABLE=2", "A=1"),
    "preflight::weights": preflight(f"{NODE}/hashes.txt", f"{SHA_A}  w.pt", f"{SHA_B}  w.pt"),
    "preflight::parallelism": preflight("config.sh", "x --sequence-parallel", "x --lr 1"),
    "preflight::randomness": preflight("config.yaml", "seed: 1", "seed: 2"),
    "preflight::nodes_alike": (two_nodes(), ("warned", two_nodes("A=2")), ("skipped", healthy)),
    "preflight::version_pairing": (
        with_file(f"target/{NODE}/versions.txt", "torch=2.7.1+cpu\ntorch_npu=2.7.1\ncann=8.3.RC1"),
        ("warned", with_file(f"target/{NODE}/pip_freeze.txt", "torch==2.6.0\ntorch_npu==2.7.1")),
        ("skipped", healthy),
    ),
    "gate::readiness": (
        nan,
        ("failed", stating(nan, launch={"execution": "blocked"})),
        ("failed", empty),
    ),
    "gate::golden_available": (
        mismatch,
        ("failed", stating(symptom="loss differs from the GPU")),
        ("skipped", nan),
    ),
    "gate::repeat_controlled": (
        unrepeatable,
        (
            "failed",
            lambda case: unrepeatable(case).config("target", seed=1).config("repeat", seed=2),
        ),
        ("failed", stating(symptom="not deterministic")),
    ),
    "gate::dump_intact": (
        healthy,
        ("failed", with_file("golden/dump/step0/proc77/dump.json", '{"data": {')),
        ("skipped", log_only),
    ),
    "gate::ranks_complete": (
        two_ranks(1),
        ("failed", lambda case: two_ranks(1)(case).config("target", world_size=3)),
        ("skipped", log_only),
    ),
    "gate::window_covers_onset": (
        nan,
        ("failed", lambda case: dump_only(case).logs("target", off_from(2, NAN))),
        ("skipped", lambda case: case.logs("target", off_from(2, NAN))),
    ),
    "gate::symptom_reproduced": (
        nan,
        ("failed", lambda case: dump_only(case).logs("target", off_from(0, NAN), megatron())),
        ("skipped", lambda case: case.dump("target", network().spoil(SILU, 2)).dump("golden")),
    ),
    "gate::runs_comparable": (healthy, ("failed", unpaired), ("skipped", dump_only)),
    "analysis::nonfinite_origin": (healthy, ("failed", nan), ("skipped", log_only)),
    "analysis::first_unrepeatable": (healthy, ("failed", unrepeatable), ("skipped", dump_only)),
    "analysis::first_divergence": (healthy, ("failed", mismatch), ("skipped", dump_only)),
    "analysis::origin_rank": (two_ranks(0, 1), ("warned", two_ranks(1)), ("skipped", nan)),
    "analysis::steps_steady": (four_steps(1), ("failed", four_steps(50)), ("skipped", dump_only)),
    "analysis::replicas_agree": (
        beside_a_replica(network()),
        ("failed", beside_a_replica(network().scale_weights(1.0001))),
        ("skipped", dump_only),
    ),
    "analysis::collectives_agree": (
        beside_a_replica(network(collective=True)),
        ("failed", beside_a_replica(network(collective=True).spoil(SILU, 1.01))),
        ("skipped", dump_only),
    ),
    "analysis::saturation_mode": (
        with_file(f"target/{NODE}/env.txt", "INF_NAN_MODE_ENABLE=1"),
        ("warned", with_file(f"target/{NODE}/env.txt", "INF_NAN_MODE_ENABLE=0")),
        ("skipped", healthy),
    ),
    "analysis::loss_scale": (
        log_only,
        ("warned", lambda case: case.logs("target", megatron(norms=[NAN, 1, 1, 1], more=SKIPS))),
        ("skipped", dump_only),
    ),
    "scope::single_variable": (
        nan,
        ("failed", stating(nan, experiments={"rows": {"two": {"env": {"A": 1, "B": 1}}}})),
        ("skipped", healthy),
    ),
    "scope::refusals_recorded": (
        stating(nan, experiments={"declined": "blocking-launch"}),
        ("warned", stating(nan, experiments={"declined": "blocking-lunch"})),
        ("skipped", nan),
    ),
    "scope::reduced": (
        lambda case: tried(nan_case(case, more="--num-layers 4"), "fewer-layers-2", ["change"]),
        ("warned", lambda case: tried(nan_case(case, "False"), "baseline", ["change"])),
        ("skipped", nan),
    ),
    "experiment::artifacts_intact": (
        lambda case: tried(nan_case(case), trials=["change"]),
        ("failed", with_file("experiments/baseline/01-change-0/attempt.json", "{", nan)),
        ("skipped", nan),
    ),
    "experiment::replay": (
        lambda case: replayed(mismatch(case), 0.05),
        ("warned", lambda case: replayed(mismatch(case), 1e-7)),
        ("skipped", mismatch),
    ),
    # It fails in test_review_objects_when_the_cited_record_is_gone.
    "review::candidate_supported": (mismatch, ("skipped", healthy), BLOCKED),
    "review::open_risks": (healthy, ("warned", log_only), BLOCKED),
    "review::root_cause": (
        lambda case: tried(nan_case(case)),
        ("warned", lambda case: tried(nan_case(case, "True"), trials=["change"])),
        ("skipped", nan),
    ),
    "review::conclusion": (
        mismatch,
        ("failed", lambda case: case.logs("target", off_from(1, NAN))),
        ("failed", empty),
    ),
}


def test_every_check_has_scenarios():
    assert list(SCENARIOS) == [check.id for check in registry().checks("precision")]


@pytest.mark.parametrize("check", SCENARIOS)
def test_passes(case, check):
    assert SCENARIOS[check][0](case).result(check).status == "passed"


@pytest.mark.parametrize("check", SCENARIOS)
@pytest.mark.parametrize("situation", [1, 2], ids=["objects", "evidence_missing"])
def test_does_not_pass(case, check, situation):
    status, build = SCENARIOS[check][situation]
    result = build(case).result(check)
    assert result.status == status
    assert str(result.message)


@pytest.mark.parametrize("check", [check for check in SCENARIOS if check.startswith("gate::")])
def test_a_closed_gate_says_what_to_do_and_withholds_the_place(case, check):
    SCENARIOS[check][1][1](case)
    assert all(finding.remedy for finding in case.result(check).findings)
    verdict = case.verdict()
    assert verdict["failed_gates"] == [check.removeprefix("gate::")]
    assert (verdict["conclusion"], verdict["candidates"]) == ("insufficient_evidence", [])


def test_review_objects_when_the_cited_record_is_gone(case):
    opened = case.mismatch().open()
    opened.record("analysis::first_divergence")
    shutil.rmtree(case.path / "target" / "dump")
    case.dump("target", network(layers=1))
    assert opened.record("review::candidate_supported").result.status == "failed"
    assert opened.record("review::conclusion").result.status == "failed"
    verdict = opened._view()["verdict"]
    assert verdict["conclusion"] == "insufficient_evidence"


def test_review_grants_no_all_clear_while_a_file_is_unreadable(case):
    verdict = case.healthy().file("golden/train.log", "no numbers here").verdict()
    assert (verdict["route"], verdict["conclusion"]) == (None, "insufficient_evidence")
