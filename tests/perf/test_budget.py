"""The budget as a merge gate: against a baseline, and against a pin."""

import pytest
import yaml

from tools.profilelab.dense import Decoder, pipeline_training
from tools.profilelab.device import Device

from .cases import decoder, with_strays

BASELINE = "before/kernel_details.csv"


def training(slower="", by=1.0, **device):
    """With the kernels whose names hold `slower` made longer."""

    class Slowed(Device):
        def run(self, name, us=10, *shapes, **more):
            return super().run(name, us * (by if slower in name else 1), *shapes, **more)

    return pipeline_training(Slowed(**device))


def over(case):
    result = case.result("history::within_budget")
    return [str(f.text).partition(" went")[0] for f in result.findings if f.id == "over_budget"]


@pytest.fixture
def gated(case):
    return case.profile(training(), name=BASELINE).set(baseline="before", budget="5%")


@pytest.mark.parametrize(
    ("device", "expected"),
    [
        (training(seed=5), []),
        (training("SendRecv", 3), ["step", "pipeline"]),
        (training("Adam", 2), ["optimizer"]),
        (training("ScoreGrad", 1.5), ["backward/attn"]),
        (training("Gather", 2), []),
        (training(gap_us=2), []),
        (
            training(gap_us=9),
            ["step", "attn", "mlp", "backward/mlp", "backward/attn", "optimizer", "outside"],
        ),
    ],
)
def test_one_value_holds_the_step_and_its_parts(gated, device, expected):
    assert sorted(over(gated.profile(device))) == sorted(expected)


def test_the_page_ranks_what_grew(gated):
    gated.profile(training("ScoreGrad", 2)).set(label="a").run()
    growth = gated.view()["history"]["baseline"]["growth"]
    firsts = [growth[kind][0]["name"] for kind in ("parts", "layers", "operators")]
    assert (firsts[0], firsts[1][:15], firsts[2]) == (
        "backward/attn",
        "backward/attn L",
        "FlashAttentionScoreGrad",
    )
    assert "What grew since before" in (gated.path / "runs/a/index.html").read_text()
    assert not [entry for entry in gated.evidence() if entry.is_gap]


def steps(slowdowns):
    device = Device()
    for device.step, device.slowdown in enumerate([3, *slowdowns]):
        Decoder(device).forward()
    return device


@pytest.mark.parametrize(
    ("spread", "status"), [([0.99, 1, 1, 1.01], "failed"), ([0.8, 0.9, 1, 1.1, 1.2], "warned")]
)
def test_growth_must_stand_out_from_the_steps_spread(case, spread, status):
    case.profile(steps(spread), name=BASELINE).set(baseline=BASELINE, budget=5)
    case.profile(steps([1.1 * factor for factor in spread]))
    assert case.result("history::within_budget").status == status


def test_a_baseline_without_a_budget_still_warns(gated):
    gated.profile(training("", 2)).set(budget=None)
    assert "longer than its baseline" in gated.said("history::within_budget")


def test_a_cut_baseline_is_not_passed_over(gated):
    gated.profile(training()).write(BASELINE, training().table()[:-30])
    assert [entry.path for entry in gated.evidence() if entry.is_gap] == [BASELINE]


def test_accept_pins_the_steps_time_with_a_budget_that_the_user_keeps(case, capsys):
    pin = case.profile().path / "expected.yaml"
    case.run("--diag-accept")
    assert [case.profile(decoder(slowdown=factor)).run() for factor in (1.04, 1.15)] == [0, 1]
    assert "%, step_budget: 5%)" in capsys.readouterr().out
    pin.write_text(pin.read_text().replace("5%", "20%"))
    assert case.run() == 0
    case.run("--diag-accept")
    assert yaml.safe_load(pin.read_text())["verdict"]["step_budget"] == "20%"


@pytest.mark.parametrize(
    ("device", "was_closed"), [(decoder(), True), (with_strays(None, 1, 500), False)]
)
def test_an_older_pin_keeps_its_unmatched_gate(case, device, was_closed):
    verdict = {"failed_gates": ["acknowledged"] + ["few_unmatched"] * was_closed}
    checks = ["structure::acknowledged"] + ["clusters::few_unmatched"] * was_closed
    case.profile(device).json("expected.yaml", {"verdict": verdict, "failed_checks": checks})
    assert case.run() == 0
