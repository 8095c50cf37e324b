"""A run with no reference, held against its own earlier steps and its other ranks."""

import itertools
import math
import random
from pathlib import Path

import pytest

from pytest_ascend_diag.precision import diagnose

from ..cases import megatron
from ..dumps import NAN, SILU, SILU_GRADIENT, Step, call, network, scalar, tensor
from .training import needs_torch, python

BLOCK = "layers.1"


def anomalies(case):
    return [(a.kind, a.step, a.rank, a.module, a.api) for a in diagnose(case.path).anomalies]


def run(case, steps, rank=None):
    for number, step in enumerate(steps):
        case.dump("target", step, number, rank)
    return case


def ending_in(key, factor, before=4):
    return [*(network() for _ in range(before)), network().spoil(key, factor)]


def logged(case, losses=(2.0,) * 5, last_norm=1.0, role="target"):
    norms = [1.0] * (len(losses) - 1) + [last_norm]
    return case.file(f"{role}/train.log", megatron(losses, norms))


@pytest.mark.parametrize("key", [SILU, SILU_GRADIENT])
def test_a_spike_is_placed_at_the_innermost_call(case, key):
    verdict = run(case, ending_in(key, 15)).verdict()
    place = {"kind": "spike", "step": 4, "rank": 0, "module": BLOCK, "api": key}
    assert (verdict["route"], verdict["anomalies"]) == ("unsupported", [place])
    assert "15 times" in str(case.result("analysis::steps_steady").message)


def test_the_map_of_ranks_marks_the_step(case):
    last = run(case, ending_in(SILU, 15)).view()["map"]["rows"][-1]
    assert (last["first"], last["cells"][0][0]) == (4, "origin")


def test_a_steady_run_passes_and_a_short_one_is_not_judged(case):
    assert run(case, [network()] * 3).result("analysis::steps_steady").status == "skipped"
    assert run(case, [network()] * 4).result("analysis::steps_steady").status == "passed"
    assert case.verdict()["route"] == "none"


@pytest.mark.parametrize(
    ("factor", "last_loss", "last_norm", "found"),
    [
        (7, 2.0, 1.0, False),
        (4, 2.0, 3.0, True),
        (4, 2.0, 1.5, False),
        (4, 3.0, 1.0, True),
        (4, 2.3, 1.0, False),
        (2.5, 3.0, 3.0, False),
    ],
)
def test_a_modest_leap_needs_the_log_as_a_witness(case, factor, last_loss, last_norm, found):
    logged(run(case, ending_in(SILU, factor)), [2.0] * 4 + [last_loss], last_norm)
    assert bool(anomalies(case)) is found


def test_a_size_that_scatters_must_leap_further(case):
    assert not anomalies(run(case, [network().spoil(SILU, f) for f in (1, 3, 1, 0.5, 1, 30)]))


def test_a_hard_batch_is_a_spike_only_if_someone_complains(case):
    steps = [network() for _ in range(5)]
    for key in steps[-1].records:
        for value in steps[-1].tensors(key) if "forward" not in key else ():
            value["Norm"] *= 5
    assert not anomalies(logged(run(case, steps), last_norm=5))
    assert anomalies(case.set(symptom="The gradient norm spikes."))[0][:2] == ("spike", 4)


def test_two_dumped_steps_are_enough_where_the_log_leaps(case):
    logged(case, last_norm=50).dump("target", network(), 3)
    assert anomalies(case.dump("target", network().spoil(SILU, 50), 4))[0][4] == SILU


def test_a_lasting_change_is_one_spike(case):
    assert len(anomalies(run(case, [network()] * 4 + [network().spoil(SILU, 50)] * 6))) == 1


def test_a_spike_that_the_golden_log_has_too_is_the_datas(case):
    logged(logged(run(case, ending_in(SILU, 50)), last_norm=50), last_norm=50, role="golden")
    assert case.verdict()["route"] == "none"


def test_the_rank_that_leaps_first_is_named(case):
    run(case, ending_in("Functional.silu.0.forward", 20), rank=1)
    assert anomalies(run(case, ending_in(SILU, 40), rank=0))[0][2:4] == (1, "layers.0")


def test_beside_another_route_an_anomaly_only_warns(case):
    logged(run(case, ending_in(SILU, 50)), [2.0] * 5 + [NAN])
    assert (case.verdict()["route"], len(case.verdict()["anomalies"])) == ("E04", 1)
    assert case.result("analysis::steps_steady").status == "warned"


def weight(seed, shape=(32, 32), centre=0.0, drift=0.0):
    draws, noise = random.Random(seed), random.Random(1)
    values = [draws.gauss(centre, 0.1) + noise.gauss(0, drift) for _ in range(math.prod(shape))]
    mean, norm = sum(values) / len(values), math.hypot(*values)
    return tensor(shape=shape, Max=max(values), Min=min(values), Mean=mean, Norm=norm)


def holding(changes=None, sharded=(), rank=0, embedding=True):
    """Two layers' weights. `changes` and `sharded` go by a part of the module's path."""
    parts = ("norm", "q", "k", "v", "o", "up", "down", "experts.0")
    paths = ["embed"] * embedding + [f"layers.{n}.{part}" for n in (0, 1) for part in parts]
    step = Step()
    for path in paths:
        options = {"shape": (32,), "centre": 1} if path.endswith("norm") else {}
        options["seed"] = f"{path} {rank if path.endswith((*sharded, 'experts.0')) else ''}"
        options |= next((how for part, how in (changes or {}).items() if path.endswith(part)), {})
        record = call(tensor(), out=tensor(shape=(4, 32)))
        step.add(
            f"Module.{path}.M.forward.0", record | {"parameters": {"weight": weight(**options)}}
        )
    return step


TENSOR_PARALLEL = ("q", "k", "v", "o", "up", "down", "embed")
FAR, SLIGHT, FAINT = {"seed": "other"}, {"drift": 2e-4}, {"drift": 2e-5}


@pytest.mark.parametrize(
    ("sharded", "changes", "module"),
    [
        ((), {}, None),
        ((), {"1.up": SLIGHT}, "layers.1.up"),
        ((), {"embed": FAR}, "embed"),
        ((), {"embed": {"drift": 3e-4}} | dict.fromkeys(TENSOR_PARALLEL[:-1], FAINT), "embed"),
        ((), {"1.o": FAR} | dict.fromkeys(TENSOR_PARALLEL, FAINT), "layers.1.o"),
        (TENSOR_PARALLEL, {}, None),
        (("up", "down"), {}, None),
        (TENSOR_PARALLEL, {"norm": FAR}, "layers.0.norm"),
        (TENSOR_PARALLEL[1:], {"1.q": FAR}, "layers.1.q"),
    ],
    ids=[
        "data",
        "one",
        "far",
        "no sync",
        "clipped",
        "tensor",
        "mlp only",
        "every norm",
        "one of a role",
    ],
)
def test_replicas_are_told_from_shards(case, sharded, changes, module):
    case.dump("target", holding(sharded=sharded), rank=0)
    case.dump("target", holding(changes, sharded, rank=1), rank=1)
    expected = [("replicas_differ", 0, 1, module, f"Module.{module}.M.forward.0")]
    assert anomalies(case) == (expected if module else [])
    assert case.result("analysis::replicas_agree").status == ("failed" if module else "passed")


def test_pipeline_stages_that_number_their_layers_alike_are_no_replicas(case):
    for rank in (0, 1):
        stage = holding(sharded=(*TENSOR_PARALLEL, "norm"), rank=rank, embedding=False)
        case.dump("target", stage, rank=rank)
    assert not anomalies(case)


def test_the_odd_rank_out_is_named(case):
    for rank in range(3):
        case.dump("target", holding({"1.up": SLIGHT} if rank == 0 else {}), rank=rank)
    assert anomalies(case)[0][2] == 0


def exchange(size, operator="all_reduce", **arguments):
    return Step(
        {f"Distributed.{operator}.0.forward": call(tensor(), out=tensor(size), **arguments)}
    )


def group(*ranks):
    return {"type": "torch.ProcessGroup", "group_ranks": ranks}


@pytest.mark.parametrize(
    ("steps", "rank"),
    [
        ([exchange(2), exchange(2), exchange(2)], None),
        ([exchange(2.001), exchange(2), exchange(2)], 0),
        ([exchange(2, "broadcast"), exchange(3, "broadcast")], 1),
        ([exchange(size, "reduce_scatter_tensor") for size in (2, 3)], None),
        ([exchange(size, async_op=scalar(True)) for size in (2, 3)], None),
        ([exchange(n, group=group(2 * n - 2, 2 * n - 1)) for n in (1, 1, 2, 2)], None),
    ],
    ids=["agree", "one of three", "broadcast", "scattered", "unfinished", "two groups"],
)
def test_a_collectives_results(case, steps, rank):
    for number, step in enumerate(steps):
        case.dump("target", step, rank=number)
    expected = [] if rank is None else [("collective_disagrees", 0, rank)]
    assert [found[:3] for found in anomalies(case)] == expected


def monitored(case, gradients, version=1, rank=0, reduced=None):
    """`gradients` has, for each step, the size of what `act` hands back to `fc`."""
    for step, size in enumerate(gradients):
        rows = [("head.output", 1), ("head.input", 1), ("act.output", 1), ("act.input", size)]
        rows += [("fc.output", size), ("fc.input", size)]
        if version == 1:
            name = f"Jan05_10-00-00-rank{rank}-ab12/actv_grad_{step}-{step}.csv"
            lines = ["vpp_stage,name,step,micro_step,norm,nans", f"0,.input,{step},0,nan,nan"]
            lines += [f"0,{tag},{step},0,{norm},0" for tag, norm in rows]
        else:
            name = f"rank_{rank}/module_step{step}-{step}.csv"
            lines = ["vpp_stage,step,module_name,scope,norm"]
            lines += [f"-1.0,{step},{t.replace('.', '.grad_')}.0,backward,{n}" for t, n in rows]
        case.file(f"target/monitor_output/{name}", "\n".join(lines) + "\n")
    return case


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        ([1, 1.2, 0.9, 1.1, 1.3], []),
        ([1, 1.2, 0.9, 1.1, 90, 1], [("spike", 4, 0, "act", None)]),
        ([1, NAN, NAN], [("nonfinite", 1, 0, "act", None)]),
        ([1, NAN, 1], []),
    ],
)
def test_monitor_output(case, version, sizes, expected):
    assert anomalies(monitored(case, sizes, version)) == expected
    assert case.verdict()["route"] == ("unsupported" if expected else "none")


def test_a_mask_in_the_monitors_output_is_passed_over(case):
    lines = "vpp_stage,name,step,norm,min,max\n0,fc.input_1,0,3,False,True\n0,fc.output,0,1,0,1\n"
    monitored(case, [1] * 5).file("target/out/Jan05_10-00-00-rank0-ab/actv_0-0.csv", lines)
    assert case.verdict()["route"] == "none"


def test_reduced_gradients_that_differ_in_the_monitors_output(case):
    for rank in (0, 1):
        norms = {f"layers.{n}.fc.weight": n + 1 + (rank if n == 3 else 0) for n in range(5)}
        lines = "".join(f'0,{name},7,{norm},"[4, 4]"\n' for name, norm in norms.items())
        name = f"target/out/Jan05_10-00-00-rank{rank}-ab/grad_reduced_7-7.csv"
        case.file(name, f"vpp_stage,name,step,norm,shape\n{lines}")
    assert anomalies(case) == [("replicas_differ", 7, 1, "layers.3.fc", None)]


def test_replicas_that_part_late_in_a_long_job_are_found(case):
    for rank in (0, 1):
        lines = ["vpp_stage,name,step,norm,shape"]
        for step, n in itertools.product(range(100), range(5)):
            norm = n + 1 + (rank if n == 3 and step >= 90 else 0)
            lines.append(f'0,layers.{n}.fc.weight,{step},{norm},"[4, 4]"')
        case.file(
            f"target/out/Jan05_10-00-00-rank{rank}-ab/grad_reduced_0-99.csv",
            "\n".join(lines) + "\n",
        )
    ((kind, step, *_),) = anomalies(case)
    assert (kind, step in range(90, 94)) == ("replicas_differ", True)


@pytest.mark.parametrize("keep", [0, 40, -8])
def test_a_cut_monitor_file_clears_nothing(case, keep):
    path = next(monitored(case, [1] * 5).path.rglob("actv_grad_4-4.csv"))
    path.write_bytes(path.read_bytes()[:keep])
    assert case.verdict()["route"] is None


@needs_torch
@pytest.mark.parametrize("version", ["1", "2"])
def test_the_real_monitor(case, version):
    job = Path(__file__).with_name("real_jobs") / "monitored_job.py"
    python(job, version, case.path / "target/monitor_output")
    assert anomalies(case) == [("spike", 5, 0, "act", None)]
    assert case.result("evidence::all_read").status == "passed"
